import numpy as np
import pytest

from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.selection.methods import GRID_POINTS, on_grid


@pytest.mark.parametrize("n_groups", [2, 15])
def test_the_grid_costs_k_means_next_to_nothing(n_groups):
    weights = np.random.default_rng(0).standard_t(3, 20_000)
    exact, rough = (kmeans_1d(each, n_groups).weights for each in (weights, on_grid(weights)))
    assert len(set(on_grid(weights))) <= GRID_POINTS + 1
    assert np.sum((rough - weights) ** 2) < 1.002 * np.sum((exact - weights) ** 2)


@pytest.mark.parametrize("weights", [np.linspace(-1, 1, 50) ** 3, np.full(5000, 0.3)], ids=["few", "equal"])
def test_few_or_equal_weights_stay_as_they_are(weights):
    assert (on_grid(weights) == weights).all()
