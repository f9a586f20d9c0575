import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from reviewclust.optim.data import columns
from reviewclust.optim.data.columns import ColumnView
from reviewclust.optim.data.rows import rows_of


@pytest.mark.parametrize(("most_entries", "width"), [(1000, 2), (10, 9)], ids=["copied", "shared"])
def test_a_view_is_copied_only_once_a_product_needs_it(make_problem, monkeypatch, most_entries, width):
    monkeypatch.setattr(columns, "MOST_ENTRIES_COPIED", most_entries)
    problem, vector = make_problem(30, 9), np.array([1.0, -2])
    rows = rows_of(sparse.csr_array(problem.X), problem.y)
    view = ColumnView(rows, np.array([1, 2, 4, 7, 8]), 9, np.full(5, 30))
    narrow, X = view.restrict(np.array([0, 2, 3])).restrict(np.array([0, 2])), problem.X[:, [1, 7]]
    assert narrow.rows is rows
    assert_allclose(narrow.gram_product(vector), X.T @ X @ vector)
    assert narrow.rows.n_features == width
    assert_allclose(narrow.restrict(np.array([1])).group_gram(np.array([0]), 1), X[:, 1:].T @ X[:, 1:])
