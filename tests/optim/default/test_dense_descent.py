import numpy as np
import pytest

from reviewclust.optim.default.dense_descent import sweep_moves


@pytest.mark.parametrize("seed", range(5))
def test_sweeps_descend_to_a_point_that_no_single_move_improves(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.standard_normal((15, 20)), 5 * rng.standard_normal(15)
    levels, labels = rng.standard_normal(4), rng.integers(4, size=20)

    def value(labels):
        return np.sum((y - X @ levels[labels]) ** 2)

    slope = X.T @ (X @ levels[labels] - y)
    values = [value(labels)]
    while sweep_moves(X.T @ X, slope, labels, levels):
        values.append(value(labels))
    assert len(values) > 1
    assert (np.diff(values) < 0).all()
    np.testing.assert_allclose(slope, X.T @ (X @ levels[labels] - y), atol=1e-10)
    for feature, group in np.ndindex(20, 4):
        assert value(np.where(np.arange(20) == feature, group, labels)) >= values[-1] - 1e-9


def test_a_zero_column_stays():
    labels, slope = np.array([0, 0]), np.array([0.0, -5.0])
    assert sweep_moves(np.diag([0.0, 1.0]), slope, labels, np.array([0.0, 5.0])) == 1
    assert labels.tolist() == [0, 1]
