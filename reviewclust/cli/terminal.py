"""What the commands print. Users' text is never read as markup."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from reviewclust.cli.messages import with_flags
from reviewclust.model.explanation import Explanation
from reviewclust.model.lexicon import Group, leading_terms, ranked_groups
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.model.scoring import Tally

if TYPE_CHECKING:  # prediction must not import what training needs
    from reviewclust.training.sources import Source

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def _plain(text: str) -> str:
    """Without the characters that would steer the terminal."""
    return _CONTROL.sub(" ", text)


def say(text: str, style: str | None = None) -> None:
    _console().print(_plain(text), style=style, soft_wrap=True)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A function that names the current step: a spinner on a terminal, and a line each in a log."""
    console = _console(stderr=True)
    if not console.is_terminal:
        yield lambda step: say(f"{step}...")
        return
    with _console().status("Reading") as status:
        yield status.update


def show_source(source: Source) -> None:
    skipped = sum(source.rows_skipped.values())
    for note in source.notes:
        say(with_flags(note))
    say(
        f"Text: {' + '.join(map(repr, source.text_columns))}. Rating: {', '.join(map(repr, source.rating_columns))}",
    )
    if source.scale and source.rows_read > skipped:
        say(f"Scale: {source.scale[0]:g} to {source.scale[1]:g}")
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in source.rows_skipped.items())
    say(
        f"Rows: {source.rows_read:,} read, {source.rows_read - skipped:,} used, {skipped:,} skipped"
        + (f" ({reasons})" if skipped else "")
    )


def _table(title: str, *columns: str, text_columns: int = 0) -> Table:
    table = Table(
        title=Text(_plain(title), "bold"),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        padding=(0, 0, 0, 1),
    )
    for place, column in enumerate(columns):
        justify: JustifyMethod = "left" if place == text_columns else "right"
        table.add_column(column, justify=justify, overflow="fold")
    return table


def show_summary(summary: dict[str, Any]) -> None:
    if summary["repeated_texts"]:
        say(f"{summary['repeated_texts']:,} rows copy another review; copies count once and share a fold.")
    if count := summary["rows_outside_cross_validation"]:
        say(f"{count:,} of them belong to another fold's group, so only the final model learns from them.")
    table = _table(
        f"\nHeld-out error, {summary['settings']['folds']} folds",
        "method",
        "MSE",
        "±",
        "MAE",
        "R²",
        "weights",
        "terms",
        "seconds",
    )
    for row in summary["comparison"]:
        figures = f"{row['mse']:.4g} {row['mse_std']:.2g} {row['mae']:.3g} {row['r2']:.3f} "
        figures += f"{row['distinct_weights']:,} {row['terms']:,} {row['seconds']:.1f}"
        table.add_row(row["method"], *figures.split())
    _console().print(table)
    if summary["barely_beats_mean"]:
        say(
            "The model barely beats the mean, if at all: these words say little about this rating. "
            "Do not trust the groups.",
            "bold",
        )
    if spellers := summary["terms_that_spell_the_rating"]:
        say(f"Some terms merely spell the rating: {', '.join(spellers[:6])}. Ban them with --exclude.")


def _style(weight: float, task: Task) -> str:
    """Orange lowers a rating and blue raises it; the pair is safe for colour-blind readers."""
    strength = abs(weight) / (abs(task.levels).max(initial=0) or 1)
    return (
        ""
        if strength < 0.05
        else ("bold " if strength > 0.4 else "") + ("dodger_blue1" if weight > 0 else "dark_orange")
    )


def show_groups(model: RatingModel, task: Task, n_terms: int, groups: list[Group] | None = None) -> None:
    title = "Word groups" if groups is None else "Worst and best groups"
    table = _table(
        f"\n{title}" + (f" for {task.name}, cluster {task.cluster}" if len(model.tasks) > 1 else ""),
        "group",
        "effect",
        "terms",
        "leading terms",
        text_columns=3,
    )
    for group in groups or ranked_groups(model, task):
        terms = Text(" · ".join(leading_terms(model, task, group, n_terms)), _style(group.weight, task))
        table.add_row(
            str(group.number or "neutral"), f"{group.effect:+.2g}", f"{len(group.members):,}", terms
        )
    _console().print(table)


def show_extremes(model: RatingModel) -> None:
    each_end = 3 if len(model.tasks) == 1 else 1
    for task in model.tasks:
        groups = ranked_groups(model, task)
        show_groups(model, task, 8, groups[:each_end] + groups[max(each_end, len(groups) - each_end) :])
    say("Effect: the rating points that one use of a term adds to a typical review.")


def show_explanation(explanation: Explanation, task: Task) -> None:
    pieces = [
        (_plain(piece.text), _style(task.levels[piece.group - 1], task) if piece.group else "")
        for piece in explanation.pieces
    ]
    _console().print(Text.assemble(*pieces))
    table = _table(f"\nPredicted rating: {explanation.rating:.3g}", "term", "group", "count", "contribution")
    for each in explanation.contributions:
        table.add_row(
            Text(each.spelling, _style(each.weight, task)),
            str(each.group or "neutral"),
            str(each.count),
            f"{each.contribution:+.4f}",
        )
    table.add_row("(intercept)", "", "", f"{explanation.intercept:+.4f}", end_section=True)
    table.add_row("(score)", "", "", f"{explanation.score:.4f}", style="bold")
    _console().print(table)
    if not explanation.readable:
        say("The model knows too few of these words, so this rating says nothing about the text.")


def show_tally(tally: Tally, out: Path) -> None:
    for note in tally.notes:
        say(with_flags(note))
    say(f"Text: {', '.join(map(repr, tally.text_columns))}")
    say(f"Wrote {tally.rows:,} rows to {out}, adding {', '.join(tally.added_columns)}.")
    if tally.unscored:
        say(
            f"{tally.unscored:,} rows have no prediction: their text is blank or unreadable, or their task unknown."
        )
    if tally.unreadable:
        say(
            f"{tally.unreadable:,} of them hold too few words that the model knows. "
            "Are they in another language?",
            "bold",
        )
