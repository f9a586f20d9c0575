"""Local descent over partitions on a dense Hessian: move features, refit levels, merge and split groups."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.jit import jit
from reviewclust.optim.loss import RidgeLoss

MAX_ROUNDS = 50


@dataclass(frozen=True)
class DenseFit:
    """A partition at its best levels, with the loss and half its gradient there."""

    labels: Ints
    levels: Floats
    slope: Floats
    value: float

    @property
    def weights(self) -> Floats:
        return self.levels[self.labels]


class DenseDescent:
    def __init__(self, loss: RidgeLoss, n_groups: int) -> None:
        self.hessian = np.ascontiguousarray(loss.hessian())
        self.correlations = loss.correlations
        self.target_norm = loss.target_norm
        self.curvature = loss.curvature
        self.identity = np.eye(n_groups)
        self.tolerance = 1e-12 * self.target_norm  # smaller differences in the loss are rounding

    def refit(self, labels: Ints) -> DenseFit:
        members = self.identity[labels].T
        sums = members @ self.hessian
        # A trace of ridge settles the levels of empty and of collinear groups.
        system = sums @ members.T + self.identity * (1e-12 * (members @ self.curvature) + 1e-300)
        levels = np.linalg.solve(system, members @ self.correlations)
        slope = levels @ sums - self.correlations
        value = self.target_norm + float(levels[labels] @ (slope - self.correlations))
        return DenseFit(labels, levels, slope, value)

    def settle(self, labels: Ints, ceiling: float = np.inf) -> DenseFit:
        """Alternate single moves and refits until neither helps, or a round ends above the ceiling."""
        fit = self.refit(labels.astype(np.int64))
        for _ in range(MAX_ROUNDS):
            labels = fit.labels.copy()
            if not sweep_moves(self.hessian, fit.slope.copy(), labels, fit.levels):
                break
            moved = self.refit(labels)
            if not self.improves(moved, fit):
                break
            fit = moved
            if fit.value > ceiling:
                break
        return fit

    def regroup(self, fit: DenseFit) -> DenseFit:
        """Free a level and spend it on splitting a group, for as long as that helps."""
        for _ in range(MAX_ROUNDS):
            merged, spare = self._free_level(fit)
            start = fit
            for group in np.unique(merged.labels):
                rising = (merged.labels == group) & (merged.slope < -1e-9 * np.abs(merged.slope).max())
                split = self.settle(np.where(rising, spare, merged.labels))
                if self.improves(split, fit):
                    fit = split
            if fit is start:
                break
        return fit

    def improves(self, fit: DenseFit, other: DenseFit) -> bool:
        return fit.value < other.value - self.tolerance

    def _free_level(self, fit: DenseFit) -> tuple[DenseFit, int]:
        """The fit with one group empty, by the cheapest merge if need be, and that group."""
        mass = np.bincount(fit.labels, self.curvature, len(fit.levels))
        if not mass.all():
            return fit, int(mass.argmin())
        order = np.argsort(fit.levels)
        low, high = order[:-1], order[1:]
        pair = np.argmin(np.diff(fit.levels[order]) ** 2 / (1 / mass[low] + 1 / mass[high]))
        return self.refit(np.where(fit.labels == high[pair], low[pair], fit.labels)), int(high[pair])


@jit
def sweep_moves(hessian: Floats, slope: Floats, labels: Ints, levels: Floats) -> int:
    """Give each feature in turn the level that most lowers wᵀHw − 2cᵀw, and count those that moved.

    `labels` and `slope`, which is Hw − c, are updated in place. H is symmetric.
    """
    moved = 0
    for feature in range(len(labels)):
        label = labels[feature]
        best, best_change = label, 0.0
        for group in range(len(levels)):
            step = levels[group] - levels[label]
            # The margin keeps rounding from swapping a feature back and forth between tied levels.
            change = step * (2 * slope[feature] + (1 + 1e-9) * step * hessian[feature, feature])
            if change < best_change:
                best, best_change = group, change
        if best != label:
            step = levels[best] - levels[label]
            for other in range(len(slope)):
                slope[other] += step * hessian[feature, other]
            labels[feature] = best
            moved += 1
    return moved
