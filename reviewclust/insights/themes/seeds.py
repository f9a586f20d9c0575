"""The user's own themes."""

from pathlib import Path


def read_seeds(path: Path) -> dict[str, list[str]]:
    """By theme, its words and phrases, from lines such as "delivery: courier, parcel, next day"."""
    return {}
