"""The groups of terms that share a weight: the model's own, and those of the other methods."""

from dataclasses import dataclass, replace

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.curve import Curve
from reviewclust.model.lexicon import ranked_groups
from reviewclust.model.rating_model import NEUTRAL_GROUP, Task
from reviewclust.report.digest.terms import Term, TermLists

MOST_BASELINE_GROUPS = 16


@dataclass(frozen=True)
class GroupRow:
    number: int
    tone: str
    weight: float
    effect: float
    n_held: int  # terms that the task's reviews hold
    n_unseen: int
    terms: list[Term]


@dataclass(frozen=True)
class BaselineGroups:
    method: str
    name: str
    n_groups: int  # there are rows only for those at either end, if they are many
    rows: list[GroupRow]


def group_rows(lists: TermLists, n_terms: int, neutral: bool = True) -> list[GroupRow]:
    """Worst to best, with the neutral group at its place if it is wanted."""
    rows = []
    for group in ranked_groups(lists.model, lists.task):
        ranked = group.members
        if group.number == NEUTRAL_GROUP:
            if not neutral:
                continue
            # Evidence of an effect is no way to choose examples of having none.
            words = ranked[~lists.model.vocabulary.is_pair[ranked]]
            ranked = np.sort(words if len(words) else ranked)
        n_held = int(np.count_nonzero(lists.task.trust.reviews[group.members]))
        rows.append(
            GroupRow(
                number=group.number,
                tone=lists.tones[group.number],
                weight=group.weight,
                effect=group.effect,
                n_held=n_held,
                n_unseen=len(group.members) - n_held,
                terms=lists.leading(ranked, n_terms),
            )
        )
    return rows


def as_task(task: Task, weights: Floats, curve: Curve) -> tuple[Task, int]:
    """The task with another method's groups in place of its own, and how many that method has.

    OSCAR may give nearly every term a weight of its own. Only the groups at either end are then kept.
    """
    every = np.unique(weights[weights != 0])
    half = MOST_BASELINE_GROUPS // 2
    levels = every if len(every) <= MOST_BASELINE_GROUPS else np.concatenate([every[:half], every[-half:]])
    groups = np.zeros(len(weights), np.int32)
    for number, level in enumerate(levels, 1):
        groups[weights == level] = number
    trust = replace(task.trust, spreads=np.zeros(len(levels)))
    return replace(task, levels=levels, groups=groups, curve=curve, trust=trust), len(every)
