import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solution import StallWarning
from reviewclust.optim.solvers import ridge
from reviewclust.optim.solvers.ridge import RidgeMemory, solve_ridge


def test_a_memory_gives_the_closed_form_in_fewer_products_than_warm_starts(make_problem, monkeypatch):
    problem = make_problem(500, 320)
    (X, y), design, calls = problem.centred(), problem.loss.design, []
    product = design.gram_product
    monkeypatch.setattr(design, "gram_product", lambda vector: calls.append(1) or product(vector))
    penalties = [scale * problem.penalty for scale in np.geomspace(1e5, 10, 25)]
    memory = RidgeMemory()
    for penalty in penalties:
        found = solve_ridge(RidgeLoss(design, penalty), tolerance=1e-5, memory=memory)
        expected = np.linalg.solve(X.T @ X + np.diag(penalty), X.T @ y)
        assert np.linalg.norm(found - expected) < 1e-3 * np.linalg.norm(expected)
    remembering, found = len(calls), None
    for penalty in penalties:
        found = solve_ridge(RidgeLoss(design, penalty), found, 1e-5)
    assert remembering < 0.6 * (len(calls) - remembering)


def test_a_memory_serves_any_centre(make_problem):
    problem = make_problem(100, 320, alpha=100)
    (X, y), memory = problem.centred(), RidgeMemory()
    for centre in np.random.default_rng(0).normal(size=(3, 320)):
        loss = RidgeLoss(problem.loss.design, problem.penalty, centre)
        expected = np.linalg.solve(X.T @ X + np.diag(problem.penalty), X.T @ y + problem.penalty * centre)
        assert solve_ridge(loss, tolerance=1e-5, memory=memory) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("category", [StallWarning, ConvergenceWarning])
def test_a_stall_warns(make_problem, monkeypatch, category):
    monkeypatch.setattr(ridge, "STALLED_STEPS", 2)
    with pytest.warns(category, match="not converged"):
        solve_ridge(make_problem(50, 320).loss)
