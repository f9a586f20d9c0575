"""Choose a few features by backward elimination."""

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.columns import spread
from reviewclust.optim.grouping import LEFT_OUT, Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.ridge import solve_ridge


def prune(
    loss: RidgeLoss, ridge_weights: Floats, max_nonzero: int, tolerance: float
) -> tuple[Ints, RidgeLoss, Floats]:
    """The columns kept, the loss on them alone, and its minimiser.

    Dropping a weight costs about w² × curvature. The cheapest go and the rest are refitted, in
    steps that get finer near the end, where the choice matters.
    """
    columns, weights = np.arange(len(ridge_weights)), ridge_weights
    while len(columns) > max_nonzero:
        share = 0.35 if len(columns) > 8 * max_nonzero else 0.7
        size = max(max_nonzero, int(share * len(columns)))
        kept = np.sort(np.argsort(-(weights**2) * loss.curvature, kind="stable")[:size])
        columns, loss = columns[kept], loss.restrict(kept)
        weights = solve_ridge(loss, weights[kept], tolerance)
    return columns, loss, weights


def widen(grouping: Grouping, columns: Ints, n_features: int) -> Grouping:
    """A grouping of the columns kept as one of all features, with the rest left out."""
    return Grouping(spread(grouping.labels, columns, n_features, LEFT_OUT), grouping.levels)
