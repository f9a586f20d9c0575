"""The `evaluate` command."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from reviewclust.cli import results
from reviewclust.cli.earlier_outputs import check_replaceable, is_evaluation
from reviewclust.cli.leftovers import writing_beside
from reviewclust.cli.terminal.messages import beside_data, say
from reviewclust.cli.terminal.progress import Bar
from reviewclust.errors import InputError
from reviewclust.jobs.evaluate import Assessment, Evaluation, Truth, evaluate_files
from reviewclust.jobs.predict import ScoringOptions
from reviewclust.model.accuracy import COVERAGE
from reviewclust.model.format import load_model, model_file
from reviewclust.tables import STANDARD_STREAM, TableWriter
from reviewclust.wording import counted


def run_evaluation(
    folder: Path,
    paths: Sequence[Path],
    options: ScoringOptions,
    truth: Truth,
    out: Path | None,
    as_json: bool,
) -> None:
    if as_json and out == STANDARD_STREAM:
        raise InputError("--json and --out - cannot share standard output. Give --out a file.")
    model, findings = load_model(folder)
    files = results.input_files(paths, model_file(folder).parent)
    results.refuse_to_replace([out] if out else [], [*files, *results.model_files(folder)])
    writer = TableWriter(out) if out else None
    if out:
        check_replaceable(out, is_evaluation, "the list of an earlier evaluation")
    with Bar("Evaluating") as bar:
        evaluation = evaluate_files(model, findings, files, options, truth, writer is not None, bar.add_rows)
    if writer:
        with writing_beside(writer.path), Bar("Writing", hidden=out == STANDARD_STREAM), writer:
            writer.write(evaluation.disagreements)

    record = _record(evaluation, results.summary_of(model, folder), options.coverage)
    if as_json:
        print(json.dumps(record, indent=2))
        return
    from reviewclust.cli.terminal.evaluation import show_evaluation

    with beside_data(out == STANDARD_STREAM):
        show_evaluation(record)
        if out and evaluation.disagreements is not None:
            rows = counted(len(evaluation.disagreements), "row")
            say(f"Wrote {rows} to {results.name_of(out)}, by how far rating and text disagree.")


def _record(evaluation: Evaluation, summary: dict[str, Any], coverage: float | None) -> dict[str, Any]:
    # The model records training's error, and the summary beside it has the other figures too.
    by_task = {each["task"]: each for each in summary.get("held_out", ())}

    def figures(assessment: Assessment, task: str | None) -> dict[str, Any]:
        known = by_task.get(task, {}) | ({} if coverage == COVERAGE else {"coverage": None})
        return asdict(assessment.figures) | {
            "training": {name: known.get(name, value) for name, value in asdict(assessment.trained).items()},
            "verdict": assessment.verdict.name,
            "reason": assessment.verdict.reason,
        }

    return figures(evaluation.overall, None if evaluation.tasks else next(iter(by_task), None)) | {
        "tasks": {name: figures(each, name) for name, each in evaluation.tasks.items()},
        "interval": coverage,
        "rows_read": evaluation.rows_read,
        "rows_skipped": evaluation.rows_skipped,
        "rows_declined": evaluation.rows_declined,
        "unseen_words": evaluation.unseen_words,
        "complaints": [asdict(each) for each in evaluation.complaints],
        "text_columns": evaluation.text_columns,
        "rating_columns": evaluation.rating_columns,
        "notes": evaluation.notes,
    }
