"""Sums of the themes' points by segment. Those of any parts of a corpus add up to those of the whole."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class ScoredRows:
    """Rated reviews, with the themes' points for one rating of each."""

    tasks: Ints
    ratings: Floats
    points: Floats  # rows × themes
    holds: Bools  # rows × themes
    survey_weights: Floats
    weights: Floats  # the same, but with the copies of a review sharing its weight


@dataclass(frozen=True)
class Sums:
    """The first axes are tasks × segments, or what indexing left of them. The last is by theme, or of size 1."""

    rows: Floats
    survey_weight: Floats
    ratings: Floats
    weight: Floats
    holders: Floats
    holders_weight: Floats
    cost: Floats
    gain: Floats
    # For variances: the sums of 1, the points and their squares, by the square of each review's weight.
    squared_weight: Floats
    squared_weight_points: Floats
    squared_weight_squares: Floats

    @classmethod
    def of(cls, rows: ScoredRows, segments: sparse.csr_array, n_tasks: int) -> Sums:
        (owners, places), n_segments = segments.nonzero(), segments.shape[1]
        cells = rows.tasks[owners] * n_segments + places

        def total(weights: Floats, values: Floats | Bools) -> Floats:
            members = sparse.csc_array(
                (weights[owners], (cells, owners)), (n_tasks * n_segments, len(weights))
            )
            return (members @ values).reshape(n_tasks, n_segments, values.shape[1])

        ones, points = np.ones((len(rows.tasks), 1)), rows.points
        # Copies vary as one: k of them, at w / k each, must add w² to a variance, and not w² / k.
        squared = rows.weights * rows.survey_weights
        return cls(
            rows=total(ones[:, 0], ones),
            survey_weight=total(rows.survey_weights, ones),
            ratings=total(rows.survey_weights, rows.ratings[:, None]),
            weight=total(rows.weights, ones),
            holders=total(ones[:, 0], rows.holds),
            holders_weight=total(rows.weights, rows.holds),
            cost=total(rows.weights, np.minimum(points, 0)),
            gain=total(rows.weights, np.maximum(points, 0)),
            squared_weight=total(squared, ones),
            squared_weight_points=total(squared, points),
            squared_weight_squares=total(squared, points**2),
        )

    def __add__(self, other: Sums) -> Sums:
        return Sums(*map(np.add, vars(self).values(), vars(other).values()))

    def __getitem__(self, index: int | list[int] | Ints) -> Sums:
        return self.apply(lambda sums: sums[index])

    def apply(self, function: Callable[[Floats], Floats]) -> Sums:
        return Sums(*map(function, vars(self).values()))

    def together(self) -> Sums:
        """Of all the segments as one."""
        return self.apply(lambda sums: sums.sum(axis=-2))

    def of_themes(self, themes: Ints) -> Sums:
        """With the themes in this order."""
        return self.apply(lambda sums: sums[..., themes] if sums.shape[-1] > 1 else sums)

    def mean(self, sums: Floats) -> Floats:
        return _ratio(sums, self.weight)

    @property
    def share(self) -> Floats:
        return self.mean(self.holders_weight)

    @property
    def impact(self) -> Floats:
        return self.mean(self.cost + self.gain)

    @property
    def effective_reviews(self) -> Floats:
        """As many different reviews of equal weight would say as much."""
        return _ratio(self.weight**2, self.squared_weight)

    @property
    def spread(self) -> Floats:
        """The variance of one review's points."""
        mean, count = self.impact, self.effective_reviews
        squares = (
            self.squared_weight_squares
            - 2 * mean * self.squared_weight_points
            + mean**2 * self.squared_weight
        )
        return _ratio(np.maximum(squares, 0), self.squared_weight) * count / np.maximum(count - 1, 1)

    def variance_of_mean(self, spread: Floats) -> Floats:
        return _ratio(spread, self.effective_reviews)


def _ratio(above: Floats, below: Floats) -> Floats:
    """Zero where there is nothing below."""
    return above / np.where(below > 0, below, np.inf)
