"""The default solver at full effort, under any constraint."""

from collections.abc import Sequence

from reviewclust.arrays import Floats
from reviewclust.optim.data.columns import spread
from reviewclust.optim.default.descent import refine, solve_path
from reviewclust.optim.default.pruning import prune
from reviewclust.optim.default.search import MAX_FEATURES, search_groupings
from reviewclust.optim.default.sized_descent import descend_sized
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import (
    Bands,
    BoundedSizes,
    Clustered,
    GroupingConstraint,
    SparseClustered,
)
from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.optim.solution import LEFT_OUT, Grouping, Solution
from reviewclust.optim.solvers.projected_gradient import projected_gradient
from reviewclust.optim.solvers.ridge import solve_ridge

ROUNDS = 20
PG_STEPS = 500
PRUNING_TOLERANCE = 1e-6


def solve_auto(
    loss: RidgeLoss, constraint: GroupingConstraint, seed: int = 0, start: Floats | None = None
) -> Solution:
    """A grouping that is never worse than the projection of ridge's weights, `start`."""
    weights = solve_ridge(loss) if start is None else start
    n_groups, projected = constraint.n_groups, constraint.partition(weights)
    if (projected.weights == weights).all():
        return loss.solution(projected)
    if isinstance(constraint, SparseClustered):
        columns, short_loss, short_ridge = prune(loss, weights, constraint.max_nonzero, PRUNING_TOLERANCE)
        short = _from_several_starts(short_loss, short_ridge, n_groups, seed, free_zero=True)
        pruned = Grouping(spread(short.labels, columns, len(weights), LEFT_OUT), short.levels)
        descent = projected_gradient(loss, constraint, weights, max_steps=PG_STEPS)
        candidates = [pruned, refine(loss, constraint.partition(descent.weights), ROUNDS)]
    elif isinstance(constraint, Bands):
        candidates = descend_sized(loss, constraint, [weights, projected.weights], ROUNDS)
    elif isinstance(constraint, BoundedSizes):
        free = solve_auto(loss, Clustered(n_groups), seed, weights).weights
        # Where the free groups break the bounds, the gradient says which of their features should leave.
        leaning = free - loss.value_and_gradient(free)[1] / (2 * loss.curvature)
        candidates = descend_sized(loss, constraint, [weights, free, leaning], ROUNDS)
    else:
        candidates = [_from_several_starts(loss, weights, n_groups, seed, free_zero=False)]
    return loss.solution(lowest(loss, candidates))


def _from_several_starts(
    loss: RidgeLoss, ridge: Floats, n_groups: int, seed: int, free_zero: bool
) -> Grouping:
    """This costs far more than `solve_path` alone, and pays where weights truly share values."""
    starts = [kmeans_1d(ridge, n_groups), kmeans_1d(ridge, n_groups, loss.curvature)]
    if len(ridge) <= MAX_FEATURES:
        starts.append(search_groupings(loss, n_groups, seed))
    found = solve_path(loss, ridge, [n_groups], ROUNDS, free_zero=free_zero)
    return lowest(loss, found + [refine(loss, start, ROUNDS, free_zero=free_zero) for start in starts])


def lowest(loss: RidgeLoss, candidates: Sequence[Grouping]) -> Grouping:
    return min(candidates, key=lambda grouping: loss.value(grouping.weights))
