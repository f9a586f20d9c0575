"""A command may replace only a file that it wrote before, or an empty one."""

import csv
import gzip
import json
import re
import zlib
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import pyarrow as pa

from reviewclust.cli.results import earlier_results
from reviewclust.errors import InputError
from reviewclust.tables import STANDARD_STREAM
from reviewclust.tables.limits import LINE_CHARACTERS
from reviewclust.tables.read.files import unpack

# A term of one or two words, a tab and a weight.
_LEXICON_LINE = re.compile(r"\S+( \S+)?\t-?\d+(\.\d+)?(e[-+]\d+)?(\t[^\t]+)?")
# Ratings, and weights that people have chosen, are rounder than learned ones.
_LEARNED_WEIGHT = re.compile(r"\t-?\d+\.\d{5}")


def check_replaceable(out: Path, is_earlier: Callable[[Path], bool], what: str) -> None:
    """`what` names the command's output, and `is_earlier` knows it by its content."""
    if out == STANDARD_STREAM or not out.is_file() or not out.stat().st_size:
        return
    try:
        is_ours = is_earlier(out) and out.name not in earlier_results(out.parent)
    except (OSError, EOFError, ValueError, RecursionError, csv.Error, zlib.error, pa.ArrowException):
        is_ours = False
    if not is_ours:
        raise InputError(
            f"{out} is not {what}, and would be replaced. Choose another name, or delete it first."
        )


def is_prediction(file: Path) -> bool:
    headers = _headers(file)
    return len(headers) <= 1 and _start_with(headers, "predicted_rating")


def is_evaluation(file: Path) -> bool:
    headers = _headers(file)
    return len(headers) <= 1 and _start_with(headers, "predicted_rating", "error")


def is_export(file: Path) -> bool:
    if file.suffix.lower() not in (".tsv", ".txt"):
        return _start_with(_headers(file), "term", "group", "weight")
    is_learned = False
    with file.open(encoding="utf-8") as stream:
        while line := stream.readline(LINE_CHARACTERS):
            if not _LEXICON_LINE.fullmatch(line.rstrip("\n")):
                return False
            is_learned |= bool(_LEARNED_WEIGHT.search(line))
    return is_learned


def _start_with(headers: list[list[str]], *names: str) -> bool:
    """Whether the first table, if there is any, has these columns. A task's name or a number may follow."""
    return all(
        any(re.match(f"{name}(_|$)", column) for column in header) for header in headers[:1] for name in names
    )


def _headers(file: Path) -> list[list[str]]:
    """The column names of each table, if the file is laid out as we write it. Text is read no further."""
    name = file.name.lower()
    if name.endswith(".parquet"):
        import pyarrow.parquet as pq

        return [pq.read_schema(file).names]
    if name.endswith(".xlsx"):
        from reviewclust.tables.read.sheets import open_sheets

        return [sheet.header for sheet in open_sheets(unpack(file)[0], ())] or [[]]
    with (gzip.open if name.endswith(".gz") else open)(file, "rt", encoding="utf-8-sig") as stream:
        lines = iter(lambda: stream.readline(LINE_CHARACTERS), "")
        first = next((line for line in lines if line.strip() not in ("", "[", "[]")), None)
        if first is None:
            return []
        if first.startswith("{"):
            return [list(json.JSONDecoder().raw_decode(first)[0])]
        return [next(csv.reader(chain([first], lines), delimiter="\t" if ".tsv" in name else ","))]
