import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import nnls

from reviewclust.optim.projections.constraints import Clustered, SparseClustered
from reviewclust.optim.solvers.projected_gradient import projected_gradient


class NonNegative:
    takes_metric = True

    def project(self, point, metric=None):
        return np.maximum(point, 0)


@pytest.mark.parametrize("scaled", [False, True])
def test_a_convex_constraint_gives_its_optimum(make_problem, scaled):
    problem = make_problem(40, 12)
    metric = problem.loss.curvature if scaled else None
    descent = projected_gradient(problem.loss, NonNegative(), np.zeros(12), metric=metric, tolerance=1e-14)
    assert descent.converged
    assert_allclose(descent.weights, nnls(*problem.augmented())[0], atol=1e-5)


def test_weights_may_be_a_matrix():
    target = np.random.default_rng(0).normal(size=(3, 4))

    class Distance:
        curvature = np.ones((3, 4))

        def value_and_gradient(self, weights):
            return np.sum((weights - target) ** 2), 2 * (weights - target)

    assert_allclose(projected_gradient(Distance(), NonNegative(), np.ones((3, 4))).weights, target.clip(0))


@pytest.mark.parametrize("constraint", [Clustered(3), SparseClustered(3, 10)])
def test_the_loss_never_rises(make_problem, constraint):
    loss = make_problem(30, 40).loss
    runs = [projected_gradient(loss, constraint, np.zeros(40), max_steps=steps) for steps in range(15)]
    values = [loss.value(run.weights) for run in runs]
    assert values == [run.objective for run in runs]
    assert values == sorted(values, reverse=True)
    assert values[-1] < 0.5 * values[0]
    assert not runs[1].converged
    assert len(set(runs[-1].weights) - {0}) <= 3


def test_planted_groups_are_found_from_zero(planted_groups):
    loss, truth = planted_groups
    assert_allclose(projected_gradient(loss, Clustered(3), np.zeros(60)).weights, truth, atol=0.05)
