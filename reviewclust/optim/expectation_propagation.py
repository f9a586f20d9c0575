"""Expectation propagation for weights drawn from a few unknown levels.

Each weight's discrete prior is stood in for by a Gaussian site. With D the sites' variances, r their means
and s the noise variance, the data enter through K = (sH⁻¹ + D)⁻¹ and g = K(H⁻¹c − r) alone. Both exist when
H is singular, and changing one site changes them by rank one.
"""

from __future__ import annotations

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.jit import jit

# Variances are in units of the weights' variance. Their range is what single precision can follow.
WIDTHS = np.geomspace(2e-2, 2e-4, 15)
WIDEST_SITE = 10.0
LEVEL_STEP = 0.5


class Propagation:
    """Runs on the likelihood exp(−(wᵀHw − 2cᵀw) / 2s), for weights of about zero mean and unit variance."""

    def __init__(self, hessian: Floats, correlations: Floats, noise: float) -> None:
        system = hessian + np.diag(noise + 1e-12 * hessian.diagonal())
        solved = np.linalg.solve(system, np.column_stack([hessian, correlations]))
        # Single precision doubles the speed, and hides rounding in H that a run would amplify.
        self.coupling = solved[:, :-1].astype(np.float32)
        self.pull = solved[:, -1].astype(np.float32)

    def run(self, levels: Floats, shares: Floats, firmness: float, order: Ints) -> Ints:
        """Each feature's likeliest group, after sweeps in this order that also learn the levels and shares.

        The shares given count for `firmness` times as much as those observed.
        """
        size = len(order)
        coupling = np.zeros((size, size + -size % 8), np.float32)  # whole vector registers
        coupling[:, :size] = self.coupling
        labels = np.zeros(size, np.int64)
        levels = levels.astype(np.float32).astype(np.float64)
        _propagate(coupling, self.pull.copy(), levels, shares * size, firmness, order, WIDTHS, labels)
        return labels


@jit
def _propagate(
    coupling: Floats,
    pull: Floats,
    levels: Floats,
    sizes: Floats,
    firmness: float,
    order: Ints,
    widths: Floats,
    labels: Ints,
) -> None:
    n_features, n_groups = len(order), len(levels)
    site_mean, site_variance = np.zeros(n_features), np.ones(n_features)
    odds, prior, column = np.zeros(n_groups), sizes.copy(), coupling[0].copy()
    for width in widths:
        drift, precision, counts = np.zeros(n_groups), np.zeros(n_groups), np.zeros(n_groups)
        for j in order:
            own = coupling[j, j]
            if not own > 1e-12:  # the data say nothing of this weight
                continue
            # The cavity: what the data and all other sites say of this weight.
            variance = max(1 / own - site_variance[j], 1e-6)
            mean = site_mean[j] + pull[j] / own
            sharpness = 1 / (variance + width)

            nearest, total, first, second = np.inf, 0.0, 0.0, 0.0
            for q in range(n_groups):
                nearest = min(nearest, (mean - levels[q]) ** 2)
            for q in range(n_groups):
                excess = 0.5 * sharpness * ((mean - levels[q]) ** 2 - nearest)
                odds[q] = prior[q] * np.exp(-excess) if excess < 12 else 0.0
                total += odds[q]
            if not total > 0:  # rounding has wrecked the run; its labels so far will do
                return
            for q in range(n_groups):
                chance, gap = odds[q] / total, mean - levels[q]
                first += chance * gap
                second += chance * gap * gap
                drift[q] += chance * gap * sharpness
                precision[q] += chance * sharpness
                counts[q] += chance
                if odds[q] > odds[labels[j]]:
                    labels[j] = q

            # The site that gives cavity × site the moments of cavity × prior.
            curvature = sharpness - sharpness**2 * (second - first**2)
            new_variance = min(1 / curvature - variance, WIDEST_SITE) if curvature > 0 else WIDEST_SITE
            change = new_variance - site_variance[j]
            if abs(change) < 0.5 * min(new_variance, site_variance[j]) + 0.05 * variance:
                change = 0.0  # not worth d² operations
            site_variance[j] += change
            shift = mean - (variance + site_variance[j]) * sharpness * first - site_mean[j]
            site_mean[j] += shift

            factor = change / (1 + change * own)
            step = np.float32(shift * (1 - factor * own) + factor * pull[j])
            for k in range(len(column)):
                column[k] = coupling[j, k]
            for k in range(n_features):
                pull[k] -= step * column[k]
            if change != 0:
                for i in range(n_features):
                    step = np.float32(factor * column[i])
                    for k in range(len(column)):
                        coupling[i, k] -= step * column[k]
        for q in range(n_groups):
            levels[q] += LEVEL_STEP * drift[q] / (precision[q] + 1e-9)
            prior[q] = counts[q] + firmness * sizes[q]
