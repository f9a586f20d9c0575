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
        is_written, n_left_out = export_lexicon(model, findings, model.place_of_task(task), out, steady)
    with beside_data(out == STANDARD_STREAM):
        say(f"Wrote {counted(is_written.sum(), 'term')} to {results.name_of(out)}.")
        if n_left_out:
            say(
                f"Left out {counted(n_left_out, 'term')} whose sign is not steady. "
                "The model's predictions use those too, so this list alone does not give them."
            )
        if n_compound := (is_written & (model.vocabulary.is_pair | model.vocabulary.negated)).sum():
            say(
                f"{counted(n_compound, 'is a pair or a negation', 'are pairs or negations')}, which a "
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
    weights, terms = [0.0, *task.levels], explanation.contributions
    pieces = (
        coloured(each.text.replace(JOINT, "\n"), weights[each.group or 0]) for each in explanation.pieces
    )
    show(Text.assemble(*pieces))
    # Each column has a cell for each term, and then one for the intercept and one for the score.
    columns: dict[str, list[str | Text]] = {
        "term": [*(coloured(each.spelling, each.weight) for each in terms), "(intercept)", "(score)"],
        "column": [*(each.column for each in terms), "", ""],
        "group": [*(str(each.group or "neutral") for each in terms), "", ""],
        "count": [*(str(each.count) for each in terms), "", ""],
        "contribution": _sum([each.contribution for each in terms], explanation.intercept, explanation.score),
    }
    if not explanation.column_tokens:
        del columns["column"]
    if task.surface.has_intensity:
        parts = [each.intensity_contribution for each in terms]
        columns["to intensity"] = _sum(parts, explanation.intensity_intercept, explanation.intensity_score)
    show_table(
        f"Predicted rating: {explanation.rating:.3g}", list(columns), zip(*columns.values(), strict=True)
    )
    if not explanation.readable:
        say("The model knows too few of these words, so this rating says nothing about the text.", bold=True)


def _sum(parts: list[float], intercept: float, score: float) -> list[str | Text]:
    return [*(f"{part:+.4f}" for part in (*parts, intercept)), f"{score:.4f}"]
