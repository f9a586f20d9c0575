"""CG: conditional gradient (Frank-Wolfe) on the convex relaxation, then rounding.

A partition Z stands for M = Z(ZᵀAZ)⁻¹Zᵀ, with A the diagonal of penalties, and its least loss is
φ(M) = yᵀ(I + XMXᵀ)⁻¹y. The relaxation minimises φ over mixes of partitions, without any n × n or d × d matrix.
See docs/method.md.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.optim.solution import Solution

MAX_SYSTEM_SIZE = 1000
COLUMNS_AT_ONCE = 16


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
