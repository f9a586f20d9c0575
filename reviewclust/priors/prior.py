"""One prior for the weights, which every method takes."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.columns import spread
from reviewclust.optim.data.design import Design
from reviewclust.optim.data.rows import membership
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.ridge import RidgeMemory, conjugate_gradients, solve_ridge

# Pros and cons do best with about a quarter, and a title and a body with a half.
SHARED_BETWEEN_COLUMNS = 1 / 3


@dataclass(frozen=True)
class Posterior:
    """The likeliest weights. They are ridge's, if it draws each towards its part of `centre`."""

    weights: Floats
    centre: Floats
    causes: Floats  # the solver's own unknowns, from which a nearby problem can start
    memory: RidgeMemory | None = None  # or else the moves that led here


@dataclass(frozen=True)
class Prior:
    """Weights are a centre, which terms share, plus a part of each term's own, of variance `variance`.

    The centre is `runs` u + `directions` v, where u and v are standard normal. The ratings therefore decide
    how far to trust each direction, and which way it points.
    """

    variance: Floats
    runs: sparse.csr_array  # terms × what a few of them have in common: a run of letters, or their wording
    directions: Floats  # terms × a few
    n_earlier: int = 0  # how many of the last directions come from an earlier model
    shared_variance: Floats | float = 0  # of the part that a term shares with its words in other text columns

    def with_shared_weights(self, wordings: Ints, variance: Floats) -> Prior:
        """Terms of the same words share a weight of this `variance`, which takes the place of some of their own."""
        shared = SHARED_BETWEEN_COLUMNS * variance
        distinct, places = np.unique(wordings, return_inverse=True)
        runs = sparse.diags_array(np.sqrt(shared)) @ membership(places, len(distinct))
        return replace(
            self,
            variance=(1 - SHARED_BETWEEN_COLUMNS) * self.variance,
            runs=sparse.hstack([self.runs, runs], format="csr"),
            shared_variance=shared,
        )

    def loss(self, design: Design, alpha: float, centre: Floats) -> RidgeLoss:
        """`alpha` is the variance of the noise, on this prior's scale."""
        return RidgeLoss(design, alpha / self.variance, centre)

    def solve(
        self,
        design: Design,
        alpha: float,
        start: Posterior | None,
        tolerance: float,
        remember: bool = False,
    ) -> Posterior:
        """With no shared parts this is plain ridge, which can `remember` its moves for the next penalty."""
        if self.runs.shape[1] + self.directions.shape[1] == 0 or not design.column_norms.any():
            nothing = np.broadcast_to(0.0, len(self.variance))  # takes no room
            memory = None
            if remember:
                memory = start.memory.copy() if start and start.memory else RidgeMemory()
            first = None if start is None or memory else start.weights.astype(np.float64)
            weights = solve_ridge(self.loss(design, alpha, nothing), first, tolerance, memory=memory)
            return Posterior(weights.astype(np.float32), nothing, nothing[:0], memory)
        # Terms that the rows lack take no part in the solve, and then get their part of the centre.
        seen = np.flatnonzero(design.column_norms)
        runs = self.runs[seen]
        effects = _Effects(np.sqrt(self.variance[seen]), runs, runs.T, self.directions[seen])
        causes = effects.likeliest_causes(
            design, seen, alpha, start.causes if start and len(start.causes) else None, tolerance
        )
        own, by_run, by_direction = effects.split(causes)
        centre = self.runs @ by_run + self.directions @ by_direction
        weights = centre + spread(effects.deviations * own, seen, len(centre))
        return Posterior(weights.astype(np.float32), centre.astype(np.float32), causes.astype(np.float32))

    def solve_with_seen_rows(
        self, design: Design, unseen: Design, alpha: float, tolerance: float
    ) -> Posterior:
        """An earlier model fits the rows that it learned from too well, so only the `unseen` set its coefficient."""
        n_others = self.directions.shape[1] - self.n_earlier
        causes = self.solve(unseen, alpha, None, tolerance).causes
        if len(causes) == 0:  # they hold no term
            trusted = np.zeros(len(self.variance), np.float32)
        else:
            trusted = (self.directions[:, n_others:] @ causes[-self.n_earlier :]).astype(np.float32)
        unexplained = copy(design)
        unexplained.correlations = design.correlations - design.gram_product(trusted)
        others = replace(self, directions=self.directions[:, :n_others], n_earlier=0)
        rest = others.solve(unexplained, alpha, None, tolerance)
        return replace(rest, weights=rest.weights + trusted, centre=rest.centre + trusted)


@dataclass(frozen=True)
class _Effects:
    """The linear map from standard normal causes to the weights: one for each term, run and direction."""

    deviations: Floats
    runs: sparse.csr_array
    runs_transposed: sparse.csc_array
    directions: Floats

    def likeliest_causes(
        self, design: Design, columns: Ints, alpha: float, start: Floats | None, tolerance: float
    ) -> Floats:
        """Ridge in the causes."""
        norms = design.column_norms[columns]
        # All the runs of one word push the same weight, so each counts as if it were all of them.
        by_run = self.runs_transposed @ (norms * self.runs.sum(axis=1))
        inverse = 1 / (
            alpha + np.concatenate([self.deviations**2 * norms, by_run, norms @ self.directions**2])
        )

        def product(causes: Floats) -> Floats:
            pull = design.gram_product(spread(self._to_weights(causes), columns, design.n_features))[columns]
            return self._to_causes(pull) + alpha * causes

        right = self._to_causes(design.correlations[columns])
        goal = tolerance**2 * float(inverse @ right**2)
        causes = np.zeros(len(right)) if start is None or not goal else start.astype(np.float64)
        residual = right - product(causes) if causes.any() else right
        conjugate_gradients(product, lambda each: inverse * each, causes, residual, goal)
        return causes

    def split(self, causes: Floats) -> tuple[Floats, Floats, Floats]:
        first_run, first_direction = len(self.deviations), len(self.deviations) + self.runs.shape[1]
        return causes[:first_run], causes[first_run:first_direction], causes[first_direction:]

    def _to_weights(self, causes: Floats) -> Floats:
        own, by_run, by_direction = self.split(causes)
        return self.deviations * own + self.runs @ by_run + self.directions @ by_direction

    def _to_causes(self, by_term: Floats) -> Floats:
        return np.concatenate(
            [self.deviations * by_term, self.runs_transposed @ by_term, by_term @ self.directions]
        )
