"""Share the rows out among folds, and plan nested cross-validation over them."""

from __future__ import annotations

import heapq
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.errors import InputError

NO_SUBFOLD, NEVER_HELD_OUT = -1, -2
DEFAULT_FOLDS = 5
# From this many reviews, one held-out part of a fifth tunes and measures well enough, with a fraction of the fits.
# It need not grow much beyond the second figure, at which the error is known to about 1.5%.
LEAST_FOR_ONE_PART, LARGE_PART = 20_000, 25_000
# A model gets no more inner splits once it has this many rows to be tuned on.
ENOUGH_TUNING_ROWS = 900

Subfolds = frozenset[int]
NOTHING: Subfolds = frozenset()
Split = tuple[Subfolds, int]  # the subfolds that a fit leaves out, and the one of them that it is scored on


@dataclass(frozen=True)
class Folds:
    """A subfold is a fold; or half of one if there are only two, so that a third is left to tune on.

    Fold f consists of the subfolds f, f + n_folds, and so on. With `one_part`, the folds are slices of a single
    held-out part, and all other rows are NEVER_HELD_OUT.
    """

    subfolds: Ints  # by row; NO_SUBFOLD for a row that takes no part in cross-validation
    n_folds: int
    n_subfolds: int
    one_part: bool


def assign_folds(
    originals: Ints, keys: Ints | None, asked: int | None, seed: int, tasks: Ints | int = 0
) -> Folds:
    """Folds of equal size, each with its share of every task. Unless a number is `asked` for, a large corpus
    gets one held-out part.

    Copies of a review, which have the same number in `originals`, stay together; so do rows with the same
    key, if there are `keys`. Where the two rules disagree the key wins, and the stray copies are left out.
    Joining their keys instead would let one widely posted text chain every product together.
    """
    rng = np.random.default_rng(seed)
    # Exports are often sorted by rating, so which copy stays must not follow the file's order.
    shuffled = rng.permutation(len(originals))
    _, first_copies, reviews, n_copies = np.unique(
        originals[shuffled], return_index=True, return_inverse=True, return_counts=True
    )
    # A bundle is a set of rows that move together. Its size counts a review and its copies as one.
    bundles = reviews if keys is None else np.unique(keys[shuffled], return_inverse=True)[1]
    sizes = np.ceil(np.bincount(bundles, 1 / n_copies[reviews]).round(6)).astype(int)
    n_folds, n_subfolds = _count_folds(len(sizes), asked or DEFAULT_FOLDS, keys is not None)

    bundle_tasks = np.zeros(len(sizes), int)
    bundle_tasks[bundles] = np.broadcast_to(tasks, len(originals))[shuffled]
    n_parts = 1 if asked else _count_parts(sizes, bundle_tasks)
    # The largest bundles go to the first slices, so the held-out part takes every n-th slice.
    subfolds, parts = np.divmod(_balance(sizes, bundle_tasks, n_parts * n_subfolds, rng)[bundles], n_parts)
    subfolds[parts != n_parts // 2] = NEVER_HELD_OUT
    subfolds[subfolds != subfolds[first_copies][reviews]] = NO_SUBFOLD
    if len(np.unique(subfolds[subfolds >= 0])) < n_subfolds:
        raise InputError("The `fold_by` groups hold the same texts as each other. Choose another column.")
    return Folds(subfolds[np.argsort(shuffled)], n_folds, n_subfolds, one_part=n_parts > 1)


def _count_parts(sizes: Ints, tasks: Ints) -> int:
    """Into how many parts the rows are cut, so that one is held out; 1 if every row must take its turn."""
    by_task = np.bincount(tasks, sizes)
    smallest = by_task[by_task > 0].min()
    n_parts = int(np.clip(round(smallest / LARGE_PART), DEFAULT_FOLDS, 1000))
    # A part that a few products fill would say little about others.
    is_varied = sizes.max() <= sizes.sum() / n_parts / 50
    return n_parts if smallest >= LEAST_FOR_ONE_PART and is_varied else 1


def _count_folds(n_bundles: int, n_folds: int, has_keys: bool) -> tuple[int, int]:
    if has_keys:
        if n_bundles < 3:
            raise InputError(
                "`fold_by` needs a column with at least 3 different values. Choose another column."
            )
        n_folds = 3 if n_bundles == 3 else min(n_folds, n_bundles)
    n_subfolds = 4 if n_folds == 2 else n_folds
    if n_bundles < n_subfolds:
        raise InputError(
            f"The reviews are copies of only {n_bundles} different texts, too few for {n_folds} folds. "
            "Check that the text column is the right one, or lower `folds`."
        )
    return n_folds, n_subfolds


def _balance(sizes: Ints, tasks: Ints, n_subfolds: int, rng: np.random.Generator) -> Ints:
    """Each bundle's subfold. Large ones go first, each to the lightest; single rows then even out the loads."""
    order = rng.permutation(len(sizes))
    order = order[np.lexsort((tasks[order], -sizes[order]))]
    large, single = np.split(order, [int((sizes > 1).sum())])
    subfolds = np.empty(len(sizes), np.int16)
    loads = [(0, subfold) for subfold in range(n_subfolds)]
    for bundle in large:
        load, subfolds[bundle] = loads[0]
        heapq.heapreplace(loads, (load + int(sizes[bundle]), loads[0][1]))

    room, left = np.zeros(n_subfolds, int), len(single)
    while loads:
        even_load = (left + sum(load for load, _ in loads)) // len(loads)
        load, subfold = loads.pop(loads.index(max(loads)))
        room[subfold] = max(even_load - load, 0)
        left -= room[subfold]
    # Single rows are sorted by task. Each subfold's turns are spaced evenly, so every task reaches them all.
    turns = np.concatenate([(np.arange(count) + 0.5) / count for count in room])
    subfolds[single] = np.repeat(np.arange(n_subfolds), room)[np.argsort(turns, kind="stable")]
    return subfolds


@dataclass(frozen=True)
class OuterSplit:
    """One model: the subfolds that it never sees, and the splits that choose its settings and its curve."""

    held_out: Subfolds
    left_out: Subfolds  # by its fit: the same, or the whole of a single held-out part
    inner: tuple[Split, ...]

    @property
    def fits(self) -> list[Subfolds]:
        """What each fit that this model needs leaves out."""
        return [self.left_out, *(left_out for left_out, _ in self.inner)]

    @property
    def own(self) -> list[Split]:
        """Those that measure the model."""
        return [(self.left_out, subfold) for subfold in sorted(self.held_out)]


def nested_splits(
    n_folds: int, n_subfolds: int, n_rows: int, one_part: bool = False
) -> tuple[list[OuterSplit], OuterSplit]:
    """The model of each fold, and the final one, which the folds' own fits tune.

    The fit that leaves out folds i and j tunes i's model on j and j's model on i, so nested
    cross-validation of five folds takes between three and ten inner fits, not twenty.

    With `one_part`, a single fit serves them all, and each slice of the part is tuned on the other slices.
    """
    folds = [frozenset(range(fold, n_subfolds, n_folds)) for fold in range(n_folds)]
    part = frozenset(range(n_subfolds))
    outers = []
    for fold, held_out in enumerate(folds):
        left_out = part if one_part else held_out
        others = sorted(part - held_out) if one_part else _tuned_on(fold, held_out, n_subfolds, n_rows)
        inner = tuple((left_out | {other}, other) for other in others)
        outers.append(OuterSplit(held_out, left_out, inner))
    return outers, OuterSplit(NOTHING, NOTHING, tuple(split for outer in outers for split in outer.own))


def _tuned_on(fold: int, held_out: Subfolds, n_subfolds: int, n_rows: int) -> list[int]:
    """One partner if that has rows enough; or else the neighbours on each side, one deep or two."""
    partner = fold + 1 if fold % 2 == 0 else fold - 1
    candidates = [[partner % n_subfolds]]
    for reach in (1, 2):
        candidates.append(
            sorted({(fold + step) % n_subfolds for step in range(-reach, reach + 1)} - held_out)
        )
    enough = (each for each in candidates if len(each) * n_rows >= ENOUGH_TUNING_ROWS * n_subfolds)
    return next(enough, candidates[-1])
