"""Where the table is in a grid of cells: below titles, under its header, above its totals."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reviewclust.tables.names import recognised
from reviewclust.tables.spellings import is_missing, is_value

SAMPLE_ROWS = 200
HEADER_ROWS = 30
FOOTER_ROWS = 5
TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|итого|合计|合計|(average|mean) (rating|score)):?"
)
AVERAGE = re.compile(r"(average|avg|mean|moyenne|mittelwert|durchschnitt|promedio|平均):?")

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    # Empty if the table has none.
    header: list[str]
    width: int
    # Position of the first row of data.
    start: int
    # Columns of numbers, dates or ratings.
    value_columns: list[int]
    labels: Sequence[str] = ()

    def fits(self, row: Row) -> bool:
        """Whether the row has no words where values belong."""
        cells = (row[column] for column in self.value_columns if column < len(row))
        return all(is_missing(cell) or is_value(cell) for cell in cells)

    def notes(self, name: str) -> list[str]:
        notes = [] if self.header else [f"{name} has no header row, so its columns are numbered."]
        if extra := self.start - bool(self.header):
            notes.append(f"{name}: {extra} title, blank or extra header row(s) above the data were left out.")
        return notes


def filled_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if cell.strip()]


def _value_columns(rows: Sequence[Row]) -> list[int]:
    filled: Counter[int] = Counter()
    values: Counter[int] = Counter()
    for row in rows:
        for column, cell in enumerate(row):
            if not is_missing(cell):
                filled[column] += 1
                values[column] += is_value(cell)
    return [column for column in sorted(filled) if values[column] >= 0.5 * filled[column]]


def _find_header(rows: Sequence[Row], width: int, values: list[int], wanted: Sequence[str]) -> int | None:
    """The most name-like row near the top that has no data above it."""
    best, best_rank, data_above = None, (-1, 0), False
    for position, row in enumerate(rows[:HEADER_ROWS]):
        filled = filled_columns(row)
        known = recognised(row, wanted)
        # One filled cell is a title, unless it stands beside an unnamed index.
        if len(filled) < 2 and not (filled == [1] and width == 2 and known):
            continue
        among_values = [is_value(row[column]) for column in filled if column in values]
        is_prose = any(len(cell) > 80 and not re.search("[?:]", cell) for cell in row)
        if known < 2 and (any(among_values) or (is_prose and not known)) and not (known and position == 0):
            data_above = data_above or 2 * len(filled) > width
        elif known >= 2 or not data_above or (known and not filled_columns(rows[position - 1])):
            if known or among_values or not values:
                rank = (known, len(filled) if values else int(2 * len(filled) > width))
                if rank > best_rank:
                    best, best_rank = position, rank
            # Below a header, only a row of known names can displace it.
            data_above = data_above or (best is not None and not among_values)
    return best


def _one_column_layout(rows: Sequence[Row], wanted: Sequence[str]) -> Layout:
    """Any line could be a review, so only a known name or an identifier counts as a header."""
    top = [(position, row[0]) for position, row in enumerate(rows[:5]) if row and row[0].strip()]
    ranks = [recognised([cell], wanted) for _, cell in top]
    if top:
        position, name = top[ranks.index(max(ranks))]
        if max(ranks) or re.fullmatch(r"[A-Za-z]+(_\w+|\d+)", name.strip()):
            return Layout([name], 1, position + 1, [])
    return Layout([], 1, 0, [])


def find_layout(rows: Sequence[Row], wanted: Sequence[str]) -> Layout:
    """The layout of a table, from its first rows. `wanted` names columns that the user expects."""
    extents = [filled[-1] + 1 for row in rows if (filled := filled_columns(row))]
    if max(extents, default=1) == 1:
        return _one_column_layout(rows, wanted)
    width = Counter(extent for extent in extents if extent > 1).most_common(1)[0][0]
    values = _value_columns(rows[-30:])
    labels: Row = ()
    # Qualtrics writes column codes, then the questions, then import identifiers.
    last = next((n for n in (1, 2) if n < len(rows) and '{"ImportId"' in "".join(rows[n][:1])), None)
    if last:
        first: int | None = 0
        labels = rows[last - 1]
    else:
        first = last = _find_header(rows, width, values, wanted)
    if first is None or last is None:
        start = next(n for n, row in enumerate(rows) if len(row) >= width and filled_columns(row)[1:])
        start = start if any(len(row) < width for row in rows[:start]) else 0
        length = Counter(len(row) for row in rows if len(row) > 1).most_common(1)[0][0]
        return Layout([], min(length, max(extents)), start, values)
    # A trailing separator makes a column with no name and no cells.
    header = list(rows[first][: max(extents)])
    values = [column for column in _value_columns(rows[last + 1 :][-30:]) if column < len(header)]
    return Layout(header, len(header), last + 1, values, labels)


def _is_total(row: Sequence[Any]) -> bool:
    label, *rest = [text for cell in row if (text := str(cell).strip().lower())]
    if not rest or not all(map(is_value, rest)):
        return False
    # "Average" is also a review, but not one rated 3.27.
    is_mean = AVERAGE.fullmatch(label) and (
        ":" in label or any(re.search(r"[.,]\d*[1-46-9]", c) for c in rest)
    )
    return bool(TOTAL.fullmatch(label) or is_mean)


def data_rows(rows: Iterable[list[Any]], layout: Layout, name: str, notes: list[str]) -> Iterator[list[Any]]:
    """The rows below the header without blank rows, repeated headers and totals.

    In a table of one column a blank row is a blank review, and stays.
    """
    if layout.width == 1:
        yield from rows
        return
    held: deque[list[Any]] = deque()
    repeats = 0
    for row in rows:
        if row == layout.header:
            repeats += 1
        elif any(str(cell).strip() for cell in row):
            held.append(row)
            if len(held) > FOOTER_ROWS:
                yield held.popleft()
    footer = [row for row in held if not _is_total(row)]
    yield from footer
    for count, what in ((repeats, "repeated header"), (len(held) - len(footer), "totals")):
        if count:
            notes.append(f"{name}: {count} {what} row(s) were left out.")
