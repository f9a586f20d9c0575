"""The default solver at full effort, under any constraint on the groups."""

from reviewclust.arrays import Floats
from reviewclust.optim.default.descent import refine
from reviewclust.optim.default.path import lowest, solve_path
from reviewclust.optim.default.sized_descent import descend_sized
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import (
    Bands,
    BoundedSizes,
    Clustered,
    GroupingConstraint,
    SparseClustered,
)
from reviewclust.optim.solution import Solution
from reviewclust.optim.solvers.projected_gradient import projected_gradient
from reviewclust.optim.solvers.ridge import solve_ridge

ROUNDS = 20
PG_STEPS = 500


def solve_auto(
    loss: RidgeLoss, constraint: GroupingConstraint, seed: int = 0, start: Floats | None = None
) -> Solution:
    """A grouping that is never worse than the projection of ridge's weights, `start`."""
    weights = solve_ridge(loss) if start is None else start
    n_groups, projected = constraint.n_groups, constraint.partition(weights)
    if (projected.weights == weights).all():
        return loss.solution(projected)
    if isinstance(constraint, SparseClustered):
        pruned = solve_path(
            loss, weights, [n_groups], ROUNDS, max_nonzero=constraint.max_nonzero, search_seed=seed
        )
        descent = projected_gradient(loss, constraint, weights, max_steps=PG_STEPS)
        candidates = [*pruned, refine(loss, constraint.partition(descent.weights), ROUNDS)]
    elif isinstance(constraint, Bands):
        candidates = descend_sized(loss, constraint, [weights, projected.weights], ROUNDS)
    elif isinstance(constraint, BoundedSizes):
        free = solve_auto(loss, Clustered(n_groups), seed, weights).weights
        # Where the free groups break the bounds, the gradient says which of their features should leave.
        leaning = free - loss.value_and_gradient(free)[1] / (2 * loss.curvature)
        candidates = descend_sized(loss, constraint, [weights, free, leaning], ROUNDS)
    else:
        candidates = solve_path(loss, weights, [n_groups], ROUNDS, search_seed=seed)
    return loss.solution(lowest(loss, candidates))
