"""Deal rows into folds, and say which folds train and tune each model."""

from __future__ import annotations

import heapq
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.errors import InputError

SITS_OUT = -1
# A placeholder that stands thousands of times is one guess, and must not decide the error or the tuning.
MOST_COPIES_SCORED = 5
# Tuning stops adding inner splits once it has this many rows to judge by.
ENOUGH_TUNING_ROWS = 900

Cells = frozenset[int]


@dataclass(frozen=True)
class Dealing:
    """Each row's cell. A cell is a fold, or half of one when two folds leave no third to tune on."""

    cells: Ints
    judges: Bools  # whether the row may be scored
    copies: Ints  # of the row's text, in its task
    n_folds: int
    n_cells: int
    n_repeats: int


def deal(texts: Ints, groups: Ints | None, n_folds: int, seed: int, tasks: Ints | int = 0) -> Dealing:
    """Balanced folds that keep equal `texts` together, and equal `groups` if given, and share out `tasks`.

    Where a text stands in groups of different folds, the copies outside one of them sit out of
    cross-validation: joining their groups would let one "Great!" chain every product together.
    """
    rng = np.random.default_rng(seed)
    # Exports are often sorted by rating, so which copies count must not follow the file's order.
    shuffled = rng.permutation(len(texts))
    _, first_copy, text_ids = np.unique(texts[shuffled], return_index=True, return_inverse=True)
    tasks = np.broadcast_to(tasks, len(texts))[shuffled]
    _, twins, n_twins = np.unique(
        text_ids * (tasks.max() + 1) + tasks, return_inverse=True, return_counts=True
    )
    units = text_ids if groups is None else np.unique(groups[shuffled], return_inverse=True)[1]
    sizes = np.ceil(np.bincount(units, np.minimum(MOST_COPIES_SCORED / n_twins[twins], 1)).round(6)).astype(
        int
    )
    n_folds, n_cells = _count_cells(len(sizes), n_folds, groups is not None)

    unit_tasks = np.zeros(len(sizes), int)
    unit_tasks[units] = tasks
    cells = _balance(sizes, unit_tasks, n_cells, rng)[units]
    cells[cells != cells[first_copy][text_ids]] = SITS_OUT
    if len(np.unique(cells[cells != SITS_OUT])) < n_cells:
        raise InputError("The `fold_by` groups hold the same texts as each other. Choose another column.")
    judges = _copy_numbers(np.where(cells == SITS_OUT, -1, twins)) < MOST_COPIES_SCORED
    back = np.argsort(shuffled)
    return Dealing(
        cells[back], judges[back], n_twins[twins][back], n_folds, n_cells, len(texts) - len(first_copy)
    )


def _count_cells(n_units: int, n_folds: int, grouped: bool) -> tuple[int, int]:
    if grouped:
        if n_units < 3:
            raise InputError(
                "`fold_by` needs a column with at least 3 different values. Choose another column."
            )
        n_folds = 3 if n_units == 3 else min(n_folds, n_units)
    n_cells = 4 if n_folds == 2 else n_folds
    if n_units < n_cells:
        raise InputError(
            f"The reviews hold only {n_units} different texts, too few for {n_folds} folds. "
            "Check that the text column is the right one, or lower `folds`."
        )
    return n_folds, n_cells


def _copy_numbers(ids: Ints) -> Ints:
    """How many earlier rows have the same id."""
    order = np.argsort(ids, kind="stable")
    numbers = np.empty(len(ids), np.intp)
    numbers[order] = np.arange(len(ids)) - np.searchsorted(ids[order], ids[order])
    return numbers


def _balance(sizes: Ints, tasks: Ints, n_cells: int, rng: np.random.Generator) -> Ints:
    """Large units go first, each to the lightest cell; single rows then level the cells, task by task."""
    order = rng.permutation(len(sizes))
    order = order[np.lexsort((tasks[order], -sizes[order]))]
    n_large = int((sizes > 1).sum())
    cells = np.empty(len(sizes), np.int16)
    loads = [(0, cell) for cell in range(n_cells)]
    for unit in order[:n_large]:
        load, cell = loads[0]
        cells[unit] = cell
        heapq.heapreplace(loads, (load + int(sizes[unit]), cell))
    room, left = np.zeros(n_cells, int), len(order) - n_large
    while loads:
        level = (left + sum(load for load, _ in loads)) // len(loads)
        load, cell = loads.pop(loads.index(max(loads)))
        room[cell] = max(level - load, 0)
        left -= room[cell]
    # Each cell's turns are spaced evenly, so every run of one task reaches them all.
    turns = np.concatenate([(np.arange(count) + 0.5) / count for count in room])
    cells[order[n_large:]] = np.repeat(np.arange(n_cells), room)[np.argsort(turns, kind="stable")]
    return cells


@dataclass(frozen=True)
class Plan:
    """One model: the cells it never sees, and the splits that choose its settings and its curve.

    A split is the cells left out of a trial fit, and the one among them on which it is scored.
    """

    held_out: Cells
    splits: tuple[tuple[Cells, int], ...]


def plan_models(n_folds: int, n_cells: int, n_rows: int) -> tuple[list[Plan], Plan]:
    """The model of each fold, and the final one, which the folds' own fits tune.

    The fit that leaves out folds i and j tunes i's model on j and j's model on i, so nested
    cross-validation of five folds takes between three and ten inner fits, not twenty.
    """
    folds = [frozenset(range(fold, n_cells, n_folds)) for fold in range(n_folds)]
    plans = []
    for fold, held_out in enumerate(folds):
        others = sorted(set(range(n_cells)) - held_out)
        partner = fold ^ 1 if fold ^ 1 < n_cells else 0
        neighbours = sorted({(fold - 1) % n_cells, (fold + 1) % n_cells})
        inner = next(
            (
                cells
                for cells in ([partner], neighbours)
                if len(cells) * n_rows >= ENOUGH_TUNING_ROWS * n_cells
            ),
            None,
        )
        # With many small folds, the nearest few on each side are plenty.
        inner = inner or [
            cell for cell in others if min((cell - fold) % n_cells, (fold - cell) % n_cells) <= 2
        ]
        plans.append(Plan(held_out, tuple((held_out | {cell}, cell) for cell in inner)))
    return plans, Plan(frozenset(), tuple((fold, cell) for fold in folds for cell in sorted(fold)))
