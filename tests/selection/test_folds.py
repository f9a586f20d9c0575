import numpy as np
import pytest

from reviewclust.errors import InputError
from reviewclust.selection.folds import NO_SUBFOLD, assign_folds, nested_splits


def subfolds_by_key(keys, subfolds):
    return [set(subfolds[keys == key]) - {NO_SUBFOLD} for key in np.unique(keys)]


@pytest.mark.parametrize("seed", range(10))
def test_folds_hold_equally_many_reviews_and_keep_copies_together(seed):
    originals = np.random.default_rng(seed).integers(0, 900, 500)
    subfolds = assign_folds(originals, None, 5, seed).subfolds
    assert np.ptp(np.bincount(subfolds[np.unique(originals, return_index=True)[1]])) <= 1
    assert all(len(found) == 1 for found in subfolds_by_key(originals, subfolds))


def test_neither_a_key_nor_a_review_is_in_two_folds():
    rng = np.random.default_rng(0)
    originals, keys = np.where(rng.random(600) < 0.1, -1, np.arange(600)), rng.integers(0, 30, 600)
    subfolds = assign_folds(originals, keys, 5, 0).subfolds
    assert all(len(found) <= 1 for each in (originals, keys) for found in subfolds_by_key(each, subfolds))
    assert (originals[subfolds == NO_SUBFOLD] == -1).all()
    assert np.bincount(subfolds[subfolds != NO_SUBFOLD]).min() > 90


def test_few_keys_mean_fewer_folds_and_too_few_are_refused():
    assert assign_folds(np.arange(100), np.arange(100) % 4, 5, 0).n_folds == 4
    with pytest.raises(InputError, match="fold_by"):
        assign_folds(np.arange(100), np.arange(100) % 2, 5, 0)
    with pytest.raises(InputError, match="3 different texts"):
        assign_folds(np.arange(100) % 3, None, 5, 0)


@pytest.mark.parametrize("n_rows", [30, 3000, 5000, 100_000])
@pytest.mark.parametrize(("n_folds", "n_subfolds"), [(2, 4), (3, 3), (5, 5), (10, 10)])
def test_a_fold_takes_no_part_in_tuning_its_own_model(n_folds, n_subfolds, n_rows):
    outers, final = nested_splits(n_folds, n_subfolds, n_rows)
    assert sorted(subfold for outer in outers for subfold in outer.held_out) == list(range(n_subfolds))
    for outer in [*outers, final]:
        assert outer.inner
        for left_out, scored_on in outer.inner:
            assert outer.held_out < left_out < set(range(n_subfolds))
            assert scored_on in left_out - outer.held_out


@pytest.mark.parametrize(
    "originals", [np.arange(1500), np.arange(1500) % 30], ids=["own texts", "shared texts"]
)
@pytest.mark.parametrize("seed", range(5))
def test_every_small_task_is_scored_in_every_fold(originals, seed):
    tasks = np.arange(1500) // 30
    assert (np.bincount(5 * tasks + assign_folds(originals, None, 5, seed, tasks).subfolds) == 6).all()
