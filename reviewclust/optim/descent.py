"""The default solver's descent, for any size: round by curvature, refit the levels, move features."""

from collections.abc import Sequence

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.grouping import NEUTRAL, Grouping
from reviewclust.optim.kmeans import kmeans_path
from reviewclust.optim.loss import RidgeLoss

TRIALS_PER_REFIT = 8


def descend_path(
    loss: RidgeLoss, ridge_weights: Floats, group_counts: Sequence[int], rounds: int
) -> list[Grouping]:
    """One grouping for each count. A weight's rounding error costs its curvature, so k-means is told."""
    return [refine(loss, start, rounds) for start in kmeans_path(ridge_weights, group_counts, loss.curvature)]


def refine(loss: RidgeLoss, grouping: Grouping, rounds: int) -> Grouping:
    """Alternate moves with exact refits of the levels. The loss never rises."""
    for _ in range(rounds):
        moved = move_features(loss, grouping)
        settled = np.array_equal(moved.labels, grouping.labels)
        refitted = loss.refit(moved.labels, len(moved.levels))
        if settled and np.array_equal(refitted.levels, grouping.levels):
            break
        grouping = refitted
    return grouping


def move_features(loss: RidgeLoss, grouping: Grouping, trials: int = TRIALS_PER_REFIT) -> Grouping:
    """Move features to the ranked level that would suit each best if the others stood still.

    Correlated features overshoot when they move together, so only those that gain most move, and
    fewer after a failure. A trial costs one product with the design, wherever its rows are.
    """
    labels, levels, weights = grouping.labels.copy(), grouping.levels, grouping.weights
    if len(levels) < 2:
        return grouping
    borders = (levels[1:] + levels[:-1]) / 2
    # A feature stays while its best weight is between these.
    floors, ceilings = np.array([-np.inf, *borders, -np.inf]), np.array([*borders, np.inf, np.inf])
    slope = loss.hessian_product(weights) - loss.design.correlations
    movers, batch = None, len(labels)
    for _ in range(trials):
        if movers is None:
            wanted = weights - slope / loss.curvature
            movers = np.flatnonzero((wanted < floors[labels]) | (wanted > ceilings[labels]))
            targets = np.searchsorted(borders, wanted[movers])
            steps = levels[targets] - weights[movers]
            changes = steps * (2 * slope[movers] + steps * loss.curvature[movers])
            order = np.argsort(changes)
            movers, targets, steps, changes = movers[order], targets[order], steps[order], changes[order]
        batch = min(batch, len(movers))
        if batch == 0:
            break
        step = np.zeros(len(labels))
        step[movers[:batch]] = steps[:batch]
        product = loss.hessian_product(step)
        change = step @ (2 * slope + product)
        if change < 0:
            labels[movers[:batch]] = targets[:batch]
            weights[movers[:batch]] = levels[targets[:batch]]
            slope += product
            batch = 2 * batch if change < changes[:batch].sum() / 2 else max(batch // 2, 1)
            movers = None
        else:
            batch = max(batch // 6, int(batch > 1))
    return Grouping(labels, levels)


def widen(grouping: Grouping, columns: np.ndarray, n_features: int) -> Grouping:
    """A grouping of some columns as one of all features, with the rest neutral."""
    labels = np.full(n_features, NEUTRAL)
    labels[columns] = grouping.labels
    return Grouping(labels, grouping.levels)
