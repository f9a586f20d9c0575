"""CG: conditional gradient (Frank-Wolfe) on the convex relaxation, then rounding."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.optim.solvers.relaxation import Partitions, linear_step

MAX_SYSTEM_SIZE = 1000


@dataclass(frozen=True)
class Rounding:
    grouping: Grouping
    lower_bound: float  # no weights with this many groups have a smaller loss
    dual_gap: float  # the relaxation's value less the lower bound
    steps: int


def conditional_gradient(
    loss: RidgeLoss, n_groups: int, start: Floats, *, tolerance: float = 1e-4, max_steps: int = 30
) -> Rounding:
    """Mix partitions, from that of `start`, until the gap is within `tolerance` of the relaxation's value.

    Each step costs about `n_groups` products with the data and adds as many unknowns to a dense
    system, so steps also end when that reaches MAX_SYSTEM_SIZE.
    """
    # φ divides by the penalties. The floor keeps its system solvable; the bound never rests on it.
    floor = 1e-12 * loss.design.n_features * loss.curvature
    floored = RidgeLoss(loss.design, np.maximum(loss.penalty, floor), loss.centre)
    exact = bool((loss.penalty >= floor).all())

    def proven_at(weights: Floats) -> float:
        provable = (loss.penalty > 1e-100 * loss.curvature).all()
        return max(linear_step(loss, weights, n_groups)[1], 0.0) if provable else 0.0

    partitions = Partitions(floored)
    partitions.add(kmeans_1d(start, n_groups, floored.penalty).labels)
    shares: Floats = np.ones(1)
    bound = proven_at(start)
    while True:
        weights, value = partitions.weights(shares), partitions.value(shares)
        labels, latest = linear_step(floored, weights, n_groups)
        bound = max(bound, latest)
        full = len(shares) > max_steps or len(partitions.gram) >= MAX_SYSTEM_SIZE
        if full or value - bound <= tolerance * value + 1e-13 * loss.target_norm:
            break
        partitions.add(labels)
        shares = _line_search(partitions, shares)

    if not exact:
        bound = max(proven_at(start), proven_at(weights))
    rounded = kmeans_1d(weights, n_groups)
    grouping = loss.refit(rounded.labels, len(rounded.levels))
    return Rounding(grouping, bound, max(value - bound, 0.0), len(shares) - 1)


def _line_search(partitions: Partitions, shares: Floats) -> Floats:
    """The best mix of the old shares with the newest partition. Its share can be of any magnitude."""
    from scipy.optimize import minimize_scalar  # slow to import

    def mix(log_step: float) -> Floats:
        return np.append(-np.expm1(log_step) * shares, np.exp(log_step))

    best = minimize_scalar(lambda step: partitions.value(mix(step)), bounds=(-14, 0), options={"xatol": 0.1})
    return mix(best.x)
