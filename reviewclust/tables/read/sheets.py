"""The sheets of a workbook."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import pyarrow as pa

from reviewclust.arrow import TEXT
from reviewclust.tables import limits
from reviewclust.tables.cells import field_for, kinds_of, spell, typed_array
from reviewclust.tables.infer.layout import SAMPLE_ROWS, data_rows, find_layout
from reviewclust.tables.infer.names import unique_names
from reviewclust.tables.input_table import InputTable, typed_batches
from reviewclust.tables.read.files import File
from reviewclust.tables.read.workbook_scan import Merged, WorkbookScan, scan_workbook, unreadable_workbook


def _typed(cell: Any) -> Any:
    # A workbook stores every number as a float.
    return int(cell) if type(cell) is float and cell.is_integer() else None if cell == "" else cell


def grid_table(
    name: str, grid: Sequence[list[Any]], wanted: Sequence[str], note: str, merged: Sequence[Merged] = ()
) -> InputTable | None:
    """The table in a rectangle of typed cells, where "" is empty. None if all are."""
    used = [c for c in range(len(grid[0]) if grid else 0) if any(row[c] != "" for row in grid)]
    if not used:
        return None
    limits.COLUMNS.check(len(used), name)
    layout = find_layout([[spell(_typed(row[c])) for c in used] for row in grid[:SAMPLE_ROWS]], wanted)
    # A cell merged down several rows shows in each of them.
    for (top, left), (bottom, _) in merged:
        if top >= layout.start and 0 <= left < len(grid[0]):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    body = grid[layout.start :]
    columns = [[_typed(row[c]) for row in body] for c in used]
    header = layout.header + [""] * (len(used) - len(layout.header))
    names, dropped = unique_names(header), Counter[str]()
    texts = pa.Table.from_arrays([typed_array(column, TEXT) for column in columns], names)
    # Types are chosen without the totals, whose labels stand among numbers.
    kept = data_rows(texts, layout.header, dropped).tolist()
    columns = [list(compress(column, kept)) for column in columns]
    schema = pa.schema(map(field_for, names, map(kinds_of, columns)))

    def batches() -> Iterator[pa.Table]:
        return typed_batches(zip(*columns, strict=True), schema)

    notes, labels = [note, *layout.notes(name)], dict(zip(names, layout.labels, strict=False))
    left_out = layout.left_out(name, dropped)
    return InputTable(name, header if layout.header else names, schema, batches, notes, left_out, labels)


def _as_shown(workbook: Any, name: str, scan: WorkbookScan) -> tuple[list[list[Any]], list[Merged]]:
    """A sheet's cells as its user sees them, and its merged ranges within that grid."""
    from python_calamine import CellError

    sheet = workbook.get_sheet_by_name(name, load_merged_cells=scan.merged is None)
    grid = sheet.to_python(preserve_errors=True)
    for cells in grid:
        if CellError in map(type, cells):
            cells[:] = [cell.value if type(cell) is CellError else cell for cell in cells]
    top, left = sheet.start or (0, 0)
    for row, column in scan.percentages[name]:
        if 0 <= row - top < len(grid) and 0 <= column - left < len(grid[0]):
            cells = grid[row - top]
            if type(cells[column - left]) in (int, float):
                cells[column - left] = f"{cells[column - left] * 100:.15g}%"
    ranges = sheet.merged_cell_ranges if scan.merged is None else scan.merged[name]
    return grid, [((a - top, b - left), (c - top, d - left)) for (a, b), (c, d) in ranges]


def open_sheets(file: File, wanted: Sequence[str]) -> list[InputTable]:
    """Every visible sheet that has content."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = file.whole()
    tables, hidden = [], []
    try:
        scan = scan_workbook(content, file.name)
        content.seek(0)
        with CalamineWorkbook.from_filelike(content) as workbook:
            for sheet in workbook.sheets_metadata:
                name = f"{file.name} (sheet {sheet.name!r})"
                if sheet.visible != SheetVisibleEnum.Visible:
                    hidden.append(f"{name} was left out: it is hidden.")
                elif sheet.typ == SheetTypeEnum.WorkSheet:
                    grid, merged = _as_shown(workbook, sheet.name, scan)
                    if table := grid_table(name, grid, wanted, f"{name} was read.", merged):
                        tables.append(table)
    except (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, ParseError) as error:
        raise unreadable_workbook(file.name, error) from error
    for table in tables:
        table.left_out += hidden
    return tables
