"""The LSK baseline."""

from __future__ import annotations

from numpy.typing import ArrayLike

from reviewclust.estimators.base import GroupedRegressor
from reviewclust.estimators.parameters import whole_number
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Clustered
from reviewclust.optim.solvers.published import solve_published


class RidgeKMeansRegressor(GroupedRegressor):
    """Ridge regression, then exact k-means on its weights. Only the intercept is refitted.

    The parameters, `coef_`, `intercept_`, `levels_`, `labels_` and `objective_` are as in
    `ClusteredRegressor`.
    """

    def __init__(self, n_groups: int = 5, alpha: float | ArrayLike = 1.0, fit_intercept: bool = True) -> None:
        self.n_groups = n_groups
        self.alpha = alpha
        self.fit_intercept = fit_intercept

    def _group(self, loss: RidgeLoss) -> Grouping:
        return solve_published("lsk", loss, Clustered(whole_number("n_groups", self.n_groups)))
