import numpy as np
import pytest

from reviewclust.errors import InputError
from reviewclust.selection.folds import NEVER_HELD_OUT, NO_SUBFOLD, assign_folds, nested_splits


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


@pytest.mark.parametrize(("n_rows", "held_out"), [(20_000, 4000), (200_000, 25_000)])
def test_a_large_corpus_holds_out_one_part_in_five_slices(n_rows, held_out):
    originals = np.append(np.arange(n_rows), np.arange(500))
    folds = assign_folds(originals, None, None, 0)
    assert folds.one_part
    own = folds.subfolds[:n_rows]
    assert np.bincount(own[own != NEVER_HELD_OUT]).tolist() == [held_out // 5] * 5
    assert (folds.subfolds[n_rows:] == own[:500]).all()


@pytest.mark.parametrize(
    ("originals", "keys", "asked", "tasks"),
    [
        (np.arange(30_000), None, 5, 0),
        (np.arange(30_000) % 19_000, None, None, 0),
        (np.arange(30_000), np.arange(30_000) % 40, None, 0),
        (np.arange(30_000), None, None, (np.arange(30_000) < 500).astype(int)),
    ],
    ids=["folds asked for", "many copies", "few products", "a small task"],
)
def test_every_row_takes_its_turn_where_one_part_would_not_do(originals, keys, asked, tasks):
    folds = assign_folds(originals, keys, asked, 0, tasks)
    assert not folds.one_part
    assert set(folds.subfolds) == set(range(5))


def test_one_fit_serves_every_slice_and_no_slice_tunes_itself():
    outers, final = nested_splits(5, 5, 100_000, one_part=True)
    assert {fit for outer in outers for fit in outer.fits} == {frozenset(range(5))}
    for outer in [*outers, final]:
        assert {scored_on for _, scored_on in outer.inner} == set(range(5)) - outer.held_out
