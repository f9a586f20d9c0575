"""Score every method on the same held-out folds, then refit it on everything."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from reviewclust.arrays import Floats
from reviewclust.errors import InputError
from reviewclust.selection.baselines import Grouped, HardThreshold, Oscar, Ridge
from reviewclust.selection.dataset import Dataset, HeldOut
from reviewclust.selection.default_method import Default
from reviewclust.selection.methods import Method, group_counts
from reviewclust.selection.nesting import NOTHING, Nest
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.results import FinalFit, Result, measure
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
        for left_out, subfold in tuner.final_nest.splits
    }
    results["mean"] = measure("mean", tuner, means)
    everything = tuner.training_sets[NOTHING]
    ridge_weights = everything.ridge(alphas[tuner.final_nest])
    return Comparison(results, tuner.tuning_rows[tuner.final_nest], everything, ridge_weights)


def _methods(options: TrainingOptions, n_tasks: int) -> list[Method]:
    kinds: dict[str, type[Method]] = {OURS: Default, "ls": Ridge, "oscar": Oscar, "iht": HardThreshold}
    names = dict.fromkeys([OURS, *options.baselines])
    if n_tasks > 1:
        from reviewclust.selection.task_methods import ClusteredTasks, PooledRidge

        kinds |= {OURS: ClusteredTasks, "pooled": PooledRidge}
        names |= {"pooled": None} if "ls" in names else {}
    if (options.task_clusters or 0) > n_tasks:
        raise InputError(f"`task_clusters` cannot be more than the {n_tasks} tasks. Lower it.")
    return [kinds.get(name, Grouped)(name, options, n_tasks) for name in names]


def _evaluate(tuner: Tuner, method: Method, alphas: dict[Nest, float], start: float) -> Result:
    candidates = tuner.tune(method, alphas)

    def choose(nest: Nest, groups: int | None) -> Choice:
        fitting = [each for each in candidates[nest] if not groups or each.groups in (groups, None)]
        return tuner.choose(method, nest, fitting)

    def held_out_predictions(groups: int | None) -> Scores:
        predictions = {}
        for nest in tuner.fold_nests:
            choice = choose(nest, groups)
            for subfold, tasks in tuner.scores[method.name, nest.held_out, choice.setting].items():
                predictions[subfold] = [
                    curve(scores) for curve, scores in zip(choice.curves, tasks, strict=True)
                ]
        return predictions

    final, everything = choose(tuner.final_nest, method.options.groups), tuner.training_sets[NOTHING]
    refit = method.refit(everything, final.setting)
    fit = FinalFit(
        setting=final.setting,
        refit=refit,
        intercepts=everything.intercepts(refit.weights),
        curves=final.curves,
        fold_scores=tuner.tuning_scores(method, tuner.final_nest, final.setting),
    )
    counts = sorted(set(group_counts(candidates[tuner.final_nest])))
    by_groups = {count: measure(method.name, tuner, held_out_predictions(count)).mse for count in counts}
    result = measure(method.name, tuner, held_out_predictions(method.options.groups))
    return replace(result, seconds=time.perf_counter() - start, fit=fit, mse_by_groups=by_groups)
