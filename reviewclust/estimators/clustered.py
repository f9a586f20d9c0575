"""Regression whose weights take a few distinct values."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from reviewclust.errors import InputError
from reviewclust.estimators.base import GroupedRegressor
from reviewclust.estimators.parameters import one_of, seed_of, whole_number
from reviewclust.optim.auto import solve_auto
from reviewclust.optim.constraints import Clustered, GroupingConstraint, SparseClustered
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.published import RELAXED, BoundedGrouping, solve_published


class ClusteredRegressor(GroupedRegressor):
    """Minimise ‖y − Xw − b‖² + Σⱼ αⱼwⱼ² over weights with at most `n_groups` distinct values.

    Parameters
    ----------
    n_groups : the most distinct weights. With as many as there are features, this is `Ridge(alpha)`.
    alpha : the ridge penalty, one number or one for each feature.
    fit_intercept : whether to fit an unpenalised intercept.
    solver : "auto", or one of the published "pg", "cg" and "cgpg".
    random_state : seeds the search of "auto". None is seed 0.
    max_nonzero : the most non-zero weights. Zero then does not count as a group. Not with "cg" or "cgpg".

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
    ) -> None:
        self.n_groups = n_groups
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.solver = solver
        self.random_state = random_state
        self.max_nonzero = max_nonzero

    def _constraint(self) -> GroupingConstraint:
        n_groups = whole_number("n_groups", self.n_groups)
        if self.max_nonzero is None:
            return Clustered(n_groups)
        if self.solver in RELAXED:
            raise InputError(f"solver={self.solver!r} does not support max_nonzero. Use 'auto' or 'pg'.")
        return SparseClustered(n_groups, whole_number("max_nonzero", self.max_nonzero))

    def _group(self, loss: RidgeLoss) -> Grouping:
        solver = one_of("solver", self.solver, ("auto", "pg", *RELAXED))
        constraint, seed = self._constraint(), seed_of(self.random_state)
        if solver == "auto":
            grouping = solve_auto(loss, constraint, seed)
        else:
            grouping = solve_published(solver, loss, constraint)
        self.lower_bound_ = grouping.lower_bound if isinstance(grouping, BoundedGrouping) else None
        self.dual_gap_ = grouping.dual_gap if isinstance(grouping, BoundedGrouping) else None
        return grouping
