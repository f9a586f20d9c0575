"""Pass between Python, NumPy and Arrow through buffers: `pa.array` and `to_numpy` import pandas, which is slow."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

TEXT = pa.large_string()
# The paragraph separator. It stands between joined columns, and neither negation nor pairs cross it.
JOINT = "\u2029"
# Stands where a contact detail stood. Like a joint, it parts the words on either side.
MASK = "█"


def strings(values: Sequence[str]) -> pa.Array:
    # Python and JSON can spell half of a surrogate pair, which UTF-8 cannot.
    encoded = [value.encode("utf-8", "replace") for value in values]
    return from_bytes(b"".join(encoded), np.cumsum([0, *map(len, encoded)], dtype=np.int64))


def from_bytes(codes: NDArray[Any] | bytes, offsets: NDArray[Any]) -> pa.Array:
    """The inverse of `bytes_of`. The offsets have 64 bits."""
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(codes)])


def to_arrow(values: NDArray[Any], present: NDArray[np.bool_] | None = None) -> pa.Array:
    """Numbers, times or truth values. Unless `present` says which are missing, those that are NaN."""
    if present is None and values.dtype.kind == "f":
        present = ~np.isnan(values)
    content = (
        _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values).view(np.uint8))
    )
    buffers = [None if present is None else _bits(present), content]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_table(columns: Mapping[str, pa.Array | NDArray[Any]]) -> pa.Table:
    arrays = [to_arrow(each) if isinstance(each, np.ndarray) else each for each in columns.values()]
    return pa.Table.from_arrays(arrays, list(columns))


def to_numpy(values: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    """Numbers or truth values, none of them missing. The result is read-only."""
    values = as_one_array(values)
    if values.type == pa.bool_():
        return np.from_dlpack(values.cast(pa.uint8())).view(bool)
    return np.from_dlpack(values)


def bytes_of(texts: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Without a copy, the texts' bytes end to end; and where each starts, followed by the end of the last."""
    texts = texts if texts.type == TEXT else texts.cast(TEXT)
    _, offset_buffer, content = texts.buffers()
    offsets = np.frombuffer(offset_buffer or bytes(8), np.int64)[texts.offset :][: len(texts) + 1]
    return np.frombuffer(content or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def places_in(texts: pa.Array | pa.ChunkedArray, names: Sequence[str]) -> NDArray[np.int32]:
    """Each text's place among the names, or -1. Spaces around it do not count."""
    places = pc.index_in(pc.utf8_trim_whitespace(texts).cast(TEXT), value_set=strings(names))
    return to_numpy(pc.coalesce(places, to_arrow(np.array([-1], np.int32))[0]))


def as_one_array(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(values, pa.ChunkedArray):
        return values
    if values.num_chunks == 1:
        return values.chunk(0)
    return pa.concat_arrays([pa.nulls(0, values.type), *values.chunks])


def _bits(mask: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def release_memory() -> None:
    """Hand back what ended threads have freed, which the next step's threads could not reuse."""
    pa.default_memory_pool().release_unused()
