"""Opening paths as tables. Content decides the format, since extensions are often wrong."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from reviewclust.arrow import TEXT, strings
from reviewclust.errors import InputError
from reviewclust.tables.infer.columns import holds_prose
from reviewclust.tables.infer.names import name_key, recognised
from reviewclust.tables.input_table import InputTable
from reviewclust.tables.read.decoding import TextFile
from reviewclust.tables.read.delimited import open_delimited
from reviewclust.tables.read.files import File, list_files, unpack, without_deleted

JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)(\.\w+)?$", re.IGNORECASE)
JSON_START = re.compile(r'[\s\[]*\{\s*"[^"]*"\s*:')
OTHER_START = re.compile(r"\s*(<\?xml|<!doctype|<html|<table|%PDF|\{\\rtf)", re.IGNORECASE)
FOLDER_COLUMN = re.compile(r"([^=]+)=(.*)")
BLANK_FOLDER = "__HIVE_DEFAULT_PARTITION__"


def _open_file(file: File, encoding: str | None, wanted: Sequence[str]) -> list[InputTable]:
    """The rarer readers are imported when they are needed, so that a command starts sooner."""
    head = file.head()
    if head.startswith(b"PAR1"):
        from reviewclust.tables.read.parquet import open_parquet

        return [open_parquet(file)]
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from reviewclust.tables.read.sheets import open_sheets

        return open_sheets(file, wanted)
    if head[257:262] == b"ustar":
        raise InputError(f"{file.name} is a tar archive. Unpack it and name the folder.")
    text = TextFile(file, encoding)
    start = next(text.pieces(4000), b"").decode("utf-8", "ignore").lstrip("\ufeff")
    if not start.strip() and not any(map(str.strip, text.lines())):
        return []
    if OTHER_START.match(start):
        raise InputError(f"{file.name} is a web page or a document, not a table. Save it as CSV or XLSX.")
    is_named_json = bool(JSON_NAME.search(file.name))
    if not (JSON_START.match(start) or (is_named_json and start.lstrip().startswith(("[", "{")))):
        table = open_delimited(text, wanted)
        # Broken JSON would pass for lines of text, so only a known header overrules the name.
        if not is_named_json or recognised(table.header, wanted):
            return [table]
    from reviewclust.tables.read.json_records import open_json

    return open_json(text, wanted)


def _likeliest(tables: list[InputTable], wanted: Sequence[str]) -> list[InputTable]:
    """The sheets or archive members that hold reviews, as opposed to notes, totals or other lists."""
    ranks = []
    for table in tables:
        known = recognised(table.header, wanted)
        ranks.append((known >= 2, holds_prose(table.profiles) and known + (len(table.schema) > 1), known))
    best, chosen, left_out = max(ranks), [], []
    for table, rank in zip(tables, ranks, strict=True):
        if rank == best or (wanted and set(map(name_key, wanted)) <= set(map(name_key, table.header))):
            chosen.append(table)
        else:
            left_out.append(not_reviews(table.name))
    chosen[0].left_out += left_out
    return chosen


def not_reviews(name: str) -> str:
    return f"{name} was left out: it does not look like a table of reviews."


def _with_folder_columns(table: InputTable, path: Path) -> InputTable:
    """Spark, Hive and pandas keep a column in the names of folders, such as `country=fr`."""
    found = takewhile(bool, map(FOLDER_COLUMN.fullmatch, reversed(path.parts[:-1])))
    named = [map(unquote, each.groups()) for each in found if each][::-1]
    cells = {name: cell.replace(BLANK_FOLDER, "") for name, cell in named if name not in table.schema.names}
    if not cells or not table.header:
        return table
    schema = pa.schema([*table.schema, *((name, TEXT) for name in cells)])

    def batches() -> Iterator[pa.Table]:
        for batch in table.batches():
            added = [pa.repeat(cell, len(batch)) for cell in strings(list(cells.values()))]
            yield pa.Table.from_arrays([*batch.columns, *added], schema=schema)

    return replace(table, header=[*table.header, *cells], schema=schema, batches=batches)


def _open_path(path: Path, encoding: str | None, wanted: Sequence[str]) -> list[InputTable]:
    files = unpack(path)
    live, left_out = without_deleted([file.name for file in files])
    tables = [table for position in live for table in _open_file(files[position], encoding, wanted)]
    name = files[0].name if len(files) == 1 else str(path)
    tables = tables or [InputTable(name, [], pa.schema([]), lambda: iter(()), [], [f"{name} is empty."])]
    tables = _likeliest(tables, wanted) if len(tables) > 1 else tables
    tables[0].left_out += left_out
    return [_with_folder_columns(table, path) for table in tables]


def live_files(paths: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """The files to read, and notes on those left out."""
    files = list_files(paths)
    live, left_out = without_deleted([str(file) for file in files])
    return [files[position] for position in live], left_out


def open_tables(files: Sequence[Path], encoding: str | None, wanted: Sequence[str]) -> Iterator[InputTable]:
    """Every table in the files. `wanted` names columns that the user expects, which helps to find headers."""
    for path in files:
        yield from _open_path(path, encoding, wanted)
