"""Complaints and themes by segment, and what changed."""

from dataclasses import dataclass
from typing import Any

from reviewclust.insights.segments.records import (
    CATEGORIES,
    COMPLAINT,
    PERIODS,
    THEME,
    Breakdown,
    Figure,
    Segment,
    of_kind,
)
from reviewclust.report.digest.charts import Chart, Dots, Line, linear_axis, make_chart, named_axis
from reviewclust.report.digest.topics import TopicRow
from reviewclust.report.templating import rounded, shorten

ROWS, TRENDS = 12, 5
LEAST_SEGMENTS = 26  # that the script gets, however little room there is: enough for every period


@dataclass(frozen=True)
class Trend:
    complaint: int | None  # None for the average rating
    title: str
    chart: Chart


class BreakdownView:
    """A breakdown, with only the topics that the page lists."""

    def __init__(self, found: Breakdown, complaints: list[TopicRow], themes: list[TopicRow]) -> None:
        self.found, self.is_over_time = found, found.division.kind == PERIODS
        self._complaints = {row.number: row.name for row in complaints}
        self._topics = {COMPLAINT: set(self._complaints), THEME: {row.number for row in themes}}
        self.changes = self._listed(found.changes)
        # In the order to tell them: complaints that are commoner, then themes, then complaints that are rarer.
        self.differences = self._listed(found.differences)
        self.differences.sort(key=lambda each: each.kind == COMPLAINT and not each.lowers)
        self.rows = {
            segment: [each for each in self.differences if each.segment is segment]
            for segment in self._most_telling(LEAST_SEGMENTS if self.is_over_time else ROWS)
        }
        worse = [each for each in self.differences if each.lowers and not each.segment.is_leftover]
        self.leading = self.changes if self.is_over_time else worse  # for the first screen
        self.trends = self._trends() if self.is_over_time else []

    def every_figure(self, most_cells: int) -> dict[str, Any]:
        """For the page's script: by segment and topic, its figure, that elsewhere, whether they differ, its reviews."""
        most = max(most_cells // (1 + sum(map(len, self._topics.values()))), LEAST_SEGMENTS)
        segments: dict[int, dict[str, Any]] = {
            each.number: {"name": shorten(each.name, 60), "reviews": each.reviews, "rating": each.rating_mean}
            | {COMPLAINT: {}, THEME: {}}
            for each in self._most_telling(most)
        }
        for each in self._listed(self.found.figures):
            if each.segment.number in segments:
                figures = [rounded(each.here), rounded(each.elsewhere), int(each.differs), each.reviews]
                segments[each.segment.number][each.kind][each.topic] = figures
        return {
            "column": shorten(self.found.division.column, 60),
            "isOrdered": self.found.division.kind != CATEGORIES,
            "nSegments": len(self.found.segments),
            "segments": segments,
            "changes": [
                [each.kind, each.topic, each.segment.number, each.elsewhere, each.here]
                for each in self.changes
            ],
        }

    def _listed(self, figures: list[Figure]) -> list[Figure]:
        return [each for each in figures if each.topic in self._topics[each.kind]]

    def _most_telling(self, count: int) -> list[Segment]:
        """The segments that stand out, and then the largest; in their own order."""
        ranked = dict.fromkeys([*(each.segment for each in self.differences), *self.found.segments])
        return sorted(list(ranked)[:count], key=lambda segment: segment.number)

    def _trends(self) -> list[Trend]:
        """The average rating, then the shares of the complaints that changed, differ, or else cost most."""
        periods = [segment for segment in self.found.segments if not segment.is_leftover]
        if len(periods) < 2:
            return []
        times, ratings = list(range(len(periods))), [period.rating_mean for period in periods]
        # Thin periods are joined, under names such as "2020-08 to 2021-04".
        first, last = periods[0].name.split(" to ")[0], periods[-1].name.split(" to ")[-1]
        x = named_axis("", times, {0: first, times[-1]: last})
        chart = make_chart(x, linear_axis("", ratings, 4), [Line(times, ratings)], small=True)
        trends = [Trend(None, "Average rating", chart)]
        marked = of_kind(COMPLAINT, self.changes + self.differences)
        figures = [each for each in of_kind(COMPLAINT, self.found.figures) if not each.segment.is_leftover]
        for topic in list(dict.fromkeys([*(each.topic for each in marked), *self._complaints]))[:TRENDS]:
            shares = [100 * each.here for each in figures if each.topic == topic]
            dots = [
                Dots([each.segment.number], [shares[each.segment.number]], "down" if each.lowers else "up")
                for each in marked
                if each.topic == topic and not each.segment.is_leftover
            ]
            chart = make_chart(x, linear_axis("", [0, *shares], 4, "%"), [Line(times, shares)], dots, True)
            trends.append(Trend(topic, self._complaints[topic], chart))
        return trends
