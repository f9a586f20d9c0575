"""The fitted model. A text's terms add up to a score and an intensity, which a task's surface takes to a rating."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import strings, to_arrow
from reviewclust.errors import InputError
from reviewclust.model.curve import Curve, Surface
from reviewclust.model.fingerprints import Fingerprints
from reviewclust.model.intervals import ErrorBands
from reviewclust.model.readability import LanguageCheck
from reviewclust.text.settings import TextSettings
from reviewclust.text.vectorizer import Features, Vectorizer, length_factor
from reviewclust.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from reviewclust.text.names import Names

NEUTRAL_GROUP = 0
STEADY = 0.9  # the `sign_steadiness` from which a term counts as a finding
# Where a term's weight comes from. All but the first are for terms that too few rated reviews hold.
ORIGINS = ("reviews", "starter lexicon", "earlier model", "unrated texts", "other columns")
STARTER_CREDIT = (
    "Some terms come from reviewclust's starter lexicon, which is under CC BY-SA 4.0 "
    "(https://creativecommons.org/licenses/by-sa/4.0/), and their weights were refitted. Its words are from "
    "wordfreq, by Robyn Speer (https://github.com/rspeer/wordfreq), model-labelled by NLP Town's "
    "bert-base-multilingual-uncased-sentiment (MIT licence)."
)


@dataclass(frozen=True)
class Trust:
    """How far to believe each term and each group; see `insights.trust`."""

    reviews: Ints  # that hold the term
    sign_steadiness: Floats  # the chance that a model of fresh reviews would give the term the same sign
    group_steadiness: Floats  # and that it would give it a weight nearest to the same group's
    evidence: Floats  # the order within a group
    spreads: Floats  # by level: how far its terms' weights would typically move on fresh reviews

    @cached_property
    def ranking(self) -> Ints:
        """The terms with the best evidence first, and of equals the commonest."""
        return np.lexsort((-self.reviews, -self.evidence))


@dataclass(frozen=True)
class HeldOutError:
    """Of predictions by models that had not seen the review."""

    mse: float
    mae: float
    mse_of_mean: float  # of always guessing the mean


@dataclass(frozen=True)
class Task:
    """The model of one rating. Groups count from 1, worst to best; NEUTRAL_GROUP has no weight."""

    name: str
    cluster: int
    intercept: float
    levels: Floats
    groups: Ints
    surface: Surface  # from the score and the intensity score to the rating
    typical_intensity: float  # the intensity score of a review of average rating
    errors: ErrorBands
    rating_mean: float
    trust: Trust
    # A model from format 1 lacks these.
    n_reviews: int | None
    held_out: HeldOutError | None

    @cached_property
    def weights(self) -> Floats:
        return weights_of(self.levels, self.groups)

    @cached_property
    def curve(self) -> Curve:
        """From score to rating, for a typical review."""
        return self.surface.at(self.typical_intensity)

    @cached_property
    def is_steady(self) -> Bools:
        """By term: whether it may be shown as a finding."""
        return (self.groups != NEUTRAL_GROUP) & (self.trust.sign_steadiness >= STEADY)


@dataclass(frozen=True)
class Intensity:
    """The second score, which all tasks share: high for the words of extreme ratings, low for those that hedge.

    Its groups count from 1, mildest to strongest. A model of one score has no levels.
    """

    intercept: float
    levels: Floats
    groups: Ints
    steadiness: Floats  # by term: the chance that a model of fresh reviews would give it the same sign

    @classmethod
    def none(cls, n_terms: int) -> Intensity:
        return cls(0.0, np.zeros(0), np.full(n_terms, NEUTRAL_GROUP), np.zeros(n_terms))

    @cached_property
    def weights(self) -> Floats:
        return weights_of(self.levels, self.groups)

    def scores(self, features: Features) -> Floats:
        if len(self.levels) == 0:
            return np.zeros(len(features.starts) - 1)
        return self.intercept + features.scores(self.weights)


def weights_of(levels: Floats, groups: Ints) -> Floats:
    return np.append(0.0, levels)[groups]


def levels_and_groups(weights: Floats) -> tuple[Floats, Ints]:
    """The inverse of `weights_of`."""
    levels = np.unique(weights[weights != 0])
    return levels, np.where(weights == 0, NEUTRAL_GROUP, 1 + np.searchsorted(levels, weights))


@dataclass(frozen=True)
class RatingModel:
    """Its fields, and those of its parts, are what `model.json` holds. To change one, see `model.format`."""

    text: TextSettings
    options: dict[str, Any]  # those of training that shaped the model
    text_columns: list[str]
    rating_columns: list[str]
    rating_words: dict[str, float]  # of a scale in words
    task_column: str | None  # set if a row has one task, named in this column, and not all of them
    scale: tuple[float, float]
    typical_length: int  # the median, in tokens; of the longest text column, if each has weights of its own
    column_lengths: list[int]  # the same for each of `text.columns`
    readability: LanguageCheck
    tasks: list[Task]
    intensity: Intensity
    vocabulary: Vocabulary
    origins: Ints  # by term, a place in ORIGINS
    rating_spellers: list[int]  # terms such as "five stars" whose reviews do have that rating
    prior_borrowed: bool  # whether its prior was a model that had terms of the starter lexicon
    learned_from: Fingerprints

    @cached_property
    def is_weighted(self) -> Bools:
        """By term: whether any task gives it a weight."""
        return np.any([task.groups != NEUTRAL_GROUP for task in self.tasks], axis=0)

    @property
    def lenders(self) -> list[str]:
        """The ORIGINS by which terms of the starter lexicon may have come."""
        return ["starter lexicon", "earlier model"] if self.prior_borrowed else ["starter lexicon"]

    @property
    def credit(self) -> str | None:
        """What must be said wherever the model's terms go."""
        is_borrowed = np.isin(self.origins, [ORIGINS.index(name) for name in self.lenders])
        return STARTER_CREDIT if (is_borrowed & self.is_weighted).any() else None

    @cached_property
    def is_scored(self) -> Bools:
        """By term: whether it has a weight or an intensity."""
        return self.is_weighted | (self.intensity.groups != NEUTRAL_GROUP)

    @cached_property
    def reviews(self) -> Ints:
        """By term: how many hold it, summed over the tasks."""
        return np.sum([task.trust.reviews for task in self.tasks], axis=0)

    @cached_property
    def column_names(self) -> pa.Array:
        """By term: the text column in which it counts; blank if it counts in all."""
        columns = self.vocabulary.text_columns
        places = np.zeros(len(self.vocabulary), int) if columns is None else columns
        return strings(self.text.columns or [""]).take(to_arrow(places))

    def labels_of(self, terms: Ints | Sequence[int]) -> list[str]:
        """For a list that has no room for a column of columns: "long hours [cons]"."""
        labels, columns = self.vocabulary.labels_of(terms), self.vocabulary.text_columns
        if columns is None:
            return labels
        return [
            f"{label} [{self.text.columns[columns[term]]}]" for label, term in zip(labels, terms, strict=True)
        ]

    @cached_property
    def vectorizer(self) -> Vectorizer:
        """It finds every known word, and the pairs that count in a score."""
        return Vectorizer(self.vocabulary, self.text, self.is_scored, self.reviews)

    @cached_property
    def names(self) -> Names:
        """For masking passages. A model holds no name, so this knows only its languages."""
        # Plain prediction does without the language files.
        from reviewclust.text.languages import languages_of
        from reviewclust.text.names import Names

        return Names(languages_of(self.vocabulary, self.reviews.astype(float)))

    def task(self, name: str | None) -> Task:
        return self.tasks[self.place_of_task(name)]

    def place_of_task(self, name: str | None) -> int:
        """The name may be left out if there is only one task."""
        named = [place for place, task in enumerate(self.tasks) if name in (task.name, None)]
        if len(named) != 1:
            raise InputError(
                f"Choose one of the model's tasks with `task`: {', '.join(task.name for task in self.tasks)}."
            )
        return named[0]

    def intensity_of(self, task: Task) -> Intensity:
        """The second score as far as this task's rating depends on it."""
        return self.intensity if task.surface.has_intensity else Intensity.none(len(self.vocabulary))

    def effects(self, task: Task, length: int | None = None) -> Floats:
        """By level, the rating points that one use of a term adds to a review of typical length and rating.

        The review's intensity score is held as it is, so that the terms of a group share one effect.
        """
        score = np.interp(task.rating_mean, task.curve.ratings, task.curve.scores)
        once = length_factor(np.array([length or self.typical_length]), self.text)
        return task.curve(score + task.levels * once) - task.curve(score)

    def term_effects(self, task: Task, columns: Ints | None = None) -> Floats:
        """By term, in its own text column or in these. One use counts for more in a column that is usually short."""
        columns = self.vocabulary.text_columns if columns is None else columns
        lengths = self.column_lengths or [self.typical_length]
        by_column = np.array([np.append(0.0, self.effects(task, length)) for length in lengths])
        return by_column[0 if columns is None else columns, task.groups]
