"""The convex relaxation of the clustered problem, without any n × n or d × d matrix.

A partition Z stands for M = Z(ZᵀAZ)⁻¹Zᵀ, with A the diagonal of penalties, and its least loss is
φ(M) = yᵀ(I + XMXᵀ)⁻¹y. The relaxation minimises φ over mixes of partitions. See docs/method.md.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.kmeans import kmeans_1d

COLUMNS_AT_ONCE = 16


class Mixture:
    """Partitions to mix. Each is Bₛ = Z(ZᵀAZ)^-½, and a mix is M = Σ shareₛ BₛBₛᵀ. Penalties are positive."""

    def __init__(self, loss: RidgeLoss) -> None:
        self.loss = loss
        self.factors: list[sparse.csr_array] = []
        self.gram = np.zeros((0, 0))  # (XB)ᵀXB, with every Bₛ side by side
        self.correlations = np.zeros(0)  # (XB)ᵀy

    def add(self, labels: Ints) -> None:
        """Add a partition, none of whose groups is empty."""
        design = self.loss.design
        entries = np.bincount(labels, self.loss.penalty)[labels] ** -0.5
        factor = sparse.csr_array(
            (entries, labels.astype(np.int32), np.arange(len(labels) + 1, dtype=np.int32))
        )
        self.factors.append(factor)
        groups, blocks = range(factor.shape[1]), []
        for first in groups[::COLUMNS_AT_ONCE]:
            some = groups[first : first + COLUMNS_AT_ONCE]
            products = np.column_stack([design.gram_product(entries * (labels == group)) for group in some])
            blocks.append(np.vstack([other.T @ products for other in self.factors]))
        border = np.hstack(blocks)
        self.gram = np.hstack([np.vstack([self.gram, border[: len(self.gram)].T]), border])
        self.correlations = np.append(self.correlations, factor.T @ self.loss.correlations)

    def value(self, shares: Floats) -> float:
        """φ(M)."""
        return self.loss.target_norm - float(self.correlations @ self._coefficients(shares))

    def weights(self, shares: Floats) -> Floats:
        """w = MXᵀu, where u = (I + XMXᵀ)⁻¹y is also w's residual."""
        ends = np.cumsum([factor.shape[1] for factor in self.factors])
        parts = np.split(self._coefficients(shares), ends[:-1])
        weights = np.zeros(self.loss.design.n_features)
        for factor, part in zip(self.factors, parts, strict=True):
            weights += factor @ part
        return weights

    def _coefficients(self, shares: Floats) -> Floats:
        roots = np.repeat(np.sqrt(shares), [factor.shape[1] for factor in self.factors])
        system = roots[:, None] * self.gram * roots
        system[np.diag_indices_from(system)] += 1
        return roots * np.linalg.solve(system, roots * self.correlations)


def linear_step(loss: RidgeLoss, weights: Floats, n_groups: int) -> tuple[Ints, float]:
    """The partition N that maximises gᵀNg for g = Xᵀ(y − Xw), and the lower bound that it proves.

    The bound holds for any weights. For those of a mix, it is φ less the Frank-Wolfe gap.
    """
    product = loss.design.gram_product(weights)
    pull = loss.correlations - product
    best = kmeans_1d(pull / loss.penalty, n_groups, loss.penalty)
    reach = np.sum(np.bincount(best.labels, pull) ** 2 / np.bincount(best.labels, loss.penalty))
    return best.labels, loss.target_norm - float(weights @ product + reach)
