"""Complaints and themes by segment, and what changed. A segment's number is its place in its breakdown."""

from dataclasses import dataclass
from typing import Any

from reviewclust.insights.segments.division import BLANK, CATEGORIES, OTHER, PERIODS
from reviewclust.insights.segments.records import Breakdown, RatingMove, Segment
from reviewclust.report.digest.charts import Chart, Dots, Line, linear_axis, make_chart, named_axis
from reviewclust.report.digest.topics import TopicRow
from reviewclust.report.templating import rounded, shorten
from reviewclust.training.excerpts import COMPLAINT, THEME

ROWS, DIFFERENCES_A_ROW, TRENDS = 12, 5, 5
LEAST_SEGMENTS = 26  # that the script gets, however little room there is: enough for every period

Names = dict[str, dict[int, str]]  # of the topics that the page lists, by kind and number


@dataclass(frozen=True)
class Difference:
    """A complaint's share or a theme's impact: in a segment and elsewhere, or in a recent period and before."""

    kind: str
    topic: int
    name: str
    segment: int
    segment_name: str
    here: float
    elsewhere: float

    @property
    def lowers(self) -> bool:
        return (self.here > self.elsewhere) == (self.kind == COMPLAINT)


@dataclass(frozen=True)
class SegmentRow:
    number: int
    name: str
    reviews: int
    rating_mean: float
    differences: list[Difference]  # only those beyond chance
    n_unlisted: int


@dataclass(frozen=True)
class Trend:
    complaint: int | None  # None for the average rating
    title: str
    chart: Chart


@dataclass(frozen=True)
class BreakdownView:
    column: str
    read_as: str
    is_over_time: bool
    has_few_clusters: bool
    n_segments: int
    rows: list[SegmentRow]
    leading: list[Difference]  # for the first screen
    recent_periods: list[str]
    moves: list[tuple[int, RatingMove]]  # each with its period's number
    changes: list[Difference]
    trends: list[Trend]


def topic_names(complaints: list[TopicRow], themes: list[TopicRow]) -> Names:
    by_kind = {COMPLAINT: complaints, THEME: themes}
    return {kind: {row.number: row.name for row in rows} for kind, rows in by_kind.items()}


def breakdown_view(breakdown: Breakdown, names: Names) -> BreakdownView:
    numbers, is_over_time = _numbers(breakdown), breakdown.kind == PERIODS
    changes = _changes(breakdown, names)
    differences = _differences(breakdown, names)
    rows = []
    for number in _most_telling(breakdown, differences, LEAST_SEGMENTS if is_over_time else ROWS):
        segment, own = breakdown.segments[number], [each for each in differences if each.segment == number]
        figures = segment.name, segment.reviews, segment.rating_mean
        rows.append(SegmentRow(number, *figures, own[:DIFFERENCES_A_ROW], len(own[DIFFERENCES_A_ROW:])))
    worse = [each for each in differences if each.lowers and each.segment_name not in (OTHER, BLANK)]
    return BreakdownView(
        column=breakdown.column,
        read_as=breakdown.read_as,
        is_over_time=is_over_time,
        has_few_clusters=breakdown.has_few_clusters,
        n_segments=len(breakdown.segments),
        rows=rows,
        leading=changes if is_over_time else worse[:ROWS],
        recent_periods=breakdown.recent_periods,
        moves=[(numbers[move.period], move) for move in breakdown.rating_moves],
        changes=changes,
        trends=_trends(breakdown, names[COMPLAINT], changes + differences) if is_over_time else [],
    )


def every_figure(breakdown: Breakdown, names: Names, most_cells: int) -> dict[str, Any]:
    """For the page's script: by segment and topic, its figure, that elsewhere, whether they differ, its reviews."""
    most = max(most_cells // (1 + sum(map(len, names.values()))), LEAST_SEGMENTS)
    segments = {}
    for number in _most_telling(breakdown, _differences(breakdown, names), most):
        segment = breakdown.segments[number]
        segments[number] = {
            "name": shorten(segment.name, 60),
            "reviews": segment.reviews,
            "rating": segment.rating_mean,
            COMPLAINT: {
                each.complaint: [
                    rounded(each.share),
                    rounded(each.share_elsewhere),
                    +each.differs,
                    each.reviews,
                ]
                for each in segment.complaints
            },
            THEME: {
                theme: [rounded(each.impact), rounded(each.impact_elsewhere), +each.differs, each.reviews]
                for theme, each in enumerate(segment.impacts)
                if theme in names[THEME]
            },
        }
    return {
        "column": shorten(breakdown.column, 60),
        "isOrdered": breakdown.kind != CATEGORIES,
        "nSegments": len(breakdown.segments),
        "segments": segments,
        "changes": [
            [each.kind, each.topic, each.segment, each.elsewhere, each.here]
            for each in _changes(breakdown, names)
        ],
    }


def _numbers(breakdown: Breakdown) -> dict[str, int]:
    return {segment.name: number for number, segment in enumerate(breakdown.segments)}


def _changes(breakdown: Breakdown, names: Names) -> list[Difference]:
    numbers = _numbers(breakdown)
    return [
        Difference(
            kind, topic, names[kind][topic], numbers[each.period], each.period, each.latest, each.before
        )
        for kind, own in ((COMPLAINT, breakdown.complaint_changes), (THEME, breakdown.changes))
        for each in own
        if (topic := each.topic) in names[kind]
    ]


def _differences(breakdown: Breakdown, names: Names) -> list[Difference]:
    """In the order to tell them: complaints that are commoner, then themes, then complaints that are rarer."""
    numbers = _numbers(breakdown)
    complaints = [
        (COMPLAINT, each.complaint, segment.name, each.share, each.share_elsewhere)
        for segment, each in breakdown.standouts()
    ]
    themes = [
        (THEME, theme, segment.name, each.impact, each.impact_elsewhere)
        for segment in breakdown.segments
        for theme, each in enumerate(segment.impacts)
        if each.differs and theme in names[THEME]
    ]
    themes.sort(key=lambda each: -abs(each[3] - each[4]))
    found = [
        Difference(kind, topic, names[kind][topic], numbers[segment], segment, here, elsewhere)
        for kind, topic, segment, here, elsewhere in complaints + themes
    ]
    return sorted(found, key=lambda each: each.kind == COMPLAINT and not each.lowers)


def _most_telling(breakdown: Breakdown, differences: list[Difference], count: int) -> list[int]:
    """The segments that stand out, and then the largest; in their own order."""
    ranked = dict.fromkeys([*(each.segment for each in differences), *range(len(breakdown.segments))])
    return sorted(list(ranked)[:count])


def _trends(breakdown: Breakdown, complaints: dict[int, str], first: list[Difference]) -> list[Trend]:
    """The average rating, then the shares of the complaints that changed, differ, or else cost most."""
    periods = [segment for segment in breakdown.segments if segment.name not in (OTHER, BLANK)]
    if len(periods) < 2:
        return []
    times, ratings = list(range(len(periods))), [period.rating_mean for period in periods]
    x = named_axis("", times, _ends(periods))
    chart = make_chart(x, linear_axis("", ratings, 4), [Line(times, ratings)], small=True)
    trends = [Trend(None, "Average rating", chart)]
    ranked = dict.fromkeys([*(each.topic for each in first if each.kind == COMPLAINT), *complaints])
    for number in list(ranked)[:TRENDS]:
        own = [next(each for each in period.complaints if each.complaint == number) for period in periods]
        shares = [100 * each.share for each in own]
        dots = [
            Dots([each.segment], [shares[each.segment]], "down" if each.lowers else "up")
            for each in first
            if (each.kind, each.topic) == (COMPLAINT, number) and each.segment < len(periods)
        ]
        y = linear_axis("", [0, *shares], 4, "%")
        trends.append(Trend(number, complaints[number], make_chart(x, y, [Line(times, shares)], dots, True)))
    return trends


def _ends(periods: list[Segment]) -> dict[float, str]:
    """Thin periods are joined, under names such as "2020-08 to 2021-04"."""
    return {0: periods[0].name.split(" to ")[0], len(periods) - 1: periods[-1].name.split(" to ")[-1]}
