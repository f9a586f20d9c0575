"""The loss that every method shares."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.design import Design, sum_by_group
from reviewclust.optim.solution import Grouping, Solution


def made_positive(curvature: Floats) -> Floats:
    """Features may differ in scale by any factor, so only those with no curvature at all are raised."""
    if curvature.min(initial=1) > 0:
        return curvature
    return np.where(curvature > 0, curvature, curvature[curvature > 0].min(initial=1))


class RidgeLoss:
    """‖y − Xw − b‖² + Σⱼ αⱼ(wⱼ − centreⱼ)², with the intercept b at its best.

    `penalty` is α, shared or per feature. Solvers see the loss as wᵀHw − 2wᵀ`correlations` + `target_norm`,
    and so honour the centre without knowing of it.
    """

    def __init__(self, design: Design, penalty: float | Floats, centre: Floats | None = None) -> None:
        self.design = design
        self.penalty = np.ascontiguousarray(np.broadcast_to(penalty, design.n_features), np.float64)
        self.centre = np.broadcast_to(
            np.asarray(0 if centre is None else centre, np.float64), design.n_features
        )
        self.correlations, self.target_norm = design.correlations, design.target_norm
        if self.centre.any():
            self.correlations = self.correlations + self.penalty * self.centre
            self.target_norm += float(self.penalty @ self.centre**2)

    @cached_property
    def curvature(self) -> Floats:
        """Half the Hessian's diagonal, ‖xⱼ‖² + αⱼ, kept positive so that it can serve as a metric."""
        return made_positive(self.design.column_norms + self.penalty)

    def hessian(self) -> Floats:
        """Half the Hessian, XᵀX + diag(α), in full; for few features only."""
        return self.design.gram() + np.diag(self.penalty)

    def hessian_product(self, vector: Floats) -> Floats:
        """Half the Hessian times a vector."""
        if not vector.any():  # solvers often start at zero, which needs no pass over the data
            return np.zeros(len(vector))
        return self.design.gram_product(vector) + self.penalty * vector

    def value_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        slope = self.hessian_product(weights) - self.correlations
        return self.target_norm + float(weights @ (slope - self.correlations)), 2 * slope

    def value(self, weights: Floats) -> float:
        return self.value_and_gradient(weights)[0]

    def refit(self, labels: Ints, n_groups: int) -> Grouping:
        """The best levels for a given partition, ranked."""
        system = self.design.group_gram(labels, n_groups) + np.diag(
            sum_by_group(self.penalty, labels, n_groups)
        )
        right = sum_by_group(self.correlations, labels, n_groups)
        # Groups differ in size by orders of magnitude; scaling keeps the rank test fair to small ones.
        scale = 1 / np.sqrt(np.where(system.diagonal() > 0, system.diagonal(), 1))
        levels = scale * np.linalg.lstsq(scale[:, None] * system * scale, scale * right)[0]
        return Grouping(labels, levels).ranked()

    def solution(self, grouping: Grouping) -> Solution:
        return Solution(weights=grouping.weights, objective=self.value(grouping.weights), grouping=grouping)

    def restrict(self, columns: Ints) -> RidgeLoss:
        """The loss when every other weight is zero. Columns are given in increasing order."""
        restricted = RidgeLoss(self.design.restrict(columns), self.penalty[columns], self.centre[columns])
        restricted.target_norm = self.target_norm  # a weight held at zero still pays for leaving its centre
        return restricted
