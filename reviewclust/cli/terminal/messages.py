"""Plain lines of text, in the command line's words."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any

import click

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
