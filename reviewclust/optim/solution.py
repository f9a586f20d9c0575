"""What every solver returns, and the warning that it gives when it stalls.

Solvers are called as `solve(loss, what is asked, start, *, tolerance, max_steps)`. Running out of the steps
that a caller gave is no stall: without `max_steps`, a solver runs to its tolerance, and warns if it cannot.
"""

from __future__ import annotations

import sys
import warnings
from dataclasses import dataclass
from functools import cache

from reviewclust.arrays import Floats
from reviewclust.optim.grouping import Grouping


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
