"""JSON documents and JSON Lines, as flat records."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, zip_longest
from typing import Any

import msgspec
import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.tables import limits
from reviewclust.tables.cells import field_for, kinds_of, typed_array
from reviewclust.tables.infer.names import TEXT_COLUMN, NameFit, recognised, unique_names
from reviewclust.tables.input_table import BATCH_BYTES, InputTable
from reviewclust.tables.read.decoding import BYTE_ORDER_MARK, TextFile, count_lines
from reviewclust.tables.read.sheets import grid_table

Record = dict[str, Any]
DECODER = json.JSONDecoder(strict=False)
SPACE = re.compile(r"\s*")
# An object with this many records as its values is a list, whatever its keys look like.
MANY_KEYS = 10
# A wrapper's fields are copied to every row, so only labels are, and not descriptions or tables.
LONGEST_LABEL, MOST_LABELS = 200, 100
BATCH_RECORDS, BATCH_CELLS = 5_000, 1_000_000


def _values(content: str, name: str, first_line: int = 1) -> Iterator[Any]:
    """The JSON values that follow one another in the text."""
    position = 0
    while (space := SPACE.match(content, position)) and space.end() < len(content):
        try:
            value, position = DECODER.raw_decode(content, space.end())
        except RecursionError:
            raise limits.JSON_DEPTH.refusal(name) from None
        except ValueError as error:
            line = first_line + content.rstrip().count("\n", 0, getattr(error, "pos", 0))
            raise InputError(
                f"{name}, line {line} is not valid JSON ({getattr(error, 'msg', error)}). "
                "Correct that line, or export the file again."
            ) from error
        level, depth = [value], 0
        while level := [item for item in level if type(item) in (dict, list)]:
            limits.JSON_DEPTH.check(depth := depth + 1, name)
            level = [inner for item in level for inner in (item.values() if type(item) is dict else item)]
        yield value


def _block_values(block: bytes, name: str, first_line: int) -> list[Any]:
    """The values in some lines of JSON Lines."""
    lines = block.splitlines()
    # Only a line with many brackets can be nested too deeply.
    if all(line.count(b"{") + line.count(b"[") <= limits.JSON_DEPTH.most for line in lines):
        # msgspec is faster, but refuses what people's files hold, such as NaN and raw tabs.
        with suppress(msgspec.DecodeError):
            return msgspec.json.Decoder().decode_lines(block)
    numbered = enumerate(lines, first_line)
    return [value for number, line in numbered for value in _values(line.decode(), name, number)]


def _is_keyed(value: Record) -> bool:
    """Whether an object is a list of reviews, each under its identifier."""
    return (
        bool(value)
        and all(type(item) is dict for item in value.values())
        and (len(value) >= MANY_KEYS or all(re.search(r"\d", key) for key in value))
        and any(_has_text(_flatten(item)) for item in value.values())
    )


def _flatten(record: Record, prefix: str = "") -> Record:
    """Nested keys are joined with dots, as in `review.text`. Reviews under their identifiers become a list."""
    flat: Record = {}
    for key, value in record.items():
        if type(value) is not dict:
            flat[prefix + key] = value
        elif _is_keyed(value):
            flat[prefix + key] = [{"key": identifier} | item for identifier, item in value.items()]
        else:
            flat.update(_flatten(value, f"{prefix}{key}."))
    return flat


@lru_cache(maxsize=4096)
def _names_text(key: str) -> bool:
    return TEXT_COLUMN.fit(key) >= NameFit.PART


def _is_records(value: Any) -> bool:
    return type(value) is list and bool(value) and all(type(item) is dict for item in value)


def _has_text(record: Record) -> bool:
    return any(type(value) is str and _names_text(key) for key, value in record.items())


def _holds_reviews(record: Record, key: str) -> bool:
    """Whether a list in the record is its reviews, and not the replies or photos of one review."""
    if not _is_records(record[key]) or _has_text(record):
        return False
    if "review" in key.lower() and TEXT_COLUMN.fit(key.rpartition(".")[2]) == NameFit.WHOLE:
        return True
    is_review = recognised([name for name, cell in record.items() if type(cell) is not list], ())
    return not is_review and any(_has_text(_flatten(item)) for item in record[key])


def _rows(value: Any) -> Iterator[Record]:
    """A record's row or, if it is a product or page that holds a list of reviews, a row for each."""
    record = _flatten(value) if type(value) is dict else {} if value is None else {"text": value}
    lists = [key for key, items in record.items() if type(items) is list and _holds_reviews(record, key)]
    if not lists:
        yield record
        return
    outer = {name: cell for name, cell in record.items() if name not in lists}
    # Lists such as `positive` and `negative` hold the same columns.
    for key in lists:
        yield from (outer | _flatten(item, f"{min(lists)}.") for item in record[key])


def _all_rows(items: list[Any]) -> list[Record]:
    """The rows of many items. Flat records, the usual kind, are rows as they stand."""
    if set(map(type, items)) == {dict}:
        kinds = set(map(type, chain.from_iterable(map(dict.values, items))))
        if kinds.isdisjoint((dict, list)):
            return items
    return [row for item in items for row in _rows(item)]


def _parent(key: str) -> str:
    """`shop.` in `shop.reviews`."""
    return key[: key.rfind(".") + 1]


def _unwrapped(flat: Record, lists: list[str]) -> tuple[list[Record], set[str]]:
    """The rows of a wrapper's lists, each with the labels that stand above it; and the labels' names."""
    rows = {key: _all_rows(flat[key]) for key in lists}
    own = {name for each in rows.values() for row in each for name in row}
    parents = {key: _parent(key) for key in lists}
    # By the object that holds a list, the labels in it. The document's own, under "", hold for every list.
    labels: dict[str, Record] = {parent: {} for parent in ("", *parents.values())}
    for name, cell in flat.items():
        if type(cell) is not list and len(str(cell)) <= LONGEST_LABEL:
            holder = _parent(name)
            while holder not in labels:
                holder = _parent(holder[:-1])
            labels[holder][name.removeprefix(holder)] = cell

    def named(name: str) -> str:
        """A product's `rating` must not answer to the name of a review's."""
        return f"wrapper.{name}" if name in own or recognised([name], ()) else name

    unwrapped, added = [], set[str]()
    for key, parent in parents.items():
        fields = {"key": key} if len(lists) > 1 else {}
        fields |= labels[""] | labels[parent]
        fields = {named(name): cell for name, cell in islice(fields.items(), MOST_LABELS)}
        added.update(fields)
        unwrapped += [row | fields for row in rows[key]]
    return unwrapped, added


def _frame_items(document: Record) -> list[Any] | None:
    """The items of a document that is laid out as pandas writes it, or that has each under its identifier."""
    if type(document.get("data")) is list:
        if type(document.get("columns")) is list:
            return [document["columns"], *document["data"]]
        if type(document.get("schema")) is dict:
            return list(document["data"])
    parts = list(document.values())
    if set(map(type, parts)) != {dict} or any(map(_is_records, _flatten(document).values())):
        return None
    if not any(map(_names_text, document)) and not all(key.isdigit() for part in parts for key in part):
        return [{"key": key} | part for key, part in document.items()]
    if any(type(cell) is dict for part in parts for cell in part.values()):
        return None
    rows = dict.fromkeys(chain.from_iterable(parts))
    return [{name: part.get(row) for name, part in document.items()} for row in rows]


def _items(document: Any) -> tuple[list[Any], set[str]]:
    """The reviews in a document, in any of the usual arrangements, and the columns that a wrapper adds."""
    if type(document) is not dict:
        return document if type(document) is list else [document], set()
    if (items := _frame_items(document)) is not None:
        return items, set()
    flat, parts = _flatten(document), list(document.values())
    if lists := [key for key, value in flat.items() if _is_records(value)]:
        with_text = [key for key in lists if any(_has_text(_flatten(item)) for item in flat[key][:100])]
        if with_text or not _has_text(flat):
            return _unwrapped(flat, with_text or [max(lists, key=lambda key: len(flat[key]))])
    if parts and all(type(part) is list and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)], set()
    return [document], set()


def _is_lines(text: TextFile) -> bool:
    """Whether the first line is a whole value, with more to come."""
    start = b""
    for piece in text.pieces(1 << 16):
        start = (start + piece).removeprefix(BYTE_ORDER_MARK).lstrip()
        if count_lines(piece) and count_lines(start.rstrip()):
            break
        if len(start) > limits.CELL.most:
            return False
    else:
        return False
    first = start.splitlines()[0].decode()
    try:
        return [type(value) for value in _values(first, text.name)] in ([dict], [str])
    except InputError:
        return False


def _record_table(name: str, runs: Callable[[], Iterator[list[Any]]], note: str) -> InputTable:
    """`runs` gives the items, about a batch at a time."""
    # A first pass finds every key and its type, since the last record may bring a new one.
    kinds: defaultdict[str, set[type]] = defaultdict(set)
    for rows in map(_all_rows, runs()):
        keys = dict.fromkeys(chain.from_iterable(rows))
        limits.COLUMNS.check(len(keys | kinds), name)
        for key in keys:
            column = [row.get(key) for row in rows]
            kinds[key] |= kinds_of(column)
            if str in kinds[key]:
                limits.CELL.check(max((len(cell) for cell in column if type(cell) is str), default=0), name)
    header = [key.encode("utf-8", "replace").decode() for key in kinds]
    schema = pa.schema(map(field_for, unique_names(header), kinds.values()))

    def batches() -> Iterator[pa.Table]:
        # Records that each have a few of many keys would make a batch of mostly empty cells.
        step = max(1, BATCH_CELLS // max(len(kinds), 1))
        for rows in map(_all_rows, runs() if kinds else ()):
            for start in range(0, len(rows), step):
                part = rows[start : start + step]
                columns = ([row.get(key) for row in part] for key in kinds)
                yield pa.Table.from_arrays(list(map(typed_array, columns, schema.types)), schema=schema)

    return InputTable(name, header, schema, batches, [note])


def open_json(text: TextFile, wanted: Sequence[str]) -> list[InputTable]:
    name = text.name
    if _is_lines(text):

        def runs() -> Iterator[list[Any]]:
            line = 1
            for block in text.blocks(BATCH_BYTES):
                yield _block_values(block, name, line)
                line += count_lines(block)

        return [_record_table(name, runs, f"{name} is JSON Lines in {text.encoding_name}.")]
    text.file.check_whole()
    documents = list(_values(b"".join(text.pieces()).removeprefix(BYTE_ORDER_MARK).decode(), name))
    items, wrapper_columns = _items(documents[0] if len(documents) == 1 else documents)
    note = f"{name} is JSON in {text.encoding_name}."
    if items and all(type(item) is list for item in items):
        limits.COLUMNS.check(max(map(len, items)), name)
        columns = zip_longest(*items)
        grid = [["" if cell is None else cell for cell in row] for row in zip(*columns, strict=True)]
        return list(filter(None, [grid_table(name, grid, wanted, note)]))
    parts = [items[start : start + BATCH_RECORDS] for start in range(0, len(items), BATCH_RECORDS)]
    table = _record_table(name, lambda: iter(parts), note)
    return [replace(table, wrapper_columns=frozenset(wrapper_columns))] if items else []
