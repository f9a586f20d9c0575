"""The commands that read a saved model: `explain`, `report` and `export`."""

import json
from dataclasses import asdict
from pathlib import Path

from reviewclust.cli import results, terminal
from reviewclust.model.explanation import explain
from reviewclust.model.export import export_lexicon
from reviewclust.model.format import load_model


def run_explain(folder: Path, text: str, task: str | None, as_json: bool) -> None:
    model = load_model(folder)
    chosen = model.task(task)
    explanation = explain(model, text, chosen)
    if as_json:
        print(json.dumps(asdict(explanation), indent=2))
    else:
        terminal.show_explanation(explanation, chosen)


def run_report(folder: Path, n_terms: int, task: str | None) -> None:
    model = load_model(folder)
    for each in model.tasks if task is None else [model.task(task)]:
        terminal.show_groups(model, each, n_terms)


def run_export(folder: Path, out: Path, task: str | None) -> None:
    model = load_model(folder)
    results.refuse_to_replace([out], results.model_files(folder))
    count = export_lexicon(model, model.task(task), out)
    terminal.say(f"Wrote {count:,} terms to {out}.")
