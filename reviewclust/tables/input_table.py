"""One table, whatever format it came in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from reviewclust.tables.cells import typed_array

BATCH_BYTES = 8_000_000
# About what a cell costs in Python, so that short or empty cells also make bounded batches.
CELL_BYTES = 32


@dataclass
class InputTable:
    name: str
    # Names as typed; `schema` has them unique and never blank.
    header: list[str]
    schema: pa.Schema
    batches: Callable[[], Iterator[pa.Table]]
    # What was understood. Reading the batches may add more.
    notes: list[str]
    # A survey's questions, by column.
    labels: dict[str, str] = field(default_factory=dict)

    def sample(self) -> pa.Table:
        return next(self.batches(), None) or pa.Table.from_batches([], self.schema)


def chunks(items: Iterable[Any], size: Callable[[Any], int]) -> Iterator[list[Any]]:
    """Lists of items of about one batch each."""
    chunk, total = [], 0
    for item in items:
        chunk.append(item)
        total += size(item)
        if total >= BATCH_BYTES:
            yield chunk
            chunk, total = [], 0
    if chunk:
        yield chunk


def typed_batches(rows: Iterable[Sequence[Any]], schema: pa.Schema) -> Iterator[pa.Table]:
    def size(row: Sequence[Any]) -> int:
        return CELL_BYTES * len(row) + sum(len(cell) for cell in row if type(cell) is str)

    for chunk in chunks(rows, size):
        columns = zip(zip(*chunk, strict=True), schema.types, strict=True)
        yield pa.Table.from_arrays([typed_array(*column) for column in columns], schema=schema)
