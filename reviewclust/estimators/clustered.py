"""Regression whose weights take a few distinct values."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from reviewclust.errors import InputError
from reviewclust.estimators.base import GroupedRegressor
from reviewclust.estimators.parameters import one_of, seed_of, whole_number
from reviewclust.optim.default.auto import solve_auto
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import (
    Bands,
    BoundedSizes,
    Clustered,
    GroupingConstraint,
    SparseClustered,
)
from reviewclust.optim.solution import Solution
from reviewclust.optim.solvers.published import RELAXED, solve_published

# The runs that one projection onto bands may have to try; a fit takes tens of projections.
MAX_BAND_TRIALS = 2 * 10**9


class ClusteredRegressor(GroupedRegressor):
    """Minimise ‖y − Xw − b‖² + Σⱼ αⱼwⱼ² over weights with at most `n_groups` distinct values.

    Parameters
    ----------
    n_groups : the most distinct weights. With as many as there are features, this is `Ridge(alpha)`.
    alpha : the ridge penalty, one number or one for each feature.
    fit_intercept : whether to fit an unpenalised intercept.
    solver : "auto", or one of the published "pg", "cg" and "cgpg".
    random_state : seeds the search of "auto". None is seed 0.
    max_nonzero : the most non-zero weights. Zero then does not count as a group.
    min_group_size, max_group_size : bounds on the number of features in each group that is used.
    contiguous : whether each group must be one run of neighbouring features, a band.

    "cg" and "cgpg" take none of the last four, and `max_nonzero` goes with none of the other three.

    Attributes
    ----------
    coef_, intercept_ : the linear model.
    levels_ : the shared weights, in increasing order.
    labels_ : each feature's index into `levels_`, or -1 if `max_nonzero` holds it at zero.
    objective_ : the loss reached.
    lower_bound_ : a loss that no weights with `n_groups` values go below. None unless "cg" or "cgpg".
    dual_gap_ : how far the convex relaxation may be from its optimum. None unless "cg" or "cgpg".
    """

    def __init__(
        self,
        n_groups: int = 5,
        alpha: float | ArrayLike = 1.0,
        fit_intercept: bool = True,
        solver: str = "auto",
        random_state: Any = None,
        *,
        max_nonzero: int | None = None,
        min_group_size: int | None = None,
        max_group_size: int | None = None,
        contiguous: bool = False,
    ) -> None:
        self.n_groups = n_groups
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.solver = solver
        self.random_state = random_state
        self.max_nonzero = max_nonzero
        self.min_group_size = min_group_size
        self.max_group_size = max_group_size
        self.contiguous = contiguous

    def _constraint(self) -> GroupingConstraint:
        n_groups = whole_number("n_groups", self.n_groups)
        limits = {
            name: whole_number(name, getattr(self, name))
            for name in ("max_nonzero", "min_group_size", "max_group_size")
            if getattr(self, name) is not None
        }
        asked = [*limits, "contiguous"] if one_of("contiguous", self.contiguous, (True, False)) else [*limits]
        if not asked:
            return Clustered(n_groups)
        if self.solver in RELAXED:
            raise InputError(
                f"solver={self.solver!r} does not support {' or '.join(asked)}. Use 'auto' or 'pg'."
            )
        if "max_nonzero" not in limits:
            size: int = self.n_features_in_
            return self._sized(n_groups, limits.get("min_group_size", 1), limits.get("max_group_size", size))
        if len(asked) > 1:
            raise InputError(f"max_nonzero cannot be combined with {' or '.join(asked[1:])}. Drop one side.")
        return SparseClustered(n_groups, limits["max_nonzero"])

    def _sized(self, n_groups: int, least: int, most: int) -> GroupingConstraint:
        size = self.n_features_in_
        constraint = (Bands if self.contiguous else BoundedSizes)(n_groups, least, min(most, size))
        if not constraint.fits(size):
            raise InputError(
                f"{size} feature(s) cannot be split into at most n_groups={n_groups} groups with "
                f"min_group_size={self.min_group_size} and max_group_size={self.max_group_size}. "
                "Some number of groups q up to n_groups needs q × min_group_size ≤ features ≤ q × max_group_size."
            )
        if self.contiguous and min(n_groups, size) * size * (constraint.most - least + 1) > MAX_BAND_TRIALS:
            raise InputError(
                f"contiguous=True needs n_groups × features × band widths of at most {MAX_BAND_TRIALS:,}. "
                "Set a smaller max_group_size, or sum neighbouring features first."
            )
        return constraint

    def _solve(self, loss: RidgeLoss) -> Solution:
        solver = one_of("solver", self.solver, ("auto", "pg", *RELAXED))
        constraint, seed = self._constraint(), seed_of(self.random_state)
        solution = (
            solve_auto(loss, constraint, seed)
            if solver == "auto"
            else solve_published(solver, loss, constraint)
        )
        self.lower_bound_, self.dual_gap_ = solution.lower_bound, solution.dual_gap
        return solution
