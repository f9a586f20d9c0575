"""The `evaluate` command: a model's figures on new reviews beside those of its training, and the verdict."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from math import ceil
from pathlib import Path
from typing import Any

from reviewclust.cli import results
from reviewclust.cli.leftovers import writing_beside
from reviewclust.cli.results import check_replaceable, is_evaluation
from reviewclust.cli.terminal import Bar, beside_data, say, say_columns, say_notes, show_table, skipped_rows
from reviewclust.errors import InputError
from reviewclust.jobs.evaluate import Assessment, Evaluation, EvaluationOptions, evaluate_files
from reviewclust.jobs.verdict import ComplaintShare
from reviewclust.model.accuracy import COVERAGE, Metrics
from reviewclust.model.format import load_model, model_file
from reviewclust.tables import STANDARD_STREAM, TableWriter
from reviewclust.wording import counted


def run_evaluation(
    folder: Path, paths: Sequence[Path], options: EvaluationOptions, out: Path | None, as_json: bool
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
        evaluation, disagreements = evaluate_files(model, findings, files, options, bar.add_rows)
    if writer:
        with writing_beside(writer.path), Bar("Writing", hidden=out == STANDARD_STREAM), writer:
            writer.write(disagreements)

    evaluation = _with_held_out(evaluation, results.summary_of(model, folder).get("held_out", ()))
    if as_json:
        print(json.dumps(asdict(evaluation), indent=2))
        return
    with beside_data(out == STANDARD_STREAM):
        _show_evaluation(evaluation)
        if out and disagreements is not None:
            rows = counted(len(disagreements), "row")
            say(f"Wrote {rows} to {results.name_of(out)}, by how far rating and text disagree.")


def _with_held_out(evaluation: Evaluation, held_out: Sequence[dict[str, Any]]) -> Evaluation:
    """The model records training's error, and the summary beside it has each task's other figures too."""
    by_task = {each["task"]: each for each in held_out}

    def training(assessment: Assessment, task: str | None) -> Metrics:
        known = by_task.get(task, {}) | ({} if evaluation.interval == COVERAGE else {"coverage": None})
        return Metrics(**{name: known.get(name, value) for name, value in vars(assessment.training).items()})

    tasks = {name: replace(each, training=training(each, name)) for name, each in evaluation.tasks.items()}
    only_task = None if tasks else next(iter(by_task), None)
    return replace(evaluation, training=training(evaluation, only_task), tasks=tasks)


# What it prints

COMPLAINTS = 10
_VERDICTS = {
    "holds": "The model still holds.",
    "worse": "The model does worse here than in training.",
    "fails": "The model does not hold here.",
    "unknown": "It is unclear whether the model still holds.",
}


def _show_evaluation(found: Evaluation) -> None:
    say_notes(found.notes)
    say_columns(found.text_columns, found.rating_columns)
    read, skipped, declined = found.rows_read, found.rows_skipped, found.rows_declined
    scored = read - sum(skipped.values()) - declined
    say(f"Rows: {read:,} read, {scored:,} scored, {declined:,} declined, {skipped_rows(skipped)}")
    if declined:
        say("The model declines to rate a review in which it knows too few words.")
    if found.rows:
        _show_figures(found)
    if found.tasks:
        rows = [
            (
                name,
                f"{each.rows:,}",
                _figure(each.mse),
                _figure(each.training.mse),
                _figure(each.bias, "+.3f"),
                each.verdict,
            )
            for name, each in found.tasks.items()
        ]
        show_table("By task", ["task", "ratings", "MSE", "in training", "bias", "verdict"], rows, [0, 5])
    _show_complaints(found.complaints)
    say("")
    say(f"{_VERDICTS[found.verdict]} {found.reason}", bold=True)
    if found.verdict in ("worse", "fails"):
        say("Train again, on reviews like these.")
    if unseen := found.unseen_words:
        listed = ", ".join(f"{word} ({count:,})" for word, count in unseen.items())
        say(f"Common words that it has never seen, and in how many reviews: {listed}")


def _show_figures(found: Evaluation) -> None:
    lines = {
        "rows": ("ratings", ","),
        "mse": ("mean squared error", ".4g"),
        "mae": ("mean absolute error", ".3g"),
        "r2": ("R²", ".3f"),
        "bias": ("bias (predicted less true)", "+.3f"),
        "coverage": (f"within the {100 * (found.interval or COVERAGE):g}% interval", ".1%"),
        "auc": ("AUC", ".3f"),
        "accuracy": ("accuracy", ".1%"),
    }
    rows = [
        (label, _figure(getattr(found, key), style), _figure(getattr(found.training, key), style))
        for key, (label, style) in lines.items()
        if getattr(found, key) is not None
    ]
    show_table("Error", ["", "these reviews", "held out in training"], rows)


def _show_complaints(complaints: list[ComplaintShare]) -> None:
    """All that changed, the largest change first; and of the rest, the costliest in training."""
    changed = [each for each in complaints if each.changed]
    changed.sort(key=lambda each: -abs(each.share - each.share_in_training))
    tasks = list(dict.fromkeys(each.task for each in complaints))
    room = ceil(max(COMPLAINTS - len(changed), 0) / max(len(tasks), 1))
    unchanged = [[each for each in complaints if each.task == task and not each.changed] for task in tasks]
    others, has_tasks = [each for own in unchanged for each in own[:room]], len(tasks) > 1
    rows = [
        (
            each.complaint + f" ({each.task})" * has_tasks,
            f"{each.reviews:,}",
            f"{each.share:.1%}",
            f"{each.share_in_training:.1%}",
            ("up" if each.share > each.share_in_training else "down") * each.changed,
        )
        for each in changed + others
    ]
    if rows:
        show_table(
            "Complaints", ["complaint", "reviews", "share", "in training", "beyond chance"], rows, [0, 4]
        )


def _figure(value: float | None, style: str = ".4g") -> str:
    return "-" if value is None else format(value, style)
