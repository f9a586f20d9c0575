"""Count the rated rows of all partitions, and refuse those that nothing can be learned from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import to_numpy
from reviewclust.errors import InputError
from reviewclust.training.sources import RatedTexts

MIN_ROWS = 20
MAX_RATING = 1e12


@dataclass(frozen=True)
class Census:
    part_sizes: list[int]
    n_rated: Ints  # by task
    low: float
    high: float
    rating_totals: Floats  # by task. This and the next two are weighted by the user's weights
    rating_weights: Floats
    row_weight: float
    squared_row_weight: float
    text_bytes: int
    unrated_bytes: int

    @classmethod
    def of(cls, part: RatedTexts) -> Census:
        rated = ~np.isnan(part.ratings)
        ratings = part.ratings[rated]
        return cls(
            [len(part.texts)],
            rated.sum(axis=0),
            float(ratings.min(initial=np.inf)),
            float(ratings.max(initial=-np.inf)),
            part.row_weights @ np.where(rated, part.ratings, 0),
            part.row_weights @ rated,
            float(part.row_weights.sum()),
            float(part.row_weights @ part.row_weights),
            *(
                int(to_numpy(pc.binary_length(texts)).sum()) if texts else 0
                for texts in (part.texts, part.unrated)
            ),
        )

    def __add__(self, other: Census) -> Census:
        return Census(
            self.part_sizes + other.part_sizes,
            self.n_rated + other.n_rated,
            min(self.low, other.low),
            max(self.high, other.high),
            self.rating_totals + other.rating_totals,
            self.rating_weights + other.rating_weights,
            self.row_weight + other.row_weight,
            self.squared_row_weight + other.squared_row_weight,
            self.text_bytes + other.text_bytes,
            self.unrated_bytes + other.unrated_bytes,
        )

    @property
    def n_rows(self) -> int:
        return sum(self.part_sizes)

    @property
    def rating_mean(self) -> float:
        return float(self.rating_totals.sum() / self.rating_weights.sum())

    @property
    def n_tasks(self) -> int:
        return len(self.n_rated)

    def check(self, n_folds: int) -> None:
        if self.n_rows < (needed := max(MIN_ROWS, 2 * n_folds)):
            raise InputError(
                f"Too few rows have both a text and a rating: {self.n_rows}, where training with {n_folds} folds "
                f"needs {needed}. Add reviews; a few hundred are the least that gives a useful model."
            )
        if (effective := self.row_weight**2 / self.squared_row_weight) < needed / 2:
            raise InputError(
                f"A few reviews have nearly all the `sample_weight`, so that all are worth only {effective:.1f}. "
                "Check that these are survey weights, or trim the largest."
            )
        if self.low == self.high:
            raise InputError(
                f"Every review has the same rating, {self.low:g}, so there is nothing to learn. "
                "Add reviews with other ratings, or check that the column is the right one."
            )
        if max(-self.low, self.high) > MAX_RATING:
            raise InputError(
                f"Ratings run from {self.low:g} to {self.high:g}, which is no rating scale. "
                "Check the column, or give `rating_range`."
            )
