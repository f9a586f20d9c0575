from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag

from reviewclust.optim.data.design import Design
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.multitask import cluster_vectors, solve_multitask, task_loss, task_precision
from reviewclust.optim.solvers.ridge import solve_ridge


def planted(seed, clusters, n_features, sizes):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(3, n_features)) + 0.7 * rng.normal(size=n_features)
    penalty, losses = rng.uniform(0.5, 2, n_features), []
    for cluster in clusters:
        X = rng.normal(size=(rng.integers(*sizes), n_features))
        y = X @ rng.normal(centres[cluster], 0.2) + rng.normal(5, 1, len(X))
        losses.append(RidgeLoss(Design.of(X, y), penalty))
    return losses


@pytest.mark.parametrize("seed", range(4))
def test_it_reaches_the_optimum_over_every_partition(seed):
    losses = planted(seed, [0, 1, 0, 1, 1], 6, (6, 20))
    data = block_diag(*(loss.design.gram() for loss in losses))
    right = np.concatenate([loss.design.correlations for loss in losses])

    def exact(labels):
        penalty = np.kron(task_precision(np.array(labels), 4, 0.5), np.diag(losses[0].penalty))
        weights = np.linalg.solve(data + penalty, right)
        return sum(loss.design.target_norm for loss in losses) - right @ weights, weights.tolist()

    objective, weights = min(exact([0, *labels]) for labels in product(range(2), repeat=4) if any(labels))
    solution = solve_multitask(losses, 2, 4)
    assert solution.objective == pytest.approx(objective)
    assert_allclose(solution.weights.ravel(), weights, atol=1e-5)


def test_the_penalty_is_an_inverse_correlation_matrix():
    labels = np.arange(6) % 2
    expected = np.where(labels[:, None] == labels, 0.75, 0.75 * 0.4) + 0.25 * np.eye(6)
    assert_allclose(np.linalg.inv(task_precision(labels, 3, 0.4)), expected)


def test_each_task_minimises_its_own_loss_given_the_centres():
    losses = planted(0, [0, 1, 0, 2, 0], 8, (5, 20))
    solution = solve_multitask(losses, 3, 5, tolerance=1e-11)
    for task, (loss, weights) in enumerate(zip(losses, solution.weights, strict=True)):
        own, centre = task_loss(loss, solution, task), solution.centres[solution.labels[task]]
        assert_allclose(solve_ridge(own), weights, atol=1e-7)
        errors = RidgeLoss(loss.design, 0).value(weights)
        assert own.value(weights) == pytest.approx(errors + 6 * loss.penalty @ (weights - centre) ** 2)
        assert own.restrict(np.arange(8)).value(weights) == pytest.approx(own.value(weights))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("warm", [False, True])
def test_it_finds_planted_clusters_of_tasks_with_fewer_rows_than_features(seed, warm):
    clusters = [0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 0, 1]
    losses = planted(seed, clusters, 40, (12, 36))
    start = np.array([solve_ridge(loss) for loss in losses]) if warm else None
    assert solve_multitask(losses, 3, 20, start).labels.tolist() == clusters


def test_kmeans_on_inner_products_matches_brute_force():
    points = np.random.default_rng(0).normal(size=(7, 4))

    def error(labels):
        return sum(points[labels == q].var(axis=0).sum() * np.sum(labels == q) for q in set(labels))

    best = min(error(np.array([0, *labels])) for labels in product(range(3), repeat=6))
    assert error(cluster_vectors(points @ points.T, 3, seed=0)) == pytest.approx(best)
