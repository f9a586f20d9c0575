"""Writing tables: the extension picks the format, and a file appears only when it is complete.

A format is a context manager. It takes a binary stream and the schema, and gives a function that writes a table.
"""

import csv
import datetime as dt
import gzip
import io
import json
import math
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import IO, Any, Self, TypeAlias

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrow import TEXT, strings, to_arrow, to_numpy, to_table
from reviewclust.errors import InputError
from reviewclust.scratch import replacing
from reviewclust.tables.cells import (
    HOLDS_JSON,
    as_text,
    odd_starts,
    python_values,
    spell,
    to_array,
    without_nan,
)
from reviewclust.tables.infer.names import unique_names
from reviewclust.tables.read.files import STANDARD_STREAM

FORMULA_START = r"^([\s\p{Z}]*[=+\-@＝＋－＠]|[\t\r])"
PLAIN_NUMBER = r"^\s*[+-]?(\d+([.,]\d+)*[.,]?|[.,]\d+)([eE][+-]?\d+)?%?\s*$"
SHEET_ROWS, SHEET_COLUMNS, SHEET_CELL_CHARACTERS = 1_048_576, 16_384, 32_767
# Excel keeps 15 digits.
SHEET_INTEGERS = 10**15
# How many rows become Python objects at a time.
PYTHON_ROWS = 10_000

Write = Callable[[pa.Table], None]
# A table, or its columns by name: Arrow or NumPy arrays, or Python values.
Columns: TypeAlias = pa.Table | Mapping[str, Any]


def _defused(column: pa.ChunkedArray | pa.Array) -> pa.Array | pa.ChunkedArray:
    """The column, with an apostrophe before any text that a spreadsheet would run."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return without_nan(column)
    texts = as_text(column)
    odd = odd_starts(texts)
    suspects = texts.take(to_arrow(odd))
    runs = pc.match_substring_regex(suspects, FORMULA_START)
    if not pc.any(runs).as_py():
        return texts
    risky = np.zeros(len(texts), bool)
    risky[odd] = to_numpy(pc.and_not(runs, pc.match_substring_regex(suspects, PLAIN_NUMBER)))
    mask = to_arrow(risky)
    return pc.replace_with_mask(texts, mask, pc.binary_replace_slice(texts.filter(mask), 0, 0, "'"))


@contextmanager
def _delimited(
    stream: IO[bytes], schema: pa.Schema, separator: str, encoding: str = "utf-8-sig"
) -> Iterator[Write]:
    """Without the byte-order mark, Excel assumes a legacy code page."""
    import pyarrow.csv

    def write(table: pa.Table) -> None:
        safe = pa.Table.from_arrays([_defused(column) for column in table.columns], schema.names)
        pyarrow.csv.write_csv(safe, stream, options)

    options = pyarrow.csv.WriteOptions(include_header=False, batch_size=8192, delimiter=separator)
    # Arrow would quote every name.
    header = io.StringIO()
    csv.writer(header, delimiter=separator).writerow(_defused(strings(schema.names)).to_pylist())
    stream.write((header.getvalue().removesuffix("\r\n") + "\n").encode(encoding))
    yield write


def _python_cells(column: pa.ChunkedArray) -> list[Any]:
    """Times become text, which keeps nanoseconds and zones as Python's own types cannot."""
    if not (pa.types.is_timestamp(column.type) or pa.types.is_time(column.type)):
        return python_values(column)
    return [text or None for text in as_text(column).to_pylist()]


def _json_cells(field: pa.Field, column: pa.ChunkedArray) -> list[Any]:
    cells = _python_cells(column)
    if field.metadata == HOLDS_JSON:
        return [json.loads(cell) if cell else None for cell in cells]
    if field.type == TEXT or pa.types.is_integer(field.type) or pa.types.is_floating(field.type):
        return cells
    return list(map(_plain, cells))


def _plain(value: Any) -> Any:
    """The value in JSON's own types."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value if value is None or isinstance(value, str | int | float) else spell(value)


def _records(table: pa.Table) -> Iterator[list[dict[str, Any]]]:
    """The rows, some at a time. msgspec writes NaN and infinity as null, since JSON has neither."""
    names = unique_names(table.column_names)
    for rows in table.to_batches(PYTHON_ROWS):
        columns = map(_json_cells, table.schema, rows.columns)
        yield [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


@contextmanager
def _json_lines(stream: IO[bytes], schema: pa.Schema) -> Iterator[Write]:
    yield lambda table: stream.writelines(map(msgspec.json.Encoder().encode_lines, _records(table)))


@contextmanager
def _json_list(stream: IO[bytes], schema: pa.Schema) -> Iterator[Write]:
    leads = chain([b"[\n"], repeat(b",\n"))
    yield lambda table: stream.writelines(
        next(leads) + b",\n".join(map(msgspec.json.encode, records)) for records in _records(table) if records
    )
    stream.write(b"[]\n" if next(leads) == b"[\n" else b"\n]\n")


@contextmanager
def _parquet(stream: IO[bytes], schema: pa.Schema) -> Iterator[Write]:
    import pyarrow.parquet as pq

    names = unique_names(schema.names)
    with pq.ParquetWriter(stream, pa.schema(map(pa.Field.with_name, schema, names))) as writer:
        yield lambda table: writer.write_table(table.rename_columns(names))


class _ExactFloat(float):
    """XlsxWriter formats numbers to 16 digits, and some floats need 17."""

    def __format__(self, spec: str) -> str:
        return repr(float(self))


def _sheet_cells(column: pa.ChunkedArray) -> list[Any]:
    if pa.types.is_timestamp(column.type) and not column.type.tz:
        # A workbook keeps milliseconds.
        return python_values(column.cast(pa.timestamp("ms"), safe=False))
    return _python_cells(column)


class _Sheet:
    """A sheet of a workbook, written from its header down."""

    def __init__(self, book: Any, header: list[str], name: str | None = None) -> None:
        self._sheet, self._row = book.add_worksheet(name), 0
        self._dates = {
            dt.date: book.add_format({"num_format": "yyyy-mm-dd"}),
            dt.datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, max(len(header) - 1, 0), 18)
        bold = book.add_format({"bold": True})
        for column, text in enumerate(header):
            self._write_text(column, text, bold)

    def write(self, table: pa.Table) -> None:
        if self._row + len(table) >= SHEET_ROWS or table.num_columns > SHEET_COLUMNS:
            raise InputError(
                f"A sheet holds {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns. Write CSV instead."
            )
        for row in zip(*map(_sheet_cells, table.columns), strict=True):
            self._row += 1
            for column, cell in enumerate(row):
                self._write_cell(column, cell)

    def _write_cell(self, column: int, cell: Any) -> None:
        if cell is None or cell == "" or cell != cell:
            return
        if isinstance(cell, bool):
            self._sheet.write_boolean(self._row, column, cell)
        elif isinstance(cell, float) and math.isfinite(cell):
            self._sheet.write_number(self._row, column, _ExactFloat(cell))
        elif isinstance(cell, int) and abs(cell) < SHEET_INTEGERS:
            self._sheet.write_number(self._row, column, cell)
        elif type(cell) in self._dates and cell.year > 1900:
            self._sheet.write_datetime(self._row, column, cell, self._dates[type(cell)])
        else:
            self._write_text(column, spell(cell))

    def _write_text(self, column: int, text: str, *style: Any) -> None:
        # Excel counts in UTF-16, where an emoji is two characters.
        if (length := len(text.encode("utf-16-le")) // 2) > SHEET_CELL_CHARACTERS:
            raise InputError(
                f"Row {self._row + 1} has a cell of {length:,} characters, and a workbook holds at most "
                f"{SHEET_CELL_CHARACTERS:,}. Write CSV or Parquet."
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup; in fragments it is escaped.
            self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:], *style)
        else:
            self._sheet.write_string(self._row, column, text, *style)


@contextmanager
def _workbook(stream: IO[bytes]) -> Iterator[Any]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # The stream lies in a scratch folder, which is cleared even after a killed run.
    options = {"constant_memory": True, "tmpdir": Path(stream.name).parent, "use_zip64": True}
    try:
        with Workbook(stream, options) as book:
            yield book
    except FileCreateError as error:
        # XlsxWriter leaves its archive open. Dropped later, it would complain of the closed stream.
        traceback.clear_frames(error.args[0].__traceback__)
        raise error.args[0] from None


@contextmanager
def _xlsx(stream: IO[bytes], schema: pa.Schema) -> Iterator[Write]:
    with _workbook(stream) as book:
        yield _Sheet(book, schema.names).write


TEXT_FORMATS: dict[str, Callable[..., Any]] = {
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".json": _json_list,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
}
FORMATS: dict[str, Callable[..., Any]] = {**TEXT_FORMATS, ".parquet": _parquet, ".xlsx": _xlsx}


class TableWriter:
    """Writes tables of one schema to one file: `with TableWriter(path) as writer: writer.write(table)`.

    The path `-` stands for CSV on standard output.
    """

    def __init__(self, path: Path) -> None:
        self.path = Path(path)
        name = "-.csv" if self.path == STANDARD_STREAM else self.path.name.lower()
        self._zipped = name.endswith(".gz")
        suffix = Path(name.removesuffix(".gz")).suffix
        if suffix not in (TEXT_FORMATS if self._zipped else FORMATS):
            raise InputError(
                f"Cannot tell the format of {path}. End the name with one of {', '.join(FORMATS)}; "
                "text formats may add .gz."
            )
        self._format = FORMATS[suffix]
        self._stack = ExitStack()
        self._write: Write | None = None

    def __enter__(self) -> Self:
        if self.path == STANDARD_STREAM:
            self._stream: Any = sys.stdout.buffer
            if isinstance(self._stream, io.RawIOBase):  # as with `python -u`, and then a write may stop short
                self._stream = io.BufferedWriter(self._stream)
                self._stack.callback(self._stream.detach)
            self._stack.callback(self._stream.flush)
            # Other programs would take a byte-order mark for part of the first name.
            self._format = partial(self._format, encoding="utf-8")
        else:
            self._stream = self._stack.enter_context(replacing(self.path))
        return self

    def write(self, table: pa.Table) -> None:
        if self._write is None:
            if self._zipped:
                self._stream = self._stack.enter_context(gzip.GzipFile("", "wb", 4, self._stream, mtime=0))
            self._write = self._stack.enter_context(self._format(self._stream, table.schema))
        self._write(table)

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)


def _as_table(columns: Columns) -> pa.Table:
    if isinstance(columns, pa.Table):
        return columns
    return to_table({name: to_array(column) for name, column in columns.items()})


def write_table(path: Path, columns: Columns) -> None:
    with TableWriter(path) as writer:
        writer.write(_as_table(columns))


def write_workbook(path: Path, sheets: Mapping[str, Columns]) -> None:
    with replacing(Path(path)) as stream, _workbook(stream) as book:
        for name, columns in sheets.items():
            table = _as_table(columns)
            _Sheet(book, table.column_names, name).write(table)
