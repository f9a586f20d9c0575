"""Reviews for prediction: every row and column, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa

from reviewclust.arrow import TEXT
from reviewclust.errors import InputError
from reviewclust.tables.cells import as_bare, as_text, review_texts
from reviewclust.tables.infer.columns import (
    NoSuchColumn,
    find_text,
    has_text_column,
    holds_prose,
    matching,
    resolve,
)
from reviewclust.tables.infer.names import unique_names
from reviewclust.tables.input_table import InputTable
from reviewclust.tables.read.formats import live_files, not_reviews, open_tables
from reviewclust.wording import listed


class NoReviews(InputError):
    """None of the files holds reviews. Beside files that do, they would be left out."""


@dataclass(frozen=True)
class Batch:
    # Every batch of a call has the same schema. Names are as typed, so they may be blank or repeated.
    table: pa.Table
    source: InputTable  # the whole table that it is from, with the same columns
    texts: pa.Array
    keys: dict[str, pa.Array]
    text_columns: list[str]
    is_bare: bool  # whether the model has several text columns, and these texts are not told apart by them


def _text_columns(table: InputTable, trained: Sequence[str]) -> list[str]:
    """The columns of the names that the model was trained on, or else those that training would find."""

    def could_be(name: str) -> list[str]:
        columns = matching(table, name)
        # "column 2" was a position in a file without a header, and this file may be arranged otherwise.
        if name.startswith("column ") and not holds_prose([p for p in table.profiles if p.name in columns]):
            return []
        return columns

    found = [could_be(name) for name in trained]
    if found and all(len(columns) == 1 for columns in found):
        return find_text(table) if table.header.count(found[0][0]) > 1 else [columns[0] for columns in found]
    if len(table.header) == 1:
        return table.schema.names
    if len(trained) > 1 and any(found):
        present = [name for columns in found for name in columns]
        # Any other text may be the missing column under a new name.
        others = [profile for profile in table.profiles if profile.name not in present]
        if max(map(len, found)) == 1 and not holds_prose(others):
            return present
        raise InputError(
            f"The model was trained on {listed(trained)}, but {table.name} has "
            f"{listed(table.schema.names)}. Name the columns to use with `text`."
        )
    return find_text(table)


def _in_trained_order(table: InputTable, named: list[str], trained: Sequence[str]) -> list[str]:
    """A column with a name that the model knows takes that place, and the others fill the rest in turn."""
    own = [next((column for column in matching(table, name) if column in named), None) for name in trained]
    others = [column for column in named if column not in own]
    if len(named) != len(trained) or len(others) != own.count(None):
        return named
    return [column or others.pop(0) for column in own]


def union(schemas: Sequence[pa.Schema]) -> tuple[pa.Schema, list[str]]:
    """All the columns under unique names, and their names as typed. One whose type differs becomes text."""
    fields: dict[str, pa.Field] = {}
    typed: dict[str, str] = {}
    for schema in schemas:
        for as_typed, name in zip(schema, unique_names(schema.names), strict=True):
            field = as_typed.with_name(name)
            typed.setdefault(name, as_typed.name)
            known = fields.setdefault(field.name, field.with_nullable(True))
            if (known.type, known.metadata) != (field.type, field.metadata):
                fields[field.name] = pa.field(field.name, TEXT)
    return pa.schema(fields.values()), list(typed.values())


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The table with the columns of a `union`."""
    columns = dict(zip(unique_names(table.column_names), table.columns, strict=True))

    def column(field: pa.Field) -> pa.Array:
        if field.name not in columns:
            return pa.nulls(len(table), field.type)
        return columns[field.name] if columns[field.name].type == field.type else as_text(columns[field.name])

    return pa.Table.from_arrays([column(field) for field in schema], schema=schema)


def _conformed(table: InputTable, schema: pa.Schema) -> Iterator[pa.Table]:
    return (conform(batch, schema) for batch in table.batches())


def _with_text(
    tables: Sequence[InputTable], text: Sequence[str], trained: Sequence[str], left_out: list[str]
) -> list[tuple[InputTable, list[str]]]:
    """The tables that hold reviews, each with its text columns."""
    chosen, refusals = [], []
    for table in tables:
        if not table.header:
            left_out += table.left_out
            continue
        try:
            named = _in_trained_order(table, resolve(table, text), trained)
            chosen.append((table, named or _text_columns(table, trained)))
        except NoSuchColumn as refusal:
            if text and has_text_column(table):
                raise
            refusals.append(str(refusal))
            left_out += [*table.left_out, not_reviews(table.name)]
        # A sample of each of many files would fill memory.
        table.forget_sample()
    if not chosen:
        raise NoReviews(*refusals[:1] or [f"{tables[0].name} is empty. Export it again with its reviews."])
    return chosen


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
    files, left_out = live_files(paths)
    tables = list(open_tables(files, encoding, text or trained_text))
    chosen = _with_text(tables, text, trained_text, left_out)
    schema, header = union([pa.schema(map(pa.Field.with_name, t.schema, t.header)) for t, _ in chosen])
    for table, columns in chosen:
        key_columns = dict(zip(keys, resolve(table, keys), strict=True))
        # Columns that were only guessed, or too few or many, say nothing of which is which.
        is_known = bool(text) or all(matching(table, name) for name in trained_text)
        is_bare = len(trained_text) > 1 and not (is_known and len(columns) == len(trained_text))
        if is_bare:
            differ = f"trained on {listed(trained_text)}, but {table.name} gives {listed(columns)}"
            on_notes([f"The model was {differ}. Each review is read as one text."])
        source = InputTable(table.name, header, schema, partial(_conformed, table, schema), [])
        batches = table.batches()
        for batch in chain([next(batches, None) or pa.Table.from_batches([], table.schema)], batches):
            texts = review_texts(batch, columns)
            yield Batch(
                table=conform(batch, schema).rename_columns(header),
                source=source,
                texts=as_bare(texts, len(trained_text)) if is_bare else texts,
                keys={key: as_text(batch[name]) for key, name in key_columns.items()},
                text_columns=columns,
                is_bare=is_bare,
            )
        on_notes(list(dict.fromkeys([*table.notes, *table.left_out])))
    if left_out:
        on_notes(left_out)
