"""From what was read to what training takes: rated texts, and a record of where they came from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Floats
from reviewclust.errors import InputError
from reviewclust.selection.partitions import Partitions
from reviewclust.tables import Reviews, refuse_different_scales, spans_of
from reviewclust.text.counts import Texts, is_filled

MIN_TASK_ROWS = 30
MAX_TASKS = 50
MOST_NOTES = 15


@dataclass(frozen=True)
class RatedTexts:
    texts: Texts
    ratings: Floats  # rows × tasks; NaN where missing, though every row has one
    fold_keys: Texts | None = None


@dataclass(frozen=True)
class Source:
    """Where the reviews came from, and what was made of the files."""

    task_names: Sequence[str] = ("rating",)
    text_columns: Sequence[str] = ("review",)
    rating_columns: Sequence[str] = ("rating",)
    task_column: str | None = None
    fold_column: str | None = None
    scale: tuple[float, float] | None = None
    files: Sequence[str] = ()
    rows_read: int = 0
    rows_skipped: dict[str, int] = field(default_factory=dict)
    notes: Sequence[str] = ()


def rated_texts(texts: Texts, ratings: Floats, fold_keys: Texts | None = None) -> RatedTexts:
    """The rows that have a text and a rating."""
    kept = is_filled(texts) & ~np.isnan(ratings).all(axis=1)
    if kept.all():
        return RatedTexts(texts, ratings, fold_keys)
    return RatedTexts(
        texts.filter(kept), ratings[kept], None if fold_keys is None else fold_keys.filter(kept)
    )


def prepare(
    reviews: Partitions, files: Sequence[str], task_column: str | None, fold_column: str | None
) -> tuple[Partitions, Source]:
    """`reviews` holds `Reviews`, read with those two columns as keys."""
    parts: list[Reviews] = reviews.map(_without_rows).gather()
    first = parts[0]
    for column in first.spans:
        refuse_different_scales({file: span for part in parts for file, span in part.spans[column].items()})
    skipped = sum((Counter(part.rows_skipped) for part in parts), Counter[str]())
    names = first.rating_columns
    if task_column:
        if len(names) > 1:
            raise InputError(
                "Several `rating` columns and `task_by` cannot be combined. Use one or the other."
            )
        sizes = reviews.total(_task_sizes, task_column)
        skipped["blank task"] = sizes.pop("", 0)
        names = sorted(name for name, size in sizes.items() if size >= MIN_TASK_ROWS)
        skipped[f"task with fewer than {MIN_TASK_ROWS} reviews"] = sizes.total() - sum(
            sizes[name] for name in names
        )
        if not 2 <= len(names) <= MAX_TASKS:
            raise InputError(
                f"`task_by` needs from 2 to {MAX_TASKS} values with {MIN_TASK_ROWS} or more reviews each, "
                f"but {task_column!r} has {len(names)}. Choose another column."
            )
    ends = [end for part in parts for end in part.scale]
    source = Source(
        task_names=names,
        text_columns=first.text_columns,
        rating_columns=first.rating_columns,
        task_column=task_column,
        fold_column=fold_column,
        scale=(float(np.fmin.reduce(ends)), float(np.fmax.reduce(ends))),
        files=files,
        rows_read=sum(part.rows_read for part in parts),
        rows_skipped=dict(+skipped),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes))[:MOST_NOTES],
    )
    return reviews.map(_rated, source), source


def _without_rows(reviews: Reviews) -> Reviews:
    return replace(reviews, texts=None, ratings=np.zeros(0), keys={})


def _task_sizes(reviews: Reviews, column: str) -> Counter[str]:
    counts = pc.value_counts(pc.utf8_trim_whitespace(reviews.keys[column])).to_pylist()
    return Counter({each["values"]: each["counts"] for each in counts})


def check_one_scale(names: Sequence[str], ratings: Floats) -> None:
    """Tasks share weights and are tuned together, which means nothing across scales."""
    refuse_different_scales(spans_of(dict(zip(map(repr, names), ratings.T, strict=True))))


def _rated(reviews: Reviews, source: Source) -> RatedTexts:
    if not reviews.reading.scales[0].stated:
        check_one_scale(reviews.rating_columns, reviews.ratings)
    fold_keys = reviews.keys[source.fold_column] if source.fold_column else None
    if not source.task_column:
        return RatedTexts(reviews.texts, reviews.ratings, fold_keys)
    names = pc.utf8_trim_whitespace(reviews.keys[source.task_column])
    tasks = pc.index_in(names, value_set=pa.array(source.task_names, names.type)).fill_null(-1).to_numpy()
    ratings = np.where(tasks[:, None] == np.arange(len(source.task_names)), reviews.ratings, np.nan)
    return rated_texts(reviews.texts, ratings, fold_keys)
