import numpy as np
import pytest

from reviewclust.optim.data.design import Design
from reviewclust.optim.default.pruning import Pruned
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.ridge import solve_ridge
from reviewclust.selection.term_selection import HOLD, NOISE_REMOVED, Distillation

ROWS, TERMS = 40, 25


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(ROWS, TERMS)), rng.normal(size=ROWS)
    loss = RidgeLoss(Design.of(X, y), rng.uniform(5, 50, TERMS), rng.normal(size=TERMS) / 10)
    full = Pruned(np.arange(TERMS), loss, solve_ridge(loss))
    return X - X.mean(axis=0), y - y.mean(), Distillation(full, rng.uniform(20, 60, TERMS))


def test_with_every_term_kept_the_weights_stay(problem):
    *_, distillation = problem
    full = distillation.full
    np.testing.assert_allclose(solve_ridge(distillation.loss(full, full.columns)), full.weights)


def test_it_is_least_squares_on_the_corrected_scores(problem):
    X, y, distillation = problem
    full, kept = distillation.full, np.array([1, 4, 5, 11, 20])
    norms = (X**2).sum(axis=0)
    lost = sum(norms[j] / (norms[j] + full.loss.penalty[j]) for j in range(TERMS) if j not in kept) / ROWS
    scores = X @ full.weights
    target = scores - NOISE_REMOVED * lost * (y - scores)
    hold = np.sqrt(lost * full.loss.penalty + HOLD * distillation.expected_norms)[kept]
    stacked = np.vstack([X[:, kept], np.diag(hold)]), np.concatenate([target, hold * full.weights[kept]])
    np.testing.assert_allclose(solve_ridge(distillation.loss(full, kept)), np.linalg.lstsq(*stacked)[0])
