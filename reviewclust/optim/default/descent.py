"""The default solver's descent, for any size: round by curvature, move features, refit the levels."""

from collections.abc import Sequence

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.grouping import LEFT_OUT, Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.kmeans import kmeans_path

COARSE_GROUPS = 5
TRIALS_PER_REFIT = 3
FIRST_DAMPING = 7.0


def descend_path(
    loss: RidgeLoss, ridge: Floats, group_counts: Sequence[int], rounds: int, *, free_zero: bool = False
) -> list[Grouping]:
    """One grouping for each count, from k-means on the ridge weights, weighted by what a rounding error costs.

    A small error costs its curvature. With very few groups that start is a trap: heavily penalised features
    near zero outweigh the rest and take the levels, so there the column norms alone do the weighing.
    """
    coarse = [count for count in group_counts if count <= COARSE_GROUPS]
    fine = [count for count in group_counts if count > COARSE_GROUPS]
    norms = loss.design.column_norms + 1e-9 * loss.curvature  # a metric must be positive
    round_path = _round_with_zero if free_zero else kmeans_path
    starts: dict[int, Grouping] = {}
    for counts, metric in ((coarse, norms), (fine, loss.curvature)):
        if counts:
            starts.update(zip(counts, round_path(ridge, counts, metric), strict=True))
    return [refine(loss, starts[count], rounds, free_zero=free_zero) for count in group_counts]


def _round_with_zero(weights: Floats, group_counts: Sequence[int], metric: Floats) -> list[Grouping]:
    """k-means with one more level, held at zero, whose features are left out."""
    # A point at zero that outweighs all the others holds its group's level there.
    anchored = kmeans_path(
        np.append(weights, 0), [count + 1 for count in group_counts], np.append(metric, 1e4 * metric.sum())
    )
    return [_leave_out(each.labels[:-1], each.levels, each.labels[-1]) for each in anchored]


def _leave_out(labels: Ints, levels: Floats, group: int) -> Grouping:
    return Grouping(np.where(labels == group, LEFT_OUT, labels - (labels > group)), np.delete(levels, group))


def refine(loss: RidgeLoss, grouping: Grouping, rounds: int, *, free_zero: bool = False) -> Grouping:
    """Alternate moves with exact refits of the levels. The loss never rises.

    With `free_zero`, features also move in and out of LEFT_OUT; otherwise those left out stay so.
    """
    damping = FIRST_DAMPING
    for _ in range(rounds):
        if free_zero:
            zero = int(np.searchsorted(grouping.levels, 0))
            labels = np.where(grouping.labels == LEFT_OUT, zero, grouping.labels + (grouping.labels >= zero))
            start = Grouping(labels, np.insert(grouping.levels, zero, 0))
            labels, damping = _move_features(loss, start, damping)
            labels = _leave_out(labels, start.levels, zero).labels
        else:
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
