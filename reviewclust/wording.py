"""Counts and lists, as messages spell them."""

from collections.abc import Sequence

MOST_LISTED = 20


def counted(count: int, one: str, several: str | None = None) -> str:
    """Such as "2 rows". `several` is for a plural that takes more than an s: "2 rows have"."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:MOST_LISTED])
    return shown + (f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else "")


def point_places(scale: tuple[float, float], averaged: bool = False) -> int:
    """The decimals that rating points on this scale call for. An average over all reviews needs one more."""
    span = scale[1] - scale[0]
    return (3 if span < 2 else 2 if span < 15 else 1) + averaged
