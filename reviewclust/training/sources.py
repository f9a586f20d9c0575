"""From what was read to what training takes: rated texts, and a record of where they came from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import places_in, to_arrow, to_numpy
from reviewclust.errors import InputError
from reviewclust.model.accuracy import check_weights
from reviewclust.selection.partitions import Partitions
from reviewclust.tables import has_text
from reviewclust.tables.infer.ratings import parse_numbers
from reviewclust.tables.reviews import ROW_COLUMN, TABLE_COLUMN, Reviews, Source
from reviewclust.text.notices import Notices
from reviewclust.text.texts import Texts

MIN_ROWS = 20
MAX_RATING = 1e12
MIN_TASK_ROWS = 30
MAX_TASKS = 50


@dataclass(frozen=True)
class RatedTexts:
    texts: Texts
    ratings: Floats  # rows × tasks; NaN where missing, though every row has one
    fold_keys: Texts | None = None
    weights: Floats | None = None  # the user's, all positive
    # Further columns that travel with the rows: those to break themes down by, and where each row came from.
    columns: dict[str, Texts] = field(default_factory=dict)
    unrated: Texts | None = None  # of other rows, whose rating is blank

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.texts)) if self.weights is None else self.weights

    def usable(self) -> RatedTexts:
        """The rows that have a text, a rating and a weight. Texts without a rating join the unrated."""
        check_weights(self.row_weights)
        filled, rated = has_text(self.texts), ~np.isnan(self.ratings).all(axis=1)
        kept = filled & rated & (self.row_weights > 0)
        if kept.all():
            return self
        mask = to_arrow(kept)
        return RatedTexts(
            self.texts.filter(mask),
            self.ratings[kept],
            None if self.fold_keys is None else self.fold_keys.filter(mask),
            None if self.weights is None else self.weights[kept],
            {name: column.filter(mask) for name, column in self.columns.items()},
            self.texts.filter(to_arrow(filled & ~rated)) if self.unrated is None else self.unrated,
        )


@dataclass(frozen=True)
class Totals:
    """Counts and sums of the rated rows, which add up over partitions."""

    part_sizes: list[int]
    n_rated: Ints  # by task
    low: float
    high: float
    rating_totals: Floats  # by task. This and the next two are weighted by the user's weights
    rating_weights: Floats
    row_weight: float
    squared_row_weight: float
    text_bytes: int
    unrated_bytes: int

    @classmethod
    def of(cls, part: RatedTexts) -> Totals:
        rated = ~np.isnan(part.ratings)
        ratings = part.ratings[rated]
        return cls(
            [len(part.texts)],
            rated.sum(axis=0),
            float(ratings.min(initial=np.inf)),
            float(ratings.max(initial=-np.inf)),
            part.row_weights @ np.where(rated, part.ratings, 0),
            part.row_weights @ rated,
            float(part.row_weights.sum()),
            float(part.row_weights @ part.row_weights),
            *(
                int(to_numpy(pc.binary_length(texts)).sum()) if texts else 0
                for texts in (part.texts, part.unrated)
            ),
        )

    def __add__(self, other: Totals) -> Totals:
        return Totals(
            self.part_sizes + other.part_sizes,
            self.n_rated + other.n_rated,
            min(self.low, other.low),
            max(self.high, other.high),
            self.rating_totals + other.rating_totals,
            self.rating_weights + other.rating_weights,
            self.row_weight + other.row_weight,
            self.squared_row_weight + other.squared_row_weight,
            self.text_bytes + other.text_bytes,
            self.unrated_bytes + other.unrated_bytes,
        )

    @property
    def n_rows(self) -> int:
        return sum(self.part_sizes)

    @property
    def rating_mean(self) -> float:
        return float(self.rating_totals.sum() / self.rating_weights.sum())

    @property
    def n_tasks(self) -> int:
        return len(self.n_rated)

    def check(self, n_folds: int) -> None:
        """Refuse rows that nothing can be learned from."""
        if self.n_rows < (needed := max(MIN_ROWS, 2 * n_folds)):
            raise InputError(
                f"Too few rows have both a text and a rating: {self.n_rows}, where training with {n_folds} folds "
                f"needs {needed}. Add reviews; a few hundred are the least that gives a useful model."
            )
        if (effective := self.row_weight**2 / self.squared_row_weight) < needed / 2:
            raise InputError(
                f"A few reviews have nearly all the `sample_weight`, so that all are worth only {effective:.1f}. "
                "Check that these are survey weights, or trim the largest."
            )
        if self.low == self.high:
            raise InputError(
                f"Every review has the same rating, {self.low:g}, so there is nothing to learn. "
                "Add reviews with other ratings, or check that the column is the right one."
            )
        if max(-self.low, self.high) > MAX_RATING:
            raise InputError(
                f"Ratings run from {self.low:g} to {self.high:g}, which is no rating scale. "
                "Check the column, or give `rating_range`."
            )


@dataclass(frozen=True)
class KeyColumns:
    """The columns, beside text and rating, that training was asked to use."""

    fold_by: str | None = None
    task_by: str | None = None
    weight: str | None = None
    by: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.fold_by, self.task_by, self.weight, *self.by])))


def prepare(
    reviews: Partitions[Reviews], files: Sequence[str], keys: KeyColumns, jobs: int = 1
) -> tuple[Partitions[RatedTexts], Source]:
    """`reviews` were read with `keys.names` as their keys."""
    reviews = reviews.map(_without_notices, jobs)
    parts: list[Source] = reviews.map(getattr, "source").gather()
    skipped = sum((Counter(part.rows_skipped) for part in parts), Counter[str]())
    names = parts[0].rating_columns
    if keys.task_by:
        sizes = reviews.total(_task_sizes, keys.task_by)
        names = choose_tasks(sizes, len(names), repr(keys.task_by))
        skipped["blank task"] = sizes.pop("", 0)
        n_kept = sum(sizes[name] for name in names)
        skipped[f"task with fewer than {MIN_TASK_ROWS} reviews"] = sizes.total() - n_kept
    if keys.weight:
        skipped["weight of 0"] = reviews.total(_count_weightless, keys.weight, keys.task_by, names)
    source = replace(
        parts[0],
        task_names=names,
        task_column=keys.task_by,
        fold_column=keys.fold_by,
        weight_column=keys.weight,
        segment_columns=keys.by,
        files=files,
        rows_read=sum(part.rows_read for part in parts),
        rows_skipped=dict(+skipped),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
    )
    return reviews.map(_rated, keys, names), source


def choose_tasks(sizes: Counter[str], n_rating_columns: int, column: str) -> list[str]:
    """The values of a `task_by` column that have enough reviews."""
    if n_rating_columns > 1:
        raise InputError("Several columns of ratings and `task_by` cannot be combined. Use one or the other.")
    names = sorted(name for name, size in sizes.items() if name and size >= MIN_TASK_ROWS)
    if not 2 <= len(names) <= MAX_TASKS:
        raise InputError(
            f"`task_by` needs from 2 to {MAX_TASKS} values with {MIN_TASK_ROWS} or more reviews each, "
            f"but {column} has {len(names)}. Choose another column."
        )
    return names


def ratings_by_task(ratings: Floats, tasks: Texts, names: Sequence[str]) -> Floats:
    """One column of ratings as a column for each task, with NaN in those of the other tasks."""
    return np.where(places_in(tasks, names)[:, None] == np.arange(len(names)), ratings, np.nan)


def _without_notices(reviews: Reviews, jobs: int) -> Reviews:
    texts = Notices.listed().drop(reviews.texts, jobs)
    if texts is reviews.texts:
        return reviews
    kept = has_text(texts)
    note = 'Replies to reviews, or notices such as "Read more", were left out of the texts.'
    reviews = replace(
        reviews, texts=texts, source=replace(reviews.source, notes=[*reviews.source.notes, note])
    )
    return reviews.only(kept, {"only a reply or a notice": int((~kept).sum())})


def _task_sizes(reviews: Reviews, column: str) -> Counter[str]:
    counts = pc.value_counts(pc.utf8_trim_whitespace(reviews.keys[column])).to_pylist()
    return Counter({each["values"]: each["counts"] for each in counts})


def _count_weightless(reviews: Reviews, column: str, task_column: str | None, tasks: Sequence[str]) -> int:
    """Of the rows that were not skipped for their task."""
    is_weightless = parse_numbers(reviews.keys[column]) == 0
    if task_column:
        is_weightless &= places_in(reviews.keys[task_column], tasks) >= 0
    return int(is_weightless.sum())


def _rated(reviews: Reviews, keys: KeyColumns, task_names: Sequence[str]) -> RatedTexts:
    cells, ratings = reviews.keys, reviews.ratings
    return RatedTexts(
        reviews.texts,
        ratings_by_task(ratings, cells[keys.task_by], task_names) if keys.task_by else ratings,
        cells[keys.fold_by] if keys.fold_by else None,
        parse_numbers(cells[keys.weight]) if keys.weight else None,
        {name: cells[name] for name in (*keys.by, TABLE_COLUMN, ROW_COLUMN)},
        reviews.unrated,
    ).usable()
