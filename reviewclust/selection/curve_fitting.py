"""Fit the curve from a score to the rating, or the surface from two. Give them held-out scores only."""

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.model.curve import Curve, Surface
from reviewclust.optim.data.design import Design
from reviewclust.optim.data.rows import SparseRows

KNOTS, CURVES = 13, 5
MIN_POINTS = 20
# Penalties, each worth about so many rows: on a change of slope along a curve, on a difference between
# neighbouring curves, and on a change in that difference.
SMOOTHING, ALIKE, EVEN = 8.0, 1.0, 20.0


def fit_curve(scores: Floats, ratings: Floats, weights: Floats) -> Curve:
    return fit_surface(scores, np.zeros(len(scores)), ratings, weights).at(0)


def fit_surface(scores: Floats, intensities: Floats, ratings: Floats, weights: Floats) -> Surface:
    """Penalised least squares over the steps from knot to knot, none of which may go down."""
    lowest, highest = ratings.min(), ratings.max()
    if len(scores) < MIN_POINTS or lowest == highest or np.ptp(scores) <= 1e-9 * (highest - lowest):
        return Surface.of(Curve.clipping(lowest, highest))
    knots = _score_knots(scores)
    levels = _intensity_knots(intensities) if intensities.any() else np.zeros(1)
    matrix = _interpolation(_neighbours(scores, knots), _neighbours(intensities, levels))
    design = Design(SparseRows(*matrix, len(levels) * KNOTS, ratings - lowest, weights), fit_intercept=False)

    noise = max(1 - np.corrcoef(scores, ratings)[0, 1] ** 2, 1e-3)
    hessian = design.gram() + noise * _roughness(np.diff(knots) / scores.std(), len(levels))
    climb = np.kron(np.eye(len(levels)), np.tri(KNOTS))  # from steps to heights
    steps = non_negative_minimum(climb.T @ hessian @ climb, climb.T @ design.correlations)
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


def _neighbours(values: Floats, knots: Floats) -> tuple[Ints, Floats]:
    """Values × 2: the knots on either side of each value, and their shares in it."""
    if len(knots) == 1:
        return np.zeros((len(values), 1), int), np.ones((len(values), 1))
    places = np.interp(values, knots, np.arange(len(knots)))
    below = np.minimum(places.astype(int), len(knots) - 2)
    return np.column_stack([below, below + 1]), np.column_stack([below + 1 - places, places - below])


def _interpolation(along: tuple[Ints, Floats], across: tuple[Ints, Floats]) -> tuple[Ints, Ints, Floats]:
    """As compressed rows, the matrix that takes the surface's heights to each row's rating."""
    (knots, by_knot), (curves, by_curve) = along, across
    columns = curves[:, :, None] * KNOTS + knots[:, None, :]
    shares = (by_curve[:, :, None] * by_knot[:, None, :]).astype(np.float32)
    starts = np.arange(len(knots) + 1) * columns[0].size
    return starts.astype(np.uint64), columns.astype(np.uint32).ravel(), shares.ravel()


def _roughness(widths: Floats, n_curves: int) -> Floats:
    """The penalties as a quadratic form in the heights."""
    slope_changes = np.diff(np.diff(np.eye(KNOTS), axis=0) / widths[:, None], axis=0)
    gaps, gap_changes = (np.diff(np.eye(n_curves), order, axis=0) for order in (1, 2))
    along = np.kron(np.eye(n_curves) / n_curves, SMOOTHING * slope_changes.T @ slope_changes)
    return along + np.kron(ALIKE * gaps.T @ gaps + EVEN * gap_changes.T @ gap_changes, np.eye(KNOTS))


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
