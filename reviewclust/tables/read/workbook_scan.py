"""What calamine does not tell of a workbook: how far it would expand, and which numbers show as percentages.

Calamine allocates a sheet's whole rectangle and copies shared texts, so a small file could fill memory.
"""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from io import BytesIO, StringIO
from itertools import product
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.errors import InputError
from reviewclust.tables import limits

# The address of a cell that has content.
FILLED_CELL = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*(?<!/)>""")
# pandas writes character references that strict XML forbids, and only lengths matter here.
WITHOUT_ESCAPES = bytes.maketrans(b"&", b"_")
SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]|\Z")
SHARED_USE = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<""")
PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}

# A cell's row and column, from 0, and the first and last cell of a merged range.
Place = tuple[int, int]
Merged = tuple[Place, Place]


@dataclass
class WorkbookScan:
    """By sheet name."""

    percentages: defaultdict[str, list[Place]] = field(default_factory=lambda: defaultdict(list))
    # None where calamine tells it.
    merged: defaultdict[str, list[Merged]] | None = None


def unreadable_workbook(name: str, error: Exception) -> InputError:
    return InputError(f"Cannot read {name} as a workbook: {error}. Save it as XLSX or CSV, with no password.")


def _is_percent(number_format: str) -> bool:
    """A quoted or escaped % is only printed, and does not multiply by 100."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _shared_sizes(archive: zipfile.ZipFile) -> Ints:
    """The bytes of each text that the workbook stores once for many cells, and a final 0."""
    parts = [part for part in archive.namelist() if part.lower().endswith("sharedstrings.xml")]
    content = b"".join(map(archive.read, parts))
    starts = np.fromiter((found.start() for found in SHARED_TEXT.finditer(content)), np.intp)
    return np.diff(starts, append=len(content))


class _OdsMeter:
    """Follows an ODS file, where a row or a cell may be marked as repeated any number of times."""

    def __init__(self, name: str) -> None:
        self.name, self.parser = name, expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.CharacterDataHandler = self.start, self.text
        self.size = self.row = self.column = self.width = 0
        self.rows = self.columns = 1
        self.merged: defaultdict[str, list[Merged]] = defaultdict(list)
        self.scan = WorkbookScan(merged=self.merged)
        self.sheet = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.row, self.width, self.sheet = 0, 0, attributes.get("table:name", "")
        elif tag == "table:table-row":
            self.rows = int(attributes.get("table:number-rows-repeated", 1))
            self.row, self.column = self.row + self.rows, 0
        elif tag.endswith("table-cell"):
            self.columns = int(attributes.get("table:number-columns-repeated", 1))
            self.column += self.columns
            if "office:value-type" in attributes:
                self.width = max(self.width, self.column)
                limits.SHEET.check(self.row * self.width, self.name)
                self.text(attributes.get("office:string-value", ""))
            if attributes.get("office:value-type") == "percentage":
                rows = range(self.row - self.rows, self.row)
                columns = range(self.column - self.columns, self.column)
                self.scan.percentages[self.sheet] += product(rows, columns)
            if (height := int(attributes.get("table:number-rows-spanned", 1))) > 1:
                top, left = self.row - self.rows, self.column - self.columns
                self.merged[self.sheet].append(((top, left), (top + height - 1, left)))
        elif tag == "text:s":
            self.add(int(attributes.get("text:c", 1)))

    def text(self, content: str) -> None:
        self.add(len(content.strip()))

    def add(self, characters: int) -> None:
        self.size += characters * self.rows * self.columns
        limits.WHOLE.check(self.size, self.name)


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[dict[str, str]]:
    """The attributes of some elements of a part, without namespaces."""
    found = ElementTree.fromstring(archive.read(part)).findall(path) if part in archive.namelist() else []
    return [{key.rpartition("}")[2]: value for key, value in element.items()} for element in found]


def _percent_cell(archive: zipfile.ZipFile) -> re.Pattern[bytes] | None:
    """A pattern for the address of an XLSX cell whose style shows a percentage."""
    own = _elements(archive, "xl/styles.xml", "{*}numFmts/*")
    formats = PERCENT_FORMATS | {each.get("numFmtId", ""): each.get("formatCode", "") for each in own}
    styles = enumerate(_elements(archive, "xl/styles.xml", "{*}cellXfs/*"))
    numbers = "|".join(
        str(n) for n, style in styles if _is_percent(formats.get(style.get("numFmtId", ""), ""))
    )
    pattern = (
        rf"""<(?:\w+:)?c(?=[^<>]*\ss=["'](?:{numbers})["'])[^<>]*\sr=["']([A-Z]{{1,3}})(\d{{1,9}})["']"""
    )
    return re.compile(pattern.encode()) if numbers else None


def _scan_xlsx(archive: zipfile.ZipFile, name: str, size: int) -> WorkbookScan:
    links = {
        each.get("Id"): each.get("Target", "")
        for each in _elements(archive, "xl/_rels/workbook.xml.rels", "*")
    }
    sheets = {
        links.get(each.get("id"), "").rpartition("/")[2]: each.get("name", "")
        for each in _elements(archive, "xl/workbook.xml", "{*}sheets/*")
    }
    shared, percent_cell, scan = _shared_sizes(archive), _percent_cell(archive), WorkbookScan()
    size -= int(shared.sum())
    for part in archive.namelist():
        if "worksheets/" not in part:
            continue
        height, letters, block = 0, {b"A"}, b""
        shown = scan.percentages[sheets.get(part.rpartition("/")[2], "")]
        with archive.open(part) as stream:
            while more := stream.read(1 << 20):
                cells = FILLED_CELL.findall(block := block[-200:] + more)
                uses = np.fromiter(map(int, SHARED_USE.findall(block)), np.intp)
                limits.WHOLE.check(size := size + int(shared.take(uses, mode="clip").sum()), name)
                letters.update(column for column, _ in cells)
                height = max([height, *(int(row) for _, row in cells)])
                found = percent_cell.findall(block) if percent_cell else []
                shown += [(int(row) - 1, _column_number(column) - 1) for column, row in found]
        limits.SHEET.check(height * max(map(_column_number, letters)), name)
    return scan


def _scan_xls(content: BytesIO, name: str) -> WorkbookScan:
    """xlrd keeps only the cells that exist, and each shared text once."""
    import xlrd

    options = {
        "on_demand": True,
        "ragged_rows": True,
        "formatting_info": True,
        "ignore_workbook_corruption": True,
    }
    scan, size, cells = WorkbookScan(), 0, 0
    try:
        book = xlrd.open_workbook(file_contents=content.getvalue(), logfile=StringIO(), **options)
        formats = {key for key, each in book.format_map.items() if _is_percent(each.format_str or "")}
        styles = {number for number, style in enumerate(book.xf_list) if style.format_key in formats}
        for number in range(book.nsheets):
            sheet = book.sheet_by_index(number)
            # Calamine loads every sheet of an XLS file at once.
            limits.SHEET.check(cells := cells + sheet.nrows * sheet.ncols, name)
            shown = scan.percentages[sheet.name]
            for row in range(sheet.nrows):
                size += sum(len(value) for value in sheet.row_values(row) if type(value) is str)
                columns = range(sheet.row_len(row) if styles else 0)
                shown += [(row, column) for column in columns if sheet.cell_xf_index(row, column) in styles]
            limits.WHOLE.check(size, name)
            book.unload_sheet(number)
    except InputError:
        raise
    except Exception as error:  # xlrd meets damage with errors of any type
        raise unreadable_workbook(name, error) from error
    return scan


def scan_workbook(content: BytesIO, name: str) -> WorkbookScan:
    """Refuse a workbook that is past a limit, before calamine opens it."""
    if content.getbuffer()[:2] != b"PK":
        return _scan_xls(content, name)
    with zipfile.ZipFile(content) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.WHOLE.check(size, name)
        if "content.xml" not in archive.namelist():
            return _scan_xlsx(archive, name, size)
        with archive.open("content.xml") as stream:
            meter = _OdsMeter(name)
            while more := stream.read(1 << 20):
                meter.parser.Parse(more.translate(WITHOUT_ESCAPES))
        return meter.scan
