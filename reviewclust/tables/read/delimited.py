"""CSV, TSV and their kin, parsed strictly."""

import csv
from collections.abc import Iterator, Sequence
from itertools import islice

import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.tables import limits
from reviewclust.tables.cells import TEXT, strings
from reviewclust.tables.infer.layout import FOOTER_ROWS, Layout, data_rows
from reviewclust.tables.infer.names import unique_names
from reviewclust.tables.input_table import CELL_BYTES, InputTable, chunks
from reviewclust.tables.read.decoding import TextFile
from reviewclust.tables.read.dialect import SEPARATORS, Dialect, find_dialect

# A quoted cell of this many lines, each shaped like a row, has swallowed rows.
SWALLOWED_LINES = 5
QUOTING_ADVICE = (
    'Put text in double quotes if it holds a separator or a line break, and write a quote in it as "".'
)


def _numbered_rows(
    text: TextFile, dialect: Dialect, layout: Layout, padded: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header, with the line that it starts on."""
    reader = dialect.reader(islice(text.lines(), dialect.skipped_lines, None), padded)
    first = dialect.skipped_lines + 1
    try:
        for position, row in enumerate(reader):
            following = dialect.skipped_lines + reader.line_num + 1
            if following - first >= SWALLOWED_LINES and _swallowed_rows(row, dialect, layout):
                raise csv.Error
            if position >= layout.start:
                yield first, row
            first = following
    except csv.Error as error:
        where = f"{text.name}, line {first}"
        if "field limit" in str(error):
            limits.check_cell(limits.CELL_CHARACTERS + 1, f"{where} (or a quote left open there)")
        if padded:
            raise InputError(
                f"{where}: a quote is not closed where its cell ends. {QUOTING_ADVICE}"
            ) from error
        # Allowing for spaces after quotes is slower, so only files that fail without it pay.
        yield from (item for item in _numbered_rows(text, dialect, layout, padded=True) if item[0] >= first)


def _swallowed_rows(row: list[str], dialect: Dialect, layout: Layout) -> bool:
    lines = [line for line in dialect.separator.join(row).split("\n") if line.strip()]
    if any(line.count(dialect.separator) != layout.width - 1 for line in lines):
        return False
    rows = sum(layout.has_values(line.split(dialect.separator)) for line in lines)
    return rows >= max(SWALLOWED_LINES, len(lines) / 2)


def _even_rows(text: TextFile, dialect: Dialect, layout: Layout) -> Iterator[list[str]]:
    """Rows of the table's width. Blank cells at a row's end may be added or dropped; nothing may shift."""
    width, blank_lines, usual_length = layout.width, 0, 0
    # A line that is no row is a footer if only such lines follow it.
    footer: list[tuple[int, list[str]]] = []

    def ragged(line: int, row: list[str]) -> InputError:
        count = f"{len(row)} field{'s' * (len(row) != 1)}"
        return InputError(
            f"{text.name}, line {line} has {count} where the table has {width}. {QUOTING_ADVICE}"
        )

    for line, row in _numbered_rows(text, dialect, layout):
        if not row or (len(row) != width and not "".join(row).strip()):
            blank_lines += 1
            continue
        usual_length = usual_length or len(row)
        if len(row) > width:
            ends_in_value = width - 1 in layout.value_columns and layout.fits(row)
            if "".join(row[width:]).strip() or not (len(row) == usual_length or ends_in_value):
                raise ragged(line, row)
            del row[width:]
        elif len(row) < width:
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


def open_delimited(text: TextFile, wanted: Sequence[str]) -> InputTable:
    dialect, layout = find_dialect(text, wanted)
    names = unique_names(layout.header or [""] * layout.width)
    schema = pa.schema([(name, TEXT) for name in names])
    form = (
        f"{SEPARATORS.get(dialect.separator, repr(dialect.separator))}-separated"
        if layout.width > 1
        else "one-column"
    )
    quotes = "" if dialect.quoted else ", with quotes read as plain text"
    notes = [f"{text.name} is {form} text in {text.encoding_name}{quotes}.", *layout.notes(text.name)]

    def batches() -> Iterator[pa.Table]:
        rows = data_rows(_even_rows(text, dialect, layout), layout, text.name, notes)
        for chunk in chunks(rows, lambda row: sum(map(len, row), CELL_BYTES * len(row))):
            yield pa.Table.from_arrays(
                [strings(column) for column in zip(*chunk, strict=True)], schema=schema
            )

    labels = dict(zip(names, layout.labels, strict=False))
    return InputTable(text.name, layout.header or names, schema, batches, notes, labels)
