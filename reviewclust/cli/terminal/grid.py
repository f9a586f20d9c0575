"""Tables and coloured text."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from reviewclust.cli.terminal.messages import fall_silent, printable, say
from reviewclust.wording import point_places

# Orange lowers a rating and blue raises it; the pair is safe for colour-blind readers.
LOWERS, RAISES = "dark_orange", "dodger_blue1"

Cell = str | Text


def coloured(text: str, effect: float) -> Text:
    return Text(printable(text), LOWERS if effect < 0 else RAISES if effect > 0 else "")


class _Console(Console):
    def on_broken_pipe(self) -> None:
        fall_silent()


def show(content: Table | Text) -> None:
    _Console(markup=False, highlight=False, emoji=False).print(content)


def show_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]], words: Sequence[int] = (0,)
) -> None:
    """The columns at the places in `words` hold text, and may wrap. The others hold figures."""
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
