"""The sheets of a workbook."""

import zipfile
import zlib
from collections.abc import Sequence
from typing import Any
from xml.parsers.expat import ExpatError

import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.tables import limits
from reviewclust.tables.cells import field_for, kind_of, spell
from reviewclust.tables.infer.layout import SAMPLE_ROWS, data_rows, find_layout
from reviewclust.tables.infer.names import unique_names
from reviewclust.tables.input_table import InputTable, typed_batches
from reviewclust.tables.read.files import File
from reviewclust.tables.read.sheet_sizes import check_size


def _typed(cell: Any) -> Any:
    # A workbook stores every number as a float.
    return int(cell) if type(cell) is float and cell.is_integer() else None if cell == "" else cell


def grid_table(
    name: str, grid: Sequence[Sequence[Any]], wanted: Sequence[str], note: str
) -> InputTable | None:
    """The table in a rectangle of typed cells, where "" is empty. None if all are."""
    used = [c for c in range(len(grid[0]) if grid else 0) if any(row[c] != "" for row in grid)]
    if not used:
        return None
    limits.check_columns(len(used), name)
    grid = [[row[c] for c in used] for row in grid]
    layout = find_layout([[spell(_typed(cell)) for cell in row] for row in grid[:SAMPLE_ROWS]], wanted)
    notes = [note, *layout.notes(name)]
    body = data_rows((list(row) for row in grid[layout.start :]), layout, name, notes)
    rows = [[_typed(cell) for cell in row] for row in body]
    header = layout.header + [""] * (len(used) - len(layout.header))
    names = unique_names(header)
    schema = pa.schema([field_for(n, {kind_of(row[c]) for row in rows}) for c, n in enumerate(names)])
    labels = dict(zip(names, layout.labels, strict=False))
    return InputTable(
        name, header if layout.header else names, schema, lambda: typed_batches(rows, schema), notes, labels
    )


def open_sheets(file: File, wanted: Sequence[str]) -> list[InputTable]:
    """Every visible sheet that has content."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = file.whole()
    sources = []
    try:
        if file.head().startswith(b"PK"):
            check_size(content, file.name)
            content.seek(0)
        with CalamineWorkbook.from_filelike(content) as workbook:
            for sheet in workbook.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                    name = f"{file.name} (sheet {sheet.name!r})"
                    grid = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
                    sources.append(grid_table(name, grid, wanted, f"{name} was read."))
    except (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError) as error:
        raise InputError(
            f"Cannot read {file.name} as a workbook: {error}. Save it as XLSX or CSV, with no password."
        ) from error
    return [source for source in sources if source]
