"""The baselines: LSK, OSCAR, and IHT, which selects features rather than grouping them."""

from __future__ import annotations

from numpy.typing import ArrayLike

from reviewclust.estimators.base import GroupedRegressor, LinearRegressor
from reviewclust.estimators.validation import non_negative, whole_number
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Clustered
from reviewclust.optim.solution import Solution, warn_stalled
from reviewclust.optim.solvers.hard_threshold import solve_hard_threshold
from reviewclust.optim.solvers.oscar import solve_oscar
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


class OscarRegressor(LinearRegressor):
    """Minimise ‖y − Xw − b‖² + l1 Σ|wᵢ| + l2 Σ_{i<j} max(|wᵢ|, |wⱼ|) + Σⱼ αⱼwⱼ².

    Parameters
    ----------
    l1 : the penalty that sets weights to zero.
    l2 : the penalty that ties magnitudes. Each weight is in d − 1 pairs, so scale it by 1/d.
    alpha : an optional ridge penalty, one number or one for each feature.
    fit_intercept : whether to fit an unpenalised intercept.
    tol : stop when the duality gap is this share of the objective.
    max_iter : the most gradient steps.

    Attributes
    ----------
    coef_, intercept_ : the linear model. Tied magnitudes are exactly equal.
    objective_ : the objective reached.
    dual_gap_ : how far `objective_` may be above the minimum.
    n_iter_ : the gradient steps taken.
    """

    def __init__(
        self,
        l1: float = 1.0,
        l2: float = 0.01,
        alpha: float | ArrayLike = 0.0,
        fit_intercept: bool = True,
        *,
        tol: float = 1e-6,
        max_iter: int = 20_000,
    ) -> None:
        self.l1 = l1
        self.l2 = l2
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.tol = tol
        self.max_iter = max_iter

    def _solve(self, loss: RidgeLoss) -> Solution:
        solution = solve_oscar(
            loss,
            non_negative("l1", self.l1),
            non_negative("l2", self.l2),
            tolerance=non_negative("tol", self.tol),
            max_steps=whole_number("max_iter", self.max_iter),
        )
        if not solution.converged:
            warn_stalled(
                f"OSCAR stopped with a duality gap of {solution.dual_gap:.3g} on an objective of "
                f"{solution.objective:.3g}. Raise max_iter, tol or the penalties."
            )
        self.dual_gap_, self.n_iter_ = solution.dual_gap, solution.steps
        return solution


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
