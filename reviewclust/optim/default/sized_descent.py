"""The default solver's descent under size bounds and for bands."""

from collections.abc import Iterable

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.default.exchanges import move_edges, swap_features
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Bands, SizedConstraint
from reviewclust.optim.solvers.projected_gradient import projected_gradient

DENSE_FEATURES = 2000
STEPS_PER_REFIT = 5


def descend_sized(
    loss: RidgeLoss, constraint: SizedConstraint, starts: Iterable[Floats], rounds: int
) -> list[Grouping]:
    """From each start, alternate PG with refits of the levels, then search by exchanges if d allows."""
    found = [_alternate(loss, constraint, start, rounds) for start in starts]
    if loss.design.n_features > DENSE_FEATURES:
        return found
    hessian = loss.hessian()
    exchange = move_edges if isinstance(constraint, Bands) else swap_features
    return found + [exchange(loss, hessian, constraint, grouping) for grouping in found]


def _alternate(loss: RidgeLoss, constraint: SizedConstraint, weights: Floats, rounds: int) -> Grouping:
    metric = loss.curvature if constraint.takes_metric else None
    for _ in range(rounds):
        descent = projected_gradient(loss, constraint, weights, metric=metric, max_steps=STEPS_PER_REFIT)
        moved = constraint.partition(descent.weights)
        grouping = loss.refit(moved.labels, len(moved.levels))
        if np.array_equal(grouping.weights, weights):
            break
        weights = grouping.weights
    return grouping
