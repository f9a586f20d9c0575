from itertools import combinations, product

import numpy as np
import pytest

from reviewclust.optim.default.sized_descent import move_edges, swap_features
from reviewclust.optim.default.solver import solve_auto
from reviewclust.optim.projections.constraints import Bands, BoundedSizes
from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.optim.solvers.published import solve_published


def allowed(labels, constraint):
    sizes = np.unique(labels, return_counts=True)[1]
    unbroken = not isinstance(constraint, Bands) or np.count_nonzero(np.diff(labels)) == len(sizes) - 1
    within = constraint.least <= sizes.min() and sizes.max() <= constraint.most
    return unbroken and within and len(sizes) <= constraint.n_groups


def squared_error(values, masses, labels):
    means = np.bincount(labels, masses * values) / np.maximum(np.bincount(labels, masses), 1e-300)
    return masses @ (values - means[labels]) ** 2


def every_run_partition(size, n_groups):
    for count in range(n_groups):
        for cuts in combinations(range(1, size), count):
            yield np.searchsorted(cuts, np.arange(size), side="right")


@pytest.mark.parametrize("kind", [BoundedSizes, Bands])
def test_projections_match_brute_force(kind):
    rng = np.random.default_rng(0)
    partitions = [np.array([0, *labels]) for labels in product(range(3), repeat=5)]
    for n_groups, least, most in product(range(1, 4), range(1, 7), range(1, 7)):
        constraint = kind(n_groups, least, most)
        members = [labels for labels in partitions if allowed(labels, constraint)]
        assert constraint.fits(6) == bool(members)
        for values in (rng.normal(size=6), rng.integers(3, size=6) + 1e6) if members else ():
            metric = rng.lognormal(size=6) if kind.takes_metric else None
            masses = np.ones(6) if metric is None else metric
            found = constraint.partition(values, metric)
            assert allowed(found.labels, constraint)
            best = min(squared_error(values, masses, labels) for labels in members)
            assert masses @ (values - found.weights) ** 2 == pytest.approx(best, abs=1e-8)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", [BoundedSizes, Bands])
def test_longer_projections_match_every_choice_of_cuts(kind, seed):
    values = np.random.default_rng(seed).standard_t(2, 24)
    values = np.sort(values) if kind is BoundedSizes else values
    constraint = kind(4, 1 + seed, 12 - seed)
    members = (labels for labels in every_run_partition(24, 4) if allowed(labels, constraint))
    best = min(squared_error(values, np.ones(24), labels) for labels in members)
    assert np.sum((values - constraint.project(values)) ** 2) == pytest.approx(best)


def test_idle_bounds_give_plain_kmeans():
    values = np.random.default_rng(0).normal(size=5000)
    assert (BoundedSizes(9, 1, 5000).partition(values).labels == kmeans_1d(values, 9).labels).all()


@pytest.mark.parametrize("constraint", [BoundedSizes(4, 5, 9), BoundedSizes(4, 10, 10), Bands(5, 4, 8)])
@pytest.mark.parametrize("seed", range(3))
def test_solvers_keep_to_the_bounds_and_the_default_beats_its_start(make_problem, constraint, seed):
    loss = make_problem(25, 30, seed=seed).loss
    found = [
        solve_auto(loss, constraint),
        *(solve_published(name, loss, constraint) for name in ("pg", "lsk")),
    ]
    assert all(allowed(each.grouping.labels, constraint) for each in found)
    assert loss.value(found[0].weights) < loss.value(found[2].weights)


@pytest.mark.parametrize("seed", range(4))
def test_moving_one_edge_finds_the_best_two_bands(make_problem, seed):
    problem, bands = make_problem(20, 14, seed=seed), Bands(2, 3, 10)
    X, loss = problem.augmented()[0], problem.loss
    found = move_edges(loss, X.T @ X, bands, loss.refit(np.arange(14) // 7, 2))
    members = (labels for labels in every_run_partition(14, 2) if allowed(labels, bands))
    assert loss.value(found.weights) == pytest.approx(min(map(problem.least_loss, members)))


def test_no_swap_improves_on_the_swap_search(make_problem):
    problem = make_problem(20, 12)
    X, loss = problem.augmented()[0], problem.loss
    found = swap_features(loss, X.T @ X, BoundedSizes(3, 4, 4), loss.refit(np.arange(12) % 3, 3))
    assert np.bincount(found.labels).tolist() == [4, 4, 4]
    for i, j in combinations(range(12), 2):
        swapped = found.weights
        swapped[[i, j]] = swapped[[j, i]]
        assert loss.value(swapped) >= loss.value(found.weights) - 1e-8
