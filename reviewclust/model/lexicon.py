"""The word groups as tables."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import strings, to_arrow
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
    trust = task.trust
    order = np.lexsort((-trust.reviews, -trust.evidence, ~model.vocabulary.holds_word, trust.reviews == 0))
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
        figures = {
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
        columns = {"term": model.vocabulary.names.take(to_arrow(order))}
        columns |= {name: to_arrow(values) for name, values in figures.items()}
        if model.text.stem:
            columns["spelling"] = model.vocabulary.labels.take(to_arrow(order))
        if len(tasks) > 1:
            columns["task"] = pa.repeat(strings([task.name])[0], len(order))
        columns["origin"] = strings(ORIGINS).take(to_arrow(model.origins[order]))
        intensity = model.intensity_of(task)
        columns["intensity"] = to_arrow(intensity.weights[order])
        columns["intensity_steadiness"] = to_arrow(intensity.steadiness[order])
        columns["column"] = model.column_names.take(to_arrow(order))
        parts.append(pa.Table.from_arrays(list(columns.values()), list(columns)))
    return pa.concat_tables(parts)
