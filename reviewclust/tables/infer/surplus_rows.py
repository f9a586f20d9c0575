"""Rows below the header that are no data: blank rows, repeated headers and totals."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools
from reviewclust.arrow import strings, to_arrow, to_numpy
from reviewclust.tables.cells import as_text, has_text
from reviewclust.tables.infer.spellings import is_value
from reviewclust.wording import counted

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
    """The rows that are neither blank nor the header again. The first column usually settles it."""
    blank = np.ones(len(table), dtype=bool)
    repeats = np.full(len(table), len(header) == table.num_columns)
    for position in range(table.num_columns):
        if not (blank.any() or repeats.any()):
            break
        texts = as_text(table[position])
        blank &= ~has_text(texts)
        if repeats.any():
            repeats &= to_numpy(pc.equal(texts, strings([header[position]])[0]))
    dropped["repeated header"] += int(repeats.sum())
    return ~(blank | repeats)


def _drop_totals(table: pa.Table, kept: Bools, dropped: Counter[str]) -> None:
    """Totals stand below the last row that holds a sentence among other cells."""
    for row in np.flatnonzero(kept)[::-1][:FOOTER_ROWS].tolist():
        cells = [cell for column in table.columns if (cell := (column[row].as_py() or "").strip())]
        if len(cells) > 1 and any(len(cell.split()) > 3 for cell in cells):
            return
        if _is_total(cells):
            kept[row] = False
            dropped["totals row"] += 1


def _notes(name: str, dropped: Counter[str]) -> list[str]:
    return [f"{name}: left out {counted(count, kind)}." for kind, count in dropped.items() if count]


def _only(table: pa.Table, kept: Bools) -> pa.Table:
    return table if kept.all() else table.filter(to_arrow(kept))


def data_rows(table: pa.Table, header: Sequence[str], name: str, left_out: list[str]) -> Bools:
    """Which rows of a whole table of text are data. With one column, a blank row is a blank review."""
    if table.num_columns == 1:
        return np.ones(len(table), dtype=bool)
    dropped: Counter[str] = Counter()
    kept = _filled_rows(table, header, dropped)
    _drop_totals(table, kept, dropped)
    left_out += _notes(name, dropped)
    return kept


def without_surplus(
    tables: Iterable[pa.Table], header: Sequence[str], name: str, left_out: list[str]
) -> Iterator[pa.Table]:
    """The data rows of a table that comes in parts. The last part is held back, since it may end in totals."""
    dropped: Counter[str] = Counter()
    held = None
    for table in tables:
        if table.num_columns > 1:
            table = _only(table, _filled_rows(table, header, dropped))
        if held is not None and len(table) < FOOTER_ROWS:
            both = pa.concat_tables([held, table])
            body = max(len(both) - FOOTER_ROWS, 0)
            held, table = both[:body], both[body:]
        if held is not None and len(held):
            yield held
        held = table
    left_out += _notes(name, dropped)
    if held is not None and len(held := _only(held, data_rows(held, header, name, left_out))):
        yield held
