"""One prior for the weights, which every method takes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats
from reviewclust.optim.data.design import Design
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.ridge import solve_ridge

MAX_STEPS = 500


@dataclass(frozen=True)
class Posterior:
    """The likeliest weights. They are ridge's, if it draws each towards its part of `centre`."""

    weights: Floats
    centre: Floats
    causes: Floats  # the solver's own unknowns, from which a nearby problem can start


@dataclass(frozen=True)
class Prior:
    """Weights are a centre, which terms share, plus a part of each term's own, of variance `variance`.

    The centre is `runs` u + `directions` v, where u and v are standard normal. The ratings therefore decide
    how far to trust each direction, and which way it points.
    """

    variance: Floats
    runs: sparse.csr_array  # terms × runs of letters
    directions: Floats  # terms × a few

    def loss(self, design: Design, alpha: float, centre: Floats) -> RidgeLoss:
        """`alpha` is the variance of the noise, on this prior's scale."""
        return RidgeLoss(design, alpha / self.variance, centre)

    def solve(self, design: Design, alpha: float, start: Posterior | None, tolerance: float) -> Posterior:
        if self.runs.shape[1] + self.directions.shape[1] == 0:
            nothing = np.zeros(len(self.variance))
            first = None if start is None else start.weights.astype(np.float64)
            weights = solve_ridge(self.loss(design, alpha, nothing), first, tolerance).astype(np.float32)
            return Posterior(weights, nothing, nothing[:0])
        from scipy.sparse.linalg import LinearOperator, cg

        # Ridge in the causes, scaled so that each is about equally stiff.
        scale = 1 / np.sqrt(alpha + self._stiffness(design.column_norms))

        def product(scaled: Floats) -> Floats:
            causes = scale * scaled
            return scale * (
                self._to_causes(design.gram_product(np.add(*self._to_weights(causes)))) + alpha * causes
            )

        hessian = LinearOperator((len(scale), len(scale)), product, dtype=np.float64)
        right = scale * self._to_causes(design.correlations)
        first = None if start is None else start.causes / scale
        causes = scale * cg(hessian, right, first, rtol=tolerance, maxiter=MAX_STEPS)[0]
        own, centre = self._to_weights(causes)
        return Posterior(
            (own + centre).astype(np.float32), centre.astype(np.float32), causes.astype(np.float32)
        )

    @cached_property
    def _deviation(self) -> Floats:
        return np.sqrt(self.variance)

    def _to_weights(self, causes: Floats) -> tuple[Floats, Floats]:
        """The terms' own parts, and the centre."""
        own, by_run, by_direction = np.split(causes, np.cumsum([len(self.variance), self.runs.shape[1]]))
        return self._deviation * own, self.runs @ by_run + self.directions @ by_direction

    def _to_causes(self, by_term: Floats) -> Floats:
        return np.concatenate([self._deviation * by_term, self.runs.T @ by_term, by_term @ self.directions])

    def _stiffness(self, column_norms: Floats) -> Floats:
        # All the runs of one word push the same weight, so each counts as if it were all of them.
        sizes = abs(self.runs)
        by_run = sizes.T @ (column_norms * sizes.sum(axis=1))
        return np.concatenate([self.variance * column_norms, by_run, column_norms @ self.directions**2])
