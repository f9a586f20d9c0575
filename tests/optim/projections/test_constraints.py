from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewclust.optim.projections.constraints import Clustered, SparseClustered
from reviewclust.optim.solution import LEFT_OUT


def least_sparse_error(values, n_groups, max_nonzero):
    labels = np.array(list(product(range(-1, n_groups), repeat=len(values))))
    labels = labels[(labels >= 0).sum(axis=1) <= max_nonzero]
    members = labels[:, None, :] == np.arange(n_groups)[:, None]
    gains = (members @ values) ** 2 / np.maximum(members.sum(axis=2), 1)
    return values @ values - gains.sum(axis=1).max()


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(
    st.lists(st.integers(-4, 4) | st.floats(-5, 5), min_size=1, max_size=7),
    st.integers(1, 3),
    st.integers(0, 8),
)
def test_sparse_projection_matches_brute_force(values, n_groups, max_nonzero):
    values = np.array(values, dtype=float)
    grouping = SparseClustered(n_groups, max_nonzero).partition(values)
    assert np.count_nonzero(grouping.weights) <= max_nonzero
    assert len(grouping.levels) <= n_groups
    assert (np.diff(grouping.levels) > 0).all()
    assert ((grouping.labels == LEFT_OUT) == (grouping.weights == 0)).all()
    best = least_sparse_error(values, n_groups, max_nonzero)
    assert np.sum((values - grouping.weights) ** 2) == pytest.approx(best, abs=1e-9)


def test_a_group_for_every_entry_is_hard_thresholding():
    values = np.random.default_rng(0).normal(size=200)
    expected = np.where(np.abs(values) >= np.sort(np.abs(values))[-20], values, 0)
    assert (SparseClustered(20, 20).project(values) == expected).all()


@pytest.mark.parametrize("constraint", [Clustered(4), SparseClustered(4, 30)])
def test_projecting_twice_changes_nothing(constraint):
    once = constraint.project(np.random.default_rng(1).normal(size=200))
    assert (constraint.project(once) == once).all()


def test_a_metric_is_used_or_refused():
    point, metric = np.array([0.0, 4.0]), np.array([3.0, 1.0])
    assert Clustered.takes_metric
    assert Clustered(1).project(point, metric) == pytest.approx([1, 1])
    assert not SparseClustered.takes_metric
    with pytest.raises(ValueError, match="SparseClustered"):
        SparseClustered(1, 1).project(point, metric)
