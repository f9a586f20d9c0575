"""Fit the curve from a score to the rating, or the surface from two. Give them held-out scores only."""

from functools import cache

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.jit import jit
from reviewclust.model.curve import Curve, Surface

KNOTS, CURVES = 13, 5
MIN_POINTS = 20
# Penalties, each worth about so many rows: on a change of slope along a curve, on a difference between
# neighbouring curves, and on a change in that difference.
SMOOTHING, ALIKE, EVEN = 8.0, 1.0, 20.0


def fit_curve(scores: Floats, ratings: Floats, weights: Floats) -> Curve:
    surface = fit_surface(scores, np.zeros(len(scores)), ratings, weights)
    return Curve(surface.scores, surface.ratings[0])


def fit_surface(scores: Floats, intensities: Floats, ratings: Floats, weights: Floats) -> Surface:
    """Penalised least squares over the steps from knot to knot, none of which may go down."""
    lowest, highest = ratings.min(), ratings.max()
    if len(scores) < MIN_POINTS or lowest == highest or np.ptp(scores) <= 1e-9 * (highest - lowest):
        return Surface.of(Curve.clipping(lowest, highest))
    knots = _score_knots(scores)
    levels = _intensity_knots(intensities) if intensities.any() else np.zeros(1)
    size = len(levels) * KNOTS
    gram, right = np.zeros((size, size)), np.zeros(size)
    along = np.interp(scores, knots, np.arange(KNOTS))
    across = np.interp(intensities, levels, np.arange(len(levels)))
    _add_rows(along, across, ratings - lowest, weights, gram, right)

    noise = max(1 - np.corrcoef(scores, ratings)[0, 1] ** 2, 1e-3)
    climb, between_curves = _fixed_matrices(len(levels))
    hessian = gram + noise * between_curves
    slope_changes = np.diff(np.diff(np.eye(KNOTS), axis=0) / np.diff(knots)[:, None], axis=0) * scores.std()
    bends = noise * SMOOTHING / len(levels) * slope_changes.T @ slope_changes
    for first in range(0, size, KNOTS):
        hessian[first : first + KNOTS, first : first + KNOTS] += bends
    steps = non_negative_minimum(climb.T @ hessian @ climb, climb.T @ right)
    heights = lowest + steps.reshape(len(levels), KNOTS).cumsum(axis=1)
    return Surface(knots, levels, np.minimum(heights, highest))


def _score_knots(scores: Floats) -> Floats:
    """Knots lie where the scores are dense, yet cover the tails; outliers do not stretch the grid."""
    quantiles = _quantiles(scores, np.linspace(0.001, 0.999, KNOTS))
    low, high = (quantiles[0], quantiles[-1]) if np.ptp(quantiles) else (scores.min(), scores.max())
    return (quantiles + np.linspace(low, high, KNOTS)) / 2


def _intensity_knots(intensities: Floats) -> Floats:
    low, high = _quantiles(intensities, np.array([0.01, 0.99]))
    return np.linspace(low, high, CURVES) if high - low > 1e-6 else np.zeros(1)


def _quantiles(values: Floats, shares: Floats) -> Floats:
    """As `np.quantile`, which takes several times as long."""
    return np.interp(shares * (len(values) - 1), np.arange(len(values)), np.sort(values))


@cache
def _fixed_matrices(n_curves: int) -> tuple[Floats, Floats]:
    """The one that takes steps to heights, and the penalty on the heights for differences between curves."""
    gaps, gap_changes = (np.diff(np.eye(n_curves), order, axis=0) for order in (1, 2))
    between = ALIKE * gaps.T @ gaps + EVEN * gap_changes.T @ gap_changes
    return np.kron(np.eye(n_curves), np.tri(KNOTS)), np.kron(between, np.eye(KNOTS))


@jit
def _add_rows(
    along: Floats, across: Floats, targets: Floats, weights: Floats, gram: Floats, right: Floats
) -> None:
    """The normal equations of the heights. A row's place is counted in knots, and it blends those around it."""
    n_curves = len(right) // KNOTS
    corners, shares = np.zeros(min(2 * n_curves, 4), np.uint64), np.zeros(4)
    for row in range(len(targets)):
        knot, curve = min(int(along[row]), KNOTS - 2), min(int(across[row]), max(n_curves - 2, 0))
        for i in range(len(corners)):
            own_knot, own_curve = knot + i % 2, curve + i // 2
            corners[i] = own_curve * KNOTS + own_knot
            shares[i] = (1 - abs(along[row] - own_knot)) * (1 - abs(across[row] - own_curve))
        for i in range(len(corners)):
            right[corners[i]] += weights[row] * shares[i] * targets[row]
            for j in range(len(corners)):
                gram[corners[i], corners[j]] += weights[row] * shares[i] * shares[j]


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
