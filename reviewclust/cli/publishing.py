"""Put a training's results in place of the earlier ones: all together, or not at all."""

import filecmp
import json
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from reviewclust.cli import results
from reviewclust.cli.leftovers import writing_in
from reviewclust.insights.segments.records import COMPLAINT, THEME, segments_table
from reviewclust.model.format import MODEL_FILE, save_model
from reviewclust.model.lexicon import groups_table, synonyms_table
from reviewclust.model.topic_tables import complaints_table, themes_table
from reviewclust.report.page import render_report
from reviewclust.scratch import scratch_folder
from reviewclust.selection.options import TrainingOptions
from reviewclust.tables import write_table
from reviewclust.training import records
from reviewclust.training.records import Run

HEADER_BYTES = 1 << 20

Move = tuple[Path, Path]


def result_names(options: TrainingOptions, has_segments: bool) -> list[str]:
    wanted = {
        results.SEGMENTS: has_segments,
        results.COMPLAINT_SEGMENTS: has_segments,
        results.BASELINE_GROUPS: not set(options.baselines).isdisjoint(records.TYING_METHODS),
    }
    return [name for name in results.RESULT_FILES if wanted.get(name, True)]


def publish(run: Run, summary: dict[str, Any], folder: Path, inputs: Sequence[Path]) -> Path | None:
    """Write the files that `summary` lists. Gives the new name of an earlier model's predictions, if any."""
    names = summary["results"]
    with writing_in(folder), scratch_folder(folder / MODEL_FILE) as stage:
        _write(run, summary, stage)
        # Training takes a while, and the user may have put something there since it began.
        results.check_folder(folder, names, inputs)
        outdated = _outdated_predictions(stage, folder)
        # The summary says which files are ours, so it leaves last and arrives first.
        moves = [(folder / name, stage / f"{name}.old") for name in reversed(results.earlier_results(folder))]
        moves += [(stage / name, folder / name) for name in names]
        with _uninterrupted():
            _move_all([outdated, *moves] if outdated else moves)
    return outdated[1] if outdated else None


def _write(run: Run, summary: dict[str, Any], folder: Path) -> None:
    model, rows = run.model, summary["comparison"]
    tables: dict[str, Callable[[], Any]] = {
        results.BASELINE_GROUPS: lambda: records.baseline_groups_table(run),
        results.GROUPS: lambda: groups_table(model),
        results.WEIGHTS: lambda: records.weights_table(run),
        results.HELD_OUT: lambda: records.held_out_table(run),
        results.SYNONYMS: lambda: synonyms_table(model, run.findings),
        results.COMPLAINTS: lambda: complaints_table(model, run.findings),
        results.THEMES: lambda: themes_table(model, run.findings),
        results.SEGMENTS: lambda: segments_table(model, run.breakdowns, THEME),
        results.COMPLAINT_SEGMENTS: lambda: segments_table(model, run.breakdowns, COMPLAINT),
        results.COMPARISON: lambda: {key: [row[key] for row in rows] for key in rows[0]},
    }
    # Arrow writes while Python renders and saves. What may wait on a cluster stays where Ctrl-C reaches it.
    with ThreadPoolExecutor(1 if run.options.jobs == 1 else 2) as pool:
        report = pool.submit(render_report, run, summary)
        if run.options.jobs == 1:
            report.result()
        written = [
            pool.submit(write_table, folder / name, table())
            for name, table in tables.items()
            if name in summary["results"]
        ]
        (folder / results.SUMMARY).write_text(json.dumps(summary, indent=2, ensure_ascii=False), "utf-8")
        save_model(model, run.findings, folder / MODEL_FILE)
        (folder / results.REPORT).write_text(report.result(), encoding="utf-8")
        for each in written:
            each.result()


def _outdated_predictions(stage: Path, folder: Path) -> Move | None:
    """The predictions of the model that is being replaced, and a free name that says what they now are."""
    predictions, old_model = folder / results.PREDICTIONS, folder / MODEL_FILE
    if not (predictions.is_file() and results.earlier_results(folder)):
        return None
    if old_model.is_file() and filecmp.cmp(old_model, stage / MODEL_FILE, shallow=False):
        return None
    with predictions.open("rb") as stream:
        if b"predicted_rating" not in stream.read(HEADER_BYTES):
            return None
    names = (folder / results.OUTDATED_PREDICTIONS.format(number) for number in count(1))
    return predictions, next(name for name in names if not os.path.lexists(name))


def _move_all(moves: list[Move]) -> None:
    # A file open in a spreadsheet may refuse to move, so every move can be undone.
    done: list[Move] = []
    try:
        for source, target in moves:
            source.replace(target)
            done.append((source, target))
    except OSError:
        for source, target in reversed(done):
            target.replace(source)
        raise


@contextmanager
def _uninterrupted() -> Iterator[None]:
    handlers = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
