"""Where the table is in a grid of cells: below titles, under its header, above its totals."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools
from reviewclust.arrow import strings, to_arrow, to_numpy
from reviewclust.tables.cells import as_text, has_text
from reviewclust.tables.infer.names import TEXT_COLUMN, NameFit, name_key, recognised
from reviewclust.tables.infer.spellings import is_missing, is_value, means_no_answer
from reviewclust.wording import counted

SAMPLE_ROWS = 200
HEADER_ROWS = 30
DETAIL_ROWS = 10
PARAGRAPH_WORDS = 40
IDENTIFIER = re.compile(r"[A-Za-z]+_\w+|[A-Za-z]{1,3}\d+|[Ii]nput|[Dd]escription|[Mm]essage|[Rr]esponse")
SURVEY_CODE = re.compile(r"Q(ID)?\d[\w.#]*")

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
    # A survey's questions, if they stand below a header of codes.
    labels: Sequence[str] = ()

    def fits(self, row: Row) -> bool:
        """Whether the row has no words where values belong."""
        cells = (row[column] for column in self.value_columns if column < len(row))
        return all(is_missing(cell) or is_value(cell) for cell in cells)

    def has_values(self, row: Row) -> bool:
        """Stronger than `fits`, which a line of prose that ends in a comma also does."""
        return self.fits(row) and any(is_value(row[c]) for c in self.value_columns if c < len(row))

    def notes(self, name: str) -> list[str]:
        return [] if self.header else [f"{name} has no header row, so its columns are numbered."]

    def left_out(self, name: str, dropped: Mapping[str, int]) -> list[str]:
        """Notes on the rows above the data, and on those that were `dropped` from among it, by kind."""
        counts = {"title, blank or extra header row": self.start - bool(self.header), **dropped}
        return [f"{name}: left out {counted(count, kind)}." for kind, count in counts.items() if count]


def filled_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if cell.strip()]


def _value_columns(rows: Sequence[Row], share: float) -> list[int]:
    """The columns in which this share of the filled cells are numbers, dates or ratings."""
    columns = []
    for column, cells in enumerate(zip_longest(*rows, fillvalue="")):
        filled = [cell for cell in cells if not is_missing(cell)]
        values = [cell for cell in filled if is_value(cell)]
        # Words such as "good" rate only in a column of little else; elsewhere they are reviews.
        numbers = sum(not cell.replace(" ", "").isalpha() for cell in values)
        if filled and (numbers >= share * len(filled) or len(values) >= max(0.9 * len(filled), 3)):
            columns.append(column)
    return columns


def _is_sentence(cell: str, least_words: int) -> bool:
    """Long headers are questions or prompts."""
    return len(cell.split()) >= least_words and not re.search("[?:]", cell)


def _is_data(row: Row, below: Sequence[Row], values: set[int], known: int) -> bool:
    """Whether a row is a review, not a header. It has `known` usual names; `values` are the value columns."""
    filled = filled_columns(row)

    def is_like_those_below(c: int) -> bool:
        """A word such as "recommended" is a rating among words, and a name above numbers alone."""
        words_below = (other[c][:1].isalpha() for other in below if c < len(other) and is_value(other[c]))
        return is_missing(row[c]) or (
            is_value(row[c]) and (not row[c].isalpha() or not below or any(words_below))
        )

    if over_values := [row[c] for c in filled if c in values]:
        if any(is_like_those_below(c) for c in filled if c in values):
            return True
        # A phrase above a column of numbers is a survey's prompt, so its neighbours may be long too.
        is_as_wide = not below or len(row) == len(below[0])
        if is_as_wide and any(len(cell.split()) >= 3 for cell in over_values):
            return False
    elif not known and any(c < len(row) for c in values):
        return True
    if values or known:
        return any(_is_sentence(cell, 15) for cell in row)
    # A name does not recur in its own column, as an author or a product does.
    recurs = bool(row[0]) and any(other[:1] == row[:1] and other != row for other in below)
    is_paragraph = any(len(cell.split()) >= PARAGRAPH_WORDS and cell[-1] not in "?:" for cell in row)
    return recurs or is_paragraph or any(_is_sentence(cell, 3) for cell in row)


def _find_header(rows: Sequence[Row], width: int, values: set[int], wanted: Sequence[str]) -> int | None:
    """The first row that could be a header, unless a later one shows it to be a title or export detail."""
    best, best_known, best_filled = None, 0, 0
    data_above, blocks = False, 0
    for position, row in enumerate(rows[:HEADER_ROWS]):
        filled = filled_columns(row)
        opens_block = bool(filled) and not (position and filled_columns(rows[position - 1]))
        blocks += opens_block
        known = recognised(row, wanted)
        # One filled cell is a title, unless it stands beside an unnamed index.
        if len(filled) < 2 and not (filled == [1] and width == 2 and known):
            continue
        if known >= 2:
            # A row of data may spell names, such as "Star" and "comment", but it has its rating too.
            is_rated = data_above and any(is_value(row[c]) for c in filled if c in values)
            displaces = known > best_known and not is_rated
        elif row[0].startswith("# "):
            continue
        elif not (known and position == 0) and _is_data(row, rows[position + 1 :], values, known):
            data_above = data_above or 2 * len(filled) > width
            continue
        elif opens_block and blocks == 2 and position <= DETAIL_ROWS and (values or known):
            # Export details stand in a block of their own, above a blank row.
            displaces = known >= best_known
        elif data_above or best is None:
            displaces = not data_above
        else:
            # A title or a heading over several columns stands right above a fuller row.
            is_fuller = len(filled) > best_filled if values else len(filled) > 2 * best_filled
            displaces = position == best + 1 and (known, is_fuller) > (best_known, False)
        if displaces:
            best, best_known, best_filled = position, known, len(filled)
    return best


def _one_column_layout(rows: Sequence[Row], wanted: Sequence[str]) -> Layout:
    """Any line could be a review, so only a known name or an identifier counts as a header."""
    top = [(position, row[0]) for position, row in enumerate(rows[:5]) if row and row[0].strip()]
    # A title is set off from the header by a blank row.
    top = [(n, name) for n, name in top if n == 0 or not filled_columns(rows[n - 1])]
    asked = [(position, name) for position, name in top if name_key(name) in map(name_key, wanted)]
    known = [(position, name) for position, name in top if TEXT_COLUMN.fit(name) == NameFit.WHOLE]
    coded = [(position, name) for position, name in top[:1] if IDENTIFIER.fullmatch(name.strip())]
    for position, name in asked or known or coded:
        return Layout([name], 1, position + 1, [])
    return Layout([], 1, 0, [])


def _is_import_row(row: Row) -> bool:
    return bool(row) and row[0].startswith(('{"ImportId"', "{'ImportId'"))


def _is_second_header(header: Row, row: Row, below: Sequence[Row], values: set[int]) -> bool:
    """Qualtrics writes codes, then questions, then import identifiers; SurveyMonkey adds kinds of answer."""
    if len(row) != len(header) or row == header:
        return False
    if "Open-Ended Response" in row or _is_import_row(row):
        return True
    if len(filled_columns(header)) < 2 or not any(map(SURVEY_CODE.fullmatch, header)):
        return False
    over_values = [row[column] for column in values if column < len(row)]
    if over_values:
        # An answer such as "Don't know" or "Very poor - 1" is no question.
        answers = {other[column] for other in below for column in values if column < len(other)}
        is_asked = len(over_values) > 1 or " " in over_values[0].strip()
        return is_asked and not any(is_value(c) or means_no_answer(c) or c in answers for c in over_values)
    restates = any(name and name_key(name) == name_key(cell) for name, cell in zip(header, row, strict=True))
    return restates or all(cell.rstrip().endswith("?") for cell in row)


def find_layout(rows: Sequence[Row], wanted: Sequence[str]) -> Layout:
    """The layout of a table, from its first rows. `wanted` names columns that the user expects."""
    extents = [filled[-1] + 1 for row in rows if (filled := filled_columns(row))]
    if max(extents, default=1) == 1:
        return _one_column_layout(rows, wanted)
    width = Counter(extent for extent in extents if extent > 1).most_common(1)[0][0]
    values = set(_value_columns(rows[-30:], 0.5))
    first: int | None
    labels: Row = ()
    if len(rows) > 1 and _is_second_header(rows[0], rows[1], rows[2:], values):
        first, start = 0, 2 + any(map(_is_import_row, rows[2:3]))
        labels = () if "Open-Ended Response" in rows[1] or _is_import_row(rows[1]) else rows[1]
    elif (first := _find_header(rows, width, values, wanted)) is not None:
        start = first + 1
    else:
        length = Counter(len(row) for row in rows if len(row) > 1).most_common(1)[0][0]
        return Layout([], min(length, max(extents)), 0, sorted(values))
    # A trailing separator makes a column with no name and no cells.
    header = list(rows[first][: max(extents)])
    below = [column for column in _value_columns(rows[start:][-30:], 0.7) if column < len(header)]
    return Layout(header, len(header), start, below, labels)


# Rows below the header that are no data: blank rows, repeated headers and totals

FOOTER_ROWS = 5
TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|totale|totaal|итого|合计|合計|(average|mean) (rating|score)):?"
)
AVERAGE = re.compile(r"(average|avg|mean|moyenne|mittelwert|durchschnitt|promedio|平均):?")


def _is_total(cells: Sequence[str]) -> bool:
    label, *rest = map(str.lower, cells)
    if label == "```":  # The end of a table pasted from Markdown.
        return True
    if not rest or not all(map(is_value, rest)):
        return False
    # "Average" is also a review, but not one rated 3.27.
    is_mean = AVERAGE.fullmatch(label) and (
        ":" in label or any(re.search(r"[.,]\d*[1-46-9]", c) for c in rest)
    )
    return bool(TOTAL.fullmatch(label) or is_mean)


def _filled_rows(table: pa.Table, header: Sequence[str], dropped: Counter[str]) -> Bools:
    """The rows that are neither blank nor the header again. With one column, a blank row is a blank review."""
    blank = np.full(len(table), table.num_columns > 1)
    repeats = blank & (len(header) == table.num_columns)
    for position, texts in enumerate(map(as_text, table.columns)):
        blank &= ~has_text(texts)
        if repeats.any():
            repeats &= to_numpy(pc.equal(texts, strings([header[position]])[0]))
        if not (blank | repeats).any():  # The first column usually settles it.
            break
    dropped["repeated header"] += int(repeats.sum())
    return ~(blank | repeats)


def data_rows(table: pa.Table, header: Sequence[str], dropped: Counter[str]) -> Bools:
    """Which rows of a table of text, or of its end, are data. Headers and totals are counted in `dropped`."""
    kept = _filled_rows(table, header, dropped)
    # Totals stand below the last row that holds a sentence among other cells.
    for row in np.flatnonzero(kept)[::-1][:FOOTER_ROWS].tolist() if table.num_columns > 1 else ():
        cells = [cell for column in table.columns if (cell := (column[row].as_py() or "").strip())]
        if len(cells) > 1 and any(len(cell.split()) > 3 for cell in cells):
            break
        if _is_total(cells):
            kept[row] = False
            dropped["totals row"] += 1
    return kept


def _only(table: pa.Table, kept: Bools) -> pa.Table:
    return table if kept.all() else table.filter(to_arrow(kept))


def without_surplus(
    tables: Iterable[pa.Table], header: Sequence[str], dropped: Counter[str]
) -> Iterator[pa.Table]:
    """The data rows of a table that comes in parts. The last part is held back, since it may end in totals."""
    held = None
    for table in tables:
        table = _only(table, _filled_rows(table, header, dropped))
        if held is not None and len(table) < FOOTER_ROWS:
            both = pa.concat_tables([held, table])
            body = max(len(both) - FOOTER_ROWS, 0)
            held, table = both[:body], both[body:]
        if held:
            yield held
        held = table
    if held and (held := _only(held, data_rows(held, header, dropped))):
        yield held
