"""Users hand fitted estimators to Dask, which must take each as one opaque object."""

import dask
import numpy as np
import pytest

from reviewclust import ReviewRegressor, estimators


def predictions(models, X):
    predict = dask.delayed(lambda model: model.predict(X), pure=True)
    models, _ = dask.compute(models, dask.delayed(0), scheduler="sync")
    return dask.compute(*map(predict, models), scheduler="sync")


@pytest.mark.parametrize("name", estimators.__all__)
def test_two_fits_with_the_same_parameters_are_told_apart(name):
    X = np.random.default_rng(0).normal(size=(30, 3))
    models = [getattr(estimators, name)().fit(X, sign * X[:, 0]) for sign in (1, -1)]
    assert np.array_equal(predictions(models, X), [model.predict(X) for model in models])


def test_so_are_two_models_of_reviews(sample):
    texts, ratings = sample.review[:100], sample.rating[:100]
    models = [ReviewRegressor(folds=2, priors=False).fit(texts, each) for each in (ratings, 6 - ratings)]
    assert np.array_equal(predictions(models, texts), [model.predict(texts) for model in models])
