import numpy as np
import pytest

from reviewclust.errors import InputError
from reviewclust.selection.folds import SITS_OUT, deal, plan_models


def cells_by_key(keys, cells):
    return [set(cells[keys == key]) - {SITS_OUT} for key in np.unique(keys)]


@pytest.mark.parametrize("seed", range(10))
def test_folds_are_balanced_and_keep_repeats_together(seed):
    texts = np.random.default_rng(seed).integers(0, 900, 500)
    dealing = deal(texts, None, 5, seed)
    assert np.ptp(np.bincount(dealing.cells[dealing.judges])) <= 1
    assert all(len(cells) == 1 for cells in cells_by_key(texts, dealing.cells))
    assert dealing.n_repeats == 500 - len(set(texts))


def test_a_placeholder_text_is_scored_only_a_few_times():
    dealing = deal(np.append(np.zeros(300, int), np.arange(1, 96)), None, 5, 0)
    assert dealing.judges[:300].sum() == 5
    assert np.bincount(dealing.cells[dealing.judges]).tolist() == [20] * 5


def test_neither_a_group_nor_a_text_is_in_two_folds():
    rng = np.random.default_rng(0)
    texts, groups = np.where(rng.random(600) < 0.1, -1, np.arange(600)), rng.integers(0, 30, 600)
    cells = deal(texts, groups, 5, 0).cells
    assert all(len(found) <= 1 for keys in (texts, groups) for found in cells_by_key(keys, cells))
    assert (texts[cells == SITS_OUT] == -1).all()
    assert np.bincount(cells[cells != SITS_OUT]).min() > 90


def test_few_groups_mean_fewer_folds_and_too_few_are_refused():
    assert deal(np.arange(100), np.arange(100) % 4, 5, 0).n_folds == 4
    with pytest.raises(InputError, match="fold_by"):
        deal(np.arange(100), np.arange(100) % 2, 5, 0)
    with pytest.raises(InputError, match="3 different texts"):
        deal(np.arange(100) % 3, None, 5, 0)


@pytest.mark.parametrize("n_rows", [30, 5000, 100_000])
@pytest.mark.parametrize(("n_folds", "n_cells"), [(2, 4), (3, 3), (5, 5), (10, 10)])
def test_a_fold_takes_no_part_in_tuning_its_own_model(n_folds, n_cells, n_rows):
    plans, final = plan_models(n_folds, n_cells, n_rows)
    assert sorted(cell for plan in plans for cell in plan.held_out) == list(range(n_cells))
    for plan in [*plans, final]:
        assert plan.splits
        for left_out, judge in plan.splits:
            assert plan.held_out < left_out < set(range(n_cells))
            assert judge in left_out - plan.held_out


def test_the_copies_scored_do_not_follow_the_files_order():
    judges = deal(np.tile(np.arange(100), 40), None, 5, 0).judges
    assert np.flatnonzero(judges).mean() == pytest.approx(2000, rel=0.1)


def test_a_placeholder_is_scored_only_a_few_times_across_groups():
    dealing = deal(np.append(np.zeros(1000, int), np.arange(1, 1001)), np.arange(2000) % 200, 5, 0)
    assert (dealing.judges & (dealing.cells != SITS_OUT))[:1000].sum() == 5


@pytest.mark.parametrize("texts", [np.arange(1500), np.arange(1500) % 30], ids=["own texts", "shared texts"])
@pytest.mark.parametrize("seed", range(5))
def test_every_small_task_is_scored_in_every_fold(texts, seed):
    tasks = np.arange(1500) // 30
    dealing = deal(texts, None, 5, seed, tasks)
    assert (np.bincount((5 * tasks + dealing.cells)[dealing.judges]) == 6).all()
