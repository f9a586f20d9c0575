"""The default solver: `solve_auto` at full effort under any constraint, and `solve_path` for several counts."""

from collections.abc import Sequence

from reviewclust.arrays import Floats
from reviewclust.optim.default.descent import descend_path, refine
from reviewclust.optim.default.pruning import prune, widen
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
from reviewclust.optim.solution import Grouping, Solution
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


def solve_path(
    loss: RidgeLoss,
    ridge: Floats,
    group_counts: Sequence[int],
    rounds: int,
    *,
    free_zero: bool = False,
    max_nonzero: int | None = None,
    search_seed: int | None = None,
) -> list[Grouping]:
    """One grouping for each count, from the loss's minimiser `ridge`. The effort is `rounds` of descent.

    With `free_zero`, zero is a level that does not count as a group, and its features are LEFT_OUT.
    `max_nonzero` implies that, and first prunes the features.
    A `search_seed` also tries other starts, which costs far more and pays where weights truly share values.
    """
    if max_nonzero is not None:
        columns, short_loss, short_ridge = prune(loss, ridge, max_nonzero, PRUNING_TOLERANCE)
        short = solve_path(
            short_loss, short_ridge, group_counts, rounds, free_zero=True, search_seed=search_seed
        )
        return [widen(grouping, columns, len(ridge)) for grouping in short]
    found = descend_path(loss, ridge, group_counts, rounds, free_zero=free_zero)
    if search_seed is not None:
        for place, count in enumerate(group_counts):
            starts = [kmeans_1d(ridge, count), kmeans_1d(ridge, count, loss.curvature)]
            if len(ridge) <= MAX_FEATURES:
                starts.append(search_groupings(loss, count, search_seed))
            others = [refine(loss, start, rounds, free_zero=free_zero) for start in starts]
            found[place] = lowest(loss, [found[place], *others])
    return found


def lowest(loss: RidgeLoss, candidates: Sequence[Grouping]) -> Grouping:
    return min(candidates, key=lambda grouping: loss.value(grouping.weights))
