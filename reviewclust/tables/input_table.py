"""One table, whatever format it came in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from reviewclust.tables.cells import typed_array
from reviewclust.tables.infer.profiles import Profile

BATCH_BYTES = 3_800_000
# About what a cell costs in Python, so that short or empty cells also make bounded batches.
CELL_BYTES = 32


@dataclass
class InputTable:
    name: str
    # Names as typed; `schema` has them unique and never blank.
    header: list[str]
    schema: pa.Schema
    batches: Callable[[], Iterator[pa.Table]]
    # What was understood.
    notes: list[str]
    # What is not among the rows. Reading the batches may add more.
    left_out: list[str] = field(default_factory=list)
    # A survey's questions, by column.
    labels: dict[str, str] = field(default_factory=dict)
    # These stood once, above the reviews, so they are not a review's text or rating.
    wrapper_columns: frozenset[str] = frozenset()

    @cached_property
    def sample(self) -> pa.Table:
        """The first megabytes. A file's first batches are small, and if it is sorted, they show one rating only."""
        first = islice(chunks(self.batches(), lambda batch: batch.nbytes), 2)
        return pa.concat_tables(list(chain.from_iterable(first)) or [pa.Table.from_batches([], self.schema)])

    @cached_property
    def profiles(self) -> list[Profile]:
        # A table of thousands of columns is judged from fewer cells of each.
        size = min(max(100_000 // max(len(self.schema), 1), 30), 300)
        return [Profile(*column, size) for column in zip(self.schema.names, self.sample.columns, strict=True)]

    def forget_sample(self) -> None:
        for name in ("sample", "profiles"):
            vars(self).pop(name, None)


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
