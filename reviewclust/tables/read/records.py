"""JSON documents and JSON Lines, as flat records."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any

import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.tables import limits
from reviewclust.tables.cells import field_for, kind_of
from reviewclust.tables.infer.names import TEXT_ROLE, NameFit, recognised, unique_names
from reviewclust.tables.input_table import InputTable, typed_batches
from reviewclust.tables.read.decoding import TextFile
from reviewclust.tables.read.sheets import grid_table

Record = dict[str, Any]
DECODER = json.JSONDecoder(strict=False)
SPACE = re.compile(r"\s*")


def _check_depth(depth: int, name: str) -> None:
    limits.check(
        depth, limits.JSON_DEPTH, name, "levels of JSON nesting", "Save the reviews as flat records."
    )


def _values(content: str, name: str, first_line: int = 1) -> Iterator[Any]:
    """The JSON values that follow one another in the text."""
    position = 0
    while (space := SPACE.match(content, position)) and space.end() < len(content):
        try:
            value, position = DECODER.raw_decode(content, space.end())
        except RecursionError:
            _check_depth(limits.JSON_DEPTH + 1, name)
        except ValueError as error:
            line = first_line + content.rstrip().count("\n", 0, getattr(error, "pos", 0))
            raise InputError(
                f"{name}, line {line} is not valid JSON ({getattr(error, 'msg', error)}). "
                "Correct that line, or export the file again."
            ) from error
        level, depth = [value], 0
        while level := [item for item in level if type(item) in (dict, list)]:
            _check_depth(depth := depth + 1, name)
            level = [inner for item in level for inner in (item.values() if type(item) is dict else item)]
        yield value


def _flatten(record: Record, prefix: str = "") -> Record:
    flat = {}
    for key, value in record.items():
        if type(value) is dict:
            flat.update(_flatten(value, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat


@lru_cache(maxsize=4096)
def _names_text(key: str) -> bool:
    return TEXT_ROLE.fit(key) >= NameFit.PART


def _is_records(value: Any) -> bool:
    return type(value) is list and bool(value) and all(type(item) is dict for item in value)


def _has_text(record: Record) -> bool:
    return any(type(value) is str and _names_text(key) for key, value in record.items())


def _holds_reviews(record: Record, key: str) -> bool:
    """Whether a list in the record is its reviews, and not the replies or photos of one review."""
    if not _is_records(record[key]) or _has_text(record):
        return False
    if "review" in key.lower() and TEXT_ROLE.fit(key.rpartition(".")[2]) == NameFit.WHOLE:
        return True
    is_review = recognised([name for name, cell in record.items() if type(cell) is not list], ())
    return not is_review and any(_has_text(_flatten(item)) for item in record[key])


def _rows(value: Any) -> Iterator[Record]:
    """A record's row or, if it is a product or page that holds a list of reviews, a row for each."""
    record = _flatten(value) if type(value) is dict else {} if value is None else {"text": value}
    for key, items in record.items():
        if type(items) is list and _holds_reviews(record, key):
            outer = {name: cell for name, cell in record.items() if name != key}
            for item in items:
                yield outer | _flatten(item, f"{key}.")
            return
    yield record


def _items(document: Any) -> list[Any]:
    """The list of reviews in a document, in any of the usual arrangements."""
    if type(document) is not dict:
        return document if type(document) is list else [document]
    parts = list(document.values())
    if type(document.get("columns")) is list and type(document.get("data")) is list:
        return [document["columns"], *document["data"]]
    if type(document.get("schema")) is dict and type(document.get("data")) is list:
        return list(document["data"])
    if (
        parts
        and all(type(part) is dict for part in parts)
        and not any(map(_is_records, _flatten(document).values()))
    ):
        if not any(map(_names_text, document)) and not all(key.isdigit() for part in parts for key in part):
            return [{"key": key} | part for key, part in document.items()]
        rows = dict.fromkeys(row for part in parts for row in part)
        if all(type(cell) is not dict for part in parts for cell in part.values()):
            return [{name: part.get(row) for name, part in document.items()} for row in rows]
    flat = _flatten(document)
    if lists := [value for value in flat.values() if _is_records(value)]:
        with_text = [items for items in lists if any(_has_text(_flatten(item)) for item in items[:100])]
        if with_text or not _has_text(flat):
            return [item for items in with_text or [max(lists, key=len)] for item in items]
    if parts and all(type(part) is list and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    return [document]


def _is_lines(text: TextFile) -> bool:
    """Whether the first line is a whole value, with more to come."""
    with text.open() as stream:
        first = stream.readline(limits.LINE_CHARACTERS).lstrip("\ufeff")
        while first.isspace():
            first = stream.readline(limits.LINE_CHARACTERS)
        if not first.endswith(("\n", "\r")) or not stream.read(1000).strip():
            return False
    try:
        return [type(value) for value in _values(first, text.name)] in ([dict], [str])
    except InputError:
        return False


def _record_table(name: str, items: Callable[[], Iterator[Any]], note: str) -> InputTable:
    # A first pass finds every key and its type, since the last record may bring a new one.
    kinds: defaultdict[str, set[type]] = defaultdict(set)
    for item in items():
        for record in _rows(item):
            for key, value in record.items():
                kinds[key].add(kind_of(value))
                if type(value) is str and len(value) > limits.CELL_CHARACTERS:
                    limits.check_cell(len(value), name)
            limits.check_columns(len(kinds), name)
    header = [key.encode("utf-8", "replace").decode() for key in kinds]
    schema = pa.schema(map(field_for, unique_names(header), kinds.values()))

    def batches() -> Iterator[pa.Table]:
        rows = ([record.get(key) for key in kinds] for item in items() for record in _rows(item))
        return typed_batches(rows if kinds else [], schema)

    return InputTable(name, header, schema, batches, [note])


def open_json(text: TextFile, wanted: Sequence[str]) -> list[InputTable]:
    name = text.name
    if _is_lines(text):

        def values() -> Iterator[Any]:
            for number, line in enumerate(text.lines(), 1):
                yield from _values(line, name, number)

        return [_record_table(name, values, f"{name} is JSON Lines in {text.encoding_name}.")]
    text.file.check_whole()
    with text.open() as stream:
        documents = list(_values(stream.read().removeprefix("\ufeff"), name))
    items = _items(documents[0]) if len(documents) == 1 else documents
    note = f"{name} is JSON in {text.encoding_name}."
    if items and all(type(item) is list for item in items):
        limits.check_columns(max(map(len, items)), name)
        columns = zip_longest(*items)
        grid = [["" if cell is None else cell for cell in row] for row in zip(*columns, strict=True)]
        return list(filter(None, [grid_table(name, grid, wanted, note)]))
    return [_record_table(name, lambda: iter(items), note)] if items else []
