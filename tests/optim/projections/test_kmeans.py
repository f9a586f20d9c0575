from itertools import combinations, product

import kmeans1d
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewclust.optim.projections.kmeans import kmeans_1d, kmeans_path

SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "heavy tails": lambda rng, size: rng.standard_t(1.5, size),
    "ties": lambda rng, size: rng.integers(-20, 20, size).astype(float),
    "even grid": lambda rng, size: np.arange(size, dtype=float),
    "clumps": lambda rng, size: rng.choice(rng.normal(size=9), size) + 0.01 * rng.normal(size=size),
}


def error(values, grouping, weights=1.0):
    return np.sum(weights * (values - grouping.weights) ** 2)


def spread(values, weights):
    return weights @ (values - np.average(values, weights=weights)) ** 2


def quadratic_programme(values, weights, most):
    """The least error for each count, with every run's error computed from its own first point."""
    order = np.argsort(values)
    values, weights, size = values[order], weights[order], len(values)
    costs = np.full((size + 1, size + 1), np.inf)
    for start in range(size):
        x, w = (values[start:] - values[start]).astype(np.longdouble), weights[start:].astype(np.longdouble)
        costs[start, start + 1 :] = np.cumsum(w * x * x) - np.cumsum(w * x) ** 2 / np.cumsum(w)
    best, errors = costs[0], []
    for _ in range(most):
        errors.append(best[-1])
        best = np.minimum(best, (best[:, None] + costs).min(axis=0))
    return errors


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(-6, 6), st.integers(1, 50)), min_size=1, max_size=6), st.integers(1, 3))
def test_no_assignment_does_better(pairs, n_groups):
    values, weights = np.array(pairs, dtype=float).T
    best = min(
        sum(spread(values[labels == label], weights[labels == label]) for label in set(labels))
        for labels in map(np.array, product(range(n_groups), repeat=len(values)))
    )
    assert error(values, kmeans_1d(values, n_groups, weights), weights) == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("decades", [0, 3, 12, 30])
def test_single_counts_and_paths_match_the_quadratic_programme(shape, decades):
    rng = np.random.default_rng(decades)
    counts = [12, 1, 2, 7, 3]
    for size in (13, 40, 300):
        values, weights = SHAPES[shape](rng, size), 10 ** rng.uniform(0, decades, size)
        best = quadratic_programme(values, weights, 12)
        slack = 1e-13 * weights.sum() * np.ptp(values) ** 2
        for count, on_path in zip(counts, kmeans_path(values, counts, weights), strict=True):
            for grouping in (on_path, kmeans_1d(values, count, weights)):
                assert error(values, grouping, weights) <= best[count - 1] + slack
                assert len(grouping.levels) <= count
                assert (np.diff(grouping.levels) > 0).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_matches_another_library_on_many_values(shape):
    values = SHAPES[shape](np.random.default_rng(0), 20_000)
    labels, levels = kmeans1d.cluster(values, 15)
    assert error(values, kmeans_1d(values, 15)) == pytest.approx(
        np.sum((values - np.take(levels, labels)) ** 2)
    )


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e12), (1e-200, 0), (1e200, 0)])
def test_offset_and_scale_leave_the_groups_alone(scale, offset):
    values = np.random.default_rng(1).integers(0, 10_000, 500).astype(float)
    assert (kmeans_1d(scale * values + offset, 6).labels == kmeans_1d(values, 6).labels).all()


def test_far_outliers_leave_the_rest_alone():
    values = np.random.default_rng(2).normal(size=500)
    labels = kmeans_1d(np.append(values, [-1e9, 1e9]), 7).labels
    assert (labels[:-2] - 1 == kmeans_1d(values, 5).labels).all()


@pytest.mark.parametrize("n_groups", [3, 4, 10**9])
def test_enough_groups_return_the_values_exactly(n_groups):
    values = np.array([0.1, 0.7, 0.1, -0.3, 0.1, 0.7])
    grouping = kmeans_1d(values, n_groups, np.arange(1.0, 7))
    assert grouping.levels.tolist() == [-0.3, 0.1, 0.7]
    assert (grouping.weights == values).all()


def test_one_group_too_few_joins_the_closest_pair():
    values = np.random.default_rng(3).normal(size=60)
    closest = min(abs(a - b) for a, b in combinations(values, 2))
    assert error(values, kmeans_1d(values, 59)) == pytest.approx(closest**2 / 2)


def test_a_weightless_value_moves_no_level():
    grouping = kmeans_1d(np.array([0.0, 1, 10, 11, 50]), 2, np.array([1.0, 1, 1, 1, 0]))
    assert grouping.levels == pytest.approx([0.5, 10.5])


def test_no_values_give_no_groups():
    assert len(kmeans_1d(np.array([]), 3).levels) == 0


@pytest.mark.parametrize(
    "arguments", [([1, np.nan], 1), ([1, 2], 0), ([1, 2], 1, [1, -1]), ([1, 2], 1, [0, 0]), ([1, 2], 1, [1])]
)
def test_senseless_input_is_refused(arguments):
    with pytest.raises(ValueError, match="k-means needs"):
        kmeans_1d(*arguments)
