"""The monotone curve from a linear score to a rating."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats

KNOTS = 25
BINS = 512
SMOOTHING = 60.0
MIN_POINTS = 20


@dataclass(frozen=True)
class Curve:
    """Straight between its points, and flat beyond the first and the last."""

    scores: Floats
    ratings: Floats

    def __call__(self, scores: Floats | float) -> Floats:
        return np.asarray(np.interp(scores, self.scores, self.ratings))

    @classmethod
    def clipping(cls, low: float, high: float) -> Curve:
        """No curve: the score itself, kept on the scale."""
        return cls(np.array([low, high]), np.array([low, high]))


def fit_curve(scores: Floats, ratings: Floats) -> Curve:
    """Least squares over non-negative slopes, with a penalty on their changes. Give it held-out scores."""
    from scipy.optimize import nnls  # slow to import, and prediction only applies curves

    low, high, spread = scores.min(), scores.max(), ratings.std()
    if len(scores) < MIN_POINTS or spread == 0 or high - low <= 1e-9 * spread:
        return Curve.clipping(ratings.min(), ratings.max())
    # Knots lie where the scores are dense, yet cover the tails; outliers do not stretch the grid.
    quantiles = np.quantile(scores, np.linspace(0.001, 0.999, KNOTS))
    if quantiles[0] < quantiles[-1]:
        low, high = quantiles[0], quantiles[-1]
    knots = (quantiles + np.linspace(low, high, KNOTS)) / 2
    bins = np.interp(scores, knots, np.linspace(0, BINS - 1, KNOTS)).astype(np.intp)
    counts = np.bincount(bins)
    filled = counts > 0
    x, y = (np.bincount(bins, values)[filled] / counts[filled] for values in (scores, ratings))
    counts = counts[filled]

    widths = np.diff(knots) / scores.std()
    ramps = np.clip((x[:, None] - knots[:-1]) / scores.std(), 0, widths)
    centre = counts @ ramps / len(scores)
    noise = max(1 - np.corrcoef(scores, ratings)[0, 1] ** 2, 1e-3)
    roughness = np.sqrt(SMOOTHING * noise) * np.diff(np.eye(KNOTS - 1), axis=0)
    system = np.vstack([np.sqrt(counts)[:, None] * (ramps - centre), roughness])
    target = np.concatenate([np.sqrt(counts) * (y - ratings.mean()), np.zeros(KNOTS - 2)])
    slopes = nnls(system, target, maxiter=50 * KNOTS)[0]
    heights = ratings.mean() - centre @ slopes + np.concatenate([[0], np.cumsum(slopes * widths)])
    return Curve(knots, heights.clip(ratings.min(), ratings.max()))
