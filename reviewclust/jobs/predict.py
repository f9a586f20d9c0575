"""Stream files through a model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Floats
from reviewclust.arrow import strings, to_arrow
from reviewclust.model.findings import Findings, Topic
from reviewclust.model.intervals import check_coverage
from reviewclust.model.prediction import Predictions, predict
from reviewclust.model.rating_model import RatingModel
from reviewclust.tables import Batch, has_text, read_batches
from reviewclust.threads import count_threads, map_in_threads

# Each batch in flight holds memory, and beyond this many the one reading thread is the limit.
MAX_THREADS = 3


@dataclass(frozen=True)
class ScoringOptions:
    text: tuple[str, ...] = ()
    encoding: str | None = None
    coverage: float | None = None
    explain: bool = False
    themes: bool = False
    complaints: bool = False
    jobs: int = -1

    def __post_init__(self) -> None:
        if self.coverage is not None:
            check_coverage(self.coverage)


@dataclass(frozen=True)
class ScoringSummary:
    rows: int = 0
    unscored: int = 0
    unreadable: int = 0  # of those, the ones that do have a text, but too few known words
    text_columns: tuple[str, ...] = ()
    added_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __add__(self, other: ScoringSummary) -> ScoringSummary:
        return ScoringSummary(
            self.rows + other.rows,
            self.unscored + other.unscored,
            self.unreadable + other.unreadable,
            tuple(dict.fromkeys(self.text_columns + other.text_columns)),
            other.added_columns,
            self.notes + other.notes,
        )


def score_files(
    model: RatingModel,
    findings: Findings,
    files: Sequence[Path],
    options: ScoringOptions,
    write: Callable[[pa.Table], None],
) -> ScoringSummary:
    """Write every row, in order, with its prediction."""
    notes: list[str] = []
    batches = batches_for(model, files, options, notes)
    total = ScoringSummary()
    for table, summary in map_batches(partial(_score_batch, model, findings, options), batches, options.jobs):
        write(table)
        total += summary
    return replace(total, notes=tuple(dict.fromkeys(notes)))


def batches_for(
    model: RatingModel, files: Sequence[Path], options: ScoringOptions, notes: list[str]
) -> Iterator[Batch]:
    """The rows, with the texts and tasks that the model needs. What the reader has to say joins `notes`."""
    return read_batches(
        files,
        trained_text=model.text_columns,
        text=options.text,
        encoding=options.encoding,
        keys=[model.task_column] if model.task_column else [],
        on_notes=notes.extend,
    )


def map_batches(function: Callable[[Batch], Any], batches: Iterable[Batch], jobs: int) -> Iterator[Any]:
    return map_in_threads(function, batches, min(count_threads(jobs), MAX_THREADS))


def _score_batch(
    model: RatingModel, findings: Findings, options: ScoringOptions, batch: Batch
) -> tuple[pa.Table, ScoringSummary]:
    themes = findings.themes if options.themes else []
    found = predict(
        model,
        batch.texts,
        batch.keys.get(model.task_column or ""),
        options.coverage,
        options.explain,
        themes,
        findings if options.complaints else None,
    )
    table = with_columns(batch.table, prediction_columns(model, found, options, themes))
    return table, ScoringSummary(
        rows=len(table),
        unscored=int(np.isnan(found.ratings[:, 0]).sum()),
        unreadable=int(has_text(batch.texts.filter(to_arrow(~found.readable))).sum()),
        text_columns=tuple(batch.text_columns),
        added_columns=tuple(table.column_names[batch.table.num_columns :]),
    )


def prediction_columns(
    model: RatingModel, found: Predictions, options: ScoringOptions, themes: Sequence[Topic] = ()
) -> dict[str, pa.Array]:
    numbers = by_output(model, "predicted_rating", found.ratings)
    if options.coverage is not None:
        numbers |= by_output(model, "predicted_low", found.low)
        numbers |= by_output(model, "predicted_high", found.high)
    numbers |= theme_columns(model, themes, found)
    columns = {name: to_arrow(values) for name, values in numbers.items()}
    columns["known_terms"] = to_arrow(found.known_terms)
    texts = by_output(model, "strongest_terms", found.strongest_terms) if options.explain else {}
    texts |= complaint_columns(model, found) if options.complaints else {}
    return columns | {name: strings([each or "" for each in cells]) for name, cells in texts.items()}


def complaint_columns(model: RatingModel, found: Predictions) -> dict[str, np.ndarray]:
    passages = by_output(model, "complaint_passage", found.complaint_passages)
    return by_output(model, "complaints", found.complaints) | passages


def theme_columns(model: RatingModel, themes: Sequence[Topic], found: Predictions) -> dict[str, Floats]:
    columns: dict[str, Floats] = {}
    for place, theme in enumerate(themes):
        columns |= by_output(model, f"theme_{theme.name}", found.themes[:, :, place])
    return columns


def by_output(model: RatingModel, name: str, values: np.ndarray) -> dict[str, np.ndarray]:
    """A column for each output of rows × outputs. If there are several, each ends in its rating's name."""
    if values.shape[1] == 1:
        return {name: values[:, 0]}
    return {f"{name}_{task.name}": column for task, column in zip(model.tasks, values.T, strict=True)}


def with_columns(table: pa.Table, columns: Mapping[str, pa.Array]) -> pa.Table:
    """An input that was scored before keeps its old columns, and the new ones are numbered."""
    taken, names = set(table.column_names), []
    for name in columns:
        candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
        names.append(next(each for each in candidates if each not in taken))
        taken.add(names[-1])
    fields = [pa.field(name, column.type) for name, column in zip(names, columns.values(), strict=True)]
    schema = pa.schema([*table.schema, *fields], table.schema.metadata)
    return pa.Table.from_arrays([*table.columns, *columns.values()], schema=schema)
