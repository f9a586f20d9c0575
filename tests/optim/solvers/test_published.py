import kmeans1d
import numpy as np
import pytest
from numpy.testing import assert_allclose

from reviewclust.errors import InputError
from reviewclust.optim.projections.constraints import Clustered, SparseClustered
from reviewclust.optim.solvers.published import PUBLISHED, solve_published


@pytest.mark.parametrize("name", PUBLISHED)
def test_every_method_finds_planted_groups(planted_groups, name):
    loss, truth = planted_groups
    grouping = solve_published(name, loss, Clustered(3)).grouping
    assert grouping.labels.tolist() == np.repeat([0, 1, 2], 20).tolist()
    assert_allclose(grouping.weights, truth, atol=0.05)


def test_lsk_is_k_means_on_ridge_with_no_refit(make_problem):
    problem = make_problem(40, 20)
    labels, levels = kmeans1d.cluster(np.linalg.lstsq(*problem.augmented())[0], 4)
    assert_allclose(solve_published("lsk", problem.loss, Clustered(4)).weights, np.take(levels, labels))


@pytest.mark.parametrize("seed", range(3))
def test_pg_improves_on_its_start(make_problem, seed):
    loss = make_problem(30, 40, seed=seed).loss
    groupings = {name: solve_published(name, loss, Clustered(4)) for name in PUBLISHED}
    values = {name: loss.value(grouping.weights) for name, grouping in groupings.items()}
    assert values["pg"] < values["lsk"]
    assert values["cgpg"] <= values["cg"]
    assert groupings["cgpg"].lower_bound <= min(values.values())


def test_what_cannot_be_run_is_refused_by_name(planted_groups):
    loss, _ = planted_groups
    with pytest.raises(InputError, match="'cgpg'"):
        solve_published("cgpg", loss, SparseClustered(3, 10))
    with pytest.raises(InputError, match="'newton'"):
        solve_published("newton", loss, Clustered(3))
