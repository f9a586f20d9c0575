import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Ridge

from reviewclust.errors import InputError
from reviewclust.estimators import ClusteredMultiTaskRegressor


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.poisson(0.8, (60, 8)).astype(float)
    Y = (X @ rng.normal(size=(8, 2)))[:, [0, 1, 1, 0]] + np.arange(4) + 0.3 * rng.normal(size=(60, 4))
    return X, np.where(rng.random(Y.shape) < 0.4, np.nan, Y)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_no_pull_gives_separate_ridges(data, form):
    X, Y = data
    weight = np.arange(60) % 3
    model = ClusteredMultiTaskRegressor(2, alpha=3, pull=0).fit(form(X), Y, weight)
    scores = []
    for task, known in enumerate(~np.isnan(Y.T)):
        ridge = Ridge(3).fit(X[known], Y[known, task], weight[known])
        assert_allclose(model.predict(X)[:, task], ridge.predict(X), atol=1e-7)
        scores.append(ridge.score(X[known], Y[known, task]))
    assert model.score(X, Y) == pytest.approx(np.mean(scores))


def test_one_cluster_and_a_strong_pull_give_the_pooled_ridge(data):
    X, Y = data
    rows, tasks = np.nonzero(~np.isnan(Y))
    pooled = Ridge(3, fit_intercept=False).fit(X[rows], Y[rows, tasks])
    model = ClusteredMultiTaskRegressor(1, alpha=3, pull=1e9, fit_intercept=False).fit(X, Y)
    assert_allclose(model.coef_, np.tile(pooled.coef_, (4, 1)), atol=1e-4)


def test_tasks_cluster_around_their_centres(data):
    model = ClusteredMultiTaskRegressor(2, pull=1000).fit(*data)
    assert model.labels_.tolist() == [0, 1, 1, 0]
    assert_allclose(model.coef_, model.cluster_centers_[model.labels_], atol=0.05)


@pytest.mark.parametrize("alpha", [0, 1])
def test_tasks_with_nothing_to_learn_predict_their_means(data, alpha):
    X, Y = data
    model = ClusteredMultiTaskRegressor(2, alpha).fit(sparse.csr_array(X.shape), Y)
    assert_allclose(model.predict(X), np.tile(np.nanmean(Y, axis=0), (60, 1)))


def test_a_task_without_targets_is_refused(data):
    X, Y = data
    Y[:, 2] = np.nan
    with pytest.raises(InputError, match="Column 2 of y"):
        ClusteredMultiTaskRegressor().fit(X, Y)
