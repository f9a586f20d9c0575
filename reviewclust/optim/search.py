"""A search over groupings of few features, which works with fewer samples than features."""

from __future__ import annotations

from functools import cache

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.dense_descent import DenseDescent, Fit
from reviewclust.optim.expectation_propagation import Propagation
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.kmeans import kmeans_1d
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.ridge import solve_ridge

MAX_FEATURES = 400
RUNS_AT_100_FEATURES = 1600
AGREEMENTS = 3


def search_groupings(loss: RidgeLoss, n_groups: int, seed: int) -> Grouping:
    """The lowest loss found by many short runs of expectation propagation, each ended by local descent."""
    size = loss.design.n_features
    n_groups = min(n_groups, size)
    if n_groups == 1 or not loss.design.correlations.any():
        return loss.refit(np.zeros(size, np.int64), 1)
    if n_groups == size:
        return loss.refit(np.arange(size), size)
    descent = DenseDescent(loss, n_groups)
    ridge = solve_ridge(loss)
    floor = max(loss.value(ridge), descent.tolerance)
    best = descent.regroup(descent.settle(kmeans_1d(ridge, n_groups, loss.curvature).labels))
    proposals = Proposals(descent, loss.design.total_weight, seed)
    budget = int(RUNS_AT_100_FEATURES * min((size / 100) ** 2, (100 / size) ** 3)) + 10
    stalled = agreed = 0
    for _ in range(budget):
        if best.value <= floor + descent.tolerance or agreed == AGREEMENTS:
            break
        if stalled > _patience(loss, n_groups, best.value, floor):
            break
        fit = descent.settle(proposals.draw(best))
        if descent.improves(fit, best):
            best, stalled, agreed = descent.regroup(fit), 0, 0
        else:
            stalled += 1
            agreed += not descent.improves(best, fit)
    return loss.refit(best.labels, n_groups)


def _patience(loss: RidgeLoss, n_groups: int, value: float, floor: float) -> float:
    """How many runs may fail in a row: few near the ridge's loss, which no grouping beats, or past chance."""
    design = loss.design
    patience = 4 * (value / floor) ** 2
    # The best of Q^d unrelated partitions leaves about this share of the target unexplained.
    chance = n_groups ** (-2 * design.n_features / max(design.total_weight - n_groups, 1))
    return min(patience, 60) if value < 0.25 * chance * design.target_norm else patience


class Proposals:
    """Partitions from runs with random levels, shares, noise and order of features."""

    def __init__(self, descent: DenseDescent, n_samples: float, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.n_samples = n_samples
        hessian, correlations = descent.hessian, descent.correlations
        self.centre, self.spread = _weight_moments(hessian, correlations, descent.curvature)
        standard = (correlations - self.centre * hessian.sum(axis=1)) / self.spread
        self.at_noise = cache(lambda power: Propagation(hessian, standard, 4.0**power))

    def draw(self, best: Fit) -> Ints:
        rng, n_groups = self.rng, len(best.levels)
        # The best loss so far overstates the noise until the groups are right.
        noise = best.value / self.n_samples / self.spread**2
        propagation = self.at_noise(round(np.log2(noise) / 2) - int(rng.integers(4)))
        equal = rng.random() < 0.7
        shares = np.full(n_groups, 1 / n_groups) if equal else rng.dirichlet(np.ones(n_groups))
        levels = rng.uniform(-1, 1, n_groups)
        levels -= shares @ levels
        levels *= rng.normal(1, 0.1) / np.sqrt(shares @ levels**2)
        levels += rng.normal(0, 0.1)
        return propagation.run(levels, shares, 100.0 if equal else 0.1, rng.permutation(len(best.labels)))


def _weight_moments(hessian: Floats, correlations: Floats, curvature: Floats) -> tuple[float, float]:
    """The weights' mean and standard deviation, from the part of them that the data show."""
    system = hessian + np.diag(0.01 * np.median(curvature) + 1e-12 * curvature)
    shown, ridge = np.linalg.solve(system, hessian), np.linalg.solve(system, correlations)
    centre = ridge.sum() / (shown.sum() + 1e-6)
    spread = np.linalg.norm(ridge - centre * shown.sum(axis=1)) / np.linalg.norm(shown)
    return float(centre), float(max(spread, 1e-9 * abs(centre)))
