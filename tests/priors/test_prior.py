import numpy as np
import pytest
from scipy import sparse

from reviewclust.optim.data.design import Design
from reviewclust.optim.solvers.ridge import solve_ridge
from reviewclust.optim.svd import leading_directions
from reviewclust.priors.prior import Prior
from reviewclust.priors.similarity import Cooccurrence, letter_grams


@pytest.mark.parametrize("seed", range(4))
def test_the_likeliest_weights_are_the_gaussian_posterior_mean(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(30, 50)) * (np.arange(50) < 40), rng.normal(size=30)  # no row holds the last ten
    prior = Prior(
        rng.uniform(0.1, 1, 50),
        sparse.random_array((50, 20), density=0.2, rng=rng, format="csr"),
        rng.normal(size=(50, 3)),
    )
    covariance = np.diag(prior.variance) + prior.runs @ prior.runs.T + prior.directions @ prior.directions.T
    centred = X - X.mean(axis=0)
    expected = (
        covariance
        @ centred.T
        @ np.linalg.solve(centred @ covariance @ centred.T + 2 * np.eye(30), y - y.mean())
    )

    design = Design.of(sparse.csr_array(X), y)
    found = prior.solve(design, 2.0, None, 1e-10)
    assert found.weights == pytest.approx(expected, abs=1e-5)
    assert solve_ridge(prior.loss(design, 2.0, found.centre)) == pytest.approx(expected, abs=1e-4)


def test_words_are_alike_as_far_as_they_share_spelling():
    grams = letter_grams(["déçue", "decue", "disappointed", "disappointing", "soup", "12"])
    likeness = (grams @ grams.T).toarray()
    assert likeness[0, 1] == pytest.approx(1)
    assert 0.5 < likeness[2, 3] < 1
    assert likeness[2, 4] == likeness[5, 5] == 0


@pytest.mark.parametrize("shape", [(200, 80), (6, 300)])
def test_leading_directions_are_those_of_the_full_decomposition(shape):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(shape[0], 4)) * [9, 5, 3, 2] @ rng.normal(size=(4, shape[1])) + rng.normal(
        0, 0.1, shape
    )
    directions, sizes = leading_directions(sparse.csr_array(matrix), 3)
    expected, expected_sizes, _ = np.linalg.svd(matrix)
    assert sizes == pytest.approx(expected_sizes[:3], rel=1e-4)
    assert np.abs(directions.T @ expected[:, :3]) == pytest.approx(np.eye(3), abs=1e-3)


def test_the_folds_only_read_the_unrated_texts_that_they_share():
    rng = np.random.default_rng(0)
    features = sparse.csr_array(rng.random((60, 20)) < 0.3, dtype=float) @ sparse.eye_array(20, format="csr")
    shared = Cooccurrence.of(features)
    before = shared.features.indices.copy()
    shared.company(rng.normal(size=20))
    assert (shared.features.indices == before).all()
