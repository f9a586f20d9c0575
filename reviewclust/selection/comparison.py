"""Score every method on the same held-out folds, then refit it on all rows."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.errors import InputError
from reviewclust.selection.dataset import Dataset
from reviewclust.selection.default_method import ClusteredTasks, Default
from reviewclust.selection.folds import NOTHING, Subfolds
from reviewclust.selection.intensity import SecondScore
from reviewclust.selection.methods import Grouped, HardThreshold, Method, Oscar, PooledRidge, counts_of
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.partitions import add_up
from reviewclust.selection.results import Comparison, Estimates, FinalFit, Result, Terms
from reviewclust.selection.training_set import TrainingSet
from reviewclust.selection.tuning import CrossValidation, Tuner, choose_alphas
from reviewclust.threads import beside

# A typical review is among this share whose predictions are nearest to the mean rating.
TYPICAL_SHARE = 0.2

Progress = Callable[[str], None]


class _Trial(NamedTuple):
    """A method that has been tuned, measured on the folds, and fitted to all rows."""

    tuner: Tuner
    result: Result
    weights: Floats


def compare(dataset: Dataset, options: TrainingOptions, progress: Progress) -> Comparison:
    """The product's own method goes first, since it decides for all whether the second score is used."""
    methods, trials = _methods(options, dataset), []
    progress("Choosing the penalty")
    start = time.perf_counter()
    cv = CrossValidation(dataset, options)
    alphas = choose_alphas(cv)
    second = SecondScore(cv, alphas)
    shared_seconds = time.perf_counter() - start

    for method in methods:
        progress(f"Cross-validating {method.name}")
        start, tuner = time.perf_counter(), Tuner(cv, method)
        tuner.tune(alphas)
        if method.name == OURS:
            second.decide(tuner)
        final_fit = partial(tuner.fit, NOTHING, [tuner.choose(cv.final).setting])
        fitted, result = beside(final_fit, partial(_cross_validate, tuner, second), options.jobs)
        seconds = shared_seconds + time.perf_counter() - start
        trials.append(_Trial(tuner, replace(result, seconds=seconds), *fitted))
    return _hand_over(trials, second)


def _hand_over(trials: list[_Trial], second: SecondScore) -> Comparison:
    """Keep only plain arrays, cut down to the terms that the model needs."""
    own, cv, intensity = trials[0].tuner, second.cv, second.final_fit
    assert isinstance(own.method, Default)
    all_rows, setting = cv.training_sets[NOTHING], own.choose(cv.final).setting
    # A term that the reviews lack is kept only for its weight.
    is_kept = (all_rows.origins == 0) | trials[0].weights.any(axis=0)
    if intensity:
        is_kept |= intensity.weights != 0
    results = {
        each.result.method: replace(each.result, fit=_final_fit(each, second, is_kept)) for each in trials
    }
    clusters = own.method.task_clusters(all_rows, setting)
    estimates = _estimates(own, own.method.unrounded(all_rows, setting), clusters)
    fold_weights = _fold_weights(own, all_rows.columns[is_kept])
    return Comparison(
        results=results | {"mean": _result("mean", cv, _mean_predictions(cv))},
        held_out=cv.tuning_rows[cv.final],
        languages=all_rows.languages,
        terms=_terms(all_rows, is_kept),
        other_terms=_terms(all_rows, ~is_kept),
        ridge_weights=all_rows.ridge(setting.alpha)[:, is_kept],
        task_clusters=clusters,
        estimates=[each.take(is_kept) for each in estimates],
        intensity=intensity.take(is_kept) if intensity else None,
        fold_weights=np.array(list(fold_weights.values())),
        subfolds_left_out=list(fold_weights),
    )


def _methods(options: TrainingOptions, dataset: Dataset) -> list[Method]:
    kinds: dict[str, type[Method]] = {OURS: Default, "ls": Method, "oscar": Oscar, "iht": HardThreshold}
    names = dict.fromkeys([OURS, *options.baselines])
    if dataset.n_tasks > 1:
        kinds |= {OURS: ClusteredTasks, "pooled": PooledRidge}
        names |= {"pooled": None} if "ls" in names else {}
    if (options.task_clusters or 0) > dataset.n_tasks:
        raise InputError(f"`task_clusters` cannot be more than the {dataset.n_tasks} tasks. Lower it.")
    return [kinds.get(name, Grouped)(name, options, dataset) for name in names]


# Held-out figures


def _cross_validate(tuner: Tuner, second: SecondScore) -> Result:
    """Each fold is predicted by its own model: at the groups asked for or chosen, and at every other count."""
    cv, counts = tuner.cv, counts_of(tuner.tried[tuner.cv.final])
    choices = {groups: {fold: tuner.choose(fold, groups) for fold in cv.folds} for groups in (*counts, None)}
    tuner.run((fold.left_out, each[fold].setting) for each in choices.values() for fold in cv.folds)

    def measure(groups: int | None) -> Result:
        predictions = [second.predict(tuner, fold, each, fold.own) for fold, each in choices[groups].items()]
        return _result(tuner.method.name, cv, predictions)

    return replace(measure(None), mse_by_groups={count: measure(count).mse for count in counts})


def _mean_predictions(cv: CrossValidation) -> list[list[Floats]]:
    return [
        [
            np.full(len(rows.ratings), design.y_mean)
            for rows, design in zip(cv.rows(fold.own), cv.training_sets[fold.left_out].designs, strict=True)
        ]
        for fold in cv.folds
    ]


def _result(method: str, cv: CrossValidation, predictions: Sequence[Sequence[Floats]]) -> Result:
    """`predictions` are by fold, and then by task."""
    by_task = [np.concatenate(task) for task in zip(*predictions, strict=True)]
    by_fold = [
        add_up(cv.rows(fold.own)).error(np.concatenate(own))
        for fold, own in zip(cv.folds, predictions, strict=True)
    ]
    rows, mse, variance = add_up(cv.tuning_rows[cv.final]), cv.error(cv.final, by_task), cv.variance(cv.final)
    return Result(
        method=method,
        mse=mse,
        mse_std=float(np.std(by_fold, ddof=1)),
        mae=rows.mean(np.abs(np.concatenate(by_task) - rows.ratings)),
        r2=1 - mse / variance if variance else 0.0,
        predictions=by_task,
    )


def _fold_weights(tuner: Tuner, columns: Ints) -> dict[Subfolds, Floats]:
    """By the subfolds that a fit leaves out, its weights before grouping."""
    found = {}
    for left_out, fold in {fold.left_out: fold for fold in tuner.cv.folds}.items():
        (weights,) = tuner.fit(left_out, [replace(tuner.choose(fold).setting, groups=None)])
        found[left_out] = tuner.cv.training_sets[left_out].widen(weights)[:, columns].astype(np.float32)
    return found


# The fit to all rows


def _final_fit(trial: _Trial, second: SecondScore, is_kept: Bools) -> FinalFit:
    (tuner, _, weights), cv = trial, second.cv
    choice, typical = tuner.choose(cv.final), []
    predictions = second.predict(tuner, cv.final, choice, cv.final.inner)
    surfaces, intensities = second.surfaces(tuner, cv.final, choice), second.scores(cv.final, cv.final.inner)
    for task, rows in enumerate(cv.tuning_rows[cv.final]):
        distances = np.abs(predictions[task] - rows.mean(rows.ratings))
        is_typical = distances <= np.quantile(distances, TYPICAL_SHARE)
        typical.append(np.median(intensities[task][is_typical]) if surfaces[task].has_intensity else 0.0)
    return FinalFit(
        setting=choice.setting,
        weights=weights[:, is_kept],
        other_weights=weights[:, ~is_kept],
        intercepts=tuner.method.intercepts(cv.training_sets[NOTHING], weights),
        surfaces=surfaces,
        typical_intensities=np.array(typical),
        tuning_predictions=predictions,
    )


def _terms(training: TrainingSet, wanted: Bools) -> Terms:
    columns = training.columns[wanted]
    return Terms(
        training.vocabulary.take(columns), columns, training.origins[wanted], training.support[wanted]
    )


def _estimates(tuner: Tuner, unrounded: Floats, clusters: Ints) -> list[Estimates]:
    """By task, what `insights.trust` needs to say how steady each weight is."""
    cv = tuner.cv
    all_rows, setting = cv.training_sets[NOTHING], tuner.choose(cv.final).setting
    norms = np.array([design.column_norms for design in all_rows.designs])
    penalties = setting.alpha / (all_rows.prior.variance + all_rows.prior.shared_variance)
    own_variance = 1 / penalties / (1 + (setting.task_pull or 0))
    estimates = []
    for task, scores in enumerate(tuner.scores(cv.final.inner, setting)):
        # The reviews of the tasks that this one is drawn to count too. However many they are, they say nothing of
        # the part of a weight that is the task's own.
        others = norms[clusters == clusters[task]].sum(axis=0) - norms[task]
        evidence = norms[task] + others / (1 + others * own_variance)
        noise = cv.tuning_rows[cv.final][task].error(scores)
        estimates.append(Estimates(unrounded[task], evidence, penalties, noise))
    return estimates
