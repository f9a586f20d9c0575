"""IHT: ridge regression with at most k non-zero weights."""

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.columns import spread
from reviewclust.optim.default.pruning import prune
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Sparse
from reviewclust.optim.solution import Solution
from reviewclust.optim.solvers.projected_gradient import projected_gradient
from reviewclust.optim.solvers.ridge import solve_ridge

ROUNDS = 3
PG_STEPS = 20
ROUGH_TOLERANCE = 1e-3


def solve_hard_threshold(
    loss: RidgeLoss,
    max_nonzero: int,
    start: Floats | None = None,
    *,
    tolerance: float = 1e-8,
) -> Solution:
    """Prune the ridge weights `start`, exchange features, run PG under the curvature metric, and refit."""
    weights = solve_ridge(loss, tolerance=tolerance) if start is None else start
    if np.count_nonzero(weights) <= max_nonzero:
        return Solution(weights=weights, objective=loss.value(weights))
    rough = max(tolerance, ROUGH_TOLERANCE)

    def pruned(columns: Ints, start: Floats) -> Floats:
        shortlist = loss.restrict(columns)
        kept, _, found = prune(shortlist, solve_ridge(shortlist, start[columns], rough), max_nonzero, rough)
        return spread(found, columns[kept], len(start))

    columns, _, found = prune(loss, weights, max_nonzero, rough)
    weights = spread(found, columns, len(weights))
    value, gradient = loss.value_and_gradient(weights)
    # One gradient step seldom lets a feature in, so the likeliest ones get a refit to prove themselves.
    for _ in range(ROUNDS):
        entrants = np.flatnonzero(Sparse(max_nonzero).project(gradient, 1 / loss.curvature))
        trial = pruned(np.union1d(np.flatnonzero(weights), entrants), weights)
        trial_value, gradient = loss.value_and_gradient(trial)
        if trial_value >= value:
            break
        weights, value = trial, trial_value
    weights = projected_gradient(
        loss, Sparse(max_nonzero), weights, metric=loss.curvature, tolerance=1e-5, max_steps=PG_STEPS
    ).weights
    columns = np.flatnonzero(weights)
    weights = spread(solve_ridge(loss.restrict(columns), weights[columns], tolerance), columns, len(weights))
    return Solution(weights=weights, objective=loss.value(weights))
