"""Expectation propagation for weights drawn from a few unknown levels.

Each weight's discrete prior is stood in for by a Gaussian site. With D the sites' variances, r their means
and s the noise variance, the data enter through K = (sH⁻¹ + D)⁻¹ and g = K(H⁻¹c − r) alone. Both exist when
H is singular, and changing one site changes them by rank one.
"""

from __future__ import annotations

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.jit import jit

# Variances are in units of the sites' first variance. Their range is what single precision can follow.
WIDTHS = np.geomspace(3e-2, 1e-3, 24)
WIDEST_SITE = 30.0


class Propagation:
    """Runs on the likelihood exp(−(wᵀHw − 2cᵀw) / 2s), where s is `ridge` times the sites' first variance."""

    def __init__(self, hessian: Floats, correlations: Floats, ridge: float) -> None:
        self.ridge = ridge
        system = hessian + ridge * np.eye(len(hessian))
        solved = np.linalg.solve(system, np.column_stack([hessian, correlations]))
        # Ridge regression returns `shown` times the true weights, noise aside. It is K when D = I.
        self.shown, self.ridge_weights = solved[:, :-1], solved[:, -1]
        # Single precision, in rows of whole vector registers, for speed.
        self.coupling = np.pad(_coarse(self.shown), ((0, 0), (0, -len(hessian) % 8))).astype(np.float32, "C")

    def run(self, start: Floats, scale: float, levels: Floats, shares: Floats | None, order: Ints) -> Ints:
        """Each feature's likeliest group, after sweeps in this order from sites at `start` ± `scale`.

        The levels and the groups' shares are learned on the way. Without shares, groups are held equal.
        """
        pull = _coarse((self.ridge_weights - self.shown @ start) / scale).astype(np.float32)
        start, levels = _coarse(start / scale), _coarse(levels / scale)
        labels = np.zeros(len(order), np.int64)
        prior = np.ones(len(levels)) if shares is None else shares.copy()
        _propagate(self.coupling.copy(), pull, start, levels, prior, shares is None, order, WIDTHS, labels)
        return labels


def _coarse(values: Floats) -> Floats:
    """Runs are chaotic, so rounding errors are dropped first: the order of rows must not steer them."""
    return np.round(values * 2.0**20) / 2.0**20


@jit
def _propagate(
    coupling: Floats,
    pull: Floats,
    site_mean: Floats,
    levels: Floats,
    prior: Floats,
    equal_shares: bool,
    order: Ints,
    widths: Floats,
    labels: Ints,
) -> None:
    n_features, n_groups = len(order), len(levels)
    site_variance = np.ones(n_features)
    odds, column = np.zeros(n_groups), np.zeros(coupling.shape[1], np.float32)
    for width in widths:
        drift, precision, counts = np.zeros(n_groups), np.zeros(n_groups), np.zeros(n_groups)
        for j in order:
            own = coupling[j, j]
            if not own > 0:  # the data say nothing of this weight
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
                odds[q] = prior[q] * max(1 - excess / 64, 0.0) ** 64  # exp(−excess), near enough and faster
                total += odds[q]
            if not total > 0:  # rounding has wrecked the run; the caller will find its labels poor
                return
            for q in range(n_groups):
                chance, gap = odds[q] * (1 / total), mean - levels[q]
                first += chance * gap
                second += chance * gap * gap
                drift[q] += chance * gap * sharpness
                precision[q] += chance * sharpness
                counts[q] += chance
            if width == widths[-1]:
                labels[j] = np.argmax(odds)

            # The site that gives cavity × site the moments of cavity × prior.
            curvature = sharpness - sharpness**2 * (second - first**2)
            new_variance = min(1 / curvature - variance, WIDEST_SITE) if curvature > 0 else WIDEST_SITE
            change = new_variance - site_variance[j]
            if abs(change) < 1.5 * min(new_variance, site_variance[j]) + 0.15 * variance:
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
            levels[q] += drift[q] / (precision[q] + 1e-9)
            if equal_shares:
                prior[q] *= (n_features / n_groups + 1) / (counts[q] + 1)
            else:
                prior[q] = counts[q] + 0.5
