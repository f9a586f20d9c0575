"""One review in colour, and what each term adds to its score."""

from rich.text import Text

from reviewclust.arrow import JOINT
from reviewclust.cli.terminal.grid import Cell, coloured, show, show_table
from reviewclust.cli.terminal.messages import say
from reviewclust.model.explanation import Explanation
from reviewclust.model.rating_model import Task


def show_explanation(explanation: Explanation, task: Task) -> None:
    weights = [0.0, *task.levels]
    show(
        Text.assemble(
            *(
                coloured(piece.text.replace(JOINT, "\n"), weights[piece.group or 0])
                for piece in explanation.pieces
            )
        )
    )
    rows: list[tuple[Cell, ...]] = [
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
