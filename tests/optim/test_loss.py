import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Ridge

from reviewclust.optim.data.design import Design
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solution import LEFT_OUT, Grouping
from reviewclust.optim.solvers.ridge import solve_ridge


def test_value_follows_the_definition(make_problem):
    problem, weights = make_problem(20, 6), np.linspace(-1, 2, 6)
    residual = problem.y - problem.X @ weights - problem.loss.design.intercept(weights)
    expected = problem.sample_weight @ residual**2 + problem.penalty @ weights**2
    assert problem.loss.value(weights) == pytest.approx(expected)


def test_gradient_and_curvature_match_finite_differences(make_problem):
    loss, weights = make_problem(20, 6).loss, np.linspace(-1, 2, 6)
    value, gradient = loss.value_and_gradient(weights)
    above, below = (
        np.array([loss.value(weights + step * unit) for unit in np.eye(6)]) for step in (0.1, -0.1)
    )
    assert_allclose(gradient, (above - below) / 0.2)
    assert_allclose(2 * loss.curvature, (above - 2 * value + below) / 0.01)


@pytest.mark.parametrize("alpha", [0, 2])
def test_refit_is_least_squares_on_group_sums(make_problem, alpha):
    problem, labels = make_problem(20, 7, alpha), np.array([3, 0, LEFT_OUT, 3, 1, 0, 0])
    grouping = problem.loss.refit(labels, 5)
    assert problem.loss.value(grouping.weights) == pytest.approx(problem.least_loss(labels))
    assert len(grouping.levels) == 3
    assert grouping.weights[2] == 0


def test_ranking_keeps_the_weights():
    ranked = Grouping(np.array([2, LEFT_OUT, 0, 2]), np.array([5.0, 9.0, -1.0])).ranked()
    assert ranked.labels.tolist() == [0, LEFT_OUT, 1, 0]
    assert ranked.weights.tolist() == [-1, 0, 5, -1]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("shape", [(40, 10), (10, 40), (60, 400)])
def test_ridge_matches_scikit_learn(make_problem, shape, fit_intercept, form):
    problem = make_problem(*shape)
    scale = problem.penalty**-0.5
    peer = Ridge(1.0, fit_intercept=fit_intercept).fit(problem.X * scale, problem.y, problem.sample_weight)
    design = Design.of(form(problem.X), problem.y, problem.sample_weight, fit_intercept)
    for start in (None, np.ones(shape[1])):
        weights = solve_ridge(RidgeLoss(design, problem.penalty), start)
        assert_allclose(weights, peer.coef_ * scale, atol=1e-6)
        assert design.intercept(weights) == pytest.approx(peer.intercept_, abs=1e-5)


@pytest.mark.parametrize("shape", [(40, 10), (10, 40), (60, 400), (500, 310)])
def test_ridge_without_a_penalty_is_least_squares(make_problem, shape):
    problem = make_problem(*shape, alpha=0)
    X, y = problem.centred()
    assert_allclose(X @ solve_ridge(problem.loss), X @ np.linalg.lstsq(X, y)[0], atol=1e-5)
