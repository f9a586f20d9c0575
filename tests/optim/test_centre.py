"""A centred penalty is least squares with one more row a feature, which gives each solver a second route."""

import numpy as np
import pytest

from reviewclust.optim.data.design import Design
from reviewclust.optim.default.solver import solve_auto
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.multitask import solve_multitask, task_loss
from reviewclust.optim.projections.constraints import Bands, BoundedSizes, Clustered, SparseClustered
from reviewclust.optim.solvers.hard_threshold import solve_hard_threshold
from reviewclust.optim.solvers.oscar import solve_oscar
from reviewclust.optim.solvers.published import solve_published
from reviewclust.optim.solvers.ridge import solve_ridge


def centred_and_augmented(problem):
    centre = np.random.default_rng(1).normal(0, 2, len(problem.penalty))
    X, y = problem.augmented()
    y[-len(centre) :] = np.sqrt(problem.penalty) * centre
    return RidgeLoss(problem.loss.design, problem.penalty, centre), X, y


@pytest.mark.parametrize("n_features", [8, 320])
def test_ridge_is_drawn_to_the_centre(make_problem, n_features):
    loss, X, y = centred_and_augmented(make_problem(40, n_features, alpha=20))
    assert solve_ridge(loss) == pytest.approx(np.linalg.lstsq(X, y)[0], abs=1e-7)


def test_a_restricted_loss_is_the_loss_with_the_other_weights_at_zero(make_problem):
    loss, X, y = centred_and_augmented(make_problem(40, 8, alpha=20))
    columns, weights = np.array([1, 4, 6]), np.array([1.0, -2, 0.5])
    value = loss.restrict(columns).restrict(np.array([0, 2])).value(weights[::2])
    assert value == pytest.approx(np.sum((y - X[:, columns[::2]] @ weights[::2]) ** 2))


@pytest.mark.parametrize(
    "solve",
    [
        lambda loss: solve_published("lsk", loss, Clustered(3)),
        lambda loss: solve_published("pg", loss, Clustered(3)),
        lambda loss: solve_auto(loss, Clustered(3)),
        lambda loss: solve_auto(loss, SparseClustered(2, 5)),
        lambda loss: solve_auto(loss, BoundedSizes(3, 2, 3)),
        lambda loss: solve_auto(loss, Bands(3, 1, 8)),
        lambda loss: solve_hard_threshold(loss, 4),
        lambda loss: solve_oscar(loss, 20, 5, tolerance=1e-11),
    ],
)
def test_solvers_answer_as_on_the_augmented_rows(make_problem, solve):
    loss, X, y = centred_and_augmented(make_problem(40, 8, alpha=20))
    found, expected = solve(loss), solve(RidgeLoss(Design.of(X, y, fit_intercept=False), 0))
    assert found.weights == pytest.approx(expected.weights, abs=1e-3)
    assert found.objective == pytest.approx(expected.objective)


def test_the_relaxation_bounds_the_centred_optimum(make_problem):
    loss, X, y = centred_and_augmented(make_problem(40, 7, alpha=20))
    partitions = ((number >> np.arange(7)) & 1 for number in range(1, 64))
    optimum = min(np.linalg.lstsq(X @ np.eye(2)[labels], y)[1][0] for labels in partitions)
    found = solve_published("cgpg", loss, Clustered(2))
    assert np.linalg.lstsq(X, y)[1][0] < found.lower_bound <= optimum <= found.objective * (1 + 1e-12)


def test_tasks_share_their_departures_from_their_own_centres(make_problem):
    problems = [make_problem(30, 6, seed=seed) for seed in range(4)]
    centres = np.random.default_rng(0).normal(size=(4, 6))
    losses = [RidgeLoss(each.loss.design, 9, centre) for each, centre in zip(problems, centres, strict=True)]
    shifted = [
        RidgeLoss(Design.of(each.X, each.y - each.X @ centre, each.sample_weight), 9)
        for each, centre in zip(problems, centres, strict=True)
    ]
    found, expected = solve_multitask(losses, 2, 3.0), solve_multitask(shifted, 2, 3.0)
    assert found.weights == pytest.approx(expected.weights + centres, abs=1e-6)
    assert found.objective == pytest.approx(expected.objective)
    assert solve_ridge(task_loss(losses[1], found, 1)) == pytest.approx(found.weights[1], abs=1e-6)
