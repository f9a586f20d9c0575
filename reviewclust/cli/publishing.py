"""Put a training's results in place of the earlier ones: all together, or not at all."""

import filecmp
import json
import os
import signal
from collections.abc import Callable, Iterator, Sequence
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
from reviewclust.threads import map_in_threads
from reviewclust.training import records
from reviewclust.training.records import Run

HEADER_BYTES = 1 << 20

Move = tuple[Path, Path]


def result_names(options: TrainingOptions, has_segments: bool) -> list[str]:
    names = [*results.USUAL_FILES, *(results.SEGMENT_FILES if has_segments else ())]
    return [*names, results.BASELINE_GROUPS] if set(options.baselines) & set(records.TYING_METHODS) else names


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
    model, findings, rows = run.model, run.findings, summary["comparison"]
    tables: dict[str, Callable[[], Any]] = {
        "baseline_groups.csv": lambda: records.baseline_groups_table(run),
        "groups.csv": lambda: groups_table(model),
        "weights.csv": lambda: records.weights_table(run),
        "held_out.csv": lambda: records.held_out_table(run),
        "synonyms.csv": lambda: synonyms_table(model, findings),
        "complaints.csv": lambda: complaints_table(model, findings),
        "themes.csv": lambda: themes_table(model, findings),
        "segments.csv": lambda: segments_table(model, run.breakdowns, THEME),
        "complaint_segments.csv": lambda: segments_table(model, run.breakdowns, COMPLAINT),
        "comparison.csv": lambda: {key: [row[key] for row in rows] for key in rows[0]},
    }

    def write(name: str) -> None:
        if name == results.REPORT:
            (folder / name).write_text(render_report(run, summary), "utf-8")
        elif name == MODEL_FILE:
            save_model(model, findings, folder / name)
        else:
            write_table(folder / name, tables[name]())

    (folder / results.SUMMARY).write_text(json.dumps(summary, indent=2, ensure_ascii=False), "utf-8")
    # Arrow writes the large tables while Python renders the page, and then saves the model.
    names = [results.REPORT, *(name for name in tables if name in summary["results"]), MODEL_FILE]
    list(map_in_threads(write, names, run.options.jobs, ahead=len(names)))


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
