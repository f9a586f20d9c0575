"""Score every method on the same held-out folds, then refit it on everything."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel
from threadpoolctl import threadpool_limits

from reviewclust.arrays import Floats, Ints
from reviewclust.errors import InputError
from reviewclust.optim.data.columns import spread
from reviewclust.selection.baselines import Grouped, HardThreshold, Oscar, Ridge
from reviewclust.selection.dataset import Dataset
from reviewclust.selection.folds import Cells, Plan
from reviewclust.selection.methods import Default, Method, Setting
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.results import Fit, Result, measure
from reviewclust.selection.tuning import Choice, Scores, Tuner

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Comparison:
    results: dict[str, Result]  # the product's own first, the mean last
    ratings: list[Floats]  # held out, by task, cell after cell
    cell_order: list[int]
    columns: Ints  # the final vocabulary
    ridge_weights: Floats


def compare(dataset: Dataset, options: TrainingOptions, progress: Progress) -> Comparison:
    methods = _methods(options, dataset.n_tasks)
    # Threads share the one matrix, and the kernels release the GIL; BLAS must not add threads of its own.
    with threadpool_limits(1), Parallel(options.jobs, backend="threading", batch_size=1) as parallel:
        progress("Choosing the penalty")
        start = time.perf_counter()
        tuner = Tuner(dataset, options, parallel)
        alphas = tuner.choose_alphas()
        everything = tuner.training_sets[frozenset()]
        ridge_weights = everything.ridge(alphas[tuner.final_plan])
        shared_seconds = time.perf_counter() - start

        results = {}
        for method in methods:
            progress(f"Cross-validating {method.name}")
            results[method.name] = _evaluate(tuner, method, alphas, time.perf_counter() - shared_seconds)
    means = {
        cell: [
            np.full(len(ratings), design.y_mean)
            for ratings, design in zip(tuner.ratings[cell], tuner.training_sets[cells].designs, strict=True)
        ]
        for cells, cell in tuner.final_plan.splits
    }
    results["mean"] = measure("mean", tuner, means)
    cell_order = [cell for _, cell in tuner.final_plan.splits]
    return Comparison(results, tuner.pooled(tuner.final_plan), cell_order, everything.columns, ridge_weights)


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


def _evaluate(tuner: Tuner, method: Method, alphas: dict[Plan, float], start: float) -> Result:
    paths = {plan: method.paths(alpha) for plan, alpha in alphas.items()}
    folds = [plan.held_out for plan in tuner.fold_plans]
    fold_weights: dict[tuple[Cells, Setting], Floats] = {}

    def keep(cells: Cells, setting: Setting, weights: Floats) -> None:
        if (
            method.name == OURS
            and cells in folds
            and any(setting in path for path in paths[tuner.final_plan])
        ):
            fold_weights[cells, setting] = weights.astype(np.float32)

    tuner.run(method, [(plan, path) for plan in paths for path in paths[plan]], keep)

    def choose(plan: Plan, groups: int | None) -> Choice:
        settings = [setting for path in paths[plan] for setting in path]
        return tuner.choose(
            method, plan, [each for each in settings if not groups or each.groups in (groups, None)]
        )

    def held_out(groups: int | None) -> Scores:
        predictions = {}
        for plan in tuner.fold_plans:
            choice = choose(plan, groups)
            for cell, tasks in tuner.scores[method.name, plan.held_out, choice.setting].items():
                predictions[cell] = [
                    curve(scores) for curve, scores in zip(choice.curves, tasks, strict=True)
                ]
        return predictions

    final = choose(tuner.final_plan, method.options.groups)
    everything, width = tuner.training_sets[frozenset()], tuner.dataset.n_features
    weights, clusters = method.refit(everything, final.setting)
    aligned = [
        np.array(
            [
                spread(row, tuner.training_sets[cells].columns, width, np.nan)[everything.columns]
                for row in kept
            ]
        )
        for cells in folds
        if (kept := fold_weights.get((cells, final.setting))) is not None
    ]
    counts = sorted({setting.groups for setting in paths[tuner.final_plan][0] if setting.groups})
    fit = Fit(
        setting=final.setting,
        weights=weights,
        intercepts=everything.intercepts(weights),
        curves=final.curves,
        task_clusters=clusters,
        fold_scores=tuner.pooled(tuner.final_plan, method, final.setting),
        fold_weights=aligned,
    )
    by_groups = {count: measure(method.name, tuner, held_out(count)).mse for count in counts}
    result = measure(method.name, tuner, held_out(method.options.groups))
    return replace(result, seconds=time.perf_counter() - start, fit=fit, mse_by_groups=by_groups)
