"""How well predictions match ratings. Training and evaluation both use these, so the two can be compared."""

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Floats
from reviewclust.errors import InputError

COVERAGE = 0.9  # of the interval that is tried unless another is asked for


@dataclass(frozen=True)
class Outcomes:
    """Ratings beside what was predicted for them."""

    ratings: Floats
    predicted: Floats
    covered: Bools  # whether the rating lies in the prediction's interval
    weights: Floats

    @property
    def errors(self) -> Floats:
        return self.predicted - self.ratings

    def mean(self, values: Floats | Bools) -> float:
        return float(np.average(values, weights=self.weights))

    def standard_error(self, values: Floats) -> float:
        """Of `mean(values)`."""
        return float(np.linalg.norm(self.weights * (values - self.mean(values))) / self.weights.sum())


@dataclass(frozen=True)
class Metrics:
    """Each is None where it has no meaning, or is not known."""

    rows: int | None = None
    mse: float | None = None
    mae: float | None = None
    r2: float | None = None
    bias: float | None = None  # predicted less true
    coverage: float | None = None
    auc: float | None = None  # these two are for a rating with two values
    accuracy: float | None = None


def check_weights(weights: Floats) -> None:
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("`sample_weight` must be a number of 0 or more for every rated review.")


def measure(outcomes: Outcomes, scale: tuple[float, float]) -> Metrics:
    if len(outcomes.ratings) == 0:
        return Metrics(rows=0)
    ratings, errors, mean = outcomes.ratings, outcomes.errors, outcomes.mean
    mse = mean(errors**2)
    return Metrics(
        rows=len(ratings),
        mse=mse,
        mae=mean(np.abs(errors)),
        r2=1 - mse / mean((ratings - mean(ratings)) ** 2) if np.ptp(ratings) else None,
        bias=mean(errors),
        coverage=mean(outcomes.covered),
        **two_valued_figures(ratings, outcomes.predicted, outcomes.weights, scale),
    )


def two_valued_figures(
    ratings: Floats, predicted: Floats, weights: Floats, scale: tuple[float, float]
) -> dict[str, float]:
    """AUC and accuracy if the ratings take both ends of the scale and no other value. Otherwise nothing."""
    is_low, is_high = ratings == scale[0], ratings == scale[1]
    if not (is_low.any() and is_high.any() and (is_low | is_high).all()):
        return {}
    _, ranks = np.unique(predicted, return_inverse=True)
    lows, highs = np.bincount(ranks, weights * is_low), np.bincount(ranks, weights * is_high)
    # The share of pairs that are in the right order, with a tie as half.
    auc = highs @ (np.cumsum(lows) - lows / 2) / (highs.sum() * lows.sum())
    accuracy = np.average((predicted >= sum(scale) / 2) == is_high, weights=weights)
    return {"auc": float(auc), "accuracy": float(accuracy)}
