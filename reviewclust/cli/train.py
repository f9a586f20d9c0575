"""The `train` command."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from reviewclust.cli import results, terminal
from reviewclust.model.lexicon import groups_table
from reviewclust.model.storage import MODEL_FILE, save_model
from reviewclust.report.page import render_report
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory, Partitions
from reviewclust.tables import read_lines, read_reviews, write_table
from reviewclust.text.settings import TextSettings
from reviewclust.training import records
from reviewclust.training.run import Run, train
from reviewclust.training.sources import prepare


@dataclass(frozen=True)
class TrainRequest:
    files: list[Path]
    out: Path
    columns: dict[str, Any]  # options of `read_reviews`
    fold_by: str | None
    task_by: str | None
    exclude: Path | None
    excerpts: bool
    scheduler: str | None
    command: str


def run_training(request: TrainRequest, text: TextSettings, options: TrainingOptions) -> None:
    files = results.input_files(request.files, request.out)
    results.check_folder(request.out, [*files, *filter(None, [request.exclude])])
    if request.exclude:
        text = replace(text, exclude=tuple(read_lines(request.exclude)))
    with terminal.progress() as step, _read(request, files) as reviews:
        names = [str(file).encode(errors="replace").decode() for file in files]
        parts, source = prepare(reviews, names, request.task_by, request.fold_by)
        terminal.show_source(source)
        run = train(parts, text, options, source, request.excerpts, step)
        step("Writing the results")
        summary = records.summary(run, request.command)
        with results.staged(request.out) as stage:
            _write(run, summary, stage, options.jobs)
    terminal.show_summary(summary)
    terminal.show_extremes(run.model)
    terminal.say(f"\nResults are in {request.out}. Open {request.out / results.REPORT} in a browser.")


@contextmanager
def _read(request: TrainRequest, files: list[Path]) -> Iterator[Partitions]:
    options = {
        **request.columns,
        "keys": list(dict.fromkeys(filter(None, [request.fold_by, request.task_by]))),
    }
    if request.scheduler is None:
        yield InMemory([read_reviews(files, **options)])
        return
    from reviewclust.cluster import connect, read_on_workers

    with connect(request.scheduler) as client:
        yield read_on_workers(client, files, options)


def _write(run: Run, summary: dict[str, Any], folder: Path, jobs: int) -> None:
    rows = summary["comparison"]
    (folder / results.SUMMARY).write_text(json.dumps(summary, indent=2, ensure_ascii=False), encoding="utf-8")
    write_table(folder / results.COMPARISON, {name: [row[name] for row in rows] for name in rows[0]})
    writers = [
        lambda: (folder / results.REPORT).write_text(render_report(run, summary), encoding="utf-8"),
        lambda: write_table(folder / results.GROUPS, groups_table(run.model)),
        lambda: write_table(folder / results.WEIGHTS, records.weights_table(run)),
        lambda: save_model(run.model, folder / MODEL_FILE),
    ]
    Parallel(jobs, backend="threading")(delayed(write)() for write in writers)
