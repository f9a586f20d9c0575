import numpy as np
import pytest
from scipy import sparse

from reviewclust.insights.topics.tagged import Costing, Tagged

EFFECTS, SHARES = np.array([-1.0, -0.4, -2.0]), np.array([0.3, 0.1, 0.02])


def draw(rng, n_clusters, size):
    """Reviews of one cluster share a mood, and how readily they complain."""
    clusters = np.repeat(np.arange(n_clusters), size)
    flags = rng.random((len(clusters), 3)) < SHARES * rng.uniform(0.2, 1.8, n_clusters)[clusters, None]
    noise = rng.normal(0, 0.5, n_clusters)[clusters] + rng.normal(0, 0.5 + flags[:, 0])
    made, nothing = sparse.csr_array(flags.astype(float)), sparse.csr_array(flags.shape)
    weights = rng.uniform(0.5, 2, len(clusters))
    return Tagged(clusters, 4 + flags @ EFFECTS + noise, weights, clusters, clusters, made, made, nothing)


def test_costs_are_those_of_weighted_least_squares():
    tagged = draw(np.random.default_rng(0), 400, 1)
    flags, roots = tagged.complaints.toarray(), np.sqrt(tagged.weights)
    design = np.column_stack([flags, np.ones(400)])
    effects = np.linalg.lstsq(design * roots[:, None], tagged.ratings * roots)[0][:3]
    costing = Costing.of(tagged)
    assert costing.costs == pytest.approx(effects * np.average(flags, 0, tagged.weights))
    assert costing.gains == pytest.approx(0)


@pytest.mark.parametrize(("n_clusters", "size"), [(500, 1), (40, 25)])
def test_intervals_hold_as_often_as_they_claim(n_clusters, size):
    rng = np.random.default_rng(1)
    costings = [Costing.of(draw(rng, n_clusters, size)) for _ in range(300)]
    held = np.mean([np.abs(each.costs - EFFECTS * SHARES) <= each.cost_margins for each in costings], axis=0)
    assert ((held >= 0.92) & (held <= 0.995)).all(), held
