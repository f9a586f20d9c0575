"""Features and ratings, dealt into cells and spread over partitions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.optim.data.rows import Moments, Rows, SparseRows
from reviewclust.selection.folds import SITS_OUT, Cells
from reviewclust.selection.partitions import PartitionedRows, Partitions


@dataclass(frozen=True)
class Block:
    """One partition. `rows.y` is each row's mean rating over the tasks, and `rows.weight` is 1 if it has any."""

    rows: SparseRows
    ratings: Floats  # tasks × rows, NaN where missing
    cells: Ints
    scored: Bools  # a bounded sample, so that held-out scores do not grow with the corpus
    copies: Ints  # of the row's text, in its task
    first_row: int

    def training_rows(self, task: int | None, left_out: Cells) -> SparseRows:
        y = self.rows.y if task is None else self.ratings[task]
        used = ~np.isnan(y)
        for cell in (*left_out, SITS_OUT) if left_out else ():
            used &= self.cells != cell
        return replace(self.rows, y=np.where(used, y, 0), weight=self.rows.weight * used)

    def presence(self, left_out: Cells, task: int | None) -> Moments:
        return self.training_rows(task, left_out).presence().moments()

    def presence_by_text(self, task: int) -> Moments:
        rows = self.training_rows(task, frozenset())
        return replace(rows, weight=rows.weight / self.copies).presence().moments()

    def held_out(self, task: int, cell: int) -> Ints:
        return np.flatnonzero((self.cells == cell) & self.scored & ~np.isnan(self.ratings[task]))

    def held_out_rows(self, task: int, cell: int) -> list[Ints]:
        return [self.first_row + self.held_out(task, cell)]

    def held_out_ratings(self, task: int, cell: int) -> list[Floats]:
        return [self.ratings[task, self.held_out(task, cell)]]

    def held_out_scores(self, task: int, cell: int, weights: Floats) -> list[Floats]:
        return [self.rows.product(self.held_out(task, cell), weights)]


@dataclass(frozen=True)
class Dataset:
    blocks: Partitions
    n_rows: int
    n_tasks: int
    n_folds: int
    n_cells: int
    prior_variance: Floats  # of each column's weight, relative, before any data is seen
    min_support: int

    @property
    def n_features(self) -> int:
        return len(self.prior_variance)

    def training_rows(self, task: int, left_out: Cells) -> Rows:
        return PartitionedRows(self.blocks, partial(Block.training_rows, task=task, left_out=left_out))

    def presence(self, left_out: Cells, task: int | None = None) -> Moments:
        """Moments of the training rows with each feature as 0 or 1."""
        return self.blocks.total(Block.presence, left_out, task)

    def presence_by_text(self, task: int) -> Moments:
        """`presence` over all rows, with the copies of a text counting as one."""
        return self.blocks.total(Block.presence_by_text, task)

    def row_numbers(self, task: int, cell: int) -> Ints:
        return np.concatenate(self.blocks.total(Block.held_out_rows, task, cell))

    def ratings(self, task: int, cell: int) -> Floats:
        return np.concatenate(self.blocks.total(Block.held_out_ratings, task, cell))

    def scores(self, task: int, cell: int, weights: Floats) -> Floats:
        return np.concatenate(self.blocks.total(Block.held_out_scores, task, cell, weights))
