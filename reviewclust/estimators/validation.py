"""Checks of the estimators' parameters and data. Each returns the value in the form that the solvers take."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.errors import InputError
from reviewclust.optim.data.design import Design


def whole_number(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more; got {value!r}.")
    return int(value)


def non_negative(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise InputError(f"{name} must be a finite number, zero or more; got {value!r}.")
    return float(value)


def one_of(name: str, value: Any, choices: Sequence[Any]) -> Any:
    if not np.isscalar(value) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
    return value


def non_negative_each(name: str, value: Any, size: int, unit: str) -> Floats:
    """One number for all, or one for each `unit`."""
    values = np.asarray(value)
    if values.ndim == 0:
        return np.full(size, non_negative(name, values.item()))
    if values.shape != (size,):
        raise InputError(
            f"{name} must be one number, or one for each {unit} ({size}); got shape {values.shape}."
        )
    values = values.astype(np.float64)
    for extreme in (values.min(), values.max()):
        non_negative(f"Every {name}", float(extreme))
    return values


def seed_of(random_state: Any) -> int:
    """None is seed 0, so that the same data gives the same model by default."""
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    return 0 if random_state is None else whole_number("random_state", random_state, least=0)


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
        x_origin, y_origin = np.zeros(X.shape[1]), 0.0
        if fit_intercept:
            X, x_origin = _less_origin(X, weight > 0)
            y_origin = float(_middle(y[weight > 0]))
        elif _hides_its_spread(X):
            warnings.warn(
                "Several columns of X vary by under a millionth of their size, which rounding hides when "
                "fit_intercept=False. Subtract their means, or set fit_intercept=True.",
                stacklevel=4,
            )
        return cls(X, y - y_origin, weight, fit_intercept, x_origin, y_origin)

    def design(self) -> Design:
        return Design.of(self.X, self.y, self.weight, self.fit_intercept)

    def take(self, rows: Ints) -> TrainingRows:
        return replace(self, X=self.X[rows], y=self.y[rows], weight=self.weight[rows])

    def shift(self, weights: Floats) -> Any:
        """What an intercept fitted on these rows gains in the user's coordinates."""
        return self.y_origin - weights @ self.x_origin


def _less_origin(X: Any, used: Bools) -> tuple[Any, Floats]:
    """X less a typical value of each column, and those values. Implicit centring loses digits to a large mean.

    A mean can dwarf a column's spread only if the column is nearly full, so sparse data stays sparse.
    """
    if not sparse.issparse(X):
        origin = _middle(X[used])
        return X - origin, origin
    X, origin = sparse.csr_array(X), np.zeros(X.shape[1])
    full = np.flatnonzero(np.bincount(X[used].indices) > used.sum() / 2)
    if not len(full):
        return X, origin
    origin[full] = _middle(X[:, full].toarray()[used])
    return X - sparse.csr_array(np.ones((len(used), 1))) @ sparse.csr_array(origin[None]), origin


def _hides_its_spread(X: Any) -> bool:
    low, high = (
        np.ravel(end.toarray() if sparse.issparse(end) else end) for end in (X.min(axis=0), X.max(axis=0))
    )
    flat = high - low < 1e-6 * np.abs(high)
    return bool(flat.sum() > 1 and (high > low)[flat].any())


def _middle(values: Floats) -> Floats:
    """A median that is one of the values, so that a constant column becomes exactly zero."""
    return np.quantile(values, 0.5, axis=0, method="lower").astype(np.float64)


def row_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    weight = non_negative_each("sample_weight", 1 if sample_weight is None else sample_weight, n_rows, "row")
    if not weight.any():
        raise InputError("Every sample_weight is zero. Give at least one row a positive weight.")
    return weight
