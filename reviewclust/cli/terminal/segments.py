"""What stands apart in the segments of a column, and what changed lately."""

from functools import partial
from typing import Any

from reviewclust.cli.terminal.grid import coloured, points, show_table
from reviewclust.cli.terminal.messages import say
from reviewclust.model.rating_model import RatingModel
from reviewclust.wording import counted

NAMES_SHOWN = 6
_CAVEAT = "beyond chance (associations, not causes)"


def show_segments(model: RatingModel, breakdown: dict[str, Any], most: int) -> None:
    """`breakdown` is from a summary. One from an earlier release has the themes alone."""
    by = f"By {breakdown['column']}" + (f", for {breakdown['task']}" if len(model.tasks) > 1 else "")
    say("")
    say(f"{by}: {counted(breakdown['segments'], 'segment')}", bold=True)
    if names := breakdown.get("names"):
        shown = names if len(names) <= NAMES_SHOWN else [*names[:3], "…", *names[-2:]]
        say(f"Read as {breakdown['read_as']}: {' · '.join(shown)}")
    if breakdown.get("has_few_clusters"):
        say(
            "Most segments hold only a few values of the --fold-by column, so little can be told from chance."
        )
    _show_changes(model, breakdown, most)

    complaints, themes = breakdown.get("complaint_differences", []), breakdown["differences"]
    if complaints:
        _show_complaints(
            f"{by}: {counted(len(complaints), 'difference')} in complaints {_CAVEAT}", complaints[:most]
        )
    if themes:
        _show_themes(f"{by}: {counted(len(themes), 'difference')} in themes {_CAVEAT}", themes[:most], model)
    if not complaints and not themes:
        say("No segment differs from the others beyond chance.")


def _show_complaints(title: str, differences: list[dict[str, Any]]) -> None:
    rows = [
        (
            each["segment"],
            f"{each['reviews']:,}",
            each["complaint"],
            coloured(f"{each['share']:.1%}", each["share_elsewhere"] - each["share"]),
            f"{each['share_elsewhere']:.1%}",
        )
        for each in differences
    ]
    show_table(title, ["segment", "its reviews", "complaint", "share", "elsewhere"], rows, [0, 2])


def _show_themes(title: str, differences: list[dict[str, Any]], model: RatingModel) -> None:
    averaged = partial(points, scale=model.scale, averaged=True)
    rows = [
        (
            each["segment"],
            f"{each['reviews']:,}",
            each["theme"],
            coloured(averaged(each["impact"]), each["impact"] - each["impact_elsewhere"]),
            averaged(each["impact_elsewhere"]),
        )
        for each in differences
    ]
    show_table(title, ["segment", "its reviews", "theme", "impact", "elsewhere"], rows, [0, 2])


def _shares(change: dict[str, Any]) -> str:
    return f"from {change['before']:.1%} to {change['latest']:.1%} of reviews"


def _show_changes(model: RatingModel, breakdown: dict[str, Any], most: int) -> None:
    signed, averaged = partial(points, scale=model.scale), partial(points, scale=model.scale, averaged=True)
    moves, complaints = breakdown.get("rating_moves", []), breakdown.get("complaint_changes", [])
    for move in moves:
        before, latest = (signed(move[name]).removeprefix("+") for name in ("before", "latest"))
        gap = signed(move["latest"] - move["before"])
        say(f"In {move['period']}, the average rating was {latest}, against {before} before. Of that {gap}:")
        for each in move["causes"]:
            say(f"  {signed(each['points'])}  {each['complaint']}, {_shares(each)}")
        say(f"  {signed(move['other_complaints'])}  all {'other ' * bool(move['causes'])}complaints together")
        say(f"  {signed(move['left_over'])}  left over, which no complaint accounts for")
    for each in complaints[:most]:
        say(f"In {each['period']}, {each['complaint']!r} went {_shares(each)}.")
    themes = sorted(breakdown["changes"], key=lambda each: -abs(each["latest"] - each["before"]))
    for each in themes[:most]:
        before, latest = averaged(each["before"]), averaged(each["latest"])
        say(f"In {each['period']}, the impact of {each['theme']} went from {before} to {latest}.")
    if unlisted := len(complaints[most:]) + len(themes[most:]):
        say(f"{counted(unlisted, 'smaller change')} can be found in the segments' files.")
    if (recent := breakdown.get("recent_periods")) and not (moves or complaints or themes):
        say(
            f"In {' and '.join(recent)}, neither the rating nor any complaint or theme changed beyond chance."
        )
