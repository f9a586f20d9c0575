"""How far a zipped workbook would expand, measured before it is opened."""

import re
import zipfile
from typing import IO
from xml.parsers import expat

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.tables import limits

# The address of a cell that has content.
FILLED_CELL = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*(?<!/)>""")
# pandas writes character references that strict XML forbids, and only lengths matter here.
WITHOUT_ESCAPES = bytes.maketrans(b"&", b"_")
SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]|\Z")
SHARED_USE = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<""")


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

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.row = self.width = 0
        elif tag == "table:table-row":
            self.rows = int(attributes.get("table:number-rows-repeated", 1))
            self.row, self.column = self.row + self.rows, 0
        elif tag.endswith("table-cell"):
            self.columns = int(attributes.get("table:number-columns-repeated", 1))
            self.column += self.columns
            if "office:value-type" in attributes:
                self.width = max(self.width, self.column)
                limits.check_sheet(self.row * self.width, self.name)
                self.text(attributes.get("office:string-value", ""))
        elif tag == "text:s":
            self.add(int(attributes.get("text:c", 1)))

    def text(self, content: str) -> None:
        self.add(len(content.strip()))

    def add(self, characters: int) -> None:
        self.size += characters * self.rows * self.columns
        limits.check_whole(self.size, self.name)


def check_size(content: IO[bytes], name: str) -> None:
    """Calamine allocates a sheet's whole rectangle and copies shared texts, so a small file could fill memory."""
    with zipfile.ZipFile(content) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.check_whole(size, name)
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as stream:
                meter = _OdsMeter(name)
                while more := stream.read(1 << 20):
                    meter.parser.Parse(more.translate(WITHOUT_ESCAPES))
        shared = _shared_sizes(archive)
        size -= int(shared.sum())
        for part in archive.namelist():
            if "worksheets/" not in part:
                continue
            height, letters, block = 0, {b"A"}, b""
            with archive.open(part) as stream:
                while more := stream.read(1 << 20):
                    cells = FILLED_CELL.findall(block := block[-200:] + more)
                    uses = np.fromiter(map(int, SHARED_USE.findall(block)), np.intp)
                    limits.check_whole(size := size + int(shared.take(uses, mode="clip").sum()), name)
                    letters.update(column for column, _ in cells)
                    height = max([height, *(int(row) for _, row in cells)])
            width = max(sum((c - 64) * 26**n for n, c in enumerate(column[::-1])) for column in letters)
            limits.check_sheet(height * width, name)
