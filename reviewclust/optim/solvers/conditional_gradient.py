"""CG: conditional gradient (Frank-Wolfe) on the convex relaxation, then rounding."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.optim.solution import Solution
from reviewclust.optim.solvers.relaxation import Mixture, linear_step

MAX_SYSTEM_SIZE = 1000


def conditional_gradient(
    loss: RidgeLoss, n_groups: int, start: Floats, *, tolerance: float = 1e-4, max_steps: int = 30
) -> Solution:
    """Mix partitions, from that of `start`, until the gap is within `tolerance` of the relaxation's value.

    Each step costs about `n_groups` products with the data and adds as many unknowns to a dense
    system, so steps also end when that reaches MAX_SYSTEM_SIZE. The gap closes slowly and is reported,
    so the steps are always a budget.
    """
    # φ divides by the penalties. The floor keeps its system solvable; the bound never rests on it.
    floor = 1e-12 * loss.design.n_features * loss.curvature
    floored = RidgeLoss(loss.design, np.maximum(loss.penalty, floor), loss.centre)
    exact = bool((loss.penalty >= floor).all())

    def proven_at(weights: Floats) -> float:
        provable = (loss.penalty > 1e-100 * loss.curvature).all()
        return max(linear_step(loss, weights, n_groups)[1], 0.0) if provable else 0.0

    mixture = Mixture(floored)
    mixture.add(kmeans_1d(start, n_groups, floored.penalty).labels)
    shares: Floats = np.ones(1)
    bound = proven_at(start)
    while True:
        weights, value = mixture.weights(shares), mixture.value(shares)
        labels, latest = linear_step(floored, weights, n_groups)
        bound = max(bound, latest)
        full = len(shares) > max_steps or len(mixture.gram) >= MAX_SYSTEM_SIZE
        converged = value - bound <= tolerance * value + 1e-13 * loss.target_norm
        if full or converged:
            break
        mixture.add(labels)
        shares = _line_search(mixture, shares)

    if not exact:
        bound = max(proven_at(start), proven_at(weights))
    rounded = kmeans_1d(weights, n_groups)
    found = loss.solution(loss.refit(rounded.labels, len(rounded.levels)))
    return replace(
        found, steps=len(shares) - 1, converged=converged, dual_gap=max(value - bound, 0.0), lower_bound=bound
    )


def _line_search(mixture: Mixture, shares: Floats) -> Floats:
    """The best mix of the old shares with the newest partition. Its share can be of any magnitude."""
    from scipy.optimize import minimize_scalar  # slow to import

    def mix(log_step: float) -> Floats:
        return np.append(-np.expm1(log_step) * shares, np.exp(log_step))

    best = minimize_scalar(lambda step: mixture.value(mix(step)), bounds=(-14, 0), options={"xatol": 0.1})
    return mix(best.x)
