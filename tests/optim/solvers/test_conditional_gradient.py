import tracemalloc
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import minimize

from reviewclust.optim.data.design import Design
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.conditional_gradient import Mixture, conditional_gradient, linear_step
from reviewclust.optim.solvers.ridge import solve_ridge


def matrix_of(labels, penalty):
    same = labels[:, None] == labels
    return same / (same @ penalty)


def phi(problem, M):
    X, y = problem.centred()
    return y @ np.linalg.solve(np.eye(len(y)) + X @ M @ X.T, y)


def mix_of(problem, *labellings):
    partitions = Mixture(problem.loss)
    for labels in labellings:
        partitions.add(labels)
    return partitions


def two_group_matrices(problem):
    size = len(problem.penalty)
    return np.array(
        [matrix_of(np.array([0, *rest]), problem.penalty) for rest in product((0, 1), repeat=size - 1)]
    )


@pytest.mark.parametrize("n_groups", [1, 3, 20])
def test_phi_of_a_partition_is_the_least_loss_over_its_levels(make_problem, n_groups):
    problem, labels = make_problem(15, 25), np.arange(25) % n_groups
    assert mix_of(problem, labels).value(np.ones(1)) == pytest.approx(problem.least_loss(labels))


def test_a_mix_matches_the_dense_formula_and_its_finite_differences(make_problem):
    problem, shares = make_problem(15, 8), np.array([0.3, 0.7])
    labellings = np.arange(8) % 3, np.arange(8) // 4
    partitions = mix_of(problem, *labellings)
    M = np.tensordot(shares, [matrix_of(labels, problem.penalty) for labels in labellings], 1)
    X, y = problem.centred()
    pull = X.T @ (y - X @ partitions.weights(shares))
    assert partitions.value(shares) == pytest.approx(phi(problem, M))
    assert_allclose(partitions.weights(shares), M @ pull)
    nudge = 1e-7 * np.random.default_rng(0).normal(size=(8, 8))
    assert (phi(problem, M + nudge) - phi(problem, M - nudge)) / 2 == pytest.approx(
        -pull @ nudge @ pull, rel=1e-4
    )


def test_the_linear_step_beats_every_partition(make_problem):
    problem, weights = make_problem(15, 7), np.linspace(-1, 1, 7)
    X, y = problem.centred()
    pull = X.T @ (y - X @ weights)
    labels, _ = linear_step(problem.loss, weights, 2)
    assert pull @ matrix_of(labels, problem.penalty) @ pull == pytest.approx(
        (two_group_matrices(problem) @ pull @ pull).max()
    )


def test_bound_and_gap_enclose_the_relaxed_optimum(make_problem):
    problem = make_problem(15, 5, alpha=20)
    corners = two_group_matrices(problem)
    relaxed = minimize(
        lambda shares: phi(problem, np.tensordot(shares, corners, 1)),
        np.full(16, 1 / 16),
        bounds=[(0, 1)] * 16,
        constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1},
        tol=1e-10,
    ).fun
    result = conditional_gradient(problem.loss, 2, np.zeros(5), max_steps=100)
    assert result.lower_bound - 1e-6 <= relaxed <= result.lower_bound + result.dual_gap + 1e-6
    assert result.dual_gap < 2e-3 * relaxed


@pytest.mark.parametrize("alpha", [0, 1e-300, 1e-14, 1e-6, 1, 1e4])
@pytest.mark.parametrize("n_rows", [4, 20])
def test_the_bound_is_below_the_true_optimum(make_problem, n_rows, alpha):
    problem = make_problem(n_rows, 7, alpha)
    result = conditional_gradient(problem.loss, 2, solve_ridge(problem.loss))
    assert 0 <= result.lower_bound <= problem.optimum(2) * (1 + 1e-9)
    assert 0 <= result.dual_gap < np.inf
    grouping = result.grouping
    assert problem.loss.value(grouping.weights) == pytest.approx(problem.least_loss(grouping.labels))


def test_a_wide_sparse_problem_needs_little_memory():
    rng = np.random.default_rng(0)
    X = sparse.random_array((5000, 100_000), density=2e-4, format="csr", rng=rng)
    loss = RidgeLoss(Design.of(X, rng.normal(size=5000)), 1.0)
    start = solve_ridge(loss)
    conditional_gradient(loss, 5, start, max_steps=0)  # compiles
    tracemalloc.start()
    result = conditional_gradient(loss, 5, start, tolerance=0, max_steps=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6
    assert result.steps == 5
    assert loss.value(start) < result.lower_bound < loss.value(result.grouping.weights)
