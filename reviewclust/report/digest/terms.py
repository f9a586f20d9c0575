"""How a task's terms are shown: their wording and their colour."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.model.findings import Synonyms
from reviewclust.model.rating_model import NEUTRAL_GROUP, RatingModel, Task
from reviewclust.text.stream import NEGATION_PREFIX
from reviewclust.text.tokens import PUNCTUATION, is_unspaced

SHADES = (0.0, 0.2, 0.4, 0.7)  # where each starts, as a share of the strongest weight of its sign
CANDIDATES_A_PLACE = 4
MOST_PHRASES = 5000  # that the script gets, of all tasks together


@dataclass(frozen=True)
class Term:
    place: int  # in the vocabulary
    label: str  # as the tables and the page's links write it
    wording: str  # its commonest phrase, if it makes no sense alone
    negated: bool  # and its wording does not say so
    tone: str
    steady: bool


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
        self._phrases = {phrase.term: phrase.text for phrase in synonyms.phrases}
        self._is_in_a_set = np.zeros(len(task.groups), bool)
        self._is_in_a_set[[term for each in synonyms.sets for term in each.terms]] = True

    def leading(self, ranked: Ints | Sequence[int], count: int) -> list[Term]:
        """The first terms that the task's reviews hold and that add something to the list."""
        places = np.asarray(ranked, np.int64)
        places = places[self.task.trust.reviews[places] > 0][: CANDIDATES_A_PLACE * count]
        terms = list(map(self._term, places.tolist(), self.model.vocabulary.labels_of(places)))
        listed: list[Term] = []
        for term in terms:
            if (
                len(listed) < count
                and not _holds_mark(term)
                and not any(_repeats(term, each) for each in listed)
            ):
                listed.append(term)
        return listed or terms[:count]

    def whole_words(self, ranked: Ints) -> Ints:
        """Less the terms of unspaced scripts that no synonym set has worded, which may be fragments."""
        kept = ranked[~self.model.vocabulary.is_unspaced[ranked] | self._is_in_a_set[ranked]]
        return kept if len(kept) else ranked

    def phrases_by_label(self) -> dict[str, str]:
        places = list(self._phrases)[: MOST_PHRASES // len(self.model.tasks)]
        return dict(zip(self.model.vocabulary.labels_of(places), self._phrases.values(), strict=False))

    def _term(self, place: int, label: str) -> Term:
        words = label.removeprefix(NEGATION_PREFIX)
        wording = self._phrases.get(place, words)
        negated = words != label and wording.startswith(words)
        group = self.task.groups[place]
        steady = bool(group == NEUTRAL_GROUP or self.task.is_steady[place])
        return Term(place, label, wording, negated, self.tones[group], steady)


def _holds_mark(term: Term) -> bool:
    return not PUNCTUATION.isdisjoint(term.wording.split(" "))


def _repeats(term: Term, earlier: Term) -> bool:
    """As "very flattering" repeats "flattering", and 圾 repeats 垃圾."""
    if is_unspaced(term.wording):
        is_longer = len(earlier.wording) > 1 and earlier.wording in term.wording
        return term.negated == earlier.negated and (is_longer or term.wording in earlier.wording)
    shorter, longer = sorted((f" {term.wording} ", f" {earlier.wording} "), key=len)
    return (term.negated == earlier.negated and shorter in longer) or term.label.startswith(
        f"{earlier.label} "
    )
