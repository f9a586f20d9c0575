"""A task's terms as the page lists them: alone, in synonym sets and in groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.model.curve import Surface
from reviewclust.model.findings import Synonyms, SynonymSet
from reviewclust.model.lexicon import Group, ranked_groups
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.model.wording import CANDIDATES_A_PLACE, Wording, Wordings
from reviewclust.report.templating import rounded

SHADES = (0.0, 0.2, 0.4, 0.7)  # where each starts, as a share of the strongest weight of its sign
TERMS_A_SET, BASELINE_GROUPS_AN_END = 6, 8
MOST_PHRASES, SET_BYTES = 5000, 600_000  # that the script gets, of all tasks together


@dataclass(frozen=True, kw_only=True)
class Term(Wording):
    label: str  # as the tables and the page's links write it
    tone: str  # the CSS class that colours it


class SetRow(NamedTuple):
    number: int  # its place among the task's sets
    found: SynonymSet
    terms: list[Term]  # the steady ones only


class GroupRow(NamedTuple):
    group: Group
    tone: str
    n_borrowed: int  # terms that none of the task's reviews hold
    terms: list[Term]


def tones(task: Task) -> list[str]:
    """By group number, the CSS class that colours it. Praise is milder than blame, so each has its own scale."""
    levels = task.levels
    # A group of terms that no review holds would make all the others pale.
    in_use = levels[np.bincount(task.groups[task.trust.reviews > 0], minlength=len(levels) + 1)[1:] > 0]
    strongest = np.where(levels > 0, in_use.max(initial=0), in_use.min(initial=0))
    shades = np.searchsorted(SHADES, levels / np.where(strongest == 0, levels, strongest))
    named = [f"{'up' if level > 0 else 'down'}{shade}" for level, shade in zip(levels, shades, strict=True)]
    return ["", *named]


def largest_first(terms: Ints, merit: Floats, count: int) -> Ints:
    """The best few of these terms. Of equals the commonest leads, as it does in the vocabulary."""
    if (surplus := len(terms) - count) > 0:
        terms = terms[merit[terms] >= np.partition(merit[terms], surplus)[surplus]]
    return terms[np.argsort(-merit[terms], kind="stable")[:count]]


class TermLists:
    """Makes the short lists of one task."""

    def __init__(self, model: RatingModel, task: Task, synonyms: Synonyms) -> None:
        self.model, self.task, self.synonyms, self.tones = model, task, synonyms, tones(task)
        self.wordings = Wordings(model, task, synonyms)

    def leading(self, ranked: Ints | Sequence[int], count: int) -> list[Term]:
        return self._terms(self.wordings.leading(ranked, count))

    def sets(self, sign: int, count: int) -> list[SetRow]:
        """The most telling sets that are findings."""
        sets = [
            (number, each)
            for number, each in enumerate(self.synonyms.sets)
            if sign * each.effect > 0 and each.steady
        ]
        return [
            SetRow(number, each, self._terms(self.wordings.of_set(each, TERMS_A_SET)))
            for number, each in sets[:count]
        ]

    def groups(self, n_terms: int) -> list[GroupRow]:
        """Worst to best, with the neutral group at its place."""
        return [self._row(group, n_terms) for group in ranked_groups(self.model, self.task)]

    def baseline_groups(self, weights: Floats, surface: Surface, n_terms: int) -> tuple[list[GroupRow], Ints]:
        """Another method's groups, and by term their numbers.

        OSCAR may give nearly every term a weight of its own. Only the groups at either end are then kept.
        """
        levels = np.unique(weights[weights != 0])
        levels = np.delete(levels, np.s_[BASELINE_GROUPS_AN_END:-BASELINE_GROUPS_AN_END])
        numbers = np.where(np.isin(weights, levels), 1 + np.searchsorted(levels, weights), 0)
        task = replace(self.task, levels=levels, groups=numbers, surface=surface)
        lists, rows = TermLists(self.model, task, self.synonyms), []
        for number, (weight, effect) in enumerate(zip(levels, self.model.effects(task), strict=True), 1):
            # Such a group can be huge, so only its leaders are ranked.
            members = np.flatnonzero(numbers == number)
            leaders = largest_first(members, task.trust.evidence, CANDIDATES_A_PLACE * n_terms)
            ranked = np.concatenate([leaders, np.setdiff1d(members, leaders, assume_unique=True)])
            rows.append(lists._row(Group(number, float(weight), 0.0, float(effect), ranked), n_terms))
        return rows, numbers

    def for_script(self) -> dict[str, Any]:
        """The first sets in full, and the usual phrases of terms; as many as the task's share of the room allows."""
        sets, room = [], SET_BYTES // len(self.model.tasks)
        labels = iter(self.model.labels_of([term for each in self.synonyms.sets for term in each.terms]))
        for each in self.synonyms.sets:
            terms = [next(labels) for _ in each.terms]
            room -= len('",_"'.join([each.name, *terms]).encode()) + 80
            if room < 0:
                break
            figures = {"effect": rounded(each.effect), "reviews": each.reviews, "steady": each.steady}
            sets.append({"name": each.name, "terms": terms, **figures})
        phrases = self.synonyms.phrases[: MOST_PHRASES // len(self.model.tasks)]
        labelled = zip(self.model.labels_of([each.term for each in phrases]), phrases, strict=True)
        by_label = {label: phrase.text for label, phrase in labelled if phrase.text != label}
        return {"sets": sets, "nSets": len(self.synonyms.sets), "phrases": by_label}

    def _row(self, group: Group, n_terms: int) -> GroupRow:
        tone, n_borrowed = self.tones[group.number], int((self.task.trust.reviews[group.members] == 0).sum())
        # A whole word stands in the group nearest to its joint effect, which need not be that of its term.
        terms = [replace(each, tone=tone) for each in self._terms(self.wordings.of_group(group, n_terms))]
        return GroupRow(group, tone, n_borrowed, terms)

    def _terms(self, wordings: list[Wording]) -> list[Term]:
        labels = self.model.labels_of([each.term for each in wordings])
        return [
            Term(**vars(each), label=label, tone=self.tones[self.task.groups[each.term]])
            for each, label in zip(wordings, labels, strict=True)
        ]
