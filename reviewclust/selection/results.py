"""What is known of each method in the end: its held-out errors, and its fit to every row."""

from dataclasses import dataclass, field

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.selection.curve import Curve
from reviewclust.selection.methods import Setting
from reviewclust.selection.tuning import Scores, Tuner


@dataclass(frozen=True)
class Fit:
    """A method refitted on every row."""

    setting: Setting
    weights: Floats  # tasks × terms
    intercepts: Floats
    curves: list[Curve]
    task_clusters: Ints
    fold_scores: list[Floats]  # by task, the held-out scores that the curve was fitted to
    fold_weights: list[Floats]  # of each fold's model at the same setting; the product's own only


@dataclass(frozen=True)
class Result:
    """Held-out figures. Each prediction comes from a model that was tuned and fitted without its fold."""

    method: str
    mse: float
    mse_std: float  # across folds
    mae: float
    r2: float
    predictions: list[Floats]  # by task, in the order of `Comparison.ratings`
    seconds: float = 0.0
    fit: Fit | None = None
    mse_by_groups: dict[int, float] = field(default_factory=dict)


def measure(method: str, tuner: Tuner, predictions: Scores) -> Result:
    by_fold = [
        np.concatenate(
            [
                np.concatenate(predictions[cell]) - np.concatenate(tuner.ratings[cell])
                for cell in plan.held_out
            ]
        )
        for plan in tuner.fold_plans
    ]
    errors = np.concatenate(by_fold)
    mse, variance = float(np.mean(errors**2)), tuner.variance(tuner.final_plan)
    by_task = zip(*(predictions[cell] for _, cell in tuner.final_plan.splits), strict=True)
    return Result(
        method=method,
        mse=mse,
        mse_std=float(np.std([np.mean(fold**2) for fold in by_fold], ddof=1)),
        mae=float(np.mean(np.abs(errors))),
        r2=1 - mse / variance if variance else 0.0,
        predictions=[np.concatenate(task) for task in by_task],
    )
