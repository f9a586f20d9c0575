"""Two ways to look up where numbered things stand."""

import numpy as np
from scipy import sparse

from reviewclust.arrays import Ints
from reviewclust.model.topics import distinct_pairs


class Index:
    """By a number below `count`, the places that came with it, in order."""

    def __init__(self, numbers: Ints, places: Ints, count: int) -> None:
        keys = np.sort(numbers.astype(np.int64) << 32 | places)
        self._bounds = np.searchsorted(keys, np.arange(count + 1, dtype=np.int64) << 32)
        self._places = keys & 0xFFFFFFFF

    def __getitem__(self, number: int) -> Ints:
        return self._places[self._bounds[number] : self._bounds[number + 1]]


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """1 at each of these cells, however often it is given."""
    rows, columns = distinct_pairs(rows, columns)
    starts = np.append(0, np.cumsum(np.bincount(rows, minlength=shape[0]))).astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), np.float32), columns.astype(np.int32), starts), shape)
