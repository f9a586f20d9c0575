"""The default solver's descent, for any size: round by curvature, move features, refit the levels."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.loss import RidgeLoss, made_positive
from reviewclust.optim.projections.kmeans import kmeans_path
from reviewclust.optim.solution import LEFT_OUT, Grouping

TRIALS_PER_REFIT = 3
FIRST_DAMPING = 7.0
LEAST_GAIN = 0.25  # as a share of what the moves would gain one at a time


def solve_path(
    loss: RidgeLoss, ridge: Floats, group_counts: Sequence[int], rounds: int, *, free_zero: bool = False
) -> list[Grouping]:
    """One grouping for each count: k-means on the loss's minimiser `ridge`, and then `rounds` of descent.

    With `free_zero`, zero is a level that does not count as a group, and its features are LEFT_OUT.
    """
    # A small rounding error costs its curvature, so k-means is weighted by that. With two or three levels the
    # errors are large, and that start is a trap: heavily penalised features near zero take the levels. Three
    # levels are weighted by the data alone; two, which can set only one tail apart, start as LSK does.
    metrics = {2: np.ones(len(ridge)), 3: made_positive(loss.design.column_norms), 4: loss.curvature}
    round_path = _round_with_zero if free_zero else kmeans_path
    starts: list[Grouping] = []
    for n_levels, counts in groupby(group_counts, lambda count: min(max(count + free_zero, 2), 4)):
        starts += round_path(ridge, list(counts), metrics[n_levels])
    return [refine(loss, start, rounds, free_zero=free_zero) for start in starts]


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
        # A trial that barely gains has overshot: later ones would spend themselves on undoing it.
        if step @ (2 * slope + product) < LEAST_GAIN * (step @ (2 * slope + loss.curvature * step)):
            labels[movers], weights[movers] = targets, levels[targets]
            slope += product
            damping = max(0.7 * damping, 1)
        else:
            damping *= 2.5
    return labels, damping
