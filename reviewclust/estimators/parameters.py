"""Checks of estimators' parameters. Each returns the value in the form that the solvers take."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.errors import InputError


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
