"""A search over groupings of few features, which works with fewer samples than features."""

from __future__ import annotations

from functools import cache

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.default.dense_descent import DenseDescent, DenseFit
from reviewclust.optim.default.expectation_propagation import Propagation
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.optim.solution import Grouping
from reviewclust.optim.solvers.ridge import solve_ridge

MAX_FEATURES = 400
RUNS_AT_100_FEATURES = 1500
PATIENCE_PAST_CHANCE = 400
AGREEMENTS = 3  # fresh runs that end at the best fit, before it is trusted
ELITE = 10  # distinct fits kept to restart from
EQUAL_SHARES = 0.6  # of the runs hold the groups equal; the rest learn their sizes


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


# Where the runs start


class Proposals:
    """Partitions from runs with random levels, noise and order of features."""

    def __init__(self, descent: DenseDescent, n_samples: float, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.trace = descent.curvature.sum()
        # Smaller ridges would only amplify rounding.
        self.least_ridge = max(1e-5 * np.median(descent.curvature), 1e-12 * descent.curvature.max())
        self.at_ridge = cache(
            lambda power: Propagation(descent.hessian, descent.correlations, self.least_ridge * 4.0**power)
        )
        mild = self.at_ridge(4)
        self.centre, self.spread = _weight_moments(mild)
        # Sample weights may sum to 1, but there are at least as many samples as directions shown.
        self.n_samples = max(n_samples, float(mild.shown.trace()))
        # How much a typical weight's variance is inflated by the other features: 1 if they are orthogonal.
        self.inflation = float(np.median(descent.curvature * (1 - mild.shown.diagonal())) / mild.ridge)

    def fresh(self, best: DenseFit) -> Ints:
        """From nothing but the weights' mean and spread."""
        rng, n_groups = self.rng, len(best.levels)
        equal = rng.random() < EQUAL_SHARES
        shares = np.full(n_groups, 1 / n_groups) if equal else rng.dirichlet(np.ones(n_groups))
        levels = rng.uniform(-1, 1, n_groups)
        levels -= shares @ levels
        levels *= rng.normal(1, 0.1) / np.sqrt(shares @ levels**2)
        levels = self.centre + self.spread * (levels + rng.normal(0, 0.1))
        start = np.full(len(best.labels), self.centre)
        return self._run(best, start, self.spread, levels, None if equal else shares)

    def near(self, elite: list[DenseFit]) -> Ints:
        """From a good fit, blurred to a scale between that of its residual and that of the weights."""
        rng = self.rng
        fit = elite[int(len(elite) * rng.random() ** 3)]
        finest = min(2 * np.sqrt(fit.value / self.trace), self.spread)
        scale = finest * (self.spread / finest) ** rng.random()
        forgotten = rng.random(len(fit.labels)) < 0.5 * (scale / self.spread) ** 2
        levels = fit.levels + 0.1 * scale * rng.standard_normal(len(fit.levels))
        if rng.random() < 0.5:
            moved, anchor = rng.permutation(len(levels))[:2]
            levels[moved] = levels[anchor] + 0.5 * scale * rng.normal()
        start = np.where(forgotten, self.centre, fit.weights)
        shares = None if rng.random() < EQUAL_SHARES else np.bincount(fit.labels, minlength=len(levels)) + 1.0
        return self._run(elite[0], start, scale, levels, shares)

    def _run(
        self, best: DenseFit, start: Floats, scale: float, levels: Floats, shares: Floats | None
    ) -> Ints:
        # The best loss so far overstates the noise until the groups are right.
        noise = best.value / self.n_samples / 4 ** self.rng.uniform(0, 3)
        power = round(np.log2(max(noise / scale**2 / self.least_ridge, 1)) / 2)
        return self.at_ridge(power).run(start, scale, levels, shares, self.rng.permutation(len(start)))


def _weight_moments(propagation: Propagation) -> tuple[float, float]:
    """The weights' mean and standard deviation, from the part of them that the data show."""
    shown, ridge = propagation.shown, propagation.ridge_weights
    centre = ridge.sum() / (shown.sum() + 1e-6)
    spread = np.linalg.norm(ridge - centre * shown.sum(axis=1)) / np.linalg.norm(shown)
    return float(centre), float(max(spread, 1e-9 * abs(centre)))
