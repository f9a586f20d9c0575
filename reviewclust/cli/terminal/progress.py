"""Show that long work is going on. Print nothing while a bar is open, so that it never runs into text."""

import sys
import threading
import time
from typing import Any, Self

from reviewclust.cli.terminal.messages import say
from reviewclust.wording import counted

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
