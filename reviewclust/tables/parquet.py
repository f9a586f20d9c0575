"""Parquet files, streamed with their own types."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.errors import InputError
from reviewclust.tables import limits
from reviewclust.tables.cells import as_text
from reviewclust.tables.files import File
from reviewclust.tables.names import unique_names
from reviewclust.tables.source import Source, chunks

ROWS_AT_A_TIME = 512


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def open_parquet(file: File) -> Source:
    import pyarrow.parquet as pq

    content = file.path or file.whole()

    @contextmanager
    def opened() -> Iterator[Any]:
        try:
            # Buffered reads keep memory bounded even if the file is one row group.
            with pq.ParquetFile(content, buffer_size=1 << 20, pre_buffer=False) as parquet:
                yield parquet
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"Cannot read {file.name} as Parquet: {error} Export it again.") from error

    with opened() as parquet:
        empty = _flat(pa.Table.from_batches([], parquet.schema_arrow.remove_metadata()))
    limits.check_columns(empty.num_columns, file.name)
    names = unique_names(empty.column_names)

    def batches() -> Iterator[pa.Table]:
        with opened() as parquet:
            pieces = parquet.iter_batches(ROWS_AT_A_TIME, use_threads=False)
            for chunk in chunks(pieces, lambda piece: piece.nbytes):
                table = _flat(pa.Table.from_batches(chunk))
                for column in table.columns:
                    if column.nbytes > limits.CELL_CHARACTERS:
                        limits.check_cell(pc.max(pc.utf8_length(as_text(column))).as_py(), file.name)
                yield table.rename_columns(names).replace_schema_metadata()

    schema = empty.rename_columns(names).schema
    return Source(file.name, empty.column_names, schema, batches, [f"{file.name} is Parquet."])
