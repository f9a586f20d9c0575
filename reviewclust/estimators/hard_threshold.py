"""Regression that selects features rather than grouping them."""

from __future__ import annotations

from numpy.typing import ArrayLike

from reviewclust.estimators.base import LinearRegressor
from reviewclust.estimators.parameters import whole_number
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solution import Solution
from reviewclust.optim.solvers.hard_threshold import solve_hard_threshold


class HardThresholdRegressor(LinearRegressor):
    """Minimise ‖y − Xw − b‖² + Σⱼ αⱼwⱼ² over weights of which at most `max_nonzero` are not zero.

    `alpha`, `fit_intercept`, `coef_`, `intercept_` and `objective_` are as in `ClusteredRegressor`.
    """

    def __init__(
        self, max_nonzero: int = 10, alpha: float | ArrayLike = 1.0, fit_intercept: bool = True
    ) -> None:
        self.max_nonzero = max_nonzero
        self.alpha = alpha
        self.fit_intercept = fit_intercept

    def _solve(self, loss: RidgeLoss) -> Solution:
        return solve_hard_threshold(loss, whole_number("max_nonzero", self.max_nonzero))
