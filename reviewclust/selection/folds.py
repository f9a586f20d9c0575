"""Share the rows out among folds."""

from __future__ import annotations

import heapq
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.errors import InputError

NO_SUBFOLD = -1


@dataclass(frozen=True)
class Folds:
    """A subfold is a fold; or half of one if there are only two, so that a third is left to tune on.

    Fold f consists of the subfolds f, f + n_folds, and so on.
    """

    subfolds: Ints  # by row; NO_SUBFOLD for a row that takes no part in cross-validation
    n_folds: int
    n_subfolds: int


def assign_folds(originals: Ints, keys: Ints | None, n_folds: int, seed: int, tasks: Ints | int = 0) -> Folds:
    """Folds of equal size, each with its share of every task.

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
    n_folds, n_subfolds = _count_folds(len(sizes), n_folds, keys is not None)

    bundle_tasks = np.zeros(len(sizes), int)
    bundle_tasks[bundles] = np.broadcast_to(tasks, len(originals))[shuffled]
    subfolds = _balance(sizes, bundle_tasks, n_subfolds, rng)[bundles]
    subfolds[subfolds != subfolds[first_copies][reviews]] = NO_SUBFOLD
    if len(np.unique(subfolds[subfolds != NO_SUBFOLD])) < n_subfolds:
        raise InputError("The `fold_by` groups hold the same texts as each other. Choose another column.")
    return Folds(subfolds[np.argsort(shuffled)], n_folds, n_subfolds)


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
