"""A task's terms as the page shows them: in their wording, and in the colour of their group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.model.findings import Synonyms
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.model.wording import Wording, Wordings

SHADES = (0.0, 0.2, 0.4, 0.7)  # where each starts, as a share of the strongest weight of its sign
MOST_PHRASES = 5000  # that the script gets, of all tasks together


@dataclass(frozen=True)
class Term:
    place: int  # in the vocabulary
    label: str  # as the tables and the page's links write it
    wording: str  # its commonest phrase, if it makes no sense alone
    negated: bool  # and its wording does not say so
    column: str  # the text column in which it counts; empty if in all
    tone: str
    steady: bool
    reviews: int | None  # that hold these very words, if they were counted
    effect: float | None  # of a whole word that counts as several terms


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
        return self.terms(self.wordings.leading(ranked, count))

    def terms(self, wordings: list[Wording], tone: str | None = None) -> list[Term]:
        """Each in the colour of its own group, unless a `tone` is given."""
        labels = self.model.labels_of([each.term for each in wordings])
        return [
            Term(
                place=each.term,
                label=label,
                wording=each.text,
                negated=each.negated,
                column=each.column,
                tone=self.tones[self.task.groups[each.term]] if tone is None else tone,
                steady=each.steady,
                reviews=each.reviews,
                effect=each.effect,
            )
            for each, label in zip(wordings, labels, strict=True)
        ]

    def phrases_by_label(self) -> dict[str, str]:
        phrases = self.synonyms.phrases[: MOST_PHRASES // len(self.model.tasks)]
        labels = self.model.labels_of([phrase.term for phrase in phrases])
        return {
            label: phrase.text for label, phrase in zip(labels, phrases, strict=True) if phrase.text != label
        }
