"""The default solver's descent, for any size: round by curvature, refit the levels, move features."""

from collections.abc import Sequence

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.kmeans import kmeans_path

TRIALS_PER_REFIT = 3
FIRST_DAMPING = 7.0


def descend_path(
    loss: RidgeLoss, ridge_weights: Floats, group_counts: Sequence[int], rounds: int
) -> list[Grouping]:
    """One grouping for each count. A weight's rounding error costs its curvature, so k-means is told."""
    return [refine(loss, start, rounds) for start in kmeans_path(ridge_weights, group_counts, loss.curvature)]


def refine(loss: RidgeLoss, grouping: Grouping, rounds: int) -> Grouping:
    """Alternate moves with exact refits of the levels. The loss never rises."""
    damping = FIRST_DAMPING
    for _ in range(rounds):
        labels, damping = _move_features(loss, grouping, damping)
        refitted = loss.refit(labels, len(grouping.levels))
        if damping == 1 and np.array_equal(refitted.weights, grouping.weights):
            break
        grouping = refitted
    return grouping


def _move_features(loss: RidgeLoss, grouping: Grouping, damping: float) -> tuple[Ints, float]:
    """Move every feature at once to the ranked level that suits it best; a trial that fails is undone.

    Features that share rows overshoot when they move together, so their column norms count `damping`
    times over; at 1 the rule is exact for a single move. A trial is one product with the design.
    """
    labels, levels, weights = grouping.labels.copy(), grouping.levels, grouping.weights
    borders = (levels[1:] + levels[:-1]) / 2
    # A feature stays while its best weight is between these. The last pair serves LEFT_OUT.
    floors, ceilings = np.array([-np.inf, *borders, -np.inf]), np.array([*borders, np.inf, np.inf])
    slope = loss.hessian_product(weights) - loss.correlations
    for _ in range(TRIALS_PER_REFIT):
        wanted = weights - slope / (loss.curvature + (damping - 1) * loss.design.column_norms)
        movers = np.flatnonzero((wanted < floors[labels]) | (wanted > ceilings[labels]))
        if len(movers) == 0:
            damping = max(damping / 2, 1)
            continue
        targets = np.searchsorted(borders, wanted[movers])
        step = np.zeros(len(labels))
        step[movers] = levels[targets] - weights[movers]
        product = loss.hessian_product(step)
        if step @ (2 * slope + product) < 0:
            labels[movers], weights[movers] = targets, levels[targets]
            slope += product
            damping = max(0.7 * damping, 1)
        else:
            damping *= 2.5
    return labels, damping
