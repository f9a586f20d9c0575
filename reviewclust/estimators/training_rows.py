"""Checked training data, in the form that the solvers take."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.errors import InputError
from reviewclust.estimators.parameters import non_negative_each, one_of
from reviewclust.optim.data.design import Design


@dataclass(frozen=True)
class TrainingRows:
    """X and y, less their origins, with the rows' weights."""

    X: Any
    y: Floats
    weight: Floats
    fit_intercept: bool
    x_origin: Floats
    y_origin: float

    @classmethod
    def of(cls, X: Any, y: Floats, sample_weight: ArrayLike | None, fit_intercept: Any) -> TrainingRows:
        y, weight = y.astype(np.float64), row_weights(sample_weight, len(y))
        fit_intercept = bool(one_of("fit_intercept", fit_intercept, (True, False)))
        # Implicit centring loses digits to a large mean, so shift what can be shifted without filling X in.
        # One real row as the origin makes a constant column exactly zero.
        x_origin, y_origin = np.zeros(X.shape[1]), 0.0
        if fit_intercept:
            y_origin = y[weight.argmax()]
            if not sparse.issparse(X):
                x_origin = X[weight.argmax()].astype(np.float64)
                X = X - x_origin
        return cls(X, y - y_origin, weight, fit_intercept, x_origin, y_origin)

    def design(self) -> Design:
        return Design.of(self.X, self.y, self.weight, self.fit_intercept)

    def take(self, rows: Ints) -> TrainingRows:
        return replace(self, X=self.X[rows], y=self.y[rows], weight=self.weight[rows])

    def shift(self, weights: Floats) -> Any:
        """What an intercept fitted on these rows gains in the user's coordinates."""
        return self.y_origin - weights @ self.x_origin


def row_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    weight = non_negative_each("sample_weight", 1 if sample_weight is None else sample_weight, n_rows, "row")
    if not weight.any():
        raise InputError("Every sample_weight is zero. Give at least one row a positive weight.")
    return weight
