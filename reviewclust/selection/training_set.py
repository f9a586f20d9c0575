"""What is learned from one set of training rows before any method runs: vocabulary, penalties, ridge."""

from __future__ import annotations

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.data.columns import ColumnView
from reviewclust.optim.data.design import Design
from reviewclust.optim.data.rows import Moments
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.ridge import solve_ridge
from reviewclust.selection.dataset import Dataset
from reviewclust.selection.folds import Cells
from reviewclust.selection.options import TrainingOptions

# Penalties are scaled so that the same path suits every corpus and every kind of feature.
ALPHAS = (64.0, 16.0, 4.0, 2.0, 1.0, 0.5, 0.25, 2.0**-3, 2.0**-4, 2.0**-6, 2.0**-8, 2.0**-10)
RIDGE_TOLERANCE = 4e-3


class TrainingSet:
    """The rows outside `left_out`. Vectors here have one entry for each of `columns`, its own vocabulary."""

    def __init__(self, dataset: Dataset, left_out: Cells, options: TrainingOptions) -> None:
        presence = dataset.presence(left_out)
        columns = np.flatnonzero(presence.x >= dataset.min_support)
        if options.max_vocabulary:
            columns = np.sort(
                columns[np.argsort(-presence.x[columns], kind="stable")[: options.max_vocabulary]]
            )
        self.columns = columns
        self.designs = [
            Design(ColumnView(dataset.training_rows(task, left_out), columns, dataset.n_features))
            for task in range(dataset.n_tasks)
        ]
        variance = np.ones(len(columns))
        if options.term_penalties:
            by_task = [presence]
            if dataset.n_tasks > 1:
                by_task = [dataset.presence(left_out, task) for task in range(dataset.n_tasks)]
            variance = (dataset.prior_variance * term_variance(presence, by_task))[columns]
        score_variance = sum(design.column_norms @ variance for design in self.designs)
        self.unit_penalty = (
            (score_variance or 1) / sum(design.total_weight for design in self.designs) / variance
        )
        self._ridges: dict[float, Floats] = {}

    def losses(self, alpha: float) -> list[RidgeLoss]:
        return [RidgeLoss(design, alpha * self.unit_penalty) for design in self.designs]

    def ridge(self, alpha: float) -> Floats:
        """Tasks × terms. Always warm-started down the whole path, so the answer never depends on who asked."""
        if alpha not in self._ridges:
            place = ALPHAS.index(alpha)
            starts = self.ridge(ALPHAS[place - 1]) if place else [None] * len(self.designs)
            self._ridges[alpha] = np.array(
                [
                    solve_ridge(loss, start, RIDGE_TOLERANCE)
                    for loss, start in zip(self.losses(alpha), starts, strict=True)
                ],
                np.float32,
            )
        return self._ridges[alpha].astype(np.float64)

    def intercepts(self, weights: Floats) -> Floats:
        return np.array([design.intercept(row) for design, row in zip(self.designs, weights, strict=True)])


def term_variance(presence: Moments, by_task: list[Moments]) -> Floats:
    """How large each weight may be expected to be: rare terms, and those of extreme ratings, are held less."""
    rarity = np.log((1 + presence.weight) / (1 + presence.x)) + 1
    surpluses = np.array([rating_surplus(task) for task in by_task])
    # Tasks that agree add up; tasks that disagree must not cancel.
    surplus = np.maximum(np.abs(surpluses.sum(axis=0)), np.linalg.norm(surpluses, axis=0))
    return rarity**2 * (surplus / (sum(task.x for task in by_task) + 2) + 0.05)


def rating_surplus(presence: Moments) -> Floats:
    """The sum of standardised ratings over the rows that hold each term."""
    mean = presence.y / presence.weight
    deviation = np.sqrt(max(presence.yy / presence.weight - mean**2, 0))
    return (presence.xy - mean * presence.x) / (deviation or 1)
