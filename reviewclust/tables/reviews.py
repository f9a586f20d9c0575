"""Rated reviews for training.

Reading has three steps, so that a cluster can take the first and last where the files lie and still get what
one machine gets: `read_cells`, then `choose_scales` on the summaries of all parts, then `to_reviews`.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Floats
from reviewclust.arrow import TEXT, strings, to_arrow
from reviewclust.errors import InputError
from reviewclust.tables.cells import as_text, has_text, review_texts
from reviewclust.tables.infer.columns import NoSuchColumn, find_rating, find_text, holds_reviews, resolve
from reviewclust.tables.infer.ratings import (
    BLANK,
    REASONS,
    Order,
    RatingCells,
    Scale,
    check_options,
    find_scale,
)
from reviewclust.tables.infer.scale_checks import (
    check_one_scale,
    refuse_change_midway,
    refuse_different_scales,
)
from reviewclust.tables.input_table import InputTable
from reviewclust.tables.read.formats import live_files, not_reviews, open_tables
from reviewclust.wording import listed

# Names, among the keys, that no user's column has: a row's table, and its number from 1 among that table's data rows.
TABLE_COLUMN, ROW_COLUMN = "\0table", "\0row"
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
class Source:
    """Where the reviews came from, and what was made of the files. Training fills in what it was asked."""

    task_names: Sequence[str] = ("rating",)
    text_columns: Sequence[str] = ("review",)
    rating_columns: Sequence[str] = ("rating",)
    task_column: str | None = None
    fold_column: str | None = None
    weight_column: str | None = None
    segment_columns: Sequence[str] = ()
    rating_words: dict[str, float] = field(default_factory=dict)  # empty for a scale in numbers
    scale: tuple[float, float] | None = None  # as stated, or else the lowest and highest rating
    files: Sequence[str] = ()
    rows_read: int = 0
    rows_skipped: dict[str, int] = field(default_factory=dict)
    notes: Sequence[str] = ()  # what was understood, and everything that was left out


@dataclass(frozen=True)
class Reviews:
    """The rows that have a text and a rating."""

    texts: pa.ChunkedArray
    ratings: Floats  # rows × rating columns; NaN where missing, though every row has one
    keys: dict[str, pa.ChunkedArray]
    unrated: pa.ChunkedArray  # the texts of the rows whose rating is blank
    source: Source

    def only(self, kept: Bools, reasons: Mapping[str, int]) -> Self:
        """Without the other rows, which are counted as skipped for these reasons."""
        if kept.all():
            return self
        mask, skipped = to_arrow(kept), Counter(self.source.rows_skipped) + Counter(reasons)
        return replace(
            self,
            texts=self.texts.filter(mask),
            ratings=self.ratings[kept],
            keys={name: column.filter(mask) for name, column in self.keys.items()},
            source=replace(self.source, rows_skipped=dict(skipped)),
        )


@dataclass(frozen=True)
class ChosenColumns:
    text: list[str]
    rating: list[str]
    header: list[str]  # of the table that they were chosen in
    left_out: list[str]


@dataclass(frozen=True)
class CellSummary:
    """All that `choose_scales` needs to know of some files."""

    columns: ChosenColumns
    table_sizes: dict[str, int]
    written: Bools  # which rows have a text
    ratings: list[RatingCells]
    notes: list[str]
    left_out: list[str]


@dataclass(frozen=True)
class RawReviews:
    """The columns in use, in every row of some files."""

    texts: pa.ChunkedArray
    keys: dict[str, pa.ChunkedArray]
    summary: CellSummary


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
    taken = text + rating + keys
    unused = [] if options.text else [p.name for p in table.profiles if p.name not in taken and p.prose >= 1]
    note = f"Other columns of prose were left out: {listed(unused)}. To use them, name every `text` column."
    return ChosenColumns(text, rating, table.header, [note] if unused else [])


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
    ratings = [RatingCells(column) for column in cells[: len(columns.rating)]]
    keys = dict(zip(options.keys, cells[len(ratings) :], strict=True))
    return RawReviews(texts, keys, CellSummary(columns, sizes, has_text(texts), ratings, notes, left_out))


def _scale_of(parts: Sequence[CellSummary], position: int, options: ReadingOptions) -> Scale:
    """What one rating column means, provided that it means the same in every table."""
    columns, sizes = parts[0].columns, {name: n for part in parts for name, n in part.table_sizes.items()}
    name, counts = columns.rating[position], Counter[str]()
    for part in parts:
        counts.update(part.ratings[position].counts(part.written))
    where = f"{_several(list(sizes))}, column {name!r}"
    scale = find_scale(counts, name, where, options.rating_range, options.rating_order, columns.header)
    if not scale.is_fixed:
        ratings = np.concatenate([part.ratings[position].read(scale)[0] for part in parts])
        by_table = dict(zip(sizes, np.split(ratings, np.cumsum(list(sizes.values()))), strict=False))
        refuse_different_scales(by_table)
        for table, own in by_table.items():
            refuse_change_midway(own, f"{table}, column {name!r}")
    return scale


def choose_scales(
    parts: Sequence[CellSummary], options: ReadingOptions, left_out: Sequence[str]
) -> tuple[list[Scale], Source]:
    """Decide what the ratings mean, from all the files at once. `left_out` tells of files in no part."""
    columns = parts[0].columns
    scales = [_scale_of(parts, position, options) for position in range(len(columns.rating))]
    notes = [note for part in parts for note in part.notes]
    if len(notes) > MOST_FILE_NOTES:
        notes[MOST_FILE_NOTES:] = [f"{sum(len(part.table_sizes) for part in parts)} tables were read in all."]
    notes += [note for scale in scales for note in scale.notes]
    notes += [*columns.left_out, *left_out, *(note for part in parts for note in part.left_out)]
    ends = [end for scale in scales for end in scale.span]
    return scales, Source(
        text_columns=columns.text,
        rating_columns=columns.rating,
        rating_words=scales[0].words,
        scale=(float(np.fmin.reduce(ends)), float(np.fmax.reduce(ends))),
        notes=list(dict.fromkeys(notes)),
    )


def to_reviews(cells: RawReviews, reading: tuple[list[Scale], Source]) -> Reviews:
    """`reading` is what `choose_scales` decided."""
    (scales, source), written, sizes = reading, cells.summary.written, cells.summary.table_sizes
    values, reasons = zip(*map(RatingCells.read, cells.summary.ratings, scales), strict=True)
    ratings, reason = np.column_stack(values), np.max(reasons, axis=0)
    if not scales[0].stated:
        check_one_scale(source.rating_columns, ratings[written])
    kept = written & ~np.isnan(ratings).all(axis=1)
    skipped = Counter({"blank text": int((~written).sum())})
    skipped.update(REASONS[position] for position in reason[written & ~kept])
    unrated = cells.texts.filter(to_arrow(written & ~kept & (reason == BLANK)))

    starts = np.cumsum([0, *sizes.values()])
    tables = np.repeat(np.arange(len(sizes)), np.diff(starts))
    keys = cells.keys | {
        TABLE_COLUMN: pa.DictionaryArray.from_arrays(to_arrow(tables), strings(list(sizes))),
        ROW_COLUMN: to_arrow(np.arange(len(kept)) - starts[tables] + 1),
    }
    every_row = Reviews(cells.texts, ratings, keys, unrated, replace(source, rows_read=len(kept)))
    return every_row.only(kept, skipped)


def read_reviews(paths: Sequence[Path], **asked: Any) -> Reviews:
    """Read the files as one table. The options are the fields of `ReadingOptions`."""
    options = ReadingOptions(**asked)
    files, left_out = live_files(paths)
    cells = read_cells(files, options)
    return to_reviews(cells, choose_scales([cells.summary], options, left_out))
