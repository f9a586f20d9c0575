"""Score every method on the same held-out folds, then refit it on all rows."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from reviewclust.arrays import Floats
from reviewclust.errors import InputError
from reviewclust.selection.dataset import Dataset, HeldOut
from reviewclust.selection.default_method import ClusteredTasks, Default
from reviewclust.selection.folds import NOTHING, OuterSplit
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
from reviewclust.selection.results import FinalFit, Result
from reviewclust.selection.training_set import TrainingSet
from reviewclust.selection.tuning import Choice, Scores, Tuner

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Comparison:
    results: dict[str, Result]  # the product's own first, the mean last
    held_out: list[HeldOut]  # by task
    everything: TrainingSet  # its columns are those of the final weights
    ridge_weights: Floats


def compare(dataset: Dataset, options: TrainingOptions, progress: Progress) -> Comparison:
    methods = _methods(options, dataset.n_tasks)
    # Threads share the one matrix, and the kernels release the GIL; BLAS must not add threads of its own.
    with threadpool_limits(1):
        progress("Choosing the penalty")
        start = time.perf_counter()
        tuner = Tuner(dataset, options)
        alphas = tuner.choose_alphas()
        shared_seconds = time.perf_counter() - start

        results = {}
        for method in methods:
            progress(f"Cross-validating {method.name}")
            results[method.name] = _evaluate(tuner, method, alphas, time.perf_counter() - shared_seconds)
    means = {
        subfold: [
            np.full(len(rows.ratings), design.y_mean)
            for rows, design in zip(
                tuner.held_out[subfold], tuner.training_sets[left_out].designs, strict=True
            )
        ]
        for left_out, subfold in tuner.final_split.inner
    }
    results["mean"] = _measure("mean", tuner, means)
    all_rows = tuner.training_sets[NOTHING]
    ridge_weights = all_rows.ridge(alphas[tuner.final_split])
    return Comparison(results, tuner.tuning_rows[tuner.final_split], all_rows, ridge_weights)


def _methods(options: TrainingOptions, n_tasks: int) -> list[Method]:
    kinds: dict[str, type[Method]] = {OURS: Default, "ls": Ridge, "oscar": Oscar, "iht": HardThreshold}
    names = dict.fromkeys([OURS, *options.baselines])
    if n_tasks > 1:
        kinds |= {OURS: ClusteredTasks, "pooled": PooledRidge}
        names |= {"pooled": None} if "ls" in names else {}
    if (options.task_clusters or 0) > n_tasks:
        raise InputError(f"`task_clusters` cannot be more than the {n_tasks} tasks. Lower it.")
    return [kinds.get(name, Grouped)(name, options, n_tasks) for name in names]


def _evaluate(tuner: Tuner, method: Method, alphas: dict[OuterSplit, float], start: float) -> Result:
    candidates = tuner.tune(method, alphas)

    def choose(outer: OuterSplit, groups: int | None) -> Choice:
        fitting = [each for each in candidates[outer] if not groups or each.groups in (groups, None)]
        return tuner.choose(method, outer, fitting)

    def held_out_predictions(groups: int | None) -> Scores:
        predictions = {}
        for outer in tuner.fold_splits:
            choice = choose(outer, groups)
            for subfold, tasks in tuner.scores[method.name, outer.held_out, choice.setting].items():
                predictions[subfold] = [
                    curve(scores) for curve, scores in zip(choice.curves, tasks, strict=True)
                ]
        return predictions

    final, all_rows = choose(tuner.final_split, method.options.groups), tuner.training_sets[NOTHING]
    refit = method.refit(all_rows, final.setting)
    fit = FinalFit(
        setting=final.setting,
        refit=refit,
        intercepts=all_rows.intercepts(refit.weights),
        curves=final.curves,
        fold_scores=tuner.tuning_scores(method, tuner.final_split, final.setting),
    )
    counts = sorted(set(group_counts(candidates[tuner.final_split])))
    by_groups = {count: _measure(method.name, tuner, held_out_predictions(count)).mse for count in counts}
    result = _measure(method.name, tuner, held_out_predictions(method.options.groups))
    return replace(result, seconds=time.perf_counter() - start, fit=fit, mse_by_groups=by_groups)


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
