"""The commands that read a saved model: `explain`, `report` and `export`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from rich.text import Text

from reviewclust.arrow import JOINT
from reviewclust.cli import results
from reviewclust.cli.findings import show_findings, show_groups
from reviewclust.cli.leftovers import writing_beside
from reviewclust.cli.results import check_replaceable, is_export
from reviewclust.cli.terminal import beside_data, coloured, say, show, show_table
from reviewclust.jobs.export import export_lexicon
from reviewclust.model.explanation import Explanation, explain
from reviewclust.model.format import load_model
from reviewclust.model.rating_model import Task
from reviewclust.tables import STANDARD_STREAM
from reviewclust.wording import counted


def run_explain(folder: Path, texts: Sequence[str], task: str | None, as_json: bool) -> None:
    model, _ = load_model(folder)
    chosen = model.task(task)
    explanation = explain(model, texts, chosen)
    if as_json:
        print(json.dumps(asdict(explanation), indent=2))
    else:
        _show_explanation(explanation, chosen)


def run_report(folder: Path, n_terms: int, task: str | None) -> None:
    model, findings = load_model(folder)
    places = range(len(model.tasks)) if task is None else [model.place_of_task(task)]
    show_findings(model, findings, places, results.summary_of(model, folder), n_terms)
    for place in places:
        show_groups(model, model.tasks[place], findings.synonyms[place], n_terms)


def run_export(folder: Path, out: Path, task: str | None, steady: bool) -> None:
    model, findings = load_model(folder)
    results.refuse_to_replace([out], results.model_files(folder))
    check_replaceable(out, is_export, "an earlier export")
    with writing_beside(out):
        exported = export_lexicon(model, findings, model.place_of_task(task), out, steady)
    with beside_data(out == STANDARD_STREAM):
        say(f"Wrote {counted(exported.terms, 'term')} to {results.name_of(out)}.")
        if exported.left_out:
            say(
                f"Left out {counted(exported.left_out, 'term')} whose sign is not steady. "
                "The model's predictions use those too, so this list alone does not give them."
            )
        if exported.compound:
            say(
                f"{counted(exported.compound, 'is a pair or a negation', 'are pairs or negations')}, which a "
                'word-by-word tool such as VADER cannot match, so it would misjudge phrases like "not good". '
                "For such a tool, train with --no-pairs --no-negation."
            )
        if model.text.columns:
            say(
                "A term may stand once for each text column. For one weight a term, train with --no-by-column."
            )
        if model.credit:
            say(f"Pass this credit on with the terms: {model.credit}")
        if model.text.stem:
            say("The terms are stems. For a tool that does not stem, train without --stem.")


def _show_explanation(explanation: Explanation, task: Task) -> None:
    """The review in colour, and what each term adds to its score."""
    weights = [0.0, *task.levels]
    show(
        Text.assemble(
            *(
                coloured(piece.text.replace(JOINT, "\n"), weights[piece.group or 0])
                for piece in explanation.pieces
            )
        )
    )
    rows: list[tuple[str | Text, ...]] = [
        (
            coloured(each.spelling, each.weight),
            str(each.group or "neutral"),
            str(each.count),
            f"{each.contribution:+.4f}",
        )
        for each in explanation.contributions
    ]
    rows += [
        ("(intercept)", "", "", f"{explanation.intercept:+.4f}"),
        ("(score)", "", "", f"{explanation.score:.4f}"),
    ]
    headings = ["term", "group", "count", "contribution"]
    if task.surface.has_intensity:
        cells = [f"{each.intensity_contribution:+.4f}" for each in explanation.contributions]
        cells += [f"{explanation.intensity_intercept:+.4f}", f"{explanation.intensity_score:.4f}"]
        headings.append("to intensity")
        rows = [(*row, cell) for row, cell in zip(rows, cells, strict=True)]
    if explanation.column_tokens:
        cells = [*(each.column for each in explanation.contributions), "", ""]
        headings.insert(1, "column")
        rows = [(row[0], cell, *row[1:]) for row, cell in zip(rows, cells, strict=True)]
    show_table(f"Predicted rating: {explanation.rating:.3g}", headings, rows)
    if not explanation.readable:
        say("The model knows too few of these words, so this rating says nothing about the text.", bold=True)
