"""What is known of each method in the end: its held-out errors, and its fit to every row."""

from dataclasses import dataclass, field

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.curve import Curve
from reviewclust.selection.methods import Refit, Setting
from reviewclust.selection.partitions import add_up
from reviewclust.selection.tuning import Scores, Tuner


@dataclass(frozen=True)
class FinalFit:
    """A method fitted to every row, at the setting that the folds chose."""

    setting: Setting
    refit: Refit
    intercepts: Floats
    curves: list[Curve]
    fold_scores: list[Floats]  # by task, the held-out scores that the curve was fitted to

    @property
    def weights(self) -> Floats:
        """Tasks × terms."""
        return self.refit.weights


@dataclass(frozen=True)
class Result:
    """Held-out figures. Each prediction comes from a model that was tuned and fitted without its fold."""

    method: str
    mse: float
    mse_std: float  # across folds
    mae: float
    r2: float
    predictions: list[Floats]  # by task, for the rows of `Comparison.held_out`
    seconds: float = 0.0
    fit: FinalFit | None = None
    mse_by_groups: dict[int, float] = field(default_factory=dict)


def measure(method: str, tuner: Tuner, predictions: Scores) -> Result:
    errors, weights = [], []  # by fold
    for nest in tuner.fold_nests:
        rows = add_up([task for subfold in nest.held_out for task in tuner.held_out[subfold]])
        errors.append(
            np.concatenate([task for subfold in nest.held_out for task in predictions[subfold]])
            - rows.ratings
        )
        weights.append(rows.weights)
    by_fold = [np.average(fold**2, weights=each) for fold, each in zip(errors, weights, strict=True)]
    mse = float(np.average(by_fold, weights=[each.sum() for each in weights]))
    variance = tuner.variance(tuner.final_nest)
    by_task = zip(*(predictions[subfold] for _, subfold in tuner.final_nest.splits), strict=True)
    return Result(
        method=method,
        mse=mse,
        mse_std=float(np.std(by_fold, ddof=1)),
        mae=float(np.average(np.abs(np.concatenate(errors)), weights=np.concatenate(weights))),
        r2=1 - mse / variance if variance else 0.0,
        predictions=[np.concatenate(task) for task in by_task],
    )
