"""Rated reviews for training."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Floats, Ints
from reviewclust.errors import InputError
from reviewclust.tables.cells import TEXT, as_text, has_text, join_texts, to_arrow_mask
from reviewclust.tables.infer.columns import find_rating, find_text, resolve
from reviewclust.tables.infer.ratings import (
    BLANK,
    REASONS,
    RatingColumn,
    Scale,
    refuse_different_scales,
    spans_of,
)
from reviewclust.tables.input_table import InputTable
from reviewclust.tables.read.formats import open_tables

MOST_FILE_NOTES = 12


@dataclass(frozen=True)
class Reading:
    """The decisions made about some files, by which further files can be read alike."""

    text: tuple[str, ...]
    rating: tuple[str, ...]
    keys: tuple[str, ...]
    # As the user named it; otherwise each file's own is detected.
    encoding: str | None
    scales: tuple[Scale, ...] = ()
    span: tuple[float, float] = (math.nan, math.nan)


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
    notes: list[str]
    # By rating column and file, where the scale is not stated; for comparing files that are read apart.
    spans: dict[str, dict[str, tuple[float, float]]]
    reading: Reading

    @property
    def scale_is_stated(self) -> bool:
        return self.reading.scales[0].stated


def _choose_columns(source: InputTable, sample: pa.Table, asked: Reading) -> Reading:
    text, rating = (list(dict.fromkeys(resolve(source, names))) for names in (asked.text, asked.rating))
    keys = resolve(source, asked.keys)
    if both := set(text) & set(rating):
        raise InputError(f"{both.pop()!r} cannot be both the text and the rating. Change `text` or `rating`.")
    text = text or [find_text(source, sample, rating + keys)]
    rating = rating or [find_rating(source, sample, text + keys)]
    return replace(asked, text=tuple(text), rating=tuple(rating))


def _needed_cells(
    source: InputTable, batches: Iterator[pa.Table], reading: Reading
) -> Iterator[list[pa.Array]]:
    """For each batch: the joined texts, then each rating column, then each key."""
    text, others = resolve(source, reading.text), resolve(source, reading.rating + reading.keys)
    for batch in batches:
        yield [join_texts([batch[name] for name in text]), *(as_text(batch[name]) for name in others)]


def read_reviews(
    paths: Sequence[Path],
    *,
    text: Sequence[str] = (),
    rating: Sequence[str] = (),
    rating_range: tuple[float, float] | None = None,
    rating_order: Sequence[str] = (),
    encoding: str | None = None,
    keys: Sequence[str] = (),
    reading: Reading | None = None,
) -> Reviews:
    """Read the files as one table. `reading`, from an earlier call, stands in for the other options."""
    if rating_range and not -math.inf < rating_range[0] < rating_range[1] < math.inf:
        raise InputError("`rating_range` takes the lowest rating, then a higher one, such as 1 5.")
    reading = reading or Reading(tuple(text), tuple(rating), tuple(keys), encoding)
    pieces: list[list[pa.Array]] = []
    header: list[str] = []
    notes: list[str] = []
    ends: dict[str, int] = {}
    for source in open_tables(paths, reading.encoding, reading.text + reading.rating):
        batches = source.batches()
        if (first := next(batches, None)) is not None:
            if not pieces and not reading.scales:
                reading, header = _choose_columns(source, first, reading), source.header
            pieces += _needed_cells(source, chain([first], batches), reading)
        ends[source.name] = sum(len(piece[0]) for piece in pieces)
        notes += source.notes
    where = next(iter(ends)) + (f" and {len(ends) - 1} more" if len(ends) > 1 else "")
    if not pieces and not reading.scales:
        raise InputError(f"{where} is empty, or has only a header. Export it again with its reviews.")
    if len(notes) > MOST_FILE_NOTES:
        notes[MOST_FILE_NOTES:] = [f"{len(ends)} tables were read in all."]

    count = len(reading.rating)
    texts, *cells = (
        pa.chunked_array([p[n] for p in pieces], TEXT) for n in range(1 + count + len(reading.keys))
    )
    columns = [RatingColumn(name, column) for name, column in zip(reading.rating, cells, strict=False)]
    scales = reading.scales or tuple(
        column.find_scale(rating_range, rating_order, header) for column in columns
    )
    values, codes = zip(
        *(c.read(scale, where) for c, scale in zip(columns, scales, strict=True)), strict=True
    )
    spans = {}
    for column, scale, numbers in zip(columns, scales, values, strict=True):
        notes += column.describe(scale)
        if not scale.stated and not scale.out_of:
            by_file = dict(zip(ends, np.split(numbers, list(ends.values())), strict=False))
            spans[column.name] = spans_of(by_file)
            refuse_different_scales(spans[column.name])

    ratings = np.column_stack(values)
    written = np.concatenate([np.zeros(0, dtype=bool), *map(has_text, texts.chunks)])
    has_rating = ~np.isnan(ratings).all(axis=1)
    skipped = Counter({"blank text": int((~written).sum())})
    skipped.update(REASONS[code] for code in np.max(codes, axis=0)[written & ~has_rating])
    kept = written & has_rating
    ratings = ratings[kept]
    if scales[0].stated:
        span = (float(scales[0].low), float(scales[0].high))
    else:
        seen = np.append(ratings, reading.span)
        span = (float(np.fmin.reduce(seen)), float(np.fmax.reduce(seen)))

    def keep(column: pa.ChunkedArray) -> pa.ChunkedArray:
        return column if kept.all() else column.filter(to_arrow_mask(kept))

    starts = np.array([0, *ends.values()])
    row_tables = np.repeat(np.arange(len(ends)), np.diff(starts))[kept]
    return Reviews(
        texts=keep(texts),
        ratings=ratings,
        keys={name: keep(column) for name, column in zip(reading.keys, cells[count:], strict=True)},
        text_columns=list(reading.text),
        rating_columns=list(reading.rating),
        scale=span,
        rating_words=scales[0].words,
        unrated=texts.filter(to_arrow_mask(written & (np.array(codes) == BLANK).all(axis=0))),
        row_tables=row_tables,
        row_numbers=np.flatnonzero(kept) - starts[row_tables] + 1,
        table_names=list(ends),
        rows_read=len(kept),
        rows_skipped=dict(+skipped),
        notes=list(dict.fromkeys(notes)),
        spans=spans,
        reading=replace(reading, scales=scales, span=span),
    )
