"""The default solver: several candidates, and the best of them by the true objective."""

from reviewclust.arrays import Floats
from reviewclust.optim.constraints import Bands, BoundedSizes, Clustered, GroupingConstraint, SparseClustered
from reviewclust.optim.descent import descend_path, refine
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.pruning import prune, widen
from reviewclust.optim.published import solve_published
from reviewclust.optim.ridge import solve_ridge
from reviewclust.optim.search import MAX_FEATURES, search_groupings
from reviewclust.optim.sized_descent import descend_sized

ROUNDS = 20


def solve_auto(
    loss: RidgeLoss, constraint: GroupingConstraint, seed: int = 0, ridge_weights: Floats | None = None
) -> Grouping:
    """A grouping that is never worse than the projection of ridge's weights, where it starts."""
    weights = solve_ridge(loss) if ridge_weights is None else ridge_weights
    n_groups, n_features = constraint.n_groups, len(weights)
    start = constraint.partition(weights)
    if (start.weights == weights).all():
        return start
    if isinstance(constraint, SparseClustered):
        columns, pruned_loss, pruned = prune(loss, weights, constraint.max_nonzero, tolerance=1e-6)
        descended = solve_published("pg", loss, constraint, weights)
        candidates = [
            widen(solve_auto(pruned_loss, Clustered(n_groups), seed, pruned), columns, n_features),
            refine(loss, descended, ROUNDS),
        ]
    elif isinstance(constraint, Bands):
        candidates = descend_sized(loss, constraint, [weights, start.weights], ROUNDS)
    elif isinstance(constraint, BoundedSizes):
        free = solve_auto(loss, Clustered(n_groups), seed, weights).weights
        # Where the free groups break the bounds, the gradient says which of their features should leave.
        leaning = free - loss.value_and_gradient(free)[1] / (2 * loss.curvature)
        candidates = descend_sized(loss, constraint, [weights, free, leaning], ROUNDS)
    else:
        candidates = [*descend_path(loss, weights, [n_groups], ROUNDS), refine(loss, start, ROUNDS)]
        if n_features <= MAX_FEATURES:
            candidates.append(search_groupings(loss, n_groups, seed))
    return min(candidates, key=lambda grouping: loss.value(grouping.weights))
