"""Parquet files, streamed with their own types."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from reviewclust.arrow import TEXT
from reviewclust.errors import InputError
from reviewclust.tables import limits
from reviewclust.tables.cells import as_text, typed_array
from reviewclust.tables.infer.names import unique_names
from reviewclust.tables.input_table import InputTable, chunks
from reviewclust.tables.read.files import File

ROWS_AT_A_TIME = 512
# Texts stored as differences cannot be measured before they are read.
DELTA_ROWS_AT_A_TIME = 32
VALUE_BYTES = 4

# The metadata of each column in each row group, after the number of the group.
Chunks = list[tuple[int, Any]]


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    for place, field in enumerate(table.schema):
        if frequency := _period_frequency(field):
            table = table.set_column(place, field.name, _spell_periods(table[place], frequency))
    return table


def _period_frequency(field: pa.Field) -> str | None:
    """Arrow knows the periods of pandas as a type only once pandas has used them in this process."""
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(metadata[b"ARROW:extension:metadata"])["freq"])
    return getattr(field.type, "freq", None)


def _spell_periods(column: pa.ChunkedArray, frequency: str) -> pa.Array:
    """They are stored as counts since 1970."""
    import pandas as pd

    counts = column.cast(pa.int64()).to_pylist()
    try:
        names = {n: str(pd.Period(ordinal=n, freq=frequency)) for n in set(counts) - {None}}
    except ValueError as error:
        raise InputError(f"Cannot read a column of pandas periods: {error}. Save it as text.") from error
    return typed_array([names.get(count) for count in counts], TEXT)


def _int96_unit(opened: Callable[..., Any], stored: Chunks) -> str:
    """Nanoseconds, unless a time lies outside the years 1678 to 2261, where they would wrap around."""
    if paths := list({chunk.path_in_schema for _, chunk in stored if chunk.physical_type == "INT96"}):
        with opened(coerce_int96_timestamp_unit="us") as wide, opened() as fine:
            nanoseconds = fine.read_row_groups([], paths).schema
            for piece in wide.iter_batches(columns=paths, use_threads=False):
                try:
                    piece.cast(nanoseconds)
                except pa.ArrowInvalid:
                    return "us"
    return "ns"


def _coded_texts(parquet: Any, group: int, chunk: Any, rows: int) -> Iterator[pa.DictionaryArray]:
    """A column's texts as places in its dictionary, so many rows at a time."""
    for piece in parquet.iter_batches(rows, [group], [chunk.path_in_schema], use_threads=False):
        column = piece.column(0)
        while pa.types.is_nested(column.type):
            column = column.field(0) if pa.types.is_struct(column.type) else column.values
        if not pa.types.is_dictionary(column.type):
            return
        yield column


def _check_size(opened: Callable[..., Any], stored: Chunks, check: Callable[[int], None]) -> None:
    """A text in a dictionary counts for every cell that uses it, and is measured without being copied there."""
    size = sum(max(chunk.total_uncompressed_size, VALUE_BYTES * chunk.num_values) for _, chunk in stored)
    check(size)
    texts = [(group, c) for group, c in stored if c.physical_type == "BYTE_ARRAY" and not _is_delta(c)]
    coded = [(group, chunk) for group, chunk in texts if chunk.has_dictionary_page]
    with opened(read_dictionary=list({chunk.path_in_schema for _, chunk in coded})) as parquet:
        for group, chunk in coded:
            # One row shows the dictionary. Usually even its longest text, in every row, is within the ratio.
            first = next(_coded_texts(parquet, group, chunk, 1), None)
            longest = pc.max(pc.binary_length(first.dictionary)).as_py() if first is not None else 0
            if longest and longest * chunk.num_values <= limits.UNPACKED_RATIO * chunk.total_compressed_size:
                continue
            for cells in _coded_texts(parquet, group, chunk, 1 << 16):
                size += pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
                check(size)


def _is_delta(chunk: Any) -> bool:
    return any(name.startswith("DELTA") and name.endswith("ARRAY") for name in chunk.encodings)


def open_parquet(file: File) -> InputTable:
    content = file.path or file.whole()
    packed = content.stat().st_size if isinstance(content, Path) else content.getbuffer().nbytes
    limit = limits.unpacked(packed, "If you trust it, split it or save it as CSV.")
    check = partial(limit.check, where=file.name)

    @contextmanager
    def opened(**options: Any) -> Iterator[Any]:
        try:
            # Buffered reads keep memory bounded even if the file is one row group.
            with pq.ParquetFile(content, buffer_size=1 << 20, pre_buffer=False, **options) as parquet:
                yield parquet
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"Cannot read {file.name} as Parquet: {error} Export it again.") from error

    with opened() as parquet:
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        stored = [(n, group.column(c)) for n, group in enumerate(groups) for c in range(group.num_columns)]
        limits.COLUMNS.check(parquet.metadata.num_columns, file.name)
    _check_size(opened, stored, check)
    unit = _int96_unit(opened, stored)
    with opened(coerce_int96_timestamp_unit=unit) as parquet:
        empty = _flat(pa.Table.from_batches([], parquet.schema_arrow.remove_metadata()))
    rows = DELTA_ROWS_AT_A_TIME if any(_is_delta(chunk) for _, chunk in stored) else ROWS_AT_A_TIME
    names = unique_names(empty.column_names)

    def batches() -> Iterator[pa.Table]:
        with opened(coerce_int96_timestamp_unit=unit) as parquet:
            pieces, size = parquet.iter_batches(rows, use_threads=False), 0
            for chunk in chunks(pieces, lambda piece: piece.nbytes):
                table = _flat(pa.Table.from_batches(chunk))
                check(size := size + table.nbytes)
                for column in table.columns:
                    if column.nbytes > limits.CELL.most:
                        limits.CELL.check(pc.max(pc.utf8_length(as_text(column))).as_py(), file.name)
                yield table.rename_columns(names).replace_schema_metadata()

    schema = empty.rename_columns(names).schema
    return InputTable(file.name, empty.column_names, schema, batches, [f"{file.name} is Parquet."])
