"""The word groups and the synonym sets as tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import strings, to_arrow, to_table
from reviewclust.model.findings import Findings, Synonyms
from reviewclust.model.rating_model import ORIGINS, RatingModel, Task


@dataclass(frozen=True)
class Group:
    number: int
    weight: float
    spread: float
    effect: float  # in rating points, on a typical review
    members: Ints  # places in the vocabulary, best evidence first


def ranked_groups(model: RatingModel, task: Task) -> list[Group]:
    """The groups from worst to best, with the neutral one, if it has terms, at its place."""
    # Bare punctuation can carry a real effect, but it tells a reader nothing, so it never leads.
    trust, order = task.trust, task.trust.ranking
    order = order[np.lexsort((~model.vocabulary.holds_word[order], trust.reviews[order] == 0))]
    figures = [
        (0.0, 0.0, 0.0),
        *zip(task.levels.tolist(), trust.spreads.tolist(), model.effects(task).tolist(), strict=True),
    ]
    numbers = task.groups[order]
    groups = [Group(number, *each, order[numbers == number]) for number, each in enumerate(figures)]
    return sorted((group for group in groups if len(group.members)), key=lambda group: group.weight)


def rounded_effects(model: RatingModel, task: Task, columns: Ints | None = None) -> Floats:
    """`RatingModel.term_effects`, to three figures."""
    distinct, places = np.unique(model.term_effects(task, columns), return_inverse=True)
    return np.array([float(f"{effect:.3g}") for effect in distinct])[places]


def groups_table(model: RatingModel, tasks: list[Task] | None = None) -> pa.Table:
    """One row per term and task, from the worst group to the best."""
    tasks = tasks or model.tasks
    spells_rating = np.isin(np.arange(len(model.vocabulary)), model.rating_spellers)
    parts = []
    for task in tasks:
        groups = ranked_groups(model, task)
        order = np.concatenate([group.members for group in groups])
        sizes = [len(group.members) for group in groups]
        columns = {
            "term": model.vocabulary.names.take(to_arrow(order)),
            "group": task.groups[order],
            "weight": task.weights[order],
            "reviews": task.trust.reviews[order],
            "effect": rounded_effects(model, task)[order],
            "weight_spread": np.repeat([float(f"{group.spread:.3g}") for group in groups], sizes),
            "evidence": task.trust.evidence[order],
            "sign_steadiness": task.trust.sign_steadiness[order],
            "group_steadiness": task.trust.group_steadiness[order],
            "spells_rating": spells_rating[order],
        }
        if model.text.stem:
            columns["spelling"] = model.vocabulary.labels.take(to_arrow(order))
        if len(tasks) > 1:
            columns["task"] = pa.repeat(strings([task.name])[0], len(order))
        columns["origin"] = strings(ORIGINS).take(to_arrow(model.origins[order]))
        intensity = model.intensity_of(task)
        columns["intensity"] = intensity.weights[order]
        columns["intensity_steadiness"] = intensity.steadiness[order]
        columns["column"] = model.column_names.take(to_arrow(order))
        parts.append(to_table(columns))
    return pa.concat_tables(parts)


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
            "set": n_sets + 1 + owners,
            "name": strings([each.name for each in sets]).take(to_arrow(owners)),
            "term": model.vocabulary.names.take(to_arrow(terms)),
            "group": task.groups[terms],
            "reviews": task.trust.reviews[terms],
            "set_reviews": np.array([each.reviews for each in sets], np.int64)[owners],
            "set_effect": np.array([each.effect for each in sets], np.float64)[owners],
            "set_steady": np.array([each.steady for each in sets], bool)[owners],
            "sign_steadiness": task.trust.sign_steadiness[terms],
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
        parts.append(to_table(columns))
        n_sets += len(sets)
    return pa.concat_tables(parts)
