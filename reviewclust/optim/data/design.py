"""The one way that solvers reach the data: centred products, column norms and sums by group."""

from __future__ import annotations

from typing import Any

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.rows import Moments, Rows, rows_of


class Design:
    """(X, y), weighted, and centred implicitly if there is an intercept.

    Everything that goes in or comes out has the size of the features, never of the rows,
    so a solver cannot tell whether the rows are in memory or spread over a cluster.
    """

    def __init__(self, rows: Rows, fit_intercept: bool = True, moments: Moments | None = None) -> None:
        self.rows = rows
        self.fit_intercept = fit_intercept
        self.moments = sums = rows.moments() if moments is None else moments
        self.n_features = len(sums.x)
        self.total_weight = float(sums.weight)
        share = 1 / sums.weight if fit_intercept else 0.0
        self.x_mean: Floats = sums.x * share
        self.y_mean = float(sums.y * share)
        self.column_norms: Floats = np.maximum(sums.xx - sums.x * self.x_mean, 0)  # ‖xⱼ‖²
        self.correlations: Floats = sums.xy - sums.x * self.y_mean  # Xᵀy
        self.target_norm = max(float(sums.yy - sums.y * self.y_mean), 0.0)  # ‖y‖²

    @classmethod
    def of(cls, X: Any, y: Floats, sample_weight: Floats | None = None, fit_intercept: bool = True) -> Design:
        return cls(rows_of(X, y, sample_weight), fit_intercept)

    def gram_product(self, vector: Floats) -> Floats:
        """XᵀX times a vector."""
        return self.rows.gram_product(vector) - self.moments.x * (self.x_mean @ vector)

    def group_gram(self, labels: Ints, n_groups: int) -> Floats:
        """(XZ)ᵀXZ. Features labelled -1 are left out."""
        means = sum_by_group(self.x_mean, labels, n_groups)
        return self.rows.group_gram(labels, n_groups) - self.total_weight * np.outer(means, means)

    def gram(self) -> Floats:
        """XᵀX in full; for few features only."""
        return self.group_gram(np.arange(self.n_features), self.n_features)

    def restrict(self, columns: Ints) -> Design:
        """The design of these columns, given in increasing order."""
        return Design(self.rows.restrict(columns), self.fit_intercept, self.moments.take(columns))

    def intercept(self, weights: Floats) -> float:
        return self.y_mean - float(self.x_mean @ weights)


def sum_by_group(values: Floats, labels: Ints, n_groups: int) -> Floats:
    """Zᵀ values. Features labelled -1 are left out."""
    return np.bincount(labels + 1, values, n_groups + 1)[1:].astype(np.float64, copy=False)
