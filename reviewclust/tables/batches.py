"""Reviews for prediction: every row and column, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.tables.cells import TEXT, as_text, join_texts
from reviewclust.tables.infer.columns import find_text, holds_prose, matching, resolve
from reviewclust.tables.infer.names import listed
from reviewclust.tables.input_table import InputTable
from reviewclust.tables.read.formats import open_tables


@dataclass(frozen=True)
class Batch:
    # Every batch of a call has the same schema. Names are as typed, so they may be blank or repeated.
    table: pa.Table
    texts: pa.Array
    keys: dict[str, pa.Array]
    text_columns: list[str]


def _text_columns(source: InputTable, sample: pa.Table, trained: Sequence[str]) -> list[str]:
    def could_be(name: str) -> list[str]:
        columns = matching(source, name)
        # "column 2" was a position in a file without a header, and this file may be arranged otherwise.
        return [] if name.startswith("column ") and not holds_prose(sample.select(columns)) else columns

    found = [could_be(name) for name in trained]
    if found and all(len(columns) == 1 for columns in found):
        if source.header.count(found[0][0]) > 1:
            return [find_text(source, sample)]
        return [columns[0] for columns in found]
    if len(source.header) == 1:
        return source.schema.names
    if len(trained) > 1:
        raise InputError(
            f"The model was trained on {listed(trained)} joined, but {source.name} has "
            f"{listed(source.schema.names)}. Name the columns to use with `text`."
        )
    return [find_text(source, sample)]


def _union(sources: Sequence[InputTable]) -> tuple[pa.Schema, list[str]]:
    """All the files' columns, and their names as typed. One whose type differs between files becomes text."""
    fields: dict[str, pa.Field] = {}
    typed: dict[str, str] = {}
    for source in sources:
        for field, name in zip(source.schema, source.header, strict=True):
            typed.setdefault(field.name, name)
            known = fields.setdefault(field.name, field.with_nullable(True))
            if (known.type, known.metadata) != (field.type, field.metadata):
                fields[field.name] = pa.field(field.name, TEXT)
    return pa.schema(fields.values()), list(typed.values())


def _conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    def column(field: pa.Field) -> pa.Array:
        if field.name not in table.column_names:
            return pa.nulls(len(table), field.type)
        return table[field.name] if table[field.name].type == field.type else as_text(table[field.name])

    return pa.Table.from_arrays([column(field) for field in schema], schema=schema)


def read_batches(
    paths: Sequence[Path],
    *,
    trained_text: Sequence[str],
    text: Sequence[str] = (),
    encoding: str | None = None,
    keys: Sequence[str] = (),
    on_notes: Callable[[list[str]], None] = lambda notes: None,
) -> Iterator[Batch]:
    """Stream the files' rows in order. A file with only a header gives one empty batch.

    `on_notes` hears what was understood and left out, once a table has been read to its end.
    """
    opened = list(open_tables(paths, encoding, text or trained_text))
    sources = [source for source in opened if source.header]
    if not sources:
        raise InputError(f"{opened[0].name} is empty. Export it again with its reviews.")
    schema, header = _union(sources)
    for source in sources:
        tables = source.batches()
        first = next(tables, None) or pa.Table.from_batches([], source.schema)
        columns = resolve(source, text) or _text_columns(source, first, trained_text)
        key_columns = dict(zip(keys, resolve(source, keys), strict=True))
        for table in chain([first], tables):
            yield Batch(
                table=_conform(table, schema).rename_columns(header),
                texts=join_texts([table[name] for name in columns]),
                keys={key: as_text(table[name]) for key, name in key_columns.items()},
                text_columns=columns,
            )
        on_notes(source.notes)
