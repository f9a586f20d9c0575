import numpy as np
import pytest

from reviewclust.optim.data.design import Design
from reviewclust.optim.default.descent import solve_path
from reviewclust.optim.default.solver import solve_auto
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import SparseClustered
from reviewclust.optim.solution import LEFT_OUT
from reviewclust.optim.solvers.ridge import solve_ridge


def planted(truth, penalty=0.01):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(10 * len(truth), len(truth)))
    loss = RidgeLoss(Design.of(X, X @ truth + 0.1 * rng.normal(size=len(X))), penalty)
    return loss, solve_ridge(loss)


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize("levels", [(-2, 3), (1, 3), (-3, -1)])
def test_zero_does_not_count_as_a_group(levels, pruned):
    truth = np.repeat([levels[0], 0.0, levels[1]], [8, 24, 8])
    loss, ridge = planted(truth)
    if pruned:
        found = solve_auto(loss, SparseClustered(2, 30)).grouping
    else:
        (found,) = solve_path(loss, ridge, [2], rounds=1, free_zero=True)
    assert np.array_equal(found.labels == LEFT_OUT, truth == 0)
    assert found.levels == pytest.approx(levels, abs=0.01)


def test_weights_that_are_all_zero_leave_no_group():
    loss = RidgeLoss(Design.of(np.eye(4), np.ones(4)), 1)
    (found,) = solve_path(loss, np.zeros(4), [2], rounds=2, free_zero=True)
    assert found.labels.tolist() == [LEFT_OUT] * 4


@pytest.mark.parametrize("free_zero", [False, True])
def test_each_count_gets_the_best_levels_for_its_groups_and_gains_by_more_rounds(make_problem, free_zero):
    problem, counts = make_problem(60, 40), [7, 2, 15, 3]
    loss, ridge = problem.loss, solve_ridge(problem.loss)
    quick, slow = (solve_path(loss, ridge, counts, rounds, free_zero=free_zero) for rounds in (1, 6))
    for count, first, last in zip(counts, quick, slow, strict=True):
        assert len(last.levels) == count
        assert loss.value(last.weights) == pytest.approx(problem.least_loss(last.labels))
        assert loss.value(last.weights) <= loss.value(first.weights) * (1 + 1e-12)
