import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge
from sklearn.metrics import adjusted_rand_score, r2_score

from reviewclust.estimators import SampleClusteredRegressor
from reviewclust.optim.solvers.sample_clusters import LLOYD_STEPS, SampleProblem, gradient_step


def planted(seed):
    rng = np.random.default_rng(seed)
    truth, clusters = 2 * rng.normal(size=(3, 8)), rng.integers(3, size=400)
    X = rng.normal(size=(400, 8)) * (rng.random((400, 8)) < 0.7)
    return X, (X * truth[clusters]).sum(axis=1) + clusters + 0.05 * rng.normal(size=400), truth, clusters


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("solver", ["pg", "am"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_it_recovers_three_planted_predictors(seed, solver, form):
    X, y, truth, clusters = planted(seed)
    model = SampleClusteredRegressor(3, alpha=0.01, solver=solver).fit(form(X), y)
    assert adjusted_rand_score(clusters, model.labels_) >= 0.9
    order = np.argsort(model.intercept_)
    assert_allclose(model.coef_[order], truth, atol=0.05)
    assert_allclose(model.intercept_[order], range(3), atol=0.05)


def test_only_the_best_of_q_error_uses_the_true_rating_to_choose():
    X, y, _, _ = planted(0)
    model = SampleClusteredRegressor(3).fit(X, y)
    answers = model.predict_all(X)
    assert_allclose(model.predict(X), answers @ np.bincount(model.labels_) / 400)
    assert model.score(X, y) == r2_score(y, model.predict(X)) < 0.6
    assert model.best_of_q_error(X, y) < 0.01
    errors = np.sum((y - answers[np.arange(400), model.labels_]) ** 2)
    assert model.objective_ == pytest.approx(errors + model.shares_ @ np.sum(model.coef_**2, axis=1))


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_one_cluster_is_ridge(fit_intercept):
    X, y, _, _ = planted(0)
    model = SampleClusteredRegressor(1, 30, fit_intercept).fit(X, y)
    assert_allclose(model.predict(X), Ridge(30, fit_intercept=fit_intercept).fit(X, y).predict(X), atol=1e-9)


def test_the_implicit_step_is_kmeans_on_one_stepped_predictor_a_row():
    X, y, _, _ = planted(0)
    problem = SampleProblem(sparse.csr_array(X), y, np.ones(400), np.full(8, 20.0), True)
    fit = problem.scored(np.random.default_rng(0).normal(size=(3, 9)))
    rows, own = np.column_stack([X - X.mean(axis=0), np.ones(400)]), fit.predictors[fit.labels]
    slope = ((rows * own).sum(axis=1) - y)[:, None] * rows + problem.penalty * own
    root = np.sqrt(problem.metric)
    peer = KMeans(3, init=fit.predictors * root, max_iter=LLOYD_STEPS, tol=0)
    peer.fit((own - 0.7 * slope / problem.metric) * root)
    assert_allclose(gradient_step(problem, fit, 0.7).predictors * root, peer.cluster_centers_)
