"""The OSCAR baseline."""

from __future__ import annotations

from numpy.typing import ArrayLike

from reviewclust.estimators.base import LinearRegressor
from reviewclust.estimators.parameters import non_negative, whole_number
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solution import Solution, warn_stalled
from reviewclust.optim.solvers.oscar import solve_oscar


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
