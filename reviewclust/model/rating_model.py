"""A fitted text model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.errors import InputError
from reviewclust.model.intervals import ErrorBands
from reviewclust.selection.curve import Curve
from reviewclust.selection.options import TrainingOptions
from reviewclust.text.counts import Texts, batches, count_terms, feature_values
from reviewclust.text.settings import TextSettings
from reviewclust.text.terms import holds_word

NEUTRAL_GROUP = 0


@dataclass(frozen=True)
class Trust:
    """How far to believe each term and each group."""

    reviews: Ints  # that hold the term
    sign_steadiness: Floats  # share of the fold models that give the term the same sign
    group_steadiness: Floats  # and that put it in the same group
    evidence: Floats  # the order within a group; see `model.trust`
    spreads: Floats  # of each level across the fold models


@dataclass(frozen=True)
class Task:
    """The model of one rating. Groups count from 1, worst to best; NEUTRAL_GROUP has no weight."""

    name: str
    intercept: float
    levels: Floats
    groups: Ints
    curve: Curve
    errors: ErrorBands
    rating_mean: float
    trust: Trust
    cluster: int = 1

    @cached_property
    def weights(self) -> Floats:
        return np.concatenate([[0.0], self.levels])[self.groups]


@dataclass(frozen=True)
class RatingModel:
    text: TextSettings
    options: TrainingOptions
    terms: pa.Array
    spellings: pa.Array  # each term as it is commonly written; differs from `terms` only with stemming
    tasks: list[Task]
    scale: tuple[float, float]
    typical_length: int  # the median, in tokens
    text_columns: list[str]
    task_column: str | None = None  # set if a row has one task, named in this column, and not all of them

    @cached_property
    def is_word(self) -> Bools:
        return holds_word(self.terms)

    def features(self, texts: Texts) -> sparse.csr_array:
        parts = [count_terms(batch, self.text).features(self.terms, self.text) for batch in batches(texts)]
        return sparse.vstack(parts, format="csr")

    def task(self, name: str | None) -> Task:
        """A task by its name, which may be left out if there is only one."""
        named = [task for task in self.tasks if name in (task.name, None)]
        if len(named) != 1:
            raise InputError(
                f"Choose one of the model's tasks with `task`: {', '.join(task.name for task in self.tasks)}."
            )
        return named[0]

    def effects(self, task: Task) -> Floats:
        """By level, the rating points that one use of a term adds to a review of typical length and rating."""
        score = np.interp(task.rating_mean, task.curve.ratings, task.curve.scores)
        once = feature_values(np.array([1]), np.array([self.typical_length]), self.text)
        return task.curve(score + task.levels * once) - task.curve(score)
