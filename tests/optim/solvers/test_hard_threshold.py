from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from reviewclust.optim.data.design import Design
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Sparse
from reviewclust.optim.solvers.hard_threshold import solve_hard_threshold


@pytest.mark.parametrize("count", [1, 3, 7, 9])
def test_the_projection_matches_brute_force(count):
    point, metric = np.random.default_rng(count).normal(size=7), np.geomspace(0.01, 100, 7)
    best = min(np.delete(metric * point**2, kept).sum() for kept in combinations(range(7), min(count, 7)))
    projected = Sparse(count).project(point, metric)
    assert np.count_nonzero(projected) == min(count, 7)
    assert metric @ (point - projected) ** 2 == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_the_best_subset_of_a_small_problem(make_problem, seed):
    problem = make_problem(200, 9, seed=seed)
    subsets = (np.where(np.isin(range(9), kept), range(9), -1) for kept in combinations(range(9), 3))
    found = solve_hard_threshold(problem.loss, 3).weights
    assert problem.loss.value(found) == pytest.approx(min(map(problem.least_loss, subsets)))


def test_it_recovers_a_planted_support_whatever_the_column_norms():
    rng = np.random.default_rng(0)
    norms = np.geomspace(0.03, 30, 1000)
    X = sparse.csr_array(rng.poisson(0.2, (400, 1000)) * norms)
    truth = np.where(np.arange(1000) % 50 == 0, rng.choice([-1, 1], 1000) / norms, 0)
    found = solve_hard_threshold(RidgeLoss(Design.of(X, X @ truth), 1e-6), 20).weights
    assert_allclose(found, truth, rtol=1e-3)
