"""The groups of terms that share a weight: the model's own, and those of the other methods."""

from dataclasses import dataclass, replace

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.curve import Surface
from reviewclust.model.lexicon import Group, ranked_groups
from reviewclust.model.rating_model import NEUTRAL_GROUP, Task
from reviewclust.report.digest.terms import CANDIDATES_A_PLACE, Term, TermLists, largest_first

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
    vocabulary, rows = lists.model.vocabulary, []
    for group in ranked_groups(lists.model, lists.task):
        if group.number == NEUTRAL_GROUP:
            # Evidence of an effect is no way to choose examples of having none, so these are the commonest words.
            is_word = (vocabulary.is_pair == vocabulary.is_unspaced)[group.members]
            ranked = np.sort(group.members[is_word] if is_word.any() else group.members)
        else:
            ranked = lists.whole_words(group.members)
        rows.append(_row(lists, group, lists.leading(ranked, n_terms)))
    return rows


def baseline_rows(lists: TermLists, n_terms: int) -> list[GroupRow]:
    """For a task from `as_task`. Such groups can be huge, so only the leaders of each are ranked."""
    task, rows = lists.task, []
    for number, (weight, effect) in enumerate(zip(task.levels, lists.model.effects(task), strict=True), 1):
        members = np.flatnonzero(task.groups == number)
        leaders = largest_first(lists.whole_words(members), task.trust.evidence, CANDIDATES_A_PLACE * n_terms)
        group = Group(number, float(weight), 0.0, float(effect), members)
        rows.append(_row(lists, group, lists.leading(leaders, n_terms)))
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


def _row(lists: TermLists, group: Group, terms: list[Term]) -> GroupRow:
    n_held = int(np.count_nonzero(lists.task.trust.reviews[group.members]))
    tone = lists.tones[group.number]
    return GroupRow(
        group.number, tone, group.weight, group.effect, n_held, len(group.members) - n_held, terms
    )
