from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest

from reviewclust.optim.data.design import Design
from reviewclust.optim.loss import RidgeLoss


@dataclass
class Problem:
    """A regression with sample weights and an intercept, worked out in plain dense algebra."""

    X: np.ndarray
    y: np.ndarray
    sample_weight: np.ndarray
    penalty: np.ndarray

    @property
    def loss(self):
        return RidgeLoss(Design.of(self.X, self.y, self.sample_weight), self.penalty)

    def centred(self):
        both = np.column_stack([self.X, self.y])
        both = np.sqrt(self.sample_weight)[:, None] * (both - np.average(both, 0, self.sample_weight))
        return both[:, :-1], both[:, -1]

    def augmented(self):
        """The same loss as plain least squares."""
        X, y = self.centred()
        return np.vstack([X, np.diag(np.sqrt(self.penalty))]), np.append(y, 0 * self.penalty)

    def least_loss(self, labels):
        X, y = self.augmented()
        sums = X @ (labels[:, None] == np.unique(labels[labels >= 0]))
        return np.sum((y - sums @ np.linalg.lstsq(sums, y)[0]) ** 2)

    def optimum(self, n_groups):
        others = product(range(n_groups), repeat=self.X.shape[1] - 1)
        return min(self.least_loss(np.array([0, *labels])) for labels in others)


@pytest.fixture
def make_problem():
    def make(n_rows, n_features, alpha=1.0, seed=0):
        rng = np.random.default_rng(seed)
        X = rng.poisson(0.7, (n_rows, n_features)) * rng.uniform(0.3, 3, n_features)
        y = X @ rng.normal(size=n_features) + 3 + rng.normal(size=n_rows)
        return Problem(
            X, y, rng.integers(1, 4, n_rows).astype(float), alpha * rng.uniform(0.2, 5, n_features)
        )

    return make


@pytest.fixture
def planted_groups():
    """The loss and true weights of 150 noisy rows whose 60 features share three levels."""
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(150, 60)), np.repeat([-4.0, 1.0, 5.0], 20)
    return RidgeLoss(Design.of(X, X @ truth + 0.5 * rng.normal(size=150)), 0.01), truth
