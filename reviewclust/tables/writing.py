"""Writing tables: the extension picks the format, and a file appears only when it is complete.

Each format's class takes a binary stream, is given tables with `write`, and ends with `close`.
"""

import csv
import datetime as dt
import gzip
import io
import json
import math
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import IO, Any, Self, TypeAlias

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrow import TEXT, bytes_of, strings, to_arrow, to_table
from reviewclust.errors import InputError
from reviewclust.scratch import replacing
from reviewclust.tables.cells import HOLDS_JSON, as_text, python_values, spell, to_array, without_nan
from reviewclust.tables.infer.names import unique_names
from reviewclust.tables.read.files import STANDARD_STREAM

FORMULA_START = r"^([\s\p{Z}]*[=+\-@＝＋－＠]|[\t\r])"
PLAIN_NUMBER = r"^\s*[+-]?(\d+([.,]\d+)*[.,]?|[.,]\d+)([eE][+-]?\d+)?%?\s*$"
_IS_LETTER_OR_DIGIT = np.array([bytes([code]).isalnum() for code in range(256)])
SHEET_ROWS, SHEET_COLUMNS, SHEET_CELL_CHARACTERS = 1_048_576, 16_384, 32_767
# Excel keeps 15 digits.
SHEET_INTEGERS = 10**15
# How many rows become Python objects at a time.
PYTHON_ROWS = 10_000


def _defused(column: pa.ChunkedArray | pa.Array) -> pa.Array | pa.ChunkedArray:
    """The column, with an apostrophe before any text that a spreadsheet would run."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return without_nan(column)
    texts = as_text(column)
    # A glance at the first byte rules out most texts, far sooner than a search.
    codes, offsets = bytes_of(texts)
    filled = np.flatnonzero(np.diff(offsets))
    suspects = filled[~_IS_LETTER_OR_DIGIT.take(codes.take(offsets.take(filled)))]
    if not pc.any(pc.match_substring_regex(texts.take(to_arrow(suspects)), FORMULA_START)).as_py():
        return texts
    starts = pc.match_substring_regex(texts, FORMULA_START)
    risky = pc.and_not(starts, pc.match_substring_regex(texts, PLAIN_NUMBER))
    return pc.if_else(risky, pc.binary_replace_slice(texts, 0, 0, "'"), texts)


class DelimitedOutput:
    def __init__(self, stream: IO[bytes], separator: str, encoding: str = "utf-8-sig") -> None:
        # Without the byte-order mark, Excel assumes a legacy code page.
        self._stream, self._separator, self._encoding, self._started = stream, separator, encoding, False

    def write(self, table: pa.Table) -> None:
        import pyarrow.csv

        if not self._started:
            header = io.StringIO()
            csv.writer(header, delimiter=self._separator).writerow(
                _defused(strings(table.column_names)).to_pylist()
            )
            self._stream.write((header.getvalue().removesuffix("\r\n") + "\n").encode(self._encoding))
            self._started = True
        safe = pa.Table.from_arrays([_defused(column) for column in table.columns], table.column_names)
        options = pyarrow.csv.WriteOptions(include_header=False, batch_size=8192, delimiter=self._separator)
        pyarrow.csv.write_csv(safe, self._stream, options)

    def close(self) -> None:
        pass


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


class JsonOutput:
    def __init__(self, stream: IO[bytes], lines: bool) -> None:
        self._stream, self._lines, self._started = stream, lines, False

    def write(self, table: pa.Table) -> None:
        # msgspec writes NaN and infinity as null, since JSON has neither.
        encoder, names = msgspec.json.Encoder(), unique_names(table.column_names)
        for rows in table.to_batches(PYTHON_ROWS):
            columns = map(_json_cells, table.schema, rows.columns)
            records = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
            if self._lines:
                self._stream.write(encoder.encode_lines(records))
            elif records:
                self._stream.write(
                    (b",\n" if self._started else b"[\n") + b",\n".join(map(encoder.encode, records))
                )
                self._started = True

    def close(self) -> None:
        if not self._lines:
            self._stream.write(b"\n]\n" if self._started else b"[]\n")


class ParquetOutput:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._writer: Any = None

    def write(self, table: pa.Table) -> None:
        import pyarrow.parquet as pq

        table = table.rename_columns(unique_names(table.column_names))
        self._writer = self._writer or pq.ParquetWriter(self._stream, table.schema)
        self._writer.write_table(table)

    def close(self) -> None:
        if self._writer is None:
            self.write(pa.table({}))
        self._writer.close()


class _ExactFloat(float):
    """XlsxWriter formats numbers to 16 digits, and some floats need 17."""

    def __format__(self, spec: str) -> str:
        return repr(float(self))


def _sheet_cells(column: pa.ChunkedArray) -> list[Any]:
    if pa.types.is_timestamp(column.type) and not column.type.tz:
        # A workbook keeps milliseconds.
        return python_values(column.cast(pa.timestamp("ms"), safe=False))
    return _python_cells(column)


class WorkbookOutput:
    def __init__(self, stream: IO[bytes]) -> None:
        import xlsxwriter

        # The stream lies in a scratch folder, which is cleared even after a killed run.
        options = {"constant_memory": True, "tmpdir": Path(stream.name).parent, "use_zip64": True}
        self._book = xlsxwriter.Workbook(stream, options)
        self._bold = self._book.add_format({"bold": True})
        self._dates = {
            dt.date: self._book.add_format({"num_format": "yyyy-mm-dd"}),
            dt.datetime: self._book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }
        self._sheet: Any = None
        self._row = 0

    def start_sheet(self, name: str | None = None) -> None:
        self._sheet, self._row = self._book.add_worksheet(name), 0
        self._sheet.freeze_panes(1, 0)

    def write(self, table: pa.Table) -> None:
        if self._sheet is None:
            self.start_sheet()
        if max(self._row, 1) + len(table) > SHEET_ROWS or table.num_columns > SHEET_COLUMNS:
            raise InputError(
                f"A sheet holds {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns. Write CSV instead."
            )
        if not self._row:
            self._sheet.set_column(0, max(table.num_columns - 1, 0), 18)
            for column, name in enumerate(table.column_names):
                self._write_text(column, name, self._bold)
            self._row = 1
        for row in zip(*map(_sheet_cells, table.columns), strict=True):
            for column, cell in enumerate(row):
                self._write_cell(column, cell)
            self._row += 1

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

    def close(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        try:
            self._book.close()
        except FileCreateError as error:
            # XlsxWriter leaves its archive open. Dropped later, it would complain of the closed stream.
            traceback.clear_frames(error.args[0].__traceback__)
            raise error.args[0] from None


TEXT_FORMATS: dict[str, Callable[..., Any]] = {
    ".csv": partial(DelimitedOutput, separator=","),
    ".tsv": partial(DelimitedOutput, separator="\t"),
    ".json": partial(JsonOutput, lines=False),
    ".jsonl": partial(JsonOutput, lines=True),
    ".ndjson": partial(JsonOutput, lines=True),
}
FORMATS: dict[str, Callable[..., Any]] = {**TEXT_FORMATS, ".parquet": ParquetOutput, ".xlsx": WorkbookOutput}

# A table, or its columns by name: Arrow or NumPy arrays, or Python values.
Columns: TypeAlias = pa.Table | Mapping[str, Any]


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

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self.path == STANDARD_STREAM:
                stack.callback(sys.stdout.buffer.flush)
                # Other programs would take a byte-order mark for part of the first name.
                output = self._format(sys.stdout.buffer, encoding="utf-8")
            else:
                stream: Any = stack.enter_context(replacing(self.path))
                if self._zipped:
                    stream = stack.enter_context(gzip.GzipFile("", "wb", 4, stream, mtime=0))
                output = self._format(stream)
            self._output = stack.enter_context(closing(output))
            self._stack = stack.pop_all()
        return self

    def write(self, table: pa.Table) -> None:
        self._output.write(table)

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
    with replacing(Path(path)) as stream, closing(WorkbookOutput(stream)) as workbook:
        for name, columns in sheets.items():
            workbook.start_sheet(name)
            workbook.write(_as_table(columns))
