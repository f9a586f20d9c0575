import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, KFold

from reviewclust.estimators import ClusteredRegressor, ClusteredRegressorCV


def planted(n_groups, noise=0.5):
    rng = np.random.default_rng(n_groups)
    X = rng.poisson(0.7, (200, 30)).astype(float)
    return X, X @ (np.arange(30) % n_groups - 1.5) + 4 + noise * rng.normal(size=200)


@pytest.mark.parametrize(("n_groups", "noise"), [(1, 0.5), (3, 0.5), (6, 0.5), (4, 0)])
def test_it_finds_the_planted_number_of_groups(n_groups, noise):
    X, y = planted(n_groups, noise)
    model = ClusteredRegressorCV(cv=3).fit(sparse.csr_array(X), y)
    assert model.n_groups_ == n_groups
    assert model.mse_path_.shape == (13, 15, 3)
    assert_allclose(model.coef_, ClusteredRegressor(n_groups, model.alpha_).fit(X, y).coef_)
    assert_allclose(model.transform(X) @ model.levels_ + model.intercept_, model.predict(X))


def test_with_a_group_for_every_feature_the_path_is_that_of_ridge():
    X, y = planted(3)
    weight = np.arange(200) % 3
    model = ClusteredRegressorCV([30], [1, 50], cv=KFold(3), n_jobs=2).fit(X, y, weight)
    for fold, (train, test) in enumerate(KFold(3).split(X)):
        for index, alpha in enumerate(model.alphas_):
            errors = Ridge(alpha).fit(X[train], y[train], weight[train]).predict(X[test]) - y[test]
            assert model.mse_path_[index, 0, fold] == pytest.approx(
                np.average(errors**2, weights=weight[test])
            )


def test_slack_trades_error_for_fewer_groups():
    X, y = planted(6, noise=3)
    strict, lax = (ClusteredRegressorCV(8, [1], slack=slack).fit(X, y) for slack in (0, 1))
    assert strict.n_groups_ == strict.mse_path_.mean(axis=2).argmin() + 1 > lax.n_groups_


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_groups_keep_copies_of_a_row_in_one_fold(cv):
    rng = np.random.default_rng(0)
    rows = np.tile(np.arange(24), 3)
    X, y = rng.normal(size=(24, 40))[rows], rng.normal(size=24)[rows]
    model = ClusteredRegressorCV([40], [0.01], cv=cv).fit(X, y, groups=rows)
    assert model.mse_path_.mean() > y.var()
    assert model.set_params(cv=3).fit(X, y).mse_path_.mean() < 0.01
