"""Themes by segment, and their trends."""

from dataclasses import dataclass
from typing import Any

from reviewclust.insights.segments.division import BLANK, OTHER, PERIODS
from reviewclust.insights.segments.records import Breakdown, Segment
from reviewclust.model.findings import CostedTopic as Theme
from reviewclust.model.rating_model import RatingModel
from reviewclust.report.digest.charts import Chart, Dots, Line, linear_axis, make_chart, named_axis
from reviewclust.report.templating import rounded, shorten

MOST_SEGMENTS, DIFFERENCES_A_SIDE, TRENDS = 60, 4, 5


@dataclass(frozen=True)
class Difference:
    """A theme's impact in a segment and elsewhere, or in the latest period and before."""

    theme: str
    here: float
    elsewhere: float


@dataclass(frozen=True)
class SegmentRow:
    name: str
    reviews: int
    rating_mean: float
    worse: list[Difference]  # only those beyond chance, the largest first
    better: list[Difference]
    n_unlisted: int


@dataclass(frozen=True)
class BreakdownView:
    column: str
    is_over_time: bool
    rows: list[SegmentRow]
    n_unlisted: int
    worst: tuple[str, Difference] | None  # the segment and theme to name in the answer
    latest_period: str
    changes: list[Difference]
    trends: list[tuple[str, Chart]]  # by title


def breakdown_view(model: RatingModel, all_themes: list[Theme], breakdown: Breakdown) -> BreakdownView:
    names = [theme.name for theme in all_themes]
    latest = [change for change in breakdown.changes if change.period == breakdown.changes[0].period]
    changes = [Difference(names[change.topic], change.latest, change.before) for change in latest]
    rows = [_row(names, segment) for segment in _shown(breakdown)]
    is_over_time, period = breakdown.kind == PERIODS, latest[0].period if latest else ""
    if is_over_time:
        worse = [(period, change) for change in changes if change.here < change.elsewhere]
    else:
        worse = [(row.name, each) for row in rows if row.name not in (OTHER, BLANK) for each in row.worse]
    return BreakdownView(
        column=breakdown.column,
        is_over_time=is_over_time,
        rows=rows,
        n_unlisted=len(breakdown.segments) - len(rows),
        worst=min(worse, key=lambda each: _urgency(each[1]), default=None),
        latest_period=period,
        changes=changes,
        trends=_trends(names, breakdown, [change.topic for change in latest]) if is_over_time else [],
    )


def every_impact(breakdown: Breakdown, themes: list[int]) -> dict[str, Any]:
    """For the page's script: by segment, the figures of these themes."""
    segments = []
    for segment in _shown(breakdown):
        rows = []
        for each in (segment.impacts[theme] for theme in themes):
            figures = each.share, each.impact, each.impact_low, each.impact_high, each.impact_elsewhere
            rows.append([*map(rounded, figures), int(each.differs)])
        segments.append({"name": shorten(segment.name, 60), "reviews": segment.reviews, "themes": rows})
    return {"column": shorten(breakdown.column, 60), "segments": segments}


def _urgency(difference: Difference) -> tuple[bool, float]:
    """Lowest first: a theme that costs comes before one that merely earns less."""
    return difference.here >= 0, difference.here - difference.elsewhere


def _shown(breakdown: Breakdown) -> list[Segment]:
    """Of too many, the latest periods, or the segments that stand apart and then the largest."""
    segments = breakdown.segments
    if breakdown.kind == PERIODS:
        return segments[-MOST_SEGMENTS:]
    is_alike = [not any(each.differs for each in segment.impacts) for segment in segments]
    chosen = sorted(range(len(segments)), key=is_alike.__getitem__)[:MOST_SEGMENTS]
    return [segments[place] for place in sorted(chosen)]


def _row(names: list[str], segment: Segment) -> SegmentRow:
    differences = [
        Difference(name, found.impact, found.impact_elsewhere)
        for name, found in zip(names, segment.impacts, strict=True)
        if found.differs
    ]
    differences.sort(key=lambda each: -abs(each.here - each.elsewhere))
    worse = [each for each in differences if each.here < each.elsewhere][:DIFFERENCES_A_SIDE]
    better = [each for each in differences if each.here > each.elsewhere][:DIFFERENCES_A_SIDE]
    n_unlisted = len(differences) - len(worse) - len(better)
    return SegmentRow(segment.name, segment.reviews, segment.rating_mean, worse, better, n_unlisted)


def _trends(names: list[str], breakdown: Breakdown, changed: list[int]) -> list[tuple[str, Chart]]:
    """The average rating, then the themes that changed lately, moved most, or else weigh most."""
    periods = [segment for segment in _shown(breakdown) if segment.name not in (OTHER, BLANK)]
    if len(periods) < 2:
        return []

    def movement(theme: int) -> tuple[float, float]:
        impacts = [period.impacts[theme] for period in periods]
        gaps = [abs(each.impact - each.impact_elsewhere) for each in impacts if each.differs]
        return max(gaps, default=0), abs(sum(each.impact for each in impacts))

    themes = list(dict.fromkeys([*changed, *sorted(range(len(names)), key=movement, reverse=True)]))[:TRENDS]
    times = list(range(len(periods)))
    # Thin periods are joined, under names such as "2020-08 to 2021-04".
    first, last = periods[0].name.split(" to ")[0], periods[-1].name.split(" to ")[-1]
    x = named_axis("", times, {0: first, times[-1]: last})
    ratings = [period.rating_mean for period in periods]
    charts = [
        ("Average rating", make_chart(x, linear_axis("", ratings, 4), [Line(times, ratings)], small=True))
    ]
    # One scale for all themes, so that a steep line is a large change.
    ends = [end for period in periods for theme in themes for end in _interval(period, theme)]
    y = linear_axis("", [0, *ends], 4)
    for theme in themes:
        impacts = [period.impacts[theme] for period in periods]
        band = [_interval(period, theme) for period in periods]
        dots = [
            Dots([time], [each.impact], "up" if each.impact > each.impact_elsewhere else "down")
            for time, each in enumerate(impacts)
            if each.differs
        ]
        line = Line(times, [each.impact for each in impacts], band=band)
        charts.append((names[theme], make_chart(x, y, [line], dots, small=True)))
    return charts


def _interval(segment: Segment, theme: int) -> tuple[float, float]:
    return segment.impacts[theme].impact_low, segment.impacts[theme].impact_high
