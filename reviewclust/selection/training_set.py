"""What is learned from one set of training rows before any method runs: vocabulary, prior, ridge."""

from __future__ import annotations

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.data.columns import ColumnView, spread
from reviewclust.optim.data.design import Design
from reviewclust.optim.default.pruning import best_places
from reviewclust.optim.loss import RidgeLoss
from reviewclust.priors.background import NOT_ADMITTED, relevance, uniform_prior
from reviewclust.priors.prior import Posterior
from reviewclust.selection.dataset import Dataset
from reviewclust.selection.folds import Subfolds
from reviewclust.selection.options import TrainingOptions

# Priors are scaled so that the same path suits every corpus and every kind of feature.
ALPHAS = (64.0, 16.0, 8.0, 4.0, 2.0, 1.0, 0.5, 0.25, 2.0**-3, 2.0**-4, 2.0**-6, 2.0**-8, 2.0**-10)
# The rough one predicts as well, with a quarter fewer products. It serves where those are dear, or only a step.
RIDGE_TOLERANCE, ROUGH_TOLERANCE = 4e-3, 1.2e-2
MOST_USES_UNSEEN = 1.0


class TrainingSet:
    """The rows outside `left_out`. Vectors here have one entry for each of `columns`, its own vocabulary."""

    def __init__(self, dataset: Dataset, left_out: Subfolds, options: TrainingOptions) -> None:
        background, support = dataset.background_without(left_out), dataset.support(left_out)
        self.left_out = left_out
        self.vocabulary = background.vocabulary  # of all the dataset's columns
        self.languages = dataset.languages(support)
        origins = background.origins(support >= dataset.min_support, self.languages)
        columns = np.flatnonzero(origins != NOT_ADMITTED)
        if options.max_vocabulary:
            columns = columns[best_places(support[columns], options.max_vocabulary)]
        self.columns, self.origins = columns, origins[columns]
        self.support = support[columns].astype(np.float32)

        def view(task: int | None) -> ColumnView:
            return ColumnView(
                dataset.training_rows(task, left_out), columns, dataset.n_features, self.support
            )

        self.designs = [Design(view(task)) for task in range(dataset.n_tasks)]
        total_weight = sum(design.total_weight for design in self.designs)
        variances = np.sum([design.column_norms for design in self.designs], axis=0) / total_weight
        # How much each column should weigh in as many new reviews: by its uses here, and by what others saw.
        n_reviews = total_weight / dataset.n_tasks
        uses = self.support + np.minimum(n_reviews * background.shares[columns], MOST_USES_UNSEEN) + 1e-3
        self.expected_norms = uses * (n_reviews * variances.sum() / max(self.support.sum(), 1) or 1)
        if options.term_penalties:
            presence = dataset.presence(left_out)
            tasks = range(dataset.n_tasks)
            by_task = [dataset.presence(left_out, task) for task in tasks] if len(tasks) > 1 else [presence]
            mean_squares = np.sum([design.moments.xx for design in self.designs], axis=0) / total_weight
            self.prior = background.prior(columns, self.languages, variances, mean_squares, presence, by_task)
            self._relevance: Floats | None = relevance(by_task)[columns]
        else:
            self.prior, self._relevance = uniform_prior(self.vocabulary, columns, variances), None
        if options.intensity:
            self.extremeness = Design(
                view(None), moments=dataset.extremeness(left_out, self.designs).take(columns)
            )
        self._unseen: list[Design] = []
        if self.prior.n_earlier and dataset.plan.n_seen_by_prior and not left_out:
            unseen = map(dataset.unseen_rows, range(dataset.n_tasks))
            self._unseen = [Design(ColumnView(rows, columns, dataset.n_features)) for rows in unseen]
        # Large corpora mostly want a larger penalty, and each step towards it costs a solve in every fold.
        self.first_alpha = 4.0 if dataset.n_rows > 30_000 else 2.0
        self.starts_from: TrainingSet | None = None  # one with nearly the same rows, whose answers are close
        self._tolerance = ROUGH_TOLERANCE if dataset.plan.one_part or dataset.n_tasks > 1 else RIDGE_TOLERANCE
        self._posteriors: dict[float, list[Posterior]] = {}

    @property
    def extremeness_variances(self) -> Floats:
        """The prior of the second score: the first's, with a term's relevance to the rating exchanged for its own."""
        design, variances = self.extremeness, self.prior.variance
        if self._relevance is not None:
            # By term, the mean of the target over its reviews, in standard deviations and drawn towards zero.
            deviation = np.sqrt(design.target_norm / design.total_weight) or 1
            means = design.correlations / np.maximum(design.moments.x, 1e-9) / deviation
            own = np.abs(means) * self.support / (self.support + 2) + 0.05
            # These means are noisier than the rating's, and so count by their root.
            variances = variances / self._relevance * np.sqrt(own)
        return variances / (variances @ design.column_norms / design.total_weight or 1)

    def losses(self, alpha: float) -> list[RidgeLoss]:
        return [
            self.prior.loss(design, alpha, posterior.centre)
            for design, posterior in zip(self.designs, self._solve(alpha), strict=True)
        ]

    def ridge(self, alpha: float) -> Floats:
        """Tasks × terms: the minimisers of `losses`."""
        return np.array([posterior.weights for posterior in self._solve(alpha)], np.float64)

    def widen(self, weights: Floats) -> Floats:
        """From tasks × `columns` to tasks × all the dataset's columns."""
        return np.array([spread(own, self.columns, len(self.vocabulary)) for own in weights])

    def _solve(self, alpha: float) -> list[Posterior]:
        """Always warm-started along the path from the first penalty, so that the answer never depends on who asked."""
        if alpha in self._posteriors:
            return self._posteriors[alpha]
        if self._unseen:
            found = [
                self.prior.solve_with_seen_rows(design, unseen, alpha, RIDGE_TOLERANCE)
                for design, unseen in zip(self.designs, self._unseen, strict=True)
            ]
        else:
            # Remembering the solver's moves takes room, which several tasks would multiply.
            remember = len(self.designs) == 1 and not self.starts_from
            found = [
                self.prior.solve(design, alpha, start, self._tolerance, remember=remember)
                for design, start in zip(self.designs, self._starts(alpha), strict=True)
            ]
        return self._posteriors.setdefault(alpha, found)

    def _starts(self, alpha: float) -> list[Posterior] | list[None]:
        if other := self.starts_from:
            carried_over = other.widen(other.ridge(alpha))[:, self.columns]
            return [Posterior(own, np.zeros(len(own)), np.zeros(0)) for own in carried_over]
        if alpha > self.first_alpha:
            return self._solve(max(each for each in ALPHAS if each < alpha))
        if alpha < self.first_alpha:
            return self._solve(min(each for each in ALPHAS if each > alpha))
        return [None] * len(self.designs)
