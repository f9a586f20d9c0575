"""CSV, TSV and their kin, parsed strictly."""

import csv
import math
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Ints
from reviewclust.arrow import TEXT, to_arrow, to_numpy
from reviewclust.errors import InputError
from reviewclust.tables import input_table, limits
from reviewclust.tables.cells import as_text, has_text
from reviewclust.tables.infer.layout import FOOTER_ROWS, Layout, without_surplus
from reviewclust.tables.infer.names import unique_names
from reviewclust.tables.input_table import InputTable, typed_batches
from reviewclust.tables.read.decoding import TextFile, count_lines
from reviewclust.tables.read.dialect import NO_SEPARATOR, SEPARATORS, Dialect, find_dialect
from reviewclust.wording import counted

# A quoted cell of this many lines, each shaped like a row, has swallowed rows.
SWALLOWED_LINES = 5
QUOTING_ADVICE = (
    'Put text in double quotes if it holds a separator or a line break, and write a quote in it as "".'
)

# One row from the strict reader, or many from Arrow.
Rows: TypeAlias = list[str] | pa.Table


class _RowReader:
    """Reads a block with Arrow if its rows are plain, and otherwise strictly, row by row."""

    def __init__(self, text: TextFile, dialect: Dialect, layout: Layout, schema: pa.Schema) -> None:
        self.name, self.dialect, self.layout, self.schema = text.name, dialect, layout, schema
        self.blocks = text.blocks(input_table.BATCH_BYTES)
        # The number of the next line, and the lines of the current block that no row has taken.
        self.line = 1
        self.unread: deque[bytes] = deque()

    def __iter__(self) -> Iterator[tuple[int, Rows]]:
        """The rows below the header, with the line that they start on."""
        list(islice(self._lines(), self.dialect.skipped_lines))
        list(islice(self._strict_rows(), self.layout.start))
        while block := b"".join(self.unread) + next(self.blocks, b""):
            table, end = read_plain_rows(block, self.dialect, self.schema) or (None, 0)
            lines = count_lines(block) - count_lines(block[end:])
            if table is None or self._needs_strict_reading(table, lines):
                self.unread = deque(block.splitlines(keepends=True))
                yield from self._strict_rows(until=self.line + len(self.unread))
            else:
                yield self.line, table
                self.line, self.unread = self.line + lines, deque(block[end:].splitlines(keepends=True))

    def _lines(self) -> Iterator[str]:
        while True:
            self.unread = self.unread or deque(next(self.blocks, b"").splitlines(keepends=True))
            if not self.unread:
                return
            self.line += 1
            yield self.unread.popleft().decode()

    def _strict_rows(self, until: float = math.inf) -> Iterator[tuple[int, list[str]]]:
        """The rows that start before this line. The last may run on into the next block."""
        reader = self.dialect.reader(self._lines())
        try:
            while (first := self.line) < until and (row := next(reader, None)) is not None:
                if self.line - first >= SWALLOWED_LINES and self._has_swallowed_rows(row):
                    raise csv.Error
                yield first, row
        except csv.Error as error:
            where = f"{self.name}, line {first}"
            if "field limit" in str(error):
                raise limits.CELL.refusal(f"{where} (or a quote left open there)") from error
            raise InputError(
                f"{where}: a quote is not closed where its cell ends. {QUOTING_ADVICE}"
            ) from error

    def _needs_strict_reading(self, table: pa.Table, lines: int) -> bool:
        if self.layout.width == 1:
            # Arrow does not tell a blank line from "", and only the second is a review at the end.
            return not has_text(table[0][-1:]).all()
        if lines - len(table) < SWALLOWED_LINES - 2:
            return False
        breaks = sum(to_numpy(pc.count_substring(as_text(column), "\n")) for column in table.columns)
        tall = table.filter(to_arrow(np.asarray(breaks) >= SWALLOWED_LINES - 1))
        rows = zip(*(column.to_pylist() for column in tall.columns), strict=True)
        return any(map(self._has_swallowed_rows, rows))

    def _has_swallowed_rows(self, row: Sequence[str]) -> bool:
        """Whether two stray quotes have made one cell of the rows between them."""
        text = self.dialect.separator.join(row)
        lines = [line.split(self.dialect.separator) for line in text.split("\n") if line.strip()]
        if any(len(cells) != self.layout.width for cells in lines):
            return False
        return sum(map(self.layout.has_values, lines)) >= max(SWALLOWED_LINES, len(lines) / 2)


def _even_rows(reader: _RowReader, layout: Layout) -> Iterator[Rows]:
    """Rows of the table's width. Blank cells at a row's end may be added or dropped; nothing may shift."""
    width, blank_lines, usual_length = layout.width, 0, 0
    # A line that is no row is a footer if only such lines follow it.
    footer: list[tuple[int, list[str]]] = []

    def ragged(line: int, row: list[str]) -> InputError:
        fields = counted(len(row), "field")
        return InputError(
            f"{reader.name}, line {line} has {fields} where the table has {width}. {QUOTING_ADVICE}"
        )

    for line, row in reader:
        is_one = isinstance(row, list)
        if not row or (is_one and len(row) != width and not "".join(row).strip()):
            blank_lines += is_one
            continue
        length = len(row) if is_one else width
        usual_length = usual_length or length
        if length > width:
            ends_in_value = width - 1 in layout.value_columns and layout.fits(row)
            if "".join(row[width:]).strip() or not (len(row) == usual_length or ends_in_value):
                raise ragged(line, row)
            del row[width:]
        elif length < width:
            if len(row) == 1 or not layout.fits(row):
                footer.append((line, row))
                if len(footer) > FOOTER_ROWS:
                    raise ragged(*footer[0])
                continue
            row += [""] * (width - len(row))
        if footer:
            raise ragged(*footer[0])
        if blank_lines and width == 1:
            yield from ([""] for _ in range(blank_lines))
        blank_lines = 0
        yield row
    for _, row in footer:
        yield row + [""] * (width - len(row))


def _as_tables(rows: Iterator[Rows], schema: pa.Schema) -> Iterator[pa.Table]:
    for is_one, run in groupby(rows, lambda row: isinstance(row, list)):
        if is_one:
            yield from typed_batches(run, schema)
        else:
            yield from run


def open_delimited(text: TextFile, wanted: Sequence[str]) -> InputTable:
    dialect, layout = find_dialect(text, wanted)
    names = unique_names(layout.header or [""] * layout.width)
    schema = pa.schema([(name, TEXT) for name in names])
    separator = SEPARATORS.get(dialect.separator, repr(dialect.separator))
    form = f"{separator}-separated" if layout.width > 1 else "one-column"
    quotes = "" if dialect.quoted else ", with quotes read as plain text"
    note = f"{text.name} is {form} text in {text.encoding_name}{quotes}."
    left_out = layout.left_out(text.name, {})

    def batches() -> Iterator[pa.Table]:
        rows, dropped = _even_rows(_RowReader(text, dialect, layout, schema), layout), Counter[str]()
        yield from without_surplus(_as_tables(rows, schema), layout.header, dropped)
        left_out.extend(note for note in layout.left_out(text.name, dropped) if note not in left_out)

    labels = dict(zip(names, layout.labels, strict=False))
    notes = [note, *layout.notes(text.name)]
    return InputTable(text.name, layout.header or names, schema, batches, notes, left_out, labels)


# Arrow's reader, for the stretches of a file where it gives what the strict reader would.
# It is many times faster, but passes over stray quotes and cannot mend or name an uneven row.

# Arrow parses long cells nearly twice as fast once it has seen a part of them.
PART_BYTES = 1 << 18
# Arrow needs a separator even for one column. A text that holds this one makes its row uneven.
UNIT_SEPARATOR = "\x1f"


def _end_of_rows(block: bytes, quotes: Ints) -> int:
    """The position after the last line end that is outside quotes."""
    end = len(block)
    while (count := int(np.searchsorted(quotes, end))) % 2:
        end = block.rfind(b"\n", 0, quotes[count - 1]) + 1
    return end


def _quotes_enclose_cells(content: Ints, quotes: Ints, separator: str) -> bool:
    """Whether each quote opens a cell, closes one, or is doubled inside one."""
    is_edge = np.zeros(256, dtype=bool)
    is_edge[list(f'{separator}"\r\n'.encode())] = True
    opening, closing = quotes[0::2], quotes[1::2]
    # At either end of the block, clipping makes a quote its own neighbour.
    neighbours = content.take(np.concatenate([opening - 1, closing + 1]), mode="clip")
    return bool(is_edge[neighbours].all())


def read_plain_rows(block: bytes, dialect: Dialect, schema: pa.Schema) -> tuple[pa.Table, int] | None:
    """The whole rows at the start of a block, and their length in bytes. None unless all are plain."""
    from pyarrow import csv

    separator = UNIT_SEPARATOR if dialect.separator == NO_SEPARATOR else dialect.separator
    # Older releases of Arrow overlook a separator that closely follows a null byte.
    if dialect.backslashes or dialect.spaced or not separator.isascii() or b"\0" in block:
        return None
    content, end = np.frombuffer(block, np.uint8), len(block)
    if dialect.quoted:
        quotes = np.flatnonzero(content == ord('"'))
        end = _end_of_rows(block, quotes)
        if not _quotes_enclose_cells(content, quotes[quotes < end], separator):
            return None
    if not 0 < end <= limits.CELL.most:
        return None
    parsing = csv.ParseOptions(
        delimiter=separator,
        quote_char='"' if dialect.quoted else False,
        newlines_in_values=True,
        ignore_empty_lines=len(schema) > 1,
    )
    conversion = csv.ConvertOptions(column_types=schema, check_utf8=False)
    # In parts, Arrow refuses a row that is longer than one, and drops half of a quoted CRLF that lies across two.
    for size in (PART_BYTES, end + 1):
        if ord("\r") not in content[size - 1 : end : size]:
            reading = csv.ReadOptions(use_threads=False, block_size=size, column_names=schema.names)
            with suppress(pa.ArrowInvalid):
                table = csv.read_csv(pa.BufferReader(pa.py_buffer(block)[:end]), reading, parsing, conversion)
                return table.combine_chunks(), end
    return None
