"""A column of texts, and its batches."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Ints
from reviewclust.arrow import JOINT, as_one_array, bytes_of, from_bytes, to_numpy

# A batch's working arrays should stay near the processor's cache.
BATCH_BYTES = 4_500_000
BATCH_ROWS = 1 << 15
# Arrow compiles a search anew at every call. For so few texts, that takes longer than Python needs for them.
MOST_UNSCREENED = 4

Texts: TypeAlias = pa.Array | pa.ChunkedArray


def batches(texts: Texts) -> Iterator[pa.Array]:
    """Consecutive slices of about equal size; at least one."""
    bounds: Iterable[int] = ()
    if len(texts) > 1:
        sizes = np.cumsum(to_numpy(pc.binary_length(texts)) + BATCH_BYTES // BATCH_ROWS + 2)
        total = int(sizes[-1])
        # Two threads need as long for three batches as for four.
        even_size = total // (2 * (total // (2 * BATCH_BYTES) + 1) if total > BATCH_BYTES else 1) + 1
        bounds = np.flatnonzero(np.diff(sizes // even_size)) + 1
    for start, end in pairwise([0, *bounds, len(texts)]):
        yield as_one_array(texts[start:end])


def joints_in(texts: pa.Array) -> Ints:
    """Their places among the bytes. This is ten times quicker than Arrow's search."""
    codes, (first, second, third) = bytes_of(texts)[0], JOINT.encode()
    starts = np.flatnonzero(codes[2:] == third)
    return starts[(codes[starts] == first) & (codes[starts + 1] == second)]


def cells_of(texts: pa.Array) -> tuple[pa.Array, Ints]:
    """Without a copy, the texts cut after each JOINT; and the text of each piece."""
    (codes, offsets), cuts = bytes_of(texts), joints_in(texts) + len(JOINT.encode())
    places = np.searchsorted(offsets, cuts)
    bounds, rows = np.insert(offsets, places, cuts), np.insert(np.arange(len(texts)), places, places - 1)
    return from_bytes(codes, bounds), rows
