"""Limits on input, all far above real use. docs/input-files.md states them."""

from dataclasses import dataclass

from reviewclust.errors import InputError


@dataclass
class Limit:
    most: int
    what: str
    remedy: str

    def refusal(self, where: str) -> InputError:
        return InputError(f"{where} is past the limit of {self.most:,} {self.what}. {self.remedy}")

    def check(self, amount: int, where: str) -> None:
        if amount > self.most:
            raise self.refusal(where)


CELL = Limit(10_000_000, "characters in a cell", "Shorten or remove that cell.")
LINE = Limit(20_000_000, "characters in a line", "Shorten or remove that line.")
COLUMNS = Limit(5_000, "columns", "Export only the columns you need.")
JSON_DEPTH = Limit(100, "levels of JSON nesting", "Save the reviews as flat records.")
SHEET = Limit(
    30_000_000,
    "cells in a sheet's used range",
    "Delete stray cells far from the table, or save the sheet as CSV.",
)
# Workbooks and JSON documents cannot be streamed.
WHOLE = Limit(
    500_000_000,
    "unpacked bytes for a file that is read whole",
    "Split it, or save it as CSV, JSON Lines or plain Parquet, which may be of any length.",
)
# Any archive or Parquet file may unpack to this size; a larger one must stay within the ratio, which real text does.
UNPACKED_BYTES, UNPACKED_RATIO = 500_000_000, 200


def unpacked(packed: int, remedy: str) -> Limit:
    return Limit(
        max(UNPACKED_BYTES, UNPACKED_RATIO * packed), "unpacked bytes for a file of its size", remedy
    )
