"""The `train` command."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from reviewclust.arrow import to_arrow
from reviewclust.cli import results, terminal
from reviewclust.insights.segments import segments_table
from reviewclust.insights.themes.seeds import read_seeds
from reviewclust.model.format import MODEL_FILE, save_model
from reviewclust.model.lexicon import groups_table
from reviewclust.model.synonyms import synonyms_table
from reviewclust.model.theme_scores import themes_table
from reviewclust.priors.lexicons import read_entries
from reviewclust.report.page import render_report
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory, Partitions
from reviewclust.tables import has_text, list_files, read_batches, read_lines, read_reviews, write_table
from reviewclust.text.settings import TextSettings
from reviewclust.training import records
from reviewclust.training.corpus import Hints
from reviewclust.training.run import Run, train
from reviewclust.training.sources import KeyColumns, Source, prepare


@dataclass(frozen=True)
class TrainRequest:
    files: list[Path]
    out: Path
    columns: dict[str, Any]  # options of `read_reviews`
    keys: KeyColumns
    unrated: list[Path]
    prior: Path | None
    themes: Path | None
    exclude: Path | None
    excerpts: bool
    scheduler: str | None
    command: str


def run_training(request: TrainRequest, text: TextSettings, options: TrainingOptions) -> None:
    files = results.input_files(request.files, request.out)
    results.check_folder(request.out, [*files, *request.unrated, *filter(None, [request.exclude])])
    if request.exclude:
        text = replace(text, exclude=tuple(read_lines(request.exclude)))
    with terminal.progress() as step, _read(request, files) as reviews:
        names = [str(file).encode(errors="replace").decode() for file in files]
        parts, source = prepare(reviews, names, request.keys)
        terminal.show_source(source)
        run = train(parts, text, options, source, _hints(request, source), request.excerpts, step)
        step("Writing the results")
        summary = records.summary(run, request.command)
        with results.staged(request.out) as stage:
            _write(run, summary, stage, options.jobs)
    terminal.show_summary(summary)
    terminal.show_extremes(run.model)
    terminal.say(f"\nResults are in {request.out}. Open {request.out / results.REPORT} in a browser.")


def _hints(request: TrainRequest, source: Source) -> Hints:
    unrated = []
    if request.unrated:
        files = list_files(request.unrated)
        batches = read_batches(files, trained_text=source.text_columns, encoding=request.columns["encoding"])
        unrated = [batch.texts.filter(to_arrow(has_text(batch.texts))) for batch in batches]
    return Hints(
        unrated,
        read_entries(request.prior) if request.prior else [],
        read_seeds(request.themes) if request.themes else {},
    )


@contextmanager
def _read(request: TrainRequest, files: list[Path]) -> Iterator[Partitions]:
    options = {
        **request.columns,
        "keys": request.keys.names,
    }
    if request.scheduler is None:
        yield InMemory([read_reviews(files, **options)])
        return
    from reviewclust.cluster import connect, read_on_workers

    with connect(request.scheduler) as client:
        yield read_on_workers(client, files, options)


def _columns(table: Any) -> dict[str, Any]:
    return dict(zip(table.column_names, table.columns, strict=True))


def _write(run: Run, summary: dict[str, Any], folder: Path, jobs: int) -> None:
    rows = summary["comparison"]
    (folder / results.SUMMARY).write_text(json.dumps(summary, indent=2, ensure_ascii=False), encoding="utf-8")
    write_table(folder / results.COMPARISON, {name: [row[name] for row in rows] for name in rows[0]})
    writers = [
        lambda: (folder / results.REPORT).write_text(render_report(run, summary), encoding="utf-8"),
        lambda: write_table(folder / results.GROUPS, _columns(groups_table(run.model))),
        lambda: write_table(folder / results.WEIGHTS, records.weights_table(run)),
        lambda: write_table(folder / results.HELD_OUT, records.held_out_table(run)),
        lambda: write_table(folder / results.SYNONYMS, _columns(synonyms_table(run.model))),
        lambda: write_table(folder / results.THEMES, _columns(themes_table(run.model))),
        lambda: write_table(folder / results.SEGMENTS, _columns(segments_table(run.model, run.breakdowns))),
        lambda: save_model(run.model, folder / MODEL_FILE),
    ]
    Parallel(jobs, backend="threading")(delayed(write)() for write in writers)
