"""Fit the curve from scores to ratings."""

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.curve import Curve

KNOTS = 25
BINS = 512
SMOOTHING = 60.0
MIN_POINTS = 20
_SLOPE_CHANGES = np.diff(np.eye(KNOTS - 1), axis=0)


def fit_curve(scores: Floats, ratings: Floats, weights: Floats) -> Curve:
    """Least squares over non-negative slopes, with a penalty on their changes. Give it held-out scores."""
    low, high, spread = scores.min(), scores.max(), ratings.std()
    if len(scores) < MIN_POINTS or spread == 0 or high - low <= 1e-9 * spread:
        return Curve.clipping(ratings.min(), ratings.max())
    # Knots lie where the scores are dense, yet cover the tails; outliers do not stretch the grid.
    places = np.linspace(0.001, 0.999, KNOTS) * (len(scores) - 1)
    quantiles = np.interp(places, np.arange(len(scores)), np.sort(scores))
    if quantiles[0] < quantiles[-1]:
        low, high = quantiles[0], quantiles[-1]
    knots = (quantiles + np.linspace(low, high, KNOTS)) / 2
    bins = np.interp(scores, knots, np.linspace(0, BINS - 1, KNOTS)).astype(np.intp)
    masses = np.bincount(bins, weights)
    filled = masses > 0
    x, y = (np.bincount(bins, weights * values)[filled] / masses[filled] for values in (scores, ratings))
    masses = masses[filled]

    deviation, mean = scores.std(), masses @ y / masses.sum()
    widths = np.diff(knots) / deviation
    ramps = np.clip((x[:, None] - knots[:-1]) / deviation, 0, widths)
    centre = masses @ ramps / masses.sum()
    noise = max(1 - np.corrcoef(scores, ratings)[0, 1] ** 2, 1e-3)
    weighted = (ramps - centre).T * masses
    hessian = weighted @ (ramps - centre) + SMOOTHING * noise * _SLOPE_CHANGES.T @ _SLOPE_CHANGES
    slopes = non_negative_minimum(hessian, weighted @ (y - mean))
    heights = mean - centre @ slopes + np.concatenate([[0], np.cumsum(slopes * widths)])
    return Curve(knots, heights.clip(ratings.min(), ratings.max()))


def non_negative_minimum(hessian: Floats, right: Floats) -> Floats:
    """The x ≥ 0 that minimises xᵀHx − 2xᵀright, by principal pivoting (Murty).

    SciPy's `nnls` gives the same, but importing it takes longer than all the fits of a run.
    """
    hessian = hessian + 1e-12 * hessian.trace() * np.eye(len(right))
    free, fewest = np.ones(len(right), bool), len(right) + 1
    for _ in range(len(right) ** 2):
        x = np.zeros(len(right))
        x[free] = np.linalg.solve(hessian[free][:, free], right[free])
        wrong = np.flatnonzero(np.where(free, x, hessian @ x - right) < -1e-12)
        if len(wrong) == 0:
            break
        # Changing all at once is quick but can cycle; changing the last alone cannot.
        free[wrong if len(wrong) < fewest else wrong[-1]] ^= True
        fewest = min(fewest, len(wrong))
    return np.maximum(x, 0)
