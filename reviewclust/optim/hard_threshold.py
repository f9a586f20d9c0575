"""IHT: ridge regression with at most k non-zero weights."""

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.constraints import HardThreshold
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projected_gradient import projected_gradient
from reviewclust.optim.pruning import prune
from reviewclust.optim.ridge import solve_ridge

STEPS_PER_REFIT = 5


def solve_hard_threshold(
    loss: RidgeLoss,
    max_nonzero: int,
    ridge_weights: Floats | None = None,
    tolerance: float = 1e-8,
    rounds: int = 10,
) -> Floats:
    """Prune the ridge weights, then alternate PG under the curvature metric with refits on the support."""
    weights = solve_ridge(loss, tolerance=tolerance) if ridge_weights is None else ridge_weights
    if np.count_nonzero(weights) <= max_nonzero:
        return weights
    constraint = HardThreshold(max_nonzero)
    columns, kept_loss, kept = prune(loss, weights, max_nonzero, max(tolerance, 1e-3))
    weights = _widen(solve_ridge(kept_loss, kept, tolerance), columns, len(weights))
    for _ in range(rounds):
        moved = projected_gradient(
            loss, constraint, weights, metric=loss.curvature, tolerance=1e-5, max_steps=STEPS_PER_REFIT
        ).weights
        support = np.flatnonzero(moved)
        if np.isin(support, columns).all():
            break
        columns = support
        weights = _widen(
            solve_ridge(loss.restrict(columns), moved[columns], tolerance), columns, len(weights)
        )
    return weights


def _widen(kept: Floats, columns: Ints, n_features: int) -> Floats:
    return np.bincount(columns, kept, n_features).astype(np.float64)
