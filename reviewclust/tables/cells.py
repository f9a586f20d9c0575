"""Moving cells between Python, NumPy and Arrow.

Arrays are built from buffers where that is easy, because `pa.array` and `to_numpy` import pandas.
"""

import datetime as dt
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools

TEXT = pa.large_string()
# The paragraph separator. It stands between joined columns, and neither negation nor pairs cross it.
JOINT = "\u2029"
# Marks a text column that holds JSON lists, so that they are lists again in JSON output.
HOLDS_JSON = {b"reviewclust": b"json"}
EXACT_INTEGERS = 2**53
ARROW_TYPES = {
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({dt.date}): pa.date32(),
    frozenset({dt.datetime}): pa.timestamp("ms"),
}


def strings(values: Sequence[str]) -> pa.Array:
    # JSON can spell half of a surrogate pair, which UTF-8 cannot.
    encoded = [value.encode("utf-8", "replace") for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(TEXT, len(encoded), buffers)


def to_arrow_mask(mask: Bools) -> pa.Array:
    bits = np.packbits(mask, bitorder="little")
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, pa.py_buffer(bits)])


def has_text(texts: pa.Array | pa.ChunkedArray) -> Bools:
    """Which texts hold more than spaces and invisible characters. A null holds nothing."""
    found = pc.match_substring_regex(as_text(texts), r"[^\s\p{Z}\p{Cc}\p{Cf}]")
    return np.from_dlpack(found.cast(pa.uint8())).astype(bool)


def spell(value: Any) -> str:
    """Any cell as text."""
    if value is None:
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode("utf-8", "backslashreplace") if isinstance(value, bytes) else str(value)


def without_nan(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type) and pc.any(missing := pc.is_nan(column)).as_py():
        return pc.if_else(missing, None, column)
    return column


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Any column as one array of text, with "" for what is missing."""
    if isinstance(column, pa.ChunkedArray):
        if not column.num_chunks:
            return strings([])
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    try:
        texts = without_nan(column).cast(TEXT)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return strings([spell(value) for value in column.to_pylist()])
    return pc.coalesce(texts, strings([""])[0]) if texts.null_count else texts


def join_texts(columns: Sequence[pa.Array | pa.ChunkedArray]) -> pa.Array:
    """One text per row: those of its cells that have text, with `JOINT` between them."""
    nothing, joint = strings(["", JOINT])
    joined, started = None, np.zeros(len(columns[0]), dtype=bool)
    for texts in map(as_text, columns):
        filled = has_text(texts)
        if not filled.all():
            texts = pc.if_else(to_arrow_mask(filled), texts, nothing)
        if joined is not None:
            joints = pc.if_else(to_arrow_mask(started & filled), joint, nothing)
            texts = pc.binary_join_element_wise(joined, texts, joints)
        joined, started = texts, started | filled
    return joined


def kind_of(value: Any) -> type:
    """The type that decides a cell's column. Long integers are identifiers, and must keep every digit."""
    return str if type(value) is int and abs(value) > EXACT_INTEGERS else type(value)


def field_for(name: str, kinds: set[type]) -> pa.Field:
    """The column that holds these kinds of value without loss."""
    kinds = kinds - {type(None)}
    metadata = HOLDS_JSON if kinds == {list} else None
    return pa.field(name, ARROW_TYPES.get(frozenset(kinds), TEXT), metadata=metadata)


def typed_array(values: Sequence[Any], arrow_type: pa.DataType) -> pa.Array:
    if arrow_type != TEXT:
        return pa.array(values, arrow_type)
    texts = strings([value if type(value) is str else spell(value) for value in values])
    present = to_arrow_mask(np.array([value is not None for value in values], dtype=bool))
    return pa.Array.from_buffers(TEXT, len(texts), [present.buffers()[1], *texts.buffers()[1:]])
