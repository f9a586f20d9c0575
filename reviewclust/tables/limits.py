"""Limits on input, all far above real use. docs/input-files.md states them."""

from reviewclust.errors import InputError

CELL_CHARACTERS = 10_000_000
LINE_CHARACTERS = 2 * CELL_CHARACTERS
COLUMNS = 5_000
JSON_DEPTH = 100
# Any archive or Parquet file may unpack to this size; a larger one must stay within the ratio, which real text does.
UNPACKED_BYTES = 500_000_000
UNPACKED_RATIO = 200
# Workbooks and JSON documents cannot be streamed.
WHOLE_BYTES = 500_000_000
SHEET_CELLS = 30_000_000


def check(amount: int, limit: int, where: str, what: str, remedy: str) -> None:
    if amount > limit:
        raise InputError(f"{where} is past the limit of {limit:,} {what}. {remedy}")


def check_columns(count: int, where: str) -> None:
    check(count, COLUMNS, where, "columns", "Export only the columns you need.")


def check_cell(characters: int, where: str) -> None:
    check(characters, CELL_CHARACTERS, where, "characters in a cell", "Shorten or remove that cell.")


def check_line(characters: int, where: str) -> None:
    check(characters, LINE_CHARACTERS, where, "characters in a line", "Shorten or remove that line.")


def check_unpacked(
    size: int,
    packed: int,
    where: str,
    remedy: str = "If you trust it, unpack it yourself and name the result.",
) -> None:
    limit = max(UNPACKED_BYTES, UNPACKED_RATIO * packed)
    check(size, limit, where, "unpacked bytes for a file of its size", remedy)


def check_whole(size: int, where: str) -> None:
    remedy = "Split it, or save it as CSV, JSON Lines or plain Parquet, which may be of any length."
    check(size, WHOLE_BYTES, where, "unpacked bytes for a file that is read whole", remedy)


def check_sheet(cells: int, where: str) -> None:
    remedy = "Delete stray cells far from the table, or save the sheet as CSV."
    check(cells, SHEET_CELLS, where, "cells in a sheet's used range", remedy)
