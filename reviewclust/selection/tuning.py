"""Run trial fits, and choose each model's settings and curve from its own splits alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed

from reviewclust.arrays import Floats
from reviewclust.optim.choice import first_adequate
from reviewclust.optim.data.columns import spread
from reviewclust.selection.baselines import Ridge
from reviewclust.selection.curve import Curve, fit_curve
from reviewclust.selection.dataset import Dataset
from reviewclust.selection.folds import Cells, Plan, plan_models
from reviewclust.selection.methods import Method, Setting
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.training_set import ALPHAS, TrainingSet

# Errors this close to the best, relative to it, are practically the same.
PRACTICALLY_SAME = 0.003
FIRST_STOP_ALPHA = 2.0

Scores = dict[int, list[Floats]]  # by cell, then by task


@dataclass(frozen=True)
class Choice:
    setting: Setting
    curves: list[Curve]  # by task
    error: float


class Tuner:
    def __init__(self, dataset: Dataset, options: TrainingOptions, parallel: Parallel) -> None:
        self.dataset, self.options, self.parallel = dataset, options, parallel
        self.fold_plans, self.final_plan = plan_models(dataset.n_folds, dataset.n_cells, dataset.n_rows)
        self.plans = [*self.fold_plans, self.final_plan]
        self.ratings: Scores = {
            cell: [dataset.ratings(task, cell) for task in range(dataset.n_tasks)]
            for cell in range(dataset.n_cells)
        }
        left_outs = list(dict.fromkeys(cells for plan in self.plans for cells in _left_outs(plan)))
        self.training_sets: dict[Cells, TrainingSet] = dict(
            zip(
                left_outs,
                parallel(delayed(TrainingSet)(dataset, cells, options) for cells in left_outs),
                strict=True,
            )
        )
        self.scores: dict[tuple[str, Cells, Setting], Scores] = {}
        self._choices: dict[tuple[str, Plan, Setting], Choice] = {}

    def choose_alphas(self) -> dict[Plan, float]:
        """Walk down the path of penalties; each model stops when ridge's error on its own splits turns."""
        ridge = Ridge("ls", self.options, self.dataset.n_tasks)
        best = dict.fromkeys(self.plans, (np.inf, ALPHAS[0]))
        walking = self.plans
        for alpha in ALPHAS:
            self.run(ridge, [(plan, (Setting(alpha),)) for plan in walking])
            for plan in walking:
                error = self.assess(ridge, plan, Setting(alpha)).error
                if error < best[plan][0] * (1 - PRACTICALLY_SAME / 10):
                    best[plan] = error, alpha
            walking = [plan for plan in walking if best[plan][1] == alpha or alpha > FIRST_STOP_ALPHA]
        return {plan: alpha for plan, (_, alpha) in best.items()}

    def run(
        self,
        method: Method,
        requests: Iterable[tuple[Plan, Sequence[Setting]]],
        on_fit: Callable[[Cells, Setting, Floats], None] | None = None,
    ) -> None:
        """Fit and score what these models need and no other has yet asked for."""
        jobs: dict[Cells, dict[Sequence[Setting], None]] = {}
        for plan, path in requests:
            for cells in _left_outs(plan):
                if cells and (method.name, cells, path[0]) not in self.scores:
                    jobs.setdefault(cells, {})[path] = None

        def fit_paths(cells: Cells) -> None:
            training = self.training_sets[cells]
            for path in jobs[cells]:
                for setting, weights in zip(path, self._fit(method, cells, path), strict=True):
                    self.scores[method.name, cells, setting] = self._score(training, cells, weights)
                    if on_fit:
                        on_fit(cells, setting, weights)

        # The longest jobs go first, so that the last worker is not left alone with one.
        self.parallel(
            delayed(fit_paths)(cells)
            for cells in sorted(jobs, key=lambda cells: (-len(jobs[cells]), len(cells)))
        )

    def _fit(self, method: Method, left_out: Cells, path: Sequence[Setting]) -> Iterable[Floats]:
        training = self.training_sets[left_out]
        if len(training.columns) == 0:  # a tiny fold may have no vocabulary
            return [np.zeros((self.dataset.n_tasks, 0))] * len(path)
        return method.fit(training, path)

    def choose(self, method: Method, plan: Plan, settings: Iterable[Setting]) -> Choice:
        """The fewest groups whose error is practically the best."""
        choices = [self.assess(method, plan, setting) for setting in settings]
        choices.sort(key=lambda choice: (choice.setting.groups or 0, choice.error))
        errors = [choice.error for choice in choices]
        return choices[first_adequate(errors, PRACTICALLY_SAME, 1e-4 * self.variance(plan))]

    def assess(self, method: Method, plan: Plan, setting: Setting) -> Choice:
        key = method.name, plan, setting
        if key not in self._choices:
            tasks = list(zip(self.pooled(plan, method, setting), self.pooled(plan), strict=True))
            curves = [
                fit_curve(scores, ratings)
                if self.options.curve
                else Curve.clipping(ratings.min(), ratings.max())
                for scores, ratings in tasks
            ]
            residuals = [
                curve(scores) - ratings for curve, (scores, ratings) in zip(curves, tasks, strict=True)
            ]
            self._choices[key] = Choice(setting, curves, float(np.mean(np.concatenate(residuals) ** 2)))
        return self._choices[key]

    def pooled(
        self, plan: Plan, method: Method | None = None, setting: Setting | None = None
    ) -> list[Floats]:
        """By task, the ratings of a model's splits, or a setting's scores for them."""
        splits = [
            (self.scores[method.name, cells, setting] if method and setting else self.ratings)[cell]
            for cells, cell in plan.splits
        ]
        return [np.concatenate(task) for task in zip(*splits, strict=True)]

    def variance(self, plan: Plan) -> float:
        """Of the ratings of a model's splits, about each task's mean."""
        return float(np.concatenate([ratings - ratings.mean() for ratings in self.pooled(plan)]).var())

    def _score(self, training: TrainingSet, left_out: Cells, weights: Floats) -> Scores:
        wide = [spread(row, training.columns, self.dataset.n_features) for row in weights]
        intercepts = training.intercepts(weights)
        return {
            cell: [self.dataset.scores(task, cell, row) + intercepts[task] for task, row in enumerate(wide)]
            for cell in left_out
        }


def _left_outs(plan: Plan) -> list[Cells]:
    return [plan.held_out, *(cells for cells, _ in plan.splits)]
