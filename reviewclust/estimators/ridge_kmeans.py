"""The LSK baseline."""

from __future__ import annotations

from numpy.typing import ArrayLike

from reviewclust.estimators.base import GroupedRegressor
from reviewclust.estimators.parameters import whole_number
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Clustered
from reviewclust.optim.solution import Solution
from reviewclust.optim.solvers.ridge import solve_ridge


class RidgeKMeansRegressor(GroupedRegressor):
    """Ridge regression, then exact k-means on its weights. Only the intercept is refitted.

    Beside a column on a far larger scale, that rounding can fit worse than no weights at all. In that
    case alone, k-means is weighted by what each rounding error costs.

    The parameters, `coef_`, `intercept_`, `levels_`, `labels_` and `objective_` are as in
    `ClusteredRegressor`.
    """

    def __init__(self, n_groups: int = 5, alpha: float | ArrayLike = 1.0, fit_intercept: bool = True) -> None:
        self.n_groups = n_groups
        self.alpha = alpha
        self.fit_intercept = fit_intercept

    def _solve(self, loss: RidgeLoss) -> Solution:
        groups, ridge = Clustered(whole_number("n_groups", self.n_groups)), solve_ridge(loss)
        published = loss.solution(groups.partition(ridge))
        if published.objective <= loss.target_norm:
            return published
        weighted = loss.solution(groups.partition(ridge, loss.curvature))
        return min(published, weighted, key=lambda solution: solution.objective)
