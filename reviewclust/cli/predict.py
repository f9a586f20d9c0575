"""The `predict` command."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from reviewclust.cli import results
from reviewclust.cli.leftovers import writing_beside
from reviewclust.cli.results import check_replaceable, is_prediction
from reviewclust.cli.terminal import Bar, beside_data, say, say_notes
from reviewclust.jobs.predict import ScoringOptions, ScoringSummary, score_files
from reviewclust.model.format import load_model, model_file
from reviewclust.tables import STANDARD_STREAM, TableWriter
from reviewclust.wording import counted


def run_prediction(
    folder: Path, paths: Sequence[Path], out: Path | None, options: ScoringOptions, scheduler: str | None
) -> None:
    model, findings = load_model(folder)
    file = model_file(folder)
    files = results.input_files(paths, file.parent)
    out = out or file.parent / results.PREDICTIONS
    results.refuse_to_replace([out], [*files, *results.model_files(folder)])
    writer, is_piped = TableWriter(out), out == STANDARD_STREAM
    check_replaceable(out, is_prediction, "a file of earlier predictions")

    def write(table: pa.Table) -> None:
        writer.write(table)
        bar.add_rows(len(table))

    # What is piped may well end up on the same terminal as the bar.
    with writing_beside(out), Bar("Predicting", hidden=is_piped) as bar:
        if scheduler is None:
            with writer:
                summary = score_files(model, findings, files, options, write)
        else:
            from reviewclust.cluster import connect, score_on_workers

            with connect(scheduler) as client:
                summary = score_on_workers(client, file, files, options, out)
    with beside_data(is_piped):
        _show(summary, out)
        if options.complaints and not findings.complaints:
            say(
                "This model has no complaints, so no row lists any. "
                "It had too few reviews, or was saved by a release before 0.3.0. Train again.",
                bold=True,
            )
        if options.themes and not findings.themes:
            say(
                "This model has no themes, so --themes added no column. "
                "Train again, with more reviews or with --themes FILE.",
                bold=True,
            )


def _show(summary: ScoringSummary, out: Path) -> None:
    say_notes(summary.notes)
    say(f"Text: {', '.join(map(repr, summary.text_columns))}")
    say(
        f"Wrote {counted(summary.rows, 'row')} to {results.name_of(out)}, adding {', '.join(summary.added_columns)}."
    )
    if summary.unscored:
        say(
            f"{counted(summary.unscored, 'row has', 'rows have')} no prediction: "
            "the text is blank or unreadable, or the task unknown."
        )
    if summary.unreadable:
        say(
            f"{counted(summary.unreadable, 'row holds', 'rows hold')} too few words that the model knows, "
            "and may be in another language.",
            bold=True,
        )
