"""The default solver at full effort, under any constraint on the groups."""

from reviewclust.arrays import Floats
from reviewclust.optim.default.descent import refine
from reviewclust.optim.default.path import lowest, solve_path
from reviewclust.optim.default.sized_descent import descend_sized
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import (
    Bands,
    BoundedSizes,
    Clustered,
    GroupingConstraint,
    SparseClustered,
)
from reviewclust.optim.solvers.published import solve_published
from reviewclust.optim.solvers.ridge import solve_ridge

ROUNDS = 20


def solve_auto(
    loss: RidgeLoss, constraint: GroupingConstraint, seed: int = 0, ridge_weights: Floats | None = None
) -> Grouping:
    """A grouping that is never worse than the projection of ridge's weights, where it starts."""
    weights = solve_ridge(loss) if ridge_weights is None else ridge_weights
    n_groups = constraint.n_groups
    start = constraint.partition(weights)
    if (start.weights == weights).all():
        return start
    if isinstance(constraint, SparseClustered):
        pruned = solve_path(
            loss, weights, [n_groups], ROUNDS, max_nonzero=constraint.max_nonzero, search_seed=seed
        )
        candidates = [*pruned, refine(loss, solve_published("pg", loss, constraint, weights), ROUNDS)]
    elif isinstance(constraint, Bands):
        candidates = descend_sized(loss, constraint, [weights, start.weights], ROUNDS)
    elif isinstance(constraint, BoundedSizes):
        free = solve_auto(loss, Clustered(n_groups), seed, weights).weights
        # Where the free groups break the bounds, the gradient says which of their features should leave.
        leaning = free - loss.value_and_gradient(free)[1] / (2 * loss.curvature)
        candidates = descend_sized(loss, constraint, [weights, free, leaning], ROUNDS)
    else:
        return solve_path(loss, weights, [n_groups], ROUNDS, search_seed=seed)[0]
    return lowest(loss, candidates)
