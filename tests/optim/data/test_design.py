import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from reviewclust.optim.data.design import Design
from reviewclust.optim.data.rows import rows_of

FORMS = [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_matrix, sparse.coo_array]


def assert_describes(design, X, y):
    size = X.shape[1]
    vector, labels = np.cos(np.arange(size)), np.arange(size) % 4 - 1
    sums = X @ (labels[:, None] == np.arange(4))
    assert_allclose(design.column_norms, np.sum(X**2, axis=0))
    assert_allclose(design.correlations, X.T @ y)
    assert_allclose(design.target_norm, y @ y)
    assert_allclose(design.gram_product(vector), X.T @ (X @ vector))
    assert_allclose(design.gram(), X.T @ X, atol=1e-10)
    assert_allclose(design.group_gram(labels, 4), sums.T @ sums, atol=1e-10)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_matches_explicit_centring(make_problem, form):
    problem = make_problem(30, 9)
    design = Design.of(form(problem.X), problem.y, problem.sample_weight)
    X, y = problem.centred()
    assert_describes(design, X, y)
    assert_describes(design.restrict(np.array([1, 4, 5, 8])), X[:, [1, 4, 5, 8]], y)


@pytest.mark.parametrize("form", FORMS)
def test_weights_equal_repeated_rows(make_problem, form):
    problem = make_problem(30, 9)
    repeats = np.arange(30) % 4
    design = Design.of(form(problem.X), problem.y, repeats, fit_intercept=False)
    assert_describes(design, problem.X.repeat(repeats, axis=0), problem.y.repeat(repeats))
    assert design.intercept(np.ones(9)) == 0


def test_repeated_entries_add_up_and_the_input_is_untouched():
    X = sparse.csr_array(([1.0, 2, 3, 4], [1, 1, 0, 1], [0, 3, 3, 4]), (3, 2))
    y = np.array([1.0, 2, 4])
    assert_describes(Design.of(X, y, fit_intercept=False), np.array([[3.0, 3], [0, 0], [0, 4]]), y)
    assert X.data.tolist() == [1, 2, 3, 4]


def test_moments_add_across_partitions(make_problem):
    problem = make_problem(30, 9)
    X, y = problem.X, problem.y
    joined = rows_of(X[:11], y[:11]).moments() + rows_of(sparse.csr_array(X[11:]), y[11:]).moments()
    assert_describes(Design(rows_of(X, y), moments=joined), X - X.mean(axis=0), y - y.mean())
