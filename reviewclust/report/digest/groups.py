"""The groups of terms that share a weight: the model's own, and those of the other methods."""

from dataclasses import dataclass, replace

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.curve import Surface
from reviewclust.model.lexicon import Group, ranked_groups
from reviewclust.model.rating_model import Task
from reviewclust.model.wording import CANDIDATES_A_PLACE
from reviewclust.report.digest.terms import Term, TermLists, largest_first

MOST_BASELINE_GROUPS = 16


@dataclass(frozen=True)
class GroupRow:
    number: int
    tone: str
    weight: float
    effect: float
    n_held: int  # terms that the task's reviews hold
    n_borrowed: int
    terms: list[Term]


@dataclass(frozen=True)
class BaselineGroups:
    method: str
    name: str
    n_groups: int  # there are rows only for those at either end, if they are many
    rows: list[GroupRow]


def group_rows(lists: TermLists, n_terms: int) -> list[GroupRow]:
    """Worst to best, with the neutral group at its place."""
    return [_row(lists, group, n_terms) for group in ranked_groups(lists.model, lists.task)]


def baseline_rows(lists: TermLists, n_terms: int) -> list[GroupRow]:
    """For a task from `as_task`. Such groups can be huge, so only the leaders of each are ranked."""
    task, rows = lists.task, []
    for number, (weight, effect) in enumerate(zip(task.levels, lists.model.effects(task), strict=True), 1):
        members = np.flatnonzero(task.groups == number)
        leaders = largest_first(members, task.trust.evidence, CANDIDATES_A_PLACE * n_terms)
        ranked = np.concatenate([leaders, np.setdiff1d(members, leaders, assume_unique=True)])
        rows.append(_row(lists, Group(number, float(weight), 0.0, float(effect), ranked), n_terms))
    return rows


def as_task(task: Task, weights: Floats, surface: Surface) -> tuple[Task, int]:
    """The task with another method's groups in place of its own, and how many that method has.

    OSCAR may give nearly every term a weight of its own. Only the groups at either end are then kept.
    """
    every = np.unique(weights[weights != 0])
    half = MOST_BASELINE_GROUPS // 2
    levels = every if len(every) <= MOST_BASELINE_GROUPS else np.concatenate([every[:half], every[-half:]])
    groups = np.zeros(len(weights), np.int32)
    for number, level in enumerate(levels, 1):
        groups[weights == level] = number
    return replace(task, levels=levels, groups=groups, surface=surface), len(every)


def _row(lists: TermLists, group: Group, n_terms: int) -> GroupRow:
    n_held = int(np.count_nonzero(lists.task.trust.reviews[group.members]))
    tone = lists.tones[group.number]
    terms = lists.terms(lists.wordings.of_group(group, n_terms), tone)
    return GroupRow(
        group.number, tone, group.weight, group.effect, n_held, len(group.members) - n_held, terms
    )
