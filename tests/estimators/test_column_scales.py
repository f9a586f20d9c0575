import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import Ridge

import reviewclust
from reviewclust.estimators.validation import TrainingRows

ESTIMATORS = [
    *(
        reviewclust.ClusteredRegressor(count, solver=name)
        for name in ("auto", "pg", "cg", "cgpg")
        for count in (3, 5)
    ),
    reviewclust.ClusteredRegressor(3, max_nonzero=9),
    reviewclust.ClusteredRegressor(4, max_group_size=6),
    reviewclust.ClusteredRegressor(4, contiguous=True),
    reviewclust.ClusteredRegressorCV([3, 4], [1.0], cv=2),
    reviewclust.RidgeKMeansRegressor(4),
    reviewclust.OscarRegressor(max_iter=200),
    reviewclust.HardThresholdRegressor(9),
    reviewclust.ClusteredMultiTaskRegressor(1),
    reviewclust.SampleClusteredRegressor(1, n_init=1),
]
FORMS = [np.asarray, sparse.csr_array]


def planted(n_rows=600, n_features=12):
    """Features, their exact effect, that effect with noise, and a year of timestamps in nanoseconds."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_features))
    effect = X @ np.repeat([-2.0, 0, 3], n_features // 3)
    return X, effect, effect + 0.5 * rng.normal(size=n_rows), 1.7e18 + 3e16 * rng.random(n_rows)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_an_offset_changes_no_prediction(estimator, form):
    X, _, y, _ = planted()
    expected = clone(estimator).fit(X, y).predict(X)
    assert clone(estimator).fit(form(X + 1e8), y).predict(form(X + 1e8)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.filterwarnings("ignore:OSCAR stopped")  # rounding in so large a column keeps its gap open
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_the_true_effect_is_found_beside_a_timestamp(estimator, form):
    X, effect, y, stamps = planted()
    X = form(np.column_stack([X, stamps]))
    assert np.mean((clone(estimator).fit(X, y).predict(X) - effect) ** 2) < 0.02


def test_many_features_beside_a_timestamp_that_matters_give_the_ridge_weights():
    X, _, y, stamps = planted(900, 330)
    scaled = (stamps - 1.7e18) / 1e12  # large enough that the penalty does not touch its weight
    y = y + 1e-4 * scaled
    model = reviewclust.ClusteredRegressor(331).fit(sparse.csr_array(np.column_stack([X, stamps])), y)
    expected = Ridge(solver="svd").fit(np.column_stack([X, scaled]), y).coef_
    assert model.coef_ * np.append(np.ones(330), 1e12) == pytest.approx(expected, rel=1e-5)


def test_sparse_columns_are_not_filled_in():
    X, _, y, stamps = planted()
    stamps[:30] = 0
    X = sparse.csr_array(np.column_stack([X * (X > 1), stamps]))
    rows = TrainingRows.of(X, y, None, True)
    assert (rows.X[:, :-1] != X[:, :-1]).nnz == 0
    assert rows.X.toarray() + rows.x_origin == pytest.approx(X.toarray())


@pytest.mark.parametrize("form", FORMS)
def test_offsets_that_no_intercept_may_absorb_are_reported(form):
    X, _, y, _ = planted()
    with pytest.warns(UserWarning, match="Subtract their means"):
        reviewclust.HardThresholdRegressor(fit_intercept=False).fit(form(X + 1e8), y)
