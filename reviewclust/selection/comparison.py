"""Score every method on the same held-out folds, then refit it on everything."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from joblib import Parallel
from threadpoolctl import threadpool_limits

from reviewclust.arrays import Floats, Ints
from reviewclust.errors import InputError
from reviewclust.selection.curve import Curve
from reviewclust.selection.dataset import Dataset
from reviewclust.selection.folds import Cells, Plan
from reviewclust.selection.methods import Default, Grouped, HardThreshold, Method, Oscar, Ridge, Setting
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.partitions import spread
from reviewclust.selection.tuning import Choice, Tuner

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Fit:
    """A method refitted on every row."""

    setting: Setting
    weights: Floats  # tasks × terms
    intercepts: Floats
    curves: list[Curve]
    task_clusters: Ints
    fold_weights: list[Floats]  # of each fold's model at the same setting; the product's own only


@dataclass(frozen=True)
class Result:
    """Held-out figures. Each prediction comes from a model that was tuned and fitted without its fold."""

    method: str
    mse: float
    mse_std: float  # across folds
    mae: float
    r2: float
    seconds: float
    predictions: list[Floats]  # by task, in the order of `Comparison.ratings`
    fit: Fit | None
    mse_by_groups: dict[int, float] = field(default_factory=dict)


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
        plan: {
            cell: [
                np.full(len(ratings), design.y_mean)
                for ratings, design in zip(
                    tuner.ratings[cell], tuner.training_sets[plan.held_out].designs, strict=True
                )
            ]
            for cell in plan.held_out
        }
        for plan in tuner.fold_plans
    }
    results["mean"] = _result(
        "mean",
        tuner,
        {cell: tasks for cells in means.values() for cell, tasks in cells.items()},
        0.0,
        None,
        {},
    )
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
        raise InputError(f"--task-clusters cannot be more than the {n_tasks} tasks. Lower it.")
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

    def held_out(groups: int | None) -> dict[int, list[Floats]]:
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
    fit = Fit(final.setting, weights, everything.intercepts(weights), final.curves, clusters, aligned)
    counts = sorted({setting.groups for setting in paths[tuner.final_plan][0] if setting.groups})
    by_groups = {
        count: float(np.mean(np.concatenate(_errors(tuner, held_out(count))) ** 2)) for count in counts
    }
    return _result(
        method.name, tuner, held_out(method.options.groups), time.perf_counter() - start, fit, by_groups
    )


def _errors(tuner: Tuner, predictions: dict[int, list[Floats]]) -> list[Floats]:
    """By fold."""
    return [
        np.concatenate(
            [
                np.concatenate(predictions[cell]) - np.concatenate(tuner.ratings[cell])
                for cell in plan.held_out
            ]
        )
        for plan in tuner.fold_plans
    ]


def _result(
    name: str,
    tuner: Tuner,
    predictions: dict[int, list[Floats]],
    seconds: float,
    fit: Fit | None,
    by_groups: dict[int, float],
) -> Result:
    by_fold = _errors(tuner, predictions)
    errors = np.concatenate(by_fold)
    variance = np.concatenate([ratings - ratings.mean() for ratings in tuner.pooled(tuner.final_plan)]).var()
    mse = float(np.mean(errors**2))
    by_task = zip(*(predictions[cell] for _, cell in tuner.final_plan.splits), strict=True)
    return Result(
        method=name,
        mse=mse,
        mse_std=float(np.std([np.mean(fold**2) for fold in by_fold], ddof=1)),
        mae=float(np.mean(np.abs(errors))),
        r2=float(1 - mse / variance) if variance else 0.0,
        seconds=seconds,
        predictions=[np.concatenate(task) for task in by_task],
        fit=fit,
        mse_by_groups=by_groups,
    )
