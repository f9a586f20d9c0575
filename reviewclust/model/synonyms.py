"""The synonym sets as a table."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Ints
from reviewclust.arrow import strings, to_arrow
from reviewclust.model.findings import Findings, Synonyms
from reviewclust.model.rating_model import RatingModel


def tabled_terms(synonyms: Synonyms) -> Ints:
    """The term in each of a task's rows of `synonyms_table`."""
    return np.array([term for each in synonyms.sets if len(each.terms) > 1 for term in each.terms], np.int64)


def synonyms_table(model: RatingModel, findings: Findings, places: Sequence[int] = ()) -> pa.Table:
    """One row per term in a set of two or more, the most telling first. Sets are numbered through the tasks."""
    places = places or range(len(model.tasks))
    parts, n_sets = [], 0
    for place in places:
        task, synonyms = model.tasks[place], findings.synonyms[place]
        sets = [each for each in synonyms.sets if len(each.terms) > 1]
        terms = tabled_terms(synonyms)
        owners = np.repeat(np.arange(len(sets)), [len(each.terms) for each in sets])
        by_term = {phrase.term: phrase for phrase in synonyms.phrases}
        phrases = [by_term.get(term) for term in terms.tolist()]
        columns = {
            "set": to_arrow(n_sets + 1 + owners),
            "name": strings([each.name for each in sets]).take(to_arrow(owners)),
            "term": model.vocabulary.names.take(to_arrow(terms)),
            "group": to_arrow(task.groups[terms]),
            "reviews": to_arrow(task.trust.reviews[terms]),
            "set_reviews": to_arrow(np.array([each.reviews for each in sets], np.int64)[owners]),
            "set_effect": to_arrow(np.array([each.effect for each in sets], np.float64)[owners]),
            "set_steady": to_arrow(np.array([each.steady for each in sets], bool)[owners]),
            "sign_steadiness": to_arrow(task.trust.sign_steadiness[terms]),
            "phrase": strings([phrase.text if phrase else "" for phrase in phrases]),
        }
        if model.text.stem:
            columns["spelling"] = model.vocabulary.labels.take(to_arrow(terms))
        if len(places) > 1:
            columns["task"] = strings([task.name] * len(terms))
        counts = [phrase.reviews if phrase else None for phrase in phrases]
        is_counted = np.array([count is not None for count in counts], bool)
        columns["phrase_reviews"] = to_arrow(np.array([count or 0 for count in counts], np.int64), is_counted)
        columns["column"] = model.column_names.take(to_arrow(terms))
        parts.append(pa.Table.from_arrays(list(columns.values()), list(columns)))
        n_sets += len(sets)
    return pa.concat_tables(parts)
