"""What stands apart in the segments of a column."""

from functools import partial
from typing import Any

from reviewclust.cli.terminal.grid import coloured, points, show_table
from reviewclust.cli.terminal.messages import say
from reviewclust.model.rating_model import RatingModel
from reviewclust.wording import counted


def show_segments(model: RatingModel, breakdown: dict[str, Any], most: int) -> None:
    by = f"By {breakdown['column']}" + (f", for {breakdown['task']}" if len(model.tasks) > 1 else "")
    averaged = partial(points, scale=model.scale, averaged=True)
    differences = breakdown["differences"]
    rows = [
        (
            each["segment"],
            f"{each['reviews']:,}",
            each["theme"],
            coloured(averaged(each["impact"]), each["impact"] - each["impact_elsewhere"]),
            averaged(each["impact_elsewhere"]),
        )
        for each in differences[:most]
    ]
    if rows:
        title = f"{by}: {counted(len(differences), 'difference')} beyond chance (associations, not causes)"
        show_table(title, ["segment", "reviews", "theme", "impact", "elsewhere"], rows, [0, 2])
    else:
        say("")
        say(f"{by}: no theme differs beyond chance among {counted(breakdown['segments'], 'segment')}.")
    changes = sorted(breakdown["changes"], key=lambda each: -abs(each["latest"] - each["before"]))
    for change in changes[:most]:
        before, latest = (averaged(change[name]) for name in ("before", "latest"))
        say(f"In {change['period']}, the impact of {change['theme']} went from {before} to {latest}.")
    if "read_as" in breakdown:  # a summary from an earlier release does not say
        names = breakdown["names"]
        shown = names if len(names) <= 6 else [*names[:3], "…", *names[-2:]]
        say(f"{breakdown['column']!r} was read as {breakdown['read_as']}: {' · '.join(shown)}")
