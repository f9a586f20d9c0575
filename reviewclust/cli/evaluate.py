"""The `evaluate` command: a model's figures on new reviews beside those of its training, and the verdict."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from math import ceil
from pathlib import Path
from typing import Any

from reviewclust.cli import results
from reviewclust.cli.leftovers import writing_beside
from reviewclust.cli.results import check_replaceable, is_evaluation
from reviewclust.cli.terminal import Bar, beside_data, say, say_columns, say_notes, show_table, skipped_rows
from reviewclust.errors import InputError
from reviewclust.jobs.evaluate import Assessment, Evaluation, RatingOptions, evaluate_files
from reviewclust.jobs.predict import ScoringOptions
from reviewclust.model.accuracy import COVERAGE
from reviewclust.model.format import load_model, model_file
from reviewclust.tables import STANDARD_STREAM, TableWriter
from reviewclust.wording import counted


def run_evaluation(
    folder: Path,
    paths: Sequence[Path],
    options: ScoringOptions,
    rating_options: RatingOptions,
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
        evaluation = evaluate_files(
            model, findings, files, options, rating_options, writer is not None, bar.add_rows
        )
    if writer:
        with writing_beside(writer.path), Bar("Writing", hidden=out == STANDARD_STREAM), writer:
            writer.write(evaluation.disagreements)

    record = _record(evaluation, results.summary_of(model, folder), options.coverage)
    if as_json:
        print(json.dumps(record, indent=2))
        return
    with beside_data(out == STANDARD_STREAM):
        _show_evaluation(record)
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


# What it prints

COMPLAINTS = 10
_VERDICTS = {
    "holds": "The model still holds.",
    "worse": "The model does worse here than in training.",
    "fails": "The model does not hold here.",
    "unknown": "It is unclear whether the model still holds.",
}


def _show_evaluation(record: dict[str, Any]) -> None:
    """`record` is what `--json` prints."""
    say_notes(record["notes"])
    say_columns(record["text_columns"], record["rating_columns"])
    read, skipped, declined = record["rows_read"], record["rows_skipped"], record["rows_declined"]
    scored = read - sum(skipped.values()) - declined
    say(f"Rows: {read:,} read, {scored:,} scored, {declined:,} declined, {skipped_rows(skipped)}")
    if declined:
        say("The model declines to rate a review in which it knows too few words.")
    if record["rows"]:
        _show_figures(record)
    if record["tasks"]:
        rows = [
            (
                name,
                f"{each['rows']:,}",
                _figure(each["mse"]),
                _figure(each["training"]["mse"]),
                _figure(each["bias"], "+.3f"),
                each["verdict"],
            )
            for name, each in record["tasks"].items()
        ]
        show_table("By task", ["task", "ratings", "MSE", "in training", "bias", "verdict"], rows, [0, 5])
    _show_complaints(record["complaints"])
    say("")
    say(f"{_VERDICTS[record['verdict']]} {record['reason']}", bold=True)
    if record["verdict"] in ("worse", "fails"):
        say("Train again, on reviews like these.")
    if unseen := record["unseen_words"]:
        listed = ", ".join(f"{word} ({count:,})" for word, count in unseen.items())
        say(f"Common words that it has never seen, and in how many reviews: {listed}")


def _show_figures(record: dict[str, Any]) -> None:
    lines = {
        "rows": ("ratings", ","),
        "mse": ("mean squared error", ".4g"),
        "mae": ("mean absolute error", ".3g"),
        "r2": ("R²", ".3f"),
        "bias": ("bias (predicted less true)", "+.3f"),
        "coverage": (f"within the {100 * record['interval']:g}% interval", ".1%"),
        "auc": ("AUC", ".3f"),
        "accuracy": ("accuracy", ".1%"),
    }
    rows = [
        (label, _figure(record[key], style), _figure(record["training"][key], style))
        for key, (label, style) in lines.items()
        if record[key] is not None
    ]
    show_table("Error", ["", "these reviews", "held out in training"], rows)


def _show_complaints(complaints: list[dict[str, Any]]) -> None:
    """All that changed, the largest change first; and of the rest, the costliest in training."""
    changed = [each for each in complaints if each["changed"]]
    changed.sort(key=lambda each: -abs(each["share"] - each["share_in_training"]))
    tasks = list(dict.fromkeys(each["task"] for each in complaints))
    room = ceil(max(COMPLAINTS - len(changed), 0) / max(len(tasks), 1))
    unchanged = [
        [each for each in complaints if each["task"] == task and not each["changed"]] for task in tasks
    ]
    others, has_tasks = [each for own in unchanged for each in own[:room]], len(tasks) > 1
    rows = [
        (
            each["complaint"] + f" ({each['task']})" * has_tasks,
            f"{each['reviews']:,}",
            f"{each['share']:.1%}",
            f"{each['share_in_training']:.1%}",
            ("up" if each["share"] > each["share_in_training"] else "down") * each["changed"],
        )
        for each in changed + others
    ]
    if rows:
        show_table(
            "Complaints", ["complaint", "reviews", "share", "in training", "beyond chance"], rows, [0, 4]
        )


def _figure(value: float | None, style: str = ".4g") -> str:
    return "-" if value is None else format(value, style)
