"""Score every method on the same held-out folds, then refit it on all rows."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
from threadpoolctl import threadpool_limits

from reviewclust.arrays import Bools, Floats
from reviewclust.errors import InputError
from reviewclust.optim.data.columns import spread
from reviewclust.selection.dataset import Dataset, Scores
from reviewclust.selection.default_method import ClusteredTasks, Default
from reviewclust.selection.folds import NOTHING, OuterSplit
from reviewclust.selection.intensity import SecondScore
from reviewclust.selection.methods import (
    Grouped,
    HardThreshold,
    Method,
    Oscar,
    PooledRidge,
    Ridge,
    group_counts,
)
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.partitions import add_up
from reviewclust.selection.results import Comparison, Estimates, FinalFit, IntensityFit, Result, Terms
from reviewclust.selection.training_set import TrainingSet
from reviewclust.selection.tuning import Choice, Tuner

# A typical review is among this share whose predictions are nearest to the mean rating.
TYPICAL_SHARE = 0.2

Progress = Callable[[str], None]


def compare(dataset: Dataset, options: TrainingOptions, progress: Progress) -> Comparison:
    ours, *baselines = _methods(options, dataset.n_tasks)
    assert isinstance(ours, Default)
    # Threads share the one matrix, and the kernels release the GIL; BLAS must not add threads of its own.
    with threadpool_limits(1):
        progress("Choosing the penalty")
        start = time.perf_counter()
        tuner = Tuner(dataset, options)
        alphas = tuner.choose_alphas()
        second = SecondScore(tuner, alphas)
        shared_seconds = time.perf_counter() - start

        trials = []
        for method in (ours, *baselines):
            progress(f"Cross-validating {method.name}")
            trials.append(_Trial(tuner, method, alphas, second, shared_seconds))

        intensity = second.final_fit()

    all_rows, own = tuner.training_sets[NOTHING], trials[0]
    # A term that the reviews lack is kept only for its weight.
    is_kept = (all_rows.origins == 0) | own.refit.weights.any(axis=0)
    if intensity:
        is_kept |= intensity.weights != 0
        intensity = IntensityFit(
            intensity.weights[is_kept], intensity.intercept, intensity.estimates.take(is_kept)
        )
    terms = _terms(all_rows, is_kept)
    results = {trial.method.name: trial.result(is_kept) for trial in trials}
    fits = {outer.left_out: outer for outer in tuner.fold_splits}
    return Comparison(
        results=results | {"mean": _measure("mean", tuner, _mean_predictions(tuner))},
        held_out=tuner.tuning_rows[tuner.final_split],
        languages=all_rows.languages,
        terms=terms,
        other_terms=_terms(all_rows, ~is_kept),
        ridge_weights=all_rows.ridge(alphas[tuner.final_split])[:, is_kept],
        estimates=[_estimates(own, task, is_kept) for task in range(dataset.n_tasks)],
        intensity=intensity,
        fold_weights=np.array([_fold_weights(ours, own, outer, terms) for outer in fits.values()]),
        subfolds_left_out=list(fits),
    )


def _methods(options: TrainingOptions, n_tasks: int) -> list[Method]:
    kinds: dict[str, type[Method]] = {OURS: Default, "ls": Ridge, "oscar": Oscar, "iht": HardThreshold}
    names = dict.fromkeys([OURS, *options.baselines])
    if n_tasks > 1:
        kinds |= {OURS: ClusteredTasks, "pooled": PooledRidge}
        names |= {"pooled": None} if "ls" in names else {}
    if (options.task_clusters or 0) > n_tasks:
        raise InputError(f"`task_clusters` cannot be more than the {n_tasks} tasks. Lower it.")
    return [kinds.get(name, Grouped)(name, options, n_tasks) for name in names]


class _Trial:
    """One method: tuned in every outer split, scored on the held-out folds, and fitted to all rows."""

    def __init__(
        self,
        tuner: Tuner,
        method: Method,
        alphas: dict[OuterSplit, float],
        second: SecondScore,
        spent: float,
    ) -> None:
        start = time.perf_counter()
        self.tuner, self.method, self._second = tuner, method, second
        self._candidates = tuner.tune(method, alphas)
        if method.name == OURS:
            for outer in tuner.outers:
                second.decide(method, outer, self.choose(outer, method.options.groups))
        self._surfaces = cache(partial(second.surfaces, method))
        self.final = self.choose(tuner.final_split, method.options.groups)
        self.refit = method.refit(tuner.training_sets[NOTHING], self.final.setting)
        counts = sorted(set(group_counts(self._candidates[tuner.final_split])))
        self._held_out = replace(
            self._measure(method.options.groups),
            mse_by_groups={count: self._measure(count).mse for count in counts},
            seconds=spent + time.perf_counter() - start,
        )

    def choose(self, outer: OuterSplit, groups: int | None) -> Choice:
        fitting = [each for each in self._candidates[outer] if not groups or each.groups in (groups, None)]
        return self.tuner.choose(self.method, outer, fitting)

    def tuning_scores(self) -> list[Floats]:
        return self.tuner.tuning_scores(self.method, self.tuner.final_split, self.final.setting)

    def result(self, is_kept: Bools) -> Result:
        final_split, weights = self.tuner.final_split, self.refit.weights
        surfaces, predictions, typical = self._surfaces(final_split, self.final), [], []
        tasks = self._second.tuning_data(self.method, final_split, self.final)
        for surface, (scores, intensities, rows) in zip(surfaces, tasks, strict=True):
            predictions.append(surface(scores, intensities))
            distances = np.abs(predictions[-1] - rows.mean(rows.ratings))
            is_typical = distances <= np.quantile(distances, TYPICAL_SHARE)
            typical.append(np.median(intensities[is_typical]) if surface.has_intensity else 0.0)
        fit = FinalFit(
            setting=self.final.setting,
            weights=weights[:, is_kept],
            other_weights=weights[:, ~is_kept],
            intercepts=self.method.intercepts(self.tuner.training_sets[NOTHING], weights),
            surfaces=surfaces,
            typical_intensities=np.array(typical),
            task_clusters=self.refit.task_clusters,
            tuning_predictions=predictions,
        )
        return replace(self._held_out, fit=fit)

    def _measure(self, groups: int | None) -> Result:
        tuner, predictions = self.tuner, {}
        for outer in tuner.fold_splits:
            choice = self.choose(outer, groups)
            for subfold in outer.held_out:
                scores = tuner.scores[self.method.name, outer.left_out, choice.setting][subfold]
                predictions[subfold] = [
                    surface(scores[task], self._second.held_out_scores(outer, subfold, task))
                    for task, surface in enumerate(self._surfaces(outer, choice))
                ]
        return _measure(self.method.name, tuner, predictions)


def _mean_predictions(tuner: Tuner) -> Scores:
    return {
        subfold: [
            np.full(len(rows.ratings), design.y_mean)
            for rows, design in zip(
                tuner.held_out[subfold], tuner.training_sets[left_out].designs, strict=True
            )
        ]
        for left_out, subfold in tuner.final_split.inner
    }


def _measure(method: str, tuner: Tuner, predictions: Scores) -> Result:
    errors, weights = [], []  # by fold
    for outer in tuner.fold_splits:
        rows = add_up([task for subfold in outer.held_out for task in tuner.held_out[subfold]])
        errors.append(
            np.concatenate([task for subfold in outer.held_out for task in predictions[subfold]])
            - rows.ratings
        )
        weights.append(rows.weights)
    by_fold = [np.average(fold**2, weights=each) for fold, each in zip(errors, weights, strict=True)]
    mse = float(np.average(by_fold, weights=[each.sum() for each in weights]))
    variance = tuner.variance(tuner.final_split)
    by_task = zip(*(predictions[subfold] for _, subfold in tuner.final_split.inner), strict=True)
    return Result(
        method=method,
        mse=mse,
        mse_std=float(np.std(by_fold, ddof=1)),
        mae=float(np.average(np.abs(np.concatenate(errors)), weights=np.concatenate(weights))),
        r2=1 - mse / variance if variance else 0.0,
        predictions=[np.concatenate(task) for task in by_task],
    )


def _terms(training: TrainingSet, wanted: Bools) -> Terms:
    columns = training.columns[wanted]
    return Terms(
        training.vocabulary.take(columns), columns, training.origins[wanted], training.support[wanted]
    )


def _estimates(trial: _Trial, task: int, is_kept: Bools) -> Estimates:
    tuner, setting, clusters = trial.tuner, trial.final.setting, trial.refit.task_clusters
    all_rows, held_out = tuner.training_sets[NOTHING], tuner.tuning_rows[tuner.final_split][task]
    assert trial.refit.unrounded is not None
    norms = np.array([design.column_norms[is_kept] for design in all_rows.designs])
    penalties = setting.alpha / (all_rows.prior.variance + all_rows.prior.shared_variance)[is_kept]
    # The reviews of the tasks that this one is drawn to count too. However many they are, they say nothing of
    # the part of a weight that is the task's own.
    others = norms[clusters == clusters[task]].sum(axis=0) - norms[task]
    own_variance = 1 / penalties / (1 + (setting.task_pull or 0))
    return Estimates(
        weights=trial.refit.unrounded[task, is_kept],
        column_norms=norms[task] + others / (1 + others * own_variance),
        penalties=penalties,
        noise=held_out.mean((trial.tuning_scores()[task] - held_out.ratings) ** 2),
    )


def _fold_weights(ours: Default, trial: _Trial, outer: OuterSplit, terms: Terms) -> Floats:
    training, width = trial.tuner.training_sets[outer.left_out], trial.tuner.dataset.n_features
    tasks = ours.before_grouping(training, trial.choose(outer, ours.options.groups).setting)
    return np.array([spread(each, training.columns, width)[terms.columns] for each in tasks], np.float32)
