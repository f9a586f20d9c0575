"""The default solver's descent under size bounds and for bands."""

from collections.abc import Iterable

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Bands, SizedConstraint
from reviewclust.optim.solution import Grouping
from reviewclust.optim.solvers.projected_gradient import projected_gradient

DENSE_FEATURES = 2000
STEPS_PER_REFIT = 5
MAX_SWEEPS = 50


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


# Local search by exchanges, on a dense Hessian


def swap_features(loss: RidgeLoss, hessian: Floats, bounds: SizedConstraint, grouping: Grouping) -> Grouping:
    """Move a feature where the sizes allow it, or else swap two, and refit, until neither helps."""
    diagonal, negligible = hessian.diagonal(), 1e-12 * loss.target_norm
    for _ in range(MAX_SWEEPS):
        labels, levels = grouping.labels.copy(), grouping.levels
        slope = hessian @ grouping.weights - loss.correlations
        for feature in range(len(labels)):
            own, sizes = labels[feature], np.bincount(labels)
            steps = levels - levels[own]
            alone = steps * (2 * slope[feature] + steps * diagonal[feature])
            back = steps[labels]
            swaps = alone[labels] + back * (back * (diagonal - 2 * hessian[feature]) - 2 * slope)
            moves = np.where((sizes < bounds.most) & (sizes[own] > bounds.least), alone, 0)
            if min(moves.min(), swaps.min()) >= -negligible:
                continue
            if moves.min() <= swaps.min():
                labels[feature] = moves.argmin()
            else:
                other = swaps.argmin()
                labels[feature], labels[other] = labels[other], own
                slope -= back[other] * hessian[other]
            slope += steps[labels[feature]] * hessian[feature]
        if np.array_equal(labels, grouping.labels):
            break
        grouping = loss.refit(labels, len(levels))
    return grouping


def move_edges(loss: RidgeLoss, hessian: Floats, bands: SizedConstraint, grouping: Grouping) -> Grouping:
    """Take out each edge between bands in turn, and put it back where it is best with all levels refitted.

    An edge at j adds a constant to the weights from j on, so this is stepwise regression on tail sums.
    """
    size, negligible = len(hessian), 1e-12 * loss.target_norm
    tails = hessian[::-1, ::-1].cumsum(axis=0).cumsum(axis=1)[::-1, ::-1]
    correlations = loss.correlations[::-1].cumsum()[::-1]

    def gains(edges: Ints) -> Floats:
        solved = np.linalg.lstsq(tails[np.ix_(edges, edges)], tails[edges])[0]
        unexplained = tails.diagonal() - (tails[edges] * solved).sum(axis=0)
        floor = 1e-12 * tails.diagonal().max() + 1e-300
        gain = (correlations - correlations[edges] @ solved) ** 2 / np.maximum(unexplained, floor)
        return np.where(_open_places(edges, size, bands), gain, -np.inf)

    edges = np.flatnonzero(np.diff(grouping.labels, prepend=-1))
    for _ in range(MAX_SWEEPS):
        before = edges
        if len(edges) < bands.n_groups and (gain := gains(edges)).max() > negligible:
            edges = np.union1d(edges, gain.argmax())
        for edge in edges[1:]:
            others = edges[edges != edge]
            if (gain := gains(others)).max() > gain[edge] + negligible:
                edges = np.union1d(others, gain.argmax())
        if edges is before:
            break
    return loss.refit(np.repeat(np.arange(len(edges)), np.diff(edges, append=size)), len(edges))


def _open_places(edges: Ints, size: int, bands: SizedConstraint) -> Bools:
    """Where one more edge leaves every band within the bounds."""
    widths = np.diff(edges, append=size)
    band = np.repeat(np.arange(len(edges)), widths)
    left = np.arange(size) - edges[band]
    parts = np.array([left, widths[band] - left])
    too_wide = widths > bands.most
    return ((parts >= bands.least) & (parts <= bands.most)).all(axis=0) & (too_wide[band] == too_wide.any())
