"""What every solver returns, the choice among several fits, and the warning of a solver that stalls.

Solvers are called as `solve(loss, what is asked, start, *, tolerance, max_steps)`. Running out of the steps
that a caller gave is no stall: without `max_steps`, a solver runs to its tolerance, and warns if it cannot.
"""

from __future__ import annotations

import sys
import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from reviewclust.arrays import Floats, Ints

LEFT_OUT = -1


@dataclass(frozen=True)
class Grouping:
    """Feature j has the weight `levels[labels[j]]`, or is held at zero if its label is LEFT_OUT."""

    labels: Ints
    levels: Floats

    @property
    def weights(self) -> Floats:
        return np.append(self.levels, 0.0)[self.labels]

    def ranked(self) -> Grouping:
        """The same weights, with empty groups dropped and the rest in increasing order of level."""
        used = np.flatnonzero(np.bincount(self.labels + 1, minlength=len(self.levels) + 1)[1:])
        order = used[np.argsort(self.levels[used], kind="stable")]
        rank = np.full(len(self.levels) + 1, LEFT_OUT)
        rank[order] = np.arange(len(order))
        return Grouping(rank[self.labels], self.levels[order])


@dataclass(frozen=True, kw_only=True)
class Solution:
    weights: Floats
    objective: float
    steps: int = 0
    converged: bool = True
    grouping: Grouping | None = None  # the same weights, from solvers that group them
    dual_gap: float | None = None  # how far a convex problem, or the relaxation, may be from its minimum
    lower_bound: float | None = None  # an objective that no allowed weights go below


class StallWarning(UserWarning):
    """A solver stopped short of its tolerance. Once scikit-learn is loaded, it is a ConvergenceWarning too."""


def warn_stalled(message: str) -> None:
    # Whoever filters scikit-learn's warning has imported it, so there is no need to import it here.
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "ConvergenceWarning", UserWarning)
    warnings.warn(message, _stall_warning_under(theirs), stacklevel=3)


@cache
def _stall_warning_under(base: type[Warning]) -> type[Warning]:
    return type("StallWarning", (StallWarning, base), {"__module__": __name__})


def first_adequate(errors: ArrayLike, share: float, floor: float = 0.0) -> int:
    """The index of the first error within `share` of the lowest. List the simplest candidates first.

    `floor` is a difference too small to matter even where the lowest error is zero.
    """
    errors = np.asarray(errors)
    return int(np.argmax(errors <= errors.min() * (1 + share) + floor))
