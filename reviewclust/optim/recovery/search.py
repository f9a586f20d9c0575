"""A search over groupings of few features, which works with fewer samples than features."""

from __future__ import annotations

import numpy as np

from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.optim.recovery.dense_descent import DenseDescent
from reviewclust.optim.recovery.proposals import Proposals
from reviewclust.optim.solvers.ridge import solve_ridge

MAX_FEATURES = 400
RUNS_AT_100_FEATURES = 1500
PATIENCE_PAST_CHANCE = 400
AGREEMENTS = 3  # fresh runs that end at the best fit, before it is trusted
ELITE = 10  # distinct fits kept to restart from


def search_groupings(loss: RidgeLoss, n_groups: int, seed: int) -> Grouping:
    """The lowest loss found by many short runs of expectation propagation, each ended by local descent."""
    size = loss.design.n_features
    n_groups = min(n_groups, size)
    if n_groups == 1 or not loss.correlations.any():
        return loss.refit(np.zeros(size, np.int64), 1)
    if n_groups == size:
        return loss.refit(np.arange(size), size)
    descent = DenseDescent(loss, n_groups)
    ridge = solve_ridge(loss)
    floor = max(loss.value(ridge), descent.tolerance)
    elite = [descent.regroup(descent.settle(kmeans_1d(ridge, n_groups, loss.curvature).labels))]
    proposals = Proposals(descent, loss.design.total_weight, seed)
    # A run costs d³, and small problems need few runs.
    budget = int(RUNS_AT_100_FEATURES * min((size / 100) ** 2, (100 / size) ** 3)) + 10
    stalled = agreed = 0
    for run in range(budget):
        best = elite[0]
        if best.value <= floor + descent.tolerance or agreed == AGREEMENTS:
            break
        if stalled > _patience(loss, n_groups, best.value, floor, proposals.inflation):
            break
        fresh = run % 2 == 0
        fit = descent.settle(proposals.fresh(best) if fresh else proposals.near(elite), 2 * best.value)
        stalled += 1
        if descent.improves(fit, best):
            fit, stalled, agreed = descent.regroup(fit), 0, 0
        elif fresh and not descent.improves(best, fit):
            agreed += 1
        if all(abs(fit.value - other.value) > descent.tolerance for other in elite):
            elite = sorted([*elite, fit], key=lambda fit: fit.value)[:ELITE]
    return loss.refit(elite[0].labels, n_groups)


def _patience(loss: RidgeLoss, n_groups: int, value: float, floor: float, inflation: float) -> float:
    """How many runs may fail in a row.

    Few if the loss is near ridge's, which no grouping beats, and the data pin down each weight by itself.
    """
    design = loss.design
    patience = 4 * ((value / floor) ** 2 + inflation)
    # The best of Q^d unrelated partitions leaves about this share of the target unexplained.
    chance = n_groups ** (-2 * design.n_features / max(design.total_weight - n_groups, 1))
    return min(patience, PATIENCE_PAST_CHANCE) if value < 0.25 * chance * loss.target_norm else patience
