"""Weighted sums over the rows of (X, y). Every sum adds up across partitions of the rows."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.jit import ONE, jit
from reviewclust.threads import map_in_threads

# Threads share a pass in runs of rows. Each run has a result to add up, so a matrix gets two runs from the
# first of these numbers of entries, four from the second, and so on.
ENTRIES_FOR_MORE_RUNS = (1_000_000, 16_000_000, 100_000_000, 400_000_000)


@dataclass(frozen=True)
class Moments:
    """Weighted sums of 1, y, y², and per column of x, x² and xy."""

    weight: float
    y: float
    yy: float
    x: Floats
    xx: Floats
    xy: Floats

    def __add__(self, other: Moments) -> Moments:
        return Moments(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def take(self, columns: Ints) -> Moments:
        return replace(self, x=self.x[columns], xx=self.xx[columns], xy=self.xy[columns])


class Rows(Protocol):
    """Where the data lives. W is the diagonal of sample weights; nothing here is centred."""

    def moments(self) -> Moments: ...

    def gram_product(self, vector: Floats) -> Floats:
        """XᵀWX times a vector."""

    def group_gram(self, labels: Ints, n_groups: int) -> Floats:
        """(XZ)ᵀW(XZ), where XZ sums the columns by label and leaves out those labelled -1."""

    def restrict(self, columns: Ints) -> Rows:
        """The same rows with only these columns, given in increasing order."""


def rows_of(X: Any, y: Floats, sample_weight: Floats | None = None) -> Rows:
    y = np.ascontiguousarray(y, dtype=np.float64)
    weight = np.ones(len(y)) if sample_weight is None else np.ascontiguousarray(sample_weight, np.float64)
    if not sparse.issparse(X):
        return DenseRows(np.asarray(X, dtype=np.float64), y, weight)
    X = sparse.csr_array(X, dtype=np.float32 if X.dtype == np.float32 else np.float64)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return SparseRows.of(X, y, weight)


@dataclass(frozen=True)
class DenseRows:
    X: Floats
    y: Floats
    weight: Floats

    def moments(self) -> Moments:
        X, y, weight = self.X, self.y, self.weight
        squares = np.einsum("i,ij,ij->j", weight, X, X)
        return Moments(
            weight.sum(), float(weight @ y), float(weight @ y**2), weight @ X, squares, (weight * y) @ X
        )

    def gram_product(self, vector: Floats) -> Floats:
        return (self.weight * (self.X @ vector)) @ self.X

    def group_gram(self, labels: Ints, n_groups: int) -> Floats:
        sums = self.X @ membership(labels, n_groups)
        return sums.T @ (self.weight[:, None] * sums)

    def restrict(self, columns: Ints) -> DenseRows:
        return DenseRows(self.X[:, columns], self.y, self.weight)


@dataclass(frozen=True)
class SparseRows:
    """Compressed rows. Indices are unsigned, which spares Numba a sign test on every entry."""

    starts: Ints
    columns: Ints
    values: Floats
    n_features: int
    y: Floats
    weight: Floats
    jobs: int | None = None  # if set, so many threads share each pass over the rows

    @classmethod
    def of(cls, X: sparse.csr_array, y: Floats, weight: Floats) -> SparseRows:
        columns = X.indices.astype(np.int32, copy=False).view(np.uint32)
        return cls(X.indptr.astype(np.uint64), columns, X.data, X.shape[1], y, weight)

    def moments(self) -> Moments:
        def of_run(rows: SparseRows) -> Floats:
            sums = np.zeros((rows.n_features, 3))
            _add_moments(rows.starts, rows.columns, rows.values, rows.weight, rows.y, sums)
            return sums

        y, weight, sums = self.y, self.weight, self._sum_over_runs(of_run)
        return Moments(weight.sum(), float(weight @ y), float(weight @ y**2), *np.ascontiguousarray(sums.T))

    def count_holders(self) -> Floats:
        """By column, the weight of the rows that have an entry in it."""

        def of_run(rows: SparseRows) -> Floats:
            counts = np.zeros(rows.n_features)
            _add_holders(rows.starts, rows.columns, rows.weight, counts)
            return counts

        return self._sum_over_runs(of_run)

    def gram_product(self, vector: Floats) -> Floats:
        def of_run(rows: SparseRows) -> Floats:
            # With each entry of the product beside the vector's, reading the one brings the other into the cache.
            both = np.zeros(2 * rows.n_features)
            both[::2] = vector
            _add_gram_product(rows.starts, rows.columns, rows.values, rows.weight, both)
            return both[1::2]

        return self._sum_over_runs(of_run)

    def _sum_over_runs(self, function: Callable[[SparseRows], Floats]) -> Floats:
        """The runs depend on the matrix alone, so that the number of threads changes no digit."""
        if self.jobs is None:
            return function(self)
        n_runs = 2 ** bisect(ENTRIES_FOR_MORE_RUNS, len(self.values))
        borders = np.linspace(0, len(self.y), n_runs + 1).astype(int)
        runs = [
            replace(
                self, starts=self.starts[first : end + 1], y=self.y[first:end], weight=self.weight[first:end]
            )
            for first, end in pairwise(borders)
        ]
        return reduce(np.add, map_in_threads(function, runs, self.jobs if n_runs > 1 else 1))

    def group_gram(self, labels: Ints, n_groups: int) -> Floats:
        # Slot 0 collects the columns that are left out.
        slots = (labels + 1).astype(np.uint32)

        def of_run(rows: SparseRows) -> Floats:
            gram = np.zeros((n_groups + 1, n_groups + 1))
            _add_group_gram(rows.starts, rows.columns, rows.values, rows.weight, slots, gram)
            return gram

        gram = self._sum_over_runs(of_run)
        return (gram + np.tril(gram, -1).T)[1:, 1:]

    def product(self, rows: Ints, vector: Floats) -> Floats:
        """These rows of X times a vector."""
        product = np.zeros(len(rows))
        _add_product(
            self.starts, self.columns, self.values, rows, np.require(vector, np.float64, ["C", "W"]), product
        )
        return product

    def presence(self) -> SparseRows:
        """The same rows with every stored value set to 1."""
        return replace(self, values=np.broadcast_to(np.float32(1), self.values.shape))

    def restrict(self, columns: Ints) -> SparseRows:
        rows = np.flatnonzero(self.weight)
        position = np.full(self.n_features, -1, np.int32)
        position[columns] = np.arange(len(columns))
        # Pages past the entries kept are never touched, so the spare room costs no memory.
        room = int(np.diff(self.starts)[rows].sum()) + 1
        kept = (
            np.zeros(len(rows) + 1, np.uint64),
            np.empty(room, np.uint32),
            np.empty(room, self.values.dtype),
        )
        _copy_entries(self.starts, self.columns, self.values, rows, position, *kept)
        end = kept[0][-1]
        return SparseRows(
            kept[0], kept[1][:end], kept[2][:end], len(columns), self.y[rows], self.weight[rows], self.jobs
        )


def membership(labels: Ints, n_groups: int) -> sparse.csr_array:
    """Z: one row a feature, with a 1 in its group's column, or nothing for the label -1."""
    members = np.flatnonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(members)), (members, labels[members])), (len(labels), n_groups))


@jit
def _add_moments(
    starts: Ints, columns: Ints, values: Floats, weight: Floats, y: Floats, sums: Floats
) -> None:
    for row in range(len(weight)):
        if weight[row] == 0:
            continue
        own_weight, target = weight[row], y[row]
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            weighted = own_weight * value
            sums[column, 0] += weighted
            sums[column, 1] += weighted * value
            sums[column, 2] += weighted * target


@jit
def _add_holders(starts: Ints, columns: Ints, weight: Floats, counts: Floats) -> None:
    for row in range(len(weight)):
        own_weight = weight[row]
        if own_weight == 0:
            continue
        for entry in range(starts[row], starts[row + 1]):
            counts[columns[entry]] += own_weight


@jit
def _add_product(
    starts: Ints, columns: Ints, values: Floats, rows: Ints, vector: Floats, product: Floats
) -> None:
    for i in range(len(rows)):
        score = 0.0
        for entry in range(starts[rows[i]], starts[rows[i] + 1]):
            score += values[entry] * vector[columns[entry]]
        product[i] += score


@jit
def _add_gram_product(starts: Ints, columns: Ints, values: Floats, weight: Floats, both: Floats) -> None:
    # Both products in one pass, while the row is in cache.
    two = np.uint64(2)
    for row in range(len(weight)):
        if weight[row] == 0:
            continue
        score = 0.0
        for entry in range(starts[row], starts[row + 1]):
            score += values[entry] * both[two * columns[entry]]
        score *= weight[row]
        for entry in range(starts[row], starts[row + 1]):
            both[two * columns[entry] + ONE] += score * values[entry]


@jit
def _add_group_gram(
    starts: Ints, columns: Ints, values: Floats, weight: Floats, slots: Ints, gram: Floats
) -> None:
    sums, present = np.zeros(len(gram)), np.zeros(len(gram), np.uint32)
    for row in range(len(weight)):
        if weight[row] == 0:
            continue
        for entry in range(starts[row], starts[row + 1]):
            sums[slots[columns[entry]]] += values[entry]
        count = 0
        for slot in range(1, len(sums)):
            present[count] = slot
            count += sums[slot] != 0
        for i in range(count):
            weighted = weight[row] * sums[present[i]]
            for j in range(i + 1):  # the lower triangle only
                gram[present[i], present[j]] += weighted * sums[present[j]]
        for i in range(count):
            sums[present[i]] = 0


@jit
def _copy_entries(
    starts: Ints,
    columns: Ints,
    values: Floats,
    rows: Ints,
    position: Ints,
    new_starts: Ints,
    new_columns: Ints,
    new_values: Floats,
) -> None:
    end = 0
    for i in range(len(rows)):
        for entry in range(starts[rows[i]], starts[rows[i] + 1]):
            new_columns[end] = position[columns[entry]]
            new_values[end] = values[entry]
            end += position[columns[entry]] >= 0
        new_starts[i + 1] = end
