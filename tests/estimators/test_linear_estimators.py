from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from reviewclust.errors import InputError
from reviewclust.estimators import (
    ClusteredMultiTaskRegressor,
    ClusteredRegressor,
    ClusteredRegressorCV,
    HardThresholdRegressor,
    OscarRegressor,
    RidgeKMeansRegressor,
    SampleClusteredRegressor,
)

GROUPED = [
    *(ClusteredRegressor(solver=name) for name in ("auto", "pg", "cg", "cgpg")),
    RidgeKMeansRegressor(),
]
SPARSE = [ClusteredRegressor(solver=name, max_nonzero=8) for name in ("auto", "pg")]
SIZED = [ClusteredRegressor(solver=name, contiguous=True) for name in ("auto", "pg")] + [
    ClusteredRegressor(solver=name, max_group_size=8) for name in ("auto", "pg")
]
ALL = [
    *GROUPED,
    *SPARSE,
    *SIZED,
    OscarRegressor(),
    HardThresholdRegressor(),
    ClusteredMultiTaskRegressor(),
    *(SampleClusteredRegressor(solver=name, n_init=2) for name in ("pg", "am")),
]
TRUTH = np.repeat([-2.0, 0.0, 3.0], 4)


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = rng.poisson(1.0, (90, 12)).astype(float)
    return X, X @ TRUTH + 7 + 0.3 * rng.normal(size=90)


@parametrize_with_checks([*ALL, ClusteredRegressorCV(4, [0.1, 10], cv=3)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", GROUPED, ids=repr)
@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_a_group_for_every_feature_is_ridge(data, model, form, fit_intercept):
    X, y = data
    weight = np.arange(90) % 3
    model = (
        clone(model).set_params(n_groups=12, alpha=4.0, fit_intercept=fit_intercept).fit(form(X), y, weight)
    )
    ridge = Ridge(4.0, fit_intercept=fit_intercept).fit(X, y, weight)
    assert_allclose(model.coef_, ridge.coef_)
    assert model.intercept_ == pytest.approx(ridge.intercept_)


@pytest.mark.parametrize("model", GROUPED + SPARSE + SIZED, ids=repr)
def test_fitted_attributes_agree_with_each_other(data, model):
    X, y = data
    alpha = np.linspace(0, 2, 12)
    model = clone(model).set_params(n_groups=3, alpha=alpha).fit(X, y)
    assert_allclose(model.coef_, TRUTH, atol=0.15)
    assert (np.diff(model.levels_) > 0).all()
    assert (model.coef_ == np.where(model.labels_ < 0, 0, model.levels_[model.labels_])).all()
    assert model.objective_ == pytest.approx(np.sum((y - model.predict(X)) ** 2) + alpha @ model.coef_**2)
    sums = model.transform(sparse.csr_matrix(X))
    assert sparse.issparse(sums)
    assert_allclose(sums @ model.levels_ + model.intercept_, model.predict(X))


@pytest.mark.parametrize("model", ALL, ids=repr)
def test_large_offsets_change_only_the_intercept(data, model):
    X, y = data
    assert_allclose(clone(model).fit(X + 1e9, y + 1e8).coef_, clone(model).fit(X, y).coef_, atol=1e-4)


@pytest.mark.parametrize("model", ALL, ids=repr)
@pytest.mark.parametrize("alpha", [0, 1])
def test_with_nothing_to_learn_it_predicts_the_mean(data, model, alpha):
    X, y = data
    model = clone(model).set_params(alpha=alpha)
    assert_allclose(model.fit(X, np.full(90, 0.1)).predict(X), 0.1)
    assert_allclose(model.fit(np.full_like(X, 0.1), y).predict(X), y.mean())
    assert_allclose(model.fit(sparse.csr_array(X.shape), y).predict(X), y.mean())


def test_max_nonzero_keeps_the_features_that_matter(data):
    model = ClusteredRegressor(2, max_nonzero=8).fit(*data)
    assert model.labels_.tolist() == [0] * 4 + [-1] * 4 + [1] * 4


def test_wide_sparse_input_gets_bounded_groups_but_not_bands_of_any_width():
    rng = np.random.default_rng(0)
    X, y = sparse.csr_array(rng.poisson(0.01, (50, 30_000))), rng.normal(size=50)
    sizes = np.bincount(ClusteredRegressor(4, min_group_size=5000).fit(X, y).labels_)
    assert sizes.min() >= 5000
    with pytest.raises(InputError, match="smaller max_group_size"):
        ClusteredRegressor(contiguous=True).fit(X, y)


def test_only_the_relaxation_gives_a_bound(data):
    model = ClusteredRegressor(2, solver="cgpg").fit(*data)
    assert 0 < model.lower_bound_ <= model.objective_
    assert model.dual_gap_ >= 0
    assert model.set_params(solver="pg").fit(*data).lower_bound_ is None


def test_no_random_state_is_still_repeatable():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 40)), rng.normal(size=20)
    assert (ClusteredRegressor().fit(X, y).coef_ == ClusteredRegressor().fit(X, y).coef_).all()


def test_group_sums_have_names(data):
    X, y = data
    frame = pd.DataFrame(X).add_prefix("word")
    sums = ClusteredRegressor(3).set_output(transform="pandas").fit_transform(frame, y)
    assert list(sums) == [f"clusteredregressor{group}" for group in range(3)]
    assert_allclose(sums["clusteredregressor2"], X[:, 8:].sum(axis=1))


@pytest.mark.parametrize(
    ("model", "name", "poor", "good"),
    [
        (ClusteredRegressor(), "n_groups", 2, 3),
        (RidgeKMeansRegressor(), "n_groups", 1, 3),
        (OscarRegressor(), "l2", 50, 0.1),
    ],
)
def test_grid_search_over_a_pipeline(data, model, name, poor, good):
    key = f"{type(model).__name__.lower()}__{name}"
    search = GridSearchCV(
        make_pipeline(MaxAbsScaler(), model), {key: [poor, good]}, cv=3, error_score="raise"
    )
    assert search.fit(sparse.csr_array(data[0]), data[1]).best_params_ == {key: good}


def test_oscar_without_pairs_is_the_elastic_net(data):
    model = OscarRegressor(l1=90, l2=0, alpha=45, tol=1e-13).fit(*data)
    peer = ElasticNet(1.0, l1_ratio=0.5, tol=1e-12).fit(*data)
    assert_allclose(model.coef_, peer.coef_, atol=1e-5)
    assert model.intercept_ == pytest.approx(peer.intercept_, abs=1e-4)


def test_oscar_warns_when_it_stops_early(data):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        OscarRegressor(max_iter=1).fit(*data)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        *((ClusteredRegressor(n_groups=value), "n_groups") for value in (0, 2.5, "3", None, True)),
        *(
            (ClusteredRegressor(alpha=value), "alpha")
            for value in (-1, np.nan, "1", None, [1, 2], [np.inf] * 12)
        ),
        (ClusteredRegressor(solver="newton"), "solver"),
        (ClusteredRegressor(fit_intercept="no"), "fit_intercept"),
        (ClusteredRegressor(random_state=-1), "random_state"),
        (ClusteredRegressor(max_nonzero=0), "max_nonzero"),
        (ClusteredRegressor(solver="cg", max_nonzero=3), "'cg' does not support max_nonzero"),
        (ClusteredRegressor(solver="cg", contiguous=True), "'cg' does not support contiguous"),
        (ClusteredRegressor(solver="cgpg", min_group_size=2), "'cgpg' does not support min_group_size"),
        (
            ClusteredRegressor(max_nonzero=3, contiguous=True),
            "max_nonzero cannot be combined with contiguous",
        ),
        (ClusteredRegressor(max_nonzero=3, max_group_size=4), "max_nonzero cannot .* max_group_size"),
        (ClusteredRegressor(min_group_size=0), "min_group_size"),
        (ClusteredRegressor(min_group_size=13), "12 feature.*min_group_size=13"),
        (ClusteredRegressor(max_group_size=2), "12 feature.*max_group_size=2"),
        (ClusteredRegressor(min_group_size=5, max_group_size=5), "cannot be split"),
        (ClusteredRegressor(min_group_size=4, max_group_size=3), "cannot be split"),
        (ClusteredRegressor(contiguous="yes"), "contiguous"),
        (HardThresholdRegressor(0), "max_nonzero"),
        (ClusteredMultiTaskRegressor(0), "n_clusters"),
        (ClusteredMultiTaskRegressor(pull=-1), "pull"),
        (ClusteredMultiTaskRegressor(kinship=1), "kinship"),
        (SampleClusteredRegressor(0), "n_clusters"),
        (SampleClusteredRegressor(solver="cg"), "solver"),
        (SampleClusteredRegressor(n_init=0), "n_init"),
        *((ClusteredRegressorCV(value), "n_groups") for value in (0, [], [2, 0], [1.5])),
        *((ClusteredRegressorCV(alphas=value), "alphas") for value in (1.0, [], [-1], ["1"])),
        (ClusteredRegressorCV(slack=-1), "slack"),
        (RidgeKMeansRegressor(n_groups=-1), "n_groups"),
        (OscarRegressor(l1=-1), "l1"),
        (OscarRegressor(l2=np.inf), "l2"),
        (OscarRegressor(tol=-1), "tol"),
        (OscarRegressor(max_iter=0), "max_iter"),
    ],
)
def test_senseless_parameters_are_refused_by_name(data, model, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(*data)


@pytest.mark.parametrize("weight", [np.zeros(90), -np.ones(90), np.full(90, np.nan), np.ones(3)])
def test_senseless_sample_weights_are_refused(data, weight):
    with pytest.raises(InputError, match="sample_weight"):
        RidgeKMeansRegressor().fit(*data, sample_weight=weight)


def test_the_example_in_the_docs_does_what_it_says():
    page = (Path(__file__).parents[2] / "docs" / "estimators.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert_allclose(names["model"].levels_, [-2, 0, 3], atol=0.05)
    assert np.flatnonzero(names["short"].labels_ == -1).tolist() == list(range(10, 20))
