"""Rated reviews for training.

Reading has three steps, so that a cluster can take the first and last where the files lie and still get what
one machine gets: `read_cells`, then `choose_scales` on the summaries of all parts, then `to_reviews`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import TEXT, to_arrow
from reviewclust.errors import InputError
from reviewclust.tables.cells import as_text, has_text, review_texts
from reviewclust.tables.infer.columns import (
    NoSuchColumn,
    find_rating,
    find_text,
    holds_reviews,
    resolve,
    unused_prose,
)
from reviewclust.tables.infer.ratings import (
    BLANK,
    REASONS,
    Order,
    RatingCells,
    Scale,
    check_options,
    find_scale,
)
from reviewclust.tables.infer.scale_checks import refuse_change_midway, refuse_different_scales, spans_of
from reviewclust.tables.input_table import InputTable
from reviewclust.tables.read.formats import live_files, not_reviews, open_tables
from reviewclust.wording import listed

MOST_FILE_NOTES = 8


@dataclass(frozen=True)
class ReadingOptions:
    """The options of `read_reviews`."""

    text: Sequence[str] = ()
    rating: Sequence[str] = ()
    rating_range: tuple[float, float] | None = None
    rating_order: Order = ()  # or the `rating_words` of an earlier reading
    encoding: str | None = None
    keys: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_options(self.rating_range, self.rating_order)


@dataclass(frozen=True)
class ChosenColumns:
    text: list[str]
    rating: list[str]
    # Of the table that they were chosen in.
    header: list[str]
    left_out: list[str]


@dataclass(frozen=True)
class CellSummary:
    """All that `choose_scales` needs to know of some files."""

    columns: ChosenColumns
    table_sizes: dict[str, int]
    # For each rating column: how many rows with a text hold each cell.
    rating_counts: list[Counter[str]]
    notes: list[str]
    left_out: list[str]


@dataclass(frozen=True)
class RawReviews:
    """The columns in use, in every row of some files."""

    texts: pa.ChunkedArray
    written: Bools
    ratings: list[RatingCells]
    keys: dict[str, pa.ChunkedArray]
    summary: CellSummary


@dataclass(frozen=True)
class Reading:
    """What was decided from all the files."""

    scales: list[Scale]
    span: tuple[float, float]
    notes: list[str]


@dataclass(frozen=True)
class Reviews:
    """The rows that have a text and a rating."""

    texts: pa.ChunkedArray
    # Rows by rating columns. NaN is missing; every row has at least one rating.
    ratings: Floats
    keys: dict[str, pa.ChunkedArray]
    text_columns: list[str]
    rating_columns: list[str]
    # The stated range, or else the lowest and highest rating; NaN if there is neither.
    scale: tuple[float, float]
    scale_is_stated: bool
    # The words of a scale in words, with their numbers; empty for a scale in numbers.
    rating_words: dict[str, float]
    # The texts of the rows whose rating is blank.
    unrated: pa.ChunkedArray
    # For each row: its table, as an index into `table_names`, and its number from 1 among that table's data rows.
    row_tables: Ints
    row_numbers: Ints
    table_names: list[str]
    rows_read: int
    rows_skipped: dict[str, int]
    # What was understood, and everything that was left out.
    notes: list[str]
    # By rating column and file, where the scale is not stated; for comparing files that are read apart.
    spans: dict[str, dict[str, tuple[float, float]]]


def _several(names: Sequence[str]) -> str:
    return names[0] + (f" and {len(names) - 1} more" if len(names) > 1 else "")


def _open(files: Sequence[Path], options: ReadingOptions) -> Iterator[InputTable]:
    return open_tables(files, options.encoding, [*options.text, *options.rating])


def _columns_in(table: InputTable, options: ReadingOptions) -> ChosenColumns:
    text, rating = (list(dict.fromkeys(resolve(table, names))) for names in (options.text, options.rating))
    keys = resolve(table, options.keys)
    if both := set(text) & set(rating):
        raise InputError(f"{both.pop()!r} cannot be both the text and the rating. Change `text` or `rating`.")
    text = text or find_text(table, rating, keys)
    rating = rating or [find_rating(table, text, list(options.rating_order), keys)]
    unused = [] if options.text else unused_prose(table, text + rating + keys)
    left_out = [
        f"Other columns of prose were left out: {listed(unused)}. To use them, name every `text` column."
    ]
    return ChosenColumns(text, rating, table.header, left_out if unused else [])


def _choose(tables: Iterator[InputTable], options: ReadingOptions) -> tuple[ChosenColumns, list[InputTable]]:
    """The columns of the first table that holds reviews, and the tables that were opened to find it."""
    opened: list[InputTable] = []
    for table in tables:
        opened.append(table)
        if len(table.sample) and holds_reviews(table):
            return _columns_in(table, options), opened
        table.forget_sample()
    # Reviews can look like anything, if the user names their columns.
    refusals = []
    for table in opened:
        try:
            if len(table.sample):
                return _columns_in(table, options), opened
        except NoSuchColumn as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    where = _several([table.name for table in opened])
    raise InputError(f"{where} is empty, or has only a header. Export it again with its reviews.")


def choose_columns(files: Sequence[Path], options: ReadingOptions) -> ChosenColumns:
    return _choose(_open(files, options), options)[0]


def read_cells(
    files: Sequence[Path], options: ReadingOptions, columns: ChosenColumns | None = None
) -> RawReviews:
    """`columns` are those chosen among all the files, if these are only some."""
    tables = _open(files, options)
    if columns is None:
        columns, opened = _choose(tables, options)
        tables = chain(opened, tables)
    others = [*columns.rating, *options.keys]
    pieces: list[list[pa.Array]] = []
    sizes: Counter[str] = Counter()
    notes: list[str] = []
    left_out: list[str] = []
    for table in tables:
        try:
            for batch in table.batches():
                text = review_texts(batch, resolve(table, columns.text))
                pieces.append([text, *(as_text(batch[name]) for name in resolve(table, others))])
                sizes[table.name] += len(batch)
        except NoSuchColumn:
            if holds_reviews(table):
                raise
            table.notes, table.left_out = [], [*table.left_out, not_reviews(table.name)]
        notes += table.notes
        left_out += table.left_out
    texts, *cells = (pa.chunked_array([piece[n] for piece in pieces], TEXT) for n in range(1 + len(others)))
    written = np.concatenate([np.zeros(0, dtype=bool), *map(has_text, texts.chunks)])
    ratings = [RatingCells(column) for column in cells[: len(columns.rating)]]
    summary = CellSummary(
        columns, dict(sizes), [column.counts(written) for column in ratings], notes, left_out
    )
    return RawReviews(
        texts, written, ratings, dict(zip(options.keys, cells[len(ratings) :], strict=True)), summary
    )


def choose_scales(parts: Sequence[CellSummary], options: ReadingOptions, left_out: Sequence[str]) -> Reading:
    """Decide what the ratings mean, from all the files at once. `left_out` tells of files in no part."""
    columns, names = parts[0].columns, [name for part in parts for name in part.table_sizes]
    scales = []
    for position, name in enumerate(columns.rating):
        counts: Counter[str] = Counter()
        for part in parts:
            counts.update(part.rating_counts[position])
        where = f"{_several(names)}, column {name!r}"
        scales.append(
            find_scale(counts, name, where, options.rating_range, options.rating_order, columns.header)
        )
    notes = [note for part in parts for note in part.notes]
    if len(notes) > MOST_FILE_NOTES:
        notes[MOST_FILE_NOTES:] = [f"{len(names)} tables were read in all."]
    notes += [note for scale in scales for note in scale.notes]
    notes += [*columns.left_out, *left_out, *(note for part in parts for note in part.left_out)]
    ends = [scale.span for scale in scales]
    span = (float(np.fmin.reduce(ends, axis=None)), float(np.fmax.reduce(ends, axis=None)))
    return Reading(scales, span, list(dict.fromkeys(notes)))


def to_reviews(cells: RawReviews, reading: Reading) -> Reviews:
    columns, sizes, written = cells.summary.columns, cells.summary.table_sizes, cells.written
    values, reasons = zip(*map(RatingCells.read, cells.ratings, reading.scales), strict=True)
    starts = np.cumsum([0, *sizes.values()])
    spans = {}
    for name, scale, numbers in zip(columns.rating, reading.scales, values, strict=True):
        if not scale.is_fixed:
            by_table = dict(zip(sizes, np.split(numbers, starts[1:]), strict=False))
            spans[name] = spans_of(by_table)
            refuse_different_scales(spans[name])
            for table, own in by_table.items():
                refuse_change_midway(own, f"{table}, column {name!r}")

    ratings, reason = np.column_stack(values), np.max(reasons, axis=0)
    kept = written & ~np.isnan(ratings).all(axis=1)
    skipped = Counter({"blank text": int((~written).sum())})
    skipped.update(REASONS[position] for position in reason[written & ~kept])
    row_tables = np.repeat(np.arange(len(sizes)), np.diff(starts))[kept]

    def keep(column: pa.ChunkedArray) -> pa.ChunkedArray:
        return column if kept.all() else column.filter(to_arrow(kept))

    return Reviews(
        texts=keep(cells.texts),
        ratings=ratings[kept],
        keys={name: keep(column) for name, column in cells.keys.items()},
        text_columns=columns.text,
        rating_columns=columns.rating,
        scale=reading.span,
        scale_is_stated=reading.scales[0].stated,
        rating_words=reading.scales[0].words,
        unrated=cells.texts.filter(to_arrow(written & ~kept & (reason == BLANK))),
        row_tables=row_tables,
        row_numbers=np.flatnonzero(kept) - starts[row_tables] + 1,
        table_names=list(sizes),
        rows_read=len(kept),
        rows_skipped=dict(+skipped),
        notes=reading.notes,
        spans=spans,
    )


def read_reviews(paths: Sequence[Path], **asked: Any) -> Reviews:
    """Read the files as one table. The options are the fields of `ReadingOptions`."""
    options = ReadingOptions(**asked)
    files, left_out = live_files(paths)
    cells = read_cells(files, options)
    return to_reviews(cells, choose_scales([cells.summary], options, left_out))
