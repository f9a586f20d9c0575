"""Opening paths as tables. Content decides the format, since extensions are often wrong."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.tables.infer.columns import holds_prose
from reviewclust.tables.infer.names import recognised
from reviewclust.tables.input_table import InputTable
from reviewclust.tables.read.decoding import TextFile
from reviewclust.tables.read.delimited import open_delimited
from reviewclust.tables.read.files import File, list_files, unpack
from reviewclust.tables.read.parquet import open_parquet
from reviewclust.tables.read.records import open_json
from reviewclust.tables.read.sheets import open_sheets

JSON_NAME = re.compile(r"\.(json|jsonl|ndjson)(\.\w+)?$", re.IGNORECASE)
JSON_START = re.compile(r'[\s\[]*\{\s*"[^"]*"\s*:')
OTHER_START = re.compile(r"\s*(<\?xml|<!doctype|<html|<table|%PDF|\{\\rtf)", re.IGNORECASE)


def _open_file(file: File, encoding: str | None, wanted: Sequence[str]) -> list[InputTable]:
    head = file.head()
    if head.startswith(b"PAR1"):
        return [open_parquet(file)]
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return open_sheets(file, wanted)
    if head[257:262] == b"ustar":
        raise InputError(f"{file.name} is a tar archive. Unpack it and name the folder.")
    text = TextFile(file, encoding)
    with text.open() as stream:
        start = stream.read(1000).lstrip("\ufeff")
    if not start.strip() and not any(map(str.strip, text.lines())):
        return []
    if OTHER_START.match(start):
        raise InputError(f"{file.name} is a web page or a document, not a table. Save it as CSV or XLSX.")
    if JSON_NAME.search(file.name) or JSON_START.match(start):
        return open_json(text, wanted)
    return [open_delimited(text, wanted)]


def _likeliest(sources: list[InputTable], wanted: Sequence[str]) -> list[InputTable]:
    """The sheets or archive members that hold reviews, as opposed to notes, totals or other lists."""
    ranks = []
    for source in sources:
        notes = list(source.notes)
        sample = source.sample()
        source.notes[:] = notes
        known = recognised(source.header, wanted)
        ranks.append((known >= 2, holds_prose(sample) and known + (sample.num_columns > 1), known))
    chosen = [source for source, rank in zip(sources, ranks, strict=True) if rank == max(ranks)]
    for source, rank in zip(sources, ranks, strict=True):
        if rank != max(ranks):
            chosen[0].notes.append(f"{source.name} was left out: it does not look like the table of reviews.")
    return chosen


def open_tables(paths: Sequence[Path], encoding: str | None, wanted: Sequence[str]) -> Iterator[InputTable]:
    """Every table in the files. `wanted` names columns that the user expects, which helps to find headers."""
    for path in list_files(paths):
        sources = [source for file in unpack(path) for source in _open_file(file, encoding, wanted)]
        if not sources:
            yield InputTable(str(path), [], pa.schema([]), lambda: iter(()), [f"{path} is empty."])
        yield from _likeliest(sources, wanted) if len(sources) > 1 else sources
