"""Where the search starts its runs of expectation propagation."""

from __future__ import annotations

from functools import cache

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.recovery.dense_descent import Candidate, DenseDescent
from reviewclust.optim.recovery.expectation_propagation import Propagation

EQUAL_SHARES = 0.6  # of the runs hold the groups equal; the rest learn their sizes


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

    def fresh(self, best: Candidate) -> Ints:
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

    def near(self, elite: list[Candidate]) -> Ints:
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
        self, best: Candidate, start: Floats, scale: float, levels: Floats, shares: Floats | None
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
