"""Weighted sums over the rows of (X, y). Every sum adds up across partitions of the rows."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import iadd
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
        y, weight = self.y, self.weight
        sums = self._sum_over_rows(_moments, y, self.n_features)
        return Moments(weight.sum(), float(weight @ y), float(weight @ y**2), *sums.T)

    def count_holders(self) -> Floats:
        """By column, the weight of the rows that have an entry in it."""
        return self._sum_over_rows(_holders, self.n_features)

    def gram_product(self, vector: Floats) -> Floats:
        return self._sum_over_rows(_gram_product, _for_kernel(vector))

    def group_gram(self, labels: Ints, n_groups: int) -> Floats:
        slots = (labels + 1).astype(np.uint32)  # slot 0 collects the columns that are left out
        gram = self._sum_over_rows(_group_gram, slots, n_groups + 1)
        return (gram + np.tril(gram, -1).T)[1:, 1:]

    def _sum_over_rows(self, kernel: Callable[..., Floats], *arguments: Any) -> Floats:
        """Run a kernel on the rows that have weight, in several runs if threads share the pass.

        The runs depend on the matrix alone, so that the number of threads changes no digit.
        """
        n_runs = 1 if self.jobs is None else 2 ** bisect(ENTRIES_FOR_MORE_RUNS, len(self.values))
        runs = np.array_split(np.flatnonzero(self.weight), n_runs)

        def of_run(rows: Ints) -> Floats:
            return kernel(self.starts, self.columns, self.values, self.weight, rows, *arguments)

        return reduce(iadd, map_in_threads(of_run, runs, self.jobs if self.jobs and n_runs > 1 else 1))

    def product(self, rows: Ints, vector: Floats) -> Floats:
        """These rows of X times a vector."""
        return _product(self.starts, self.columns, self.values, rows, _for_kernel(vector))

    def presence(self) -> SparseRows:
        """The same rows with every stored value set to 1."""
        return replace(self, values=np.broadcast_to(np.float32(1), self.values.shape))

    def restrict(self, columns: Ints) -> SparseRows:
        rows, width = np.flatnonzero(self.weight), len(columns)
        position = np.full(self.n_features, -1, np.int32)
        position[columns] = np.arange(width)
        # Pages past the entries kept are never touched, so the spare room costs no memory.
        room = int(np.diff(self.starts)[rows].sum()) + 1
        columns, values = np.empty(room, np.uint32), np.empty(room, self.values.dtype)
        starts = _copy_entries(self.starts, self.columns, self.values, rows, position, columns, values)
        kept = starts, columns[: starts[-1]], values[: starts[-1]]
        return SparseRows(*kept, width, self.y[rows], self.weight[rows], self.jobs)


def membership(labels: Ints, n_groups: int) -> sparse.csr_array:
    """Z: one row a feature, with a 1 in its group's column, or nothing for the label -1."""
    members = np.flatnonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(members)), (members, labels[members])), (len(labels), n_groups))


def _for_kernel(vector: Floats) -> Floats:
    """In one layout, so that a kernel is compiled once."""
    return np.require(vector, np.float64, ["C", "W"])


@jit
def _moments(
    starts: Ints, columns: Ints, values: Floats, weight: Floats, rows: Ints, y: Floats, width: int
) -> Floats:
    sums = np.zeros((width, 3))
    for row in rows:
        own_weight, target = weight[row], y[row]
        for entry in range(starts[row], starts[row + 1]):
            column, value = columns[entry], values[entry]
            weighted = own_weight * value
            sums[column, 0] += weighted
            sums[column, 1] += weighted * value
            sums[column, 2] += weighted * target
    return sums


@jit
def _holders(starts: Ints, columns: Ints, _: Floats, weight: Floats, rows: Ints, width: int) -> Floats:
    counts = np.zeros(width)
    for row in rows:
        own_weight = weight[row]
        for entry in range(starts[row], starts[row + 1]):
            counts[columns[entry]] += own_weight
    return counts


@jit
def _product(starts: Ints, columns: Ints, values: Floats, rows: Ints, vector: Floats) -> Floats:
    product = np.zeros(len(rows))
    for i in range(len(rows)):
        score = 0.0
        for entry in range(starts[rows[i]], starts[rows[i] + 1]):
            score += values[entry] * vector[columns[entry]]
        product[i] = score
    return product


@jit
def _gram_product(
    starts: Ints, columns: Ints, values: Floats, weight: Floats, rows: Ints, vector: Floats
) -> Floats:
    # With each entry of the product beside the vector's, reading the one brings the other into the cache.
    both, two = np.empty(2 * len(vector)), np.uint64(2)
    for column in range(len(vector)):
        both[2 * column], both[2 * column + 1] = vector[column], 0
    for row in rows:  # both products in one pass, while the row is in cache
        score = 0.0
        for entry in range(starts[row], starts[row + 1]):
            score += values[entry] * both[two * columns[entry]]
        score *= weight[row]
        for entry in range(starts[row], starts[row + 1]):
            both[two * columns[entry] + ONE] += score * values[entry]
    return both[1::2]


@jit
def _group_gram(
    starts: Ints, columns: Ints, values: Floats, weight: Floats, rows: Ints, slots: Ints, size: int
) -> Floats:
    gram, sums, present = np.zeros((size, size)), np.zeros(size), np.zeros(size, np.uint32)
    for row in rows:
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
    return gram


@jit
def _copy_entries(
    starts: Ints,
    columns: Ints,
    values: Floats,
    rows: Ints,
    position: Ints,
    to_columns: Ints,
    to_values: Floats,
) -> Ints:
    new_starts, end = np.zeros(len(rows) + 1, np.uint64), 0
    for i in range(len(rows)):
        for entry in range(starts[rows[i]], starts[rows[i] + 1]):
            to_columns[end] = position[columns[entry]]
            to_values[end] = values[entry]
            end += position[columns[entry]] >= 0
        new_starts[i + 1] = end
    return new_starts
