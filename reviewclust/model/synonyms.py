"""The synonym sets as lists of words, and as a table."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from reviewclust.arrow import strings, to_arrow
from reviewclust.model.findings import Findings, Synonyms, SynonymSet
from reviewclust.model.rating_model import RatingModel, Task


def wordings(model: RatingModel, task: Task, synonyms: Synonyms, found: SynonymSet) -> list[str]:
    """The set as a headline would list it: each steady wording once, and no pair that only repeats a word."""
    vocabulary, phrases = model.vocabulary, {phrase.term: phrase.text for phrase in synonyms.phrases}
    listed, words = [found.name], set()
    for term, label in zip(found.terms, vocabulary.labels_of(found.terms), strict=True):
        if found.steady and not task.is_steady[term]:
            continue
        if not vocabulary.is_pair[term]:
            words.add(vocabulary.first[term])
        elif term not in phrases and words & {vocabulary.first[term], vocabulary.second[term]}:
            continue
        listed.append(phrases.get(term, label))
    return list(dict.fromkeys(listed))


def synonyms_table(model: RatingModel, findings: Findings, places: Sequence[int] = ()) -> pa.Table:
    """One row per term in a set of two or more, the most telling first. Sets are numbered through the tasks."""
    places = places or range(len(model.tasks))
    parts, n_sets = [], 0
    for place in places:
        task, synonyms = model.tasks[place], findings.synonyms[place]
        sets = [each for each in synonyms.sets if len(each.terms) > 1]
        terms = np.array([term for each in sets for term in each.terms], np.int64)
        owners = np.repeat(np.arange(len(sets)), [len(each.terms) for each in sets])
        phrases = {phrase.term: phrase.text for phrase in synonyms.phrases}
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
            "phrase": strings([phrases.get(term, "") for term in terms.tolist()]),
        }
        if model.text.stem:
            columns["spelling"] = model.vocabulary.labels.take(to_arrow(terms))
        if len(places) > 1:
            columns["task"] = strings([task.name] * len(terms))
        parts.append(pa.Table.from_arrays(list(columns.values()), list(columns)))
        n_sets += len(sets)
    return pa.concat_tables(parts)
