from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import isotonic_regression
from sklearn.linear_model import Lasso
from sortedl1 import Slope

from reviewclust.optim.data.design import Design
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.oscar import OscarNorm, solve_oscar, vanishing_strength
from reviewclust.optim.solvers.ridge import solve_ridge


def pairwise_penalty(weights, l1, l2):
    return l1 * np.abs(weights).sum() + l2 * sum(map(max, combinations(np.abs(weights), 2)))


def peer_solution(problem, l1, l2):
    X, y = problem.augmented()
    rates = (l1 + l2 * np.arange(X.shape[1])[::-1]) / (2 * len(y))
    peer = Slope(lam=rates, alpha=1.0, fit_intercept=False, centering="none", scaling="none", tol=1e-10)
    weights = np.ravel(peer.fit(X, y).coef_)
    return weights, np.sum((y - X @ weights) ** 2) + pairwise_penalty(weights, l1, l2)


def test_the_norm_sums_pairwise_maxima():
    weights = np.array([0.5, -2, 0, 2, 1, 0])
    norm = OscarNorm(0.3, 0.7, 6)
    assert norm.value(weights) == pytest.approx(pairwise_penalty(weights, 0.3, 0.7))
    assert norm.restrict(4).value(weights[weights != 0]) == pytest.approx(norm.value(weights))


@pytest.mark.parametrize(("l1", "l2"), [(0.5, 0), (0, 0.004), (0.2, 0.001), (0.1, 1e-20), (0.1, 1)])
@pytest.mark.parametrize("decimals", [1, 15])
def test_prox(l1, l2, decimals):
    rng = np.random.default_rng(0)
    point, norm = rng.normal(size=500).round(decimals), OscarNorm(l1, l2, 500)
    order, expected = np.argsort(-np.abs(point)), np.zeros(500)
    expected[order] = isotonic_regression(np.abs(point[order]) - norm.rates, increasing=False).x.clip(0)
    assert_allclose(norm.prox(point, np.ones(500)), np.sign(point) * expected, atol=1e-12)

    # Under any metric, what the step takes away must be a subgradient of the norm.
    metric = 10 ** rng.uniform(-3, 3, 500)
    weights = norm.prox(point, metric)
    taken = metric * (point - weights)
    assert norm.dual(taken) <= 1 + 1e-9
    assert taken @ weights == pytest.approx(norm.value(weights))


@pytest.mark.parametrize("alpha", [0, 1])
@pytest.mark.parametrize(("l1", "l2"), [(0, 1), (50, 0.1)])
@pytest.mark.parametrize("shape", [(60, 20), (40, 400)])
def test_matches_sortedl1_and_the_gap_bounds_the_distance(make_problem, shape, l1, l2, alpha):
    problem = make_problem(*shape, alpha)
    weights, optimum = peer_solution(problem, l1, l2)
    solution = solve_oscar(problem.loss, l1, l2, tolerance=1e-11)
    assert solution.converged
    assert solution.objective == pytest.approx(optimum, rel=1e-8)
    assert_allclose(solution.weights, weights, atol=1e-3)
    assert len(set(np.abs(solution.weights))) == len(set(np.abs(solution.weights).round(7)))
    for max_steps in (0, 1, 5, 20):
        rough = solve_oscar(problem.loss, l1, l2, tolerance=1e-11, max_steps=max_steps)
        assert rough.objective - rough.dual_gap <= optimum * (1 + 1e-12)
        assert rough.steps <= max_steps


def test_without_pairs_it_is_the_lasso_on_sparse_input(make_problem):
    problem = make_problem(50, 300)
    loss = RidgeLoss(Design.of(sparse.csr_array(problem.X), problem.y), 0.0)
    lasso = Lasso(2.0, tol=1e-12, max_iter=10**5).fit(problem.X, problem.y)
    assert_allclose(solve_oscar(loss, 2 * 50 * 2.0, 0, tolerance=1e-12).weights, lasso.coef_, atol=1e-5)


def test_without_penalties_it_is_ridge(make_problem):
    loss = make_problem(30, 8).loss
    assert_allclose(solve_oscar(loss, 0, 0).weights, solve_ridge(loss))


def test_a_warm_start_at_the_answer_takes_one_step(make_problem):
    loss = make_problem(40, 60).loss
    answer = solve_oscar(loss, 5, 0.5, tolerance=1e-9).weights
    assert solve_oscar(loss, 5, 0.5, answer).steps == 1


@pytest.mark.parametrize(("l1", "l2"), [(1, 0), (0, 1), (1, 0.1)])
def test_weights_vanish_exactly_at_the_vanishing_strength(make_problem, l1, l2):
    loss = make_problem(40, 30).loss
    strength = vanishing_strength(loss, l1, l2)
    above, below = (
        solve_oscar(loss, s * strength * l1, s * strength * l2, np.ones(30), tolerance=1e-12)
        for s in (1.001, 0.999)
    )
    assert not above.weights.any()
    assert below.weights.any()


@pytest.mark.parametrize("tolerance", [1e-2, 1e-7])
@pytest.mark.parametrize("strength", [0.01, 0.3])
def test_the_gap_holds_without_exact_ties(make_problem, strength, tolerance):
    loss = make_problem(80, 600, alpha=30).loss
    l1 = strength * vanishing_strength(loss, 1, 1 / 600)
    best = solve_oscar(loss, l1, l1 / 600, tolerance=1e-10).objective
    rough = solve_oscar(loss, l1, l1 / 600, solve_ridge(loss), tolerance=tolerance, exact_ties=False)
    assert rough.objective == pytest.approx(
        loss.value(rough.weights) + OscarNorm(l1, l1 / 600, 600).value(rough.weights)
    )
    assert rough.objective - best <= rough.dual_gap <= 1.01 * tolerance * rough.objective
