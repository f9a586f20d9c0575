import itertools

import numpy as np
import pytest

from reviewclust.optim.data.design import Design
from reviewclust.optim.default.search import search_groupings
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.ridge import solve_ridge

pytestmark = pytest.mark.filterwarnings("error")


def loss_of(X, y, alpha=1e-6, intercept=False, weight=None):
    return RidgeLoss(Design.of(X, y, weight, intercept), alpha)


def planted(seed, n, sizes=(15, 15, 15, 15), levels=(-9.0, -2.0, 3.0, 11.0), noise=0.3):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(levels, sizes))
    X = rng.standard_normal((n, len(truth)))
    return X, X @ truth + noise * rng.standard_normal(n), truth


def relative_error(loss, n_groups, truth):
    return np.std(search_groupings(loss, n_groups, 0).weights - truth) / np.std(truth)


@pytest.mark.parametrize("noise", [0.0, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_recovers_planted_weights_from_fewer_samples_than_features(seed, noise):
    X, y, truth = planted(seed, 45, noise=noise)
    assert relative_error(loss_of(X, y), 4, truth) < 0.01


def test_recovers_unequal_groups():
    X, y, truth = planted(0, 30, sizes=(46, 9, 5), levels=(0.0, 6.0, -8.0), noise=0.1)
    assert relative_error(loss_of(X, y), 3, truth) < 0.01


@pytest.mark.parametrize(("scale", "offset"), [(1e-8, 0.0), (1e8, 0.0), (1.0, 500.0)])
def test_recovery_ignores_the_scale_and_offset_of_the_weights(scale, offset):
    X, y, truth = planted(1, 45)
    y, truth = scale * y + offset * X.sum(axis=1), scale * truth + offset
    assert relative_error(loss_of(X, y + 3 * scale, intercept=True), 4, truth) < 0.01


def test_recovers_from_correlated_columns_of_unequal_scale():
    X, _, truth = planted(2, 48)
    X = (X + 0.7 * np.roll(X, 1, axis=1) + X[:, :1]) * np.geomspace(0.2, 5, 60)
    assert relative_error(loss_of(X, X @ truth), 4, truth) < 0.01


def test_tells_nearly_equal_levels_apart():
    X, y, truth = planted(3, 90, levels=(-9.0, 3.0, 3.05, 11.0), noise=0.01)
    assert np.abs(search_groupings(loss_of(X, y), 4, 0).weights - truth).max() < 0.005


@pytest.mark.parametrize("seed", range(6))
def test_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((12, 6))
    y = X @ rng.standard_normal(6) + rng.standard_normal(12)
    loss = loss_of(X, y, rng.uniform(0.1, 2, 6), intercept=True)
    partitions = (np.array((0, *rest)) for rest in itertools.product(range(3), repeat=5))
    least = min(loss.value(loss.refit(labels, 3).weights) for labels in partitions)
    assert loss.value(search_groupings(loss, 3, 0).weights) == pytest.approx(least)


@pytest.mark.parametrize("seed", range(60))
def test_awkward_problems_end_between_ridge_and_one_group(seed):
    rng = np.random.default_rng(seed)
    n, d, n_groups = rng.choice([1, 2, 5, 30]), rng.choice([1, 2, 3, 8, 20]), rng.choice([1, 2, 5, 15])
    X = rng.standard_normal((n, d)) * 10.0 ** rng.integers(-2, 3, d)
    X[:, rng.random(d) < 0.2] = rng.choice([0.0, 1.0])
    X[:, -1] = X[:, rng.integers(d)]
    y = [rng.standard_normal(n), np.ones(n), X.sum(axis=1)][seed % 3]
    loss = loss_of(X, y, rng.choice([0.0, 1e-6, 1.0, 1e9]), intercept=seed % 2)
    grouping = search_groupings(loss, n_groups, seed)
    slack = 1e-7 * (y @ y)
    assert len(grouping.levels) <= n_groups
    assert loss.value(grouping.weights) >= loss.value(solve_ridge(loss)) - slack
    assert loss.value(grouping.weights) <= loss.value(loss.refit(np.zeros(d, int), 1).weights) + slack


@pytest.mark.parametrize("alpha", [1e-4, 1.0])
@pytest.mark.parametrize("seed", range(4))
def test_sample_weights_act_as_repeated_rows(seed, alpha):
    rng = np.random.default_rng(seed)
    X, y, counts = rng.random((15, 30)), rng.standard_normal(15), rng.integers(5, size=15)
    weighted = loss_of(X, y, alpha, True, counts)
    repeated = loss_of(X.repeat(counts, axis=0), y.repeat(counts), alpha, True)
    np.testing.assert_allclose(
        search_groupings(weighted, 5, 0).weights, search_groupings(repeated, 5, 0).weights, atol=1e-8
    )
