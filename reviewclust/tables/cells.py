"""Columns of any type as text, and Python values as Arrow columns."""

import datetime as dt
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import (
    JOINT,
    MASK,
    TEXT,
    as_one_array,
    bytes_of,
    places_in,
    strings,
    to_arrow,
    to_numpy,
)
from reviewclust.errors import InputError

# Marks a text column that holds JSON lists, so that they are lists again in JSON output.
HOLDS_JSON = {b"reviewclust": b"json"}
# How R, pandas, databases and spreadsheets write a missing cell. "None" is also an answer, so it is not here.
MISSING_MARKS = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "(null)", "NaN", "nan", "\\N")
IS_LETTER_OR_DIGIT = np.array([bytes([code]).isalnum() for code in range(256)])
EXACT_INTEGERS = 2**53
ARROW_TYPES = {
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({dt.date}): pa.date32(),
    frozenset({dt.datetime}): pa.timestamp("ms"),
    # A workbook gives a time of midnight as a date.
    frozenset({dt.date, dt.datetime}): pa.timestamp("ms"),
}
NUMPY_TYPES = {pa.bool_(): np.bool_, pa.int64(): np.int64, pa.float64(): np.float64}


def odd_starts(texts: pa.Array) -> Ints:
    """The rows that begin with no ASCII letter or digit. A glance rules out the others far sooner than a search."""
    codes, offsets = bytes_of(texts)
    filled = np.flatnonzero(np.diff(offsets))
    return filled[~IS_LETTER_OR_DIGIT[codes[offsets[filled]]]]


def has_text(texts: pa.Array | pa.ChunkedArray) -> Bools:
    """Which texts hold more than spaces and invisible characters. A null holds nothing."""
    if isinstance(texts, pa.ChunkedArray) and texts.num_chunks > 1:  # joining them would copy the corpus
        return np.concatenate([has_text(chunk) for chunk in texts.chunks])
    texts = as_text(texts)
    found, odd = np.diff(bytes_of(texts)[1]) > 0, odd_starts(texts)
    if len(odd):
        found[odd] = to_numpy(pc.match_substring_regex(texts.take(to_arrow(odd)), r"[^\s\p{Z}\p{Cc}\p{Cf}]"))
    return found


def spell(value: Any) -> str:
    """Any cell as text."""
    if value is None:
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode("utf-8", "backslashreplace") if isinstance(value, bytes) else str(value)


def without_nan(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type) and pc.any(missing := pc.is_nan(column)).as_py():
        return pc.if_else(missing, pa.nulls(len(column), column.type), column)
    return column


def python_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """Dates outside Python's years, 1 to 9999, become text."""
    try:
        return list(column.to_pylist())
    except OverflowError as error:
        if not (pa.types.is_date(column.type) or pa.types.is_timestamp(column.type)):
            raise InputError(
                f"A column of {column.type} holds a time outside the years 1 to 9999. Correct or remove it."
            ) from error
        return [text or None for text in as_text(column).to_pylist()]


def as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Any column as one array of text, with "" for what is missing."""
    column = as_one_array(column)
    texts = None
    # Arrow would spell these as they are stored: a duration as a count of ticks, a UUID as bytes.
    if not (pa.types.is_duration(column.type) or isinstance(column.type, pa.BaseExtensionType)):
        with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):
            texts = without_nan(column).cast(TEXT)
    if texts is None:
        return strings([spell(value) for value in python_values(column)])
    if pa.types.is_timestamp(column.type) or pa.types.is_time(column.type):
        texts = pc.replace_substring_regex(texts, r"\.0+($|[Z+-])", r"\1")
    return pc.coalesce(texts, strings([""])[0]) if texts.null_count else texts


def join_texts(columns: Sequence[pa.Array | pa.ChunkedArray]) -> pa.Array:
    """One text per row: its cells with `JOINT` between them, so that blank ones keep their place."""
    nothing, joint = strings(["", JOINT])
    cells = []
    for texts in map(as_text, columns):
        filled = has_text(texts)
        cells.append(texts if filled.all() else pc.if_else(to_arrow(filled), texts, nothing))
    if len(cells) == 1:
        return cells[0]
    # A joint within a cell would shift the columns. A mask parts its words in the same way.
    return pc.binary_join_element_wise(*(pc.replace_substring(each, JOINT, MASK) for each in cells), joint)


def review_texts(table: pa.Table, columns: Sequence[str]) -> pa.Array:
    """The joined text of each row of a file."""
    return join_texts([_without_missing_marks(as_text(table[name])) for name in columns])


def as_bare(texts: pa.Array, n_columns: int) -> pa.Array:
    """With more joints than a model of so many columns expects, so that it takes none for one of its own."""
    return pc.binary_join_element_wise(texts, *strings([JOINT * n_columns, ""]))


def _without_missing_marks(texts: pa.Array) -> pa.Array:
    """A mark that recurs stands for a missing text. One that stands once may be what someone wrote."""
    short = np.diff(bytes_of(texts)[1]) <= max(map(len, MISSING_MARKS)) + len(" ")
    marks = places_in(texts.filter(to_arrow(short)), MISSING_MARKS)
    missing = np.zeros(len(texts), bool)
    missing[short] = np.isin(marks, np.flatnonzero(np.bincount(marks[marks >= 0]) > 1))
    return pc.if_else(to_arrow(missing), strings([""])[0], texts) if missing.any() else texts


def kinds_of(values: Sequence[Any]) -> set[type]:
    """The types that decide a column. Long integers are identifiers, and must keep every digit."""
    kinds = set(map(type, values))
    if int in kinds and any(type(value) is int and abs(value) > EXACT_INTEGERS for value in values):
        kinds.add(str)
    return kinds


def field_for(name: str, kinds: set[type]) -> pa.Field:
    """The column that holds these kinds of value without loss."""
    kinds = kinds - {type(None)}
    metadata = HOLDS_JSON if kinds == {list} else None
    return pa.field(name, ARROW_TYPES.get(frozenset(kinds), TEXT), metadata=metadata)


def typed_array(values: Sequence[Any], arrow_type: pa.DataType) -> pa.Array:
    """Python values as a column of the type that `field_for` chose. None is missing."""
    if arrow_type == TEXT and set(map(type, values)) <= {str}:
        return strings(values)
    present = np.array([value is not None for value in values], dtype=bool)
    if arrow_type == TEXT:
        texts = strings([value if type(value) is str else spell(value) for value in values])
        return pa.Array.from_buffers(TEXT, len(texts), [to_arrow(present).buffers()[1], *texts.buffers()[1:]])
    if pa.types.is_temporal(arrow_type):
        return to_arrow(np.array(values, "datetime64[ms]"), present).cast(arrow_type)
    numbers = values if present.all() else [value or 0 for value in values]
    return to_arrow(np.array(numbers, NUMPY_TYPES[arrow_type]), present)


def to_array(values: Any) -> pa.Array | pa.ChunkedArray:
    """An Arrow, NumPy or Python column as Arrow. None and NaN are missing."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return to_arrow(values)
    values = values.tolist() if isinstance(values, np.ndarray) else list(values)
    if any(issubclass(kind, np.generic) for kind in set(map(type, values))):
        values = [value.item() if isinstance(value, np.generic) else value for value in values]
    kinds = kinds_of(values)
    if not kinds <= {str, int, float, bool, type(None)}:
        return pa.array(values)
    return without_nan(typed_array(values, field_for("", kinds).type))
