"""Print figures as Markdown, ready for the docs."""

from collections.abc import Iterable, Sequence


def print_table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they come, since each may take minutes."""
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header)):
        _print_row(row)
    for row in rows:
        _print_row(row)


def _print_row(cells: Sequence[object]) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
