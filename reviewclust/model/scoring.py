"""Stream files through a model."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reviewclust.arrow import to_arrow
from reviewclust.model.intervals import check_coverage
from reviewclust.model.prediction import predict
from reviewclust.model.rating_model import RatingModel
from reviewclust.tables import Batch, has_text, read_batches

# Each batch in flight holds memory, and beyond this many the one reading thread is the limit.
MAX_THREADS = 3


@dataclass(frozen=True)
class ScoringOptions:
    text: tuple[str, ...] = ()
    encoding: str | None = None
    coverage: float | None = None
    explain: bool = False
    themes: bool = False
    jobs: int = -1

    def __post_init__(self) -> None:
        if self.coverage is not None:
            check_coverage(self.coverage)


@dataclass(frozen=True)
class Tally:
    rows: int = 0
    unscored: int = 0
    unreadable: int = 0  # of those, the ones that do have a text, but too few known words
    text_columns: tuple[str, ...] = ()
    added_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __add__(self, other: Tally) -> Tally:
        texts = tuple(dict.fromkeys(self.text_columns + other.text_columns))
        return Tally(
            self.rows + other.rows,
            self.unscored + other.unscored,
            self.unreadable + other.unreadable,
            texts,
            other.added_columns,
            self.notes + other.notes,
        )


def score_files(
    model: RatingModel, files: Sequence[Path], options: ScoringOptions, write: Callable[[pa.Table], None]
) -> Tally:
    """Write every row, in order, with its prediction."""
    keys = [model.task_column] if model.task_column else []
    notes: list[str] = []
    batches = read_batches(
        files,
        trained_text=model.text_columns,
        text=options.text,
        encoding=options.encoding,
        keys=keys,
        on_notes=notes.extend,
    )
    threads = min(options.jobs if options.jobs > 0 else os.cpu_count() or 1, MAX_THREADS)
    total = Tally()
    for table, tally in _map_ahead(partial(_score_batch, model, options), batches, threads):
        write(table)
        total += tally
    return replace(total, notes=tuple(dict.fromkeys(notes)))


def _map_ahead(function: Callable[[Batch], Any], batches: Iterable[Batch], threads: int) -> Iterator[Any]:
    """Like `Executor.map`, which would read the whole input before giving a result."""
    pending: deque[Future[Any]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            pending.append(pool.submit(function, batch))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _score_batch(model: RatingModel, options: ScoringOptions, batch: Batch) -> tuple[pa.Table, Tally]:
    found = predict(
        model,
        batch.texts,
        batch.keys.get(model.task_column or ""),
        options.coverage,
        options.explain,
        options.themes,
    )
    suffixes = [""] if found.ratings.shape[1] == 1 else [f"_{task.name}" for task in model.tasks]
    numbers = {"predicted_rating": found.ratings}
    if options.coverage is not None:
        numbers["predicted_low"], numbers["predicted_high"] = found.low, found.high
    for place, theme in enumerate(model.themes if options.themes else ()):
        numbers[f"theme_{theme.name}"] = found.themes[:, :, place]
    columns = {
        name + suffix: to_arrow(values[:, output])
        for name, values in numbers.items()
        for output, suffix in enumerate(suffixes)
    }
    columns["known_terms"] = to_arrow(found.known_terms)
    for suffix, terms in zip(suffixes, found.strongest_terms.T if options.explain else (), strict=False):
        columns["strongest_terms" + suffix] = pa.array(terms.tolist(), pa.string())

    table = batch.table
    for name, column in columns.items():
        # An input that was scored before keeps its old column.
        names = (name if number == 1 else f"{name}_{number}" for number in count(1))
        table = table.append_column(next(each for each in names if each not in table.column_names), column)
    scored = ~np.isnan(found.ratings[:, 0])
    added = tuple(table.column_names[-len(columns) :])
    return table, Tally(
        len(table),
        int((~scored).sum()),
        int(has_text(batch.texts.filter(to_arrow(~found.readable))).sum()),
        tuple(batch.text_columns),
        added,
    )
