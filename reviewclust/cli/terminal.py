"""Lines, tables and progress bars. Users' text is never read as markup, and never steers the terminal.

Rich is imported only where it is used, so that `--help` and `predict` start sooner.
"""

from __future__ import annotations

import os
import re
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import TYPE_CHECKING, Any, Self

import click

from reviewclust.wording import counted, point_places

if TYPE_CHECKING:
    from rich.table import Table
    from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
# These reorder the rest of a line, figures and all.
_DIRECTION_OVERRIDE = re.compile(r"[\u202a-\u202e\u2066-\u2069]")
_RENAMED = {
    "n_groups": "groups",
    "random_state": "seed",
    "n_jobs": "jobs",
    "baselines": "methods",
    "coverage": "interval",
    "sample_weight": "weight",
}


def with_flags(message: str) -> str:
    """Put flags in place of settings: `n_groups` becomes --groups, and `pairs=False` --no-pairs."""
    return re.sub(
        r"`([a-z_]+)(=False)?`",
        lambda name: ("--no-" if name[2] else "--") + _RENAMED.get(name[1], name[1]).replace("_", "-"),
        message,
    )


def printable(text: str) -> str:
    """Without the characters that would steer the terminal."""
    return _CONTROL.sub(" ", _DIRECTION_OVERRIDE.sub("", text))


def say(text: str, bold: bool = False) -> None:
    try:
        click.echo(click.style(printable(text), bold=True) if bold else printable(text), sys.stdout)
    except BrokenPipeError:
        fall_silent()


def fall_silent() -> None:
    """The reader of our messages has gone, as `head` does. The work goes on without them."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, sys.stdout.fileno())
    os.close(nowhere)


def say_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(with_flags(note))


def say_columns(text: Iterable[str], ratings: Iterable[str]) -> None:
    say(f"Text: {' + '.join(map(repr, text))}. Rating: {', '.join(map(repr, ratings)) or 'none'}")


def beside_data(data_on_stdout: bool) -> AbstractContextManager[Any]:
    """Within this, messages go to standard error if standard output is taken."""
    return redirect_stdout(sys.stderr if data_on_stdout else sys.stdout)


def skipped_rows(reasons: Mapping[str, int]) -> str:
    listed = ", ".join(f"{reason}: {count:,}" for reason, count in reasons.items())
    return f"{sum(reasons.values()):,} skipped" + (f" ({listed})" if reasons else "")


# Tables and coloured text

# Orange lowers a rating and blue raises it; the pair is safe for colour-blind readers.
LOWERS, RAISES = "dark_orange", "dodger_blue1"


def coloured(text: str, effect: float) -> Text:
    from rich.text import Text

    return Text(printable(text), LOWERS if effect < 0 else RAISES if effect > 0 else "")


def show(content: Table | Text) -> None:
    from rich.console import Console

    class QuietConsole(Console):
        def on_broken_pipe(self) -> None:
            fall_silent()

    QuietConsole(markup=False, highlight=False, emoji=False).print(content)


def show_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[str | Text]], words: Sequence[int] = (0,)
) -> None:
    """The columns at the places in `words` hold text, and may wrap. The others hold figures."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))
    for place, column in enumerate(columns):
        is_text = place in words
        table.add_column(
            printable(column), justify="left" if is_text else "right", overflow="fold", no_wrap=not is_text
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    say("")
    say(title, bold=True)
    show(table)


def points(value: float, scale: tuple[float, float], averaged: bool = False) -> str:
    return f"{value:+.{point_places(scale, averaged)}f}"


# Progress. Print nothing while a bar is open, so that it never runs into text.

# Quick work shows no bar, and does not pay for importing one.
DELAY_SECONDS = 0.7
REDRAW_SECONDS = 0.1


class Bar:
    """On a terminal's standard error; it is wiped when the work ends. Without `steps`, it only pulses."""

    def __init__(self, label: str, steps: int | None = None, hidden: bool = False) -> None:
        self._label, self._steps, self._begun, self._rows = label, steps, 0, 0
        self._is_drawn = sys.stderr.isatty() and not hidden
        self._ended = threading.Event()
        self._drawer = threading.Thread(target=self._draw, daemon=True)

    def __enter__(self) -> Self:
        if self._is_drawn:
            self._drawer.start()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._ended.set()
        if self._is_drawn:
            self._drawer.join()

    def step(self, label: str) -> None:
        """Begin the next step. A log gets a line for it, in place of the bar."""
        self._label, self._begun = label, self._begun + 1
        if not self._is_drawn:
            say(f"{label}...")

    def add_rows(self, count: int) -> None:
        self._rows += count

    def _draw(self) -> None:
        start = time.monotonic()
        if self._ended.wait(DELAY_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        columns = BarColumn(24), TextColumn("{task.description}", markup=False)
        console = Console(stderr=True)
        with Progress(
            *columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False
        ) as bar:
            task = bar.add_task("", total=self._steps)
            while not self._ended.wait(REDRAW_SECONDS):
                rows = f", {counted(self._rows, 'row')}" if self._rows else ""
                bar.update(
                    task,
                    description=f"{self._label}{rows} ({time.monotonic() - start:.0f} s)",
                    completed=min(self._begun, self._steps or 0) - 1,
                    refresh=True,
                )
