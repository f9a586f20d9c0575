import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from scipy.optimize import nnls

from reviewclust.selection import curve_fitting


def fit_curve(scores, ratings):
    return curve_fitting.fit_curve(scores, ratings, np.ones(len(scores)))


def test_recovers_a_planted_curve():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=20_000)
    curve = fit_curve(scores, 3 + 2 * np.tanh(scores) + rng.normal(0, 0.5, len(scores)))
    grid = np.linspace(-2, 2, 50)
    assert curve(grid) == pytest.approx(3 + 2 * np.tanh(grid), abs=0.05)


@pytest.mark.parametrize("seed", range(20))
def test_is_monotone_and_stays_on_the_scale(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 300)
    scores = rng.standard_cauchy(size).round(rng.integers(0, 3)) * (rng.random(size) < rng.random())
    ratings = rng.integers(1, 6, size).astype(float)
    values = fit_curve(scores, ratings)(np.linspace(-1e3, 1e3, 20_001))
    assert (np.diff(values) >= -1e-12).all()
    assert ratings.min() <= values[0] <= values[-1] <= ratings.max()


def test_a_falling_relation_gives_the_mean():
    scores = np.linspace(0, 1, 200)
    assert fit_curve(scores, 5 - 4 * scores)(scores) == pytest.approx(3)


def test_a_row_of_no_weight_does_not_bend_the_curve():
    scores = np.tile(np.linspace(0, 1, 300), 2)
    curve = curve_fitting.fit_curve(
        scores, np.append(scores[:300], 1 - scores[300:]), np.repeat([1, 1e-9], 300)
    )
    assert curve(np.array([0.2, 0.8])) == pytest.approx([0.2, 0.8], abs=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_the_non_negative_minimum_is_scipys(seed):
    rng = np.random.default_rng(seed)
    A, b = np.cumsum(rng.normal(size=(60, 24)), axis=1), rng.normal(size=60)
    assert curve_fitting.non_negative_minimum(A.T @ A, A.T @ b) == pytest.approx(nnls(A, b)[0], abs=1e-6)


def test_recovers_a_planted_surface():
    rng = np.random.default_rng(0)
    scores, intensities = rng.uniform(-2, 2, (2, 20_000))

    def truth(scores, intensities):
        return 3 + np.tanh(scores) * (1 + 0.4 * intensities)

    ratings = truth(scores, intensities) + rng.normal(0, 0.3, len(scores))
    surface = curve_fitting.fit_surface(scores, intensities, ratings, np.ones(len(scores)))
    grid = np.meshgrid(*[np.linspace(-1.8, 1.8, 15)] * 2)
    assert surface(*grid) == pytest.approx(truth(*grid), abs=0.07)
    oracle = RegularGridInterpolator((surface.scores, surface.intensities), surface.ratings.T)
    assert surface(*grid) == pytest.approx(oracle(tuple(grid)))
    assert surface(9.0, -9.0) == surface.ratings[0, -1]


@pytest.mark.parametrize("seed", range(10))
def test_a_higher_score_never_lowers_the_rating_at_any_intensity(seed):
    rng = np.random.default_rng(seed)
    scores, intensities = rng.standard_t(2, (2, rng.integers(20, 500))).round(seed % 3)
    ratings = np.clip(3 + scores * intensities, 1, 5)  # which falls with the score for half of the rows
    surface = curve_fitting.fit_surface(scores, intensities, ratings, rng.random(len(scores)))
    values = surface(*np.meshgrid(np.linspace(-30, 30, 601), np.linspace(-20, 20, 81)))
    assert (np.diff(values) >= -1e-12).all()
    assert ratings.min() <= values.min() <= values.max() <= ratings.max()
