"""What a breakdown found, and its tables. Themes and complaints are numbered as in the findings."""

from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa

from reviewclust.insights.segments.division import BLANK, OTHER
from reviewclust.model.findings import Findings
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topic_tables import table_of


@dataclass(frozen=True)
class SegmentImpact:
    """One theme in one segment. Rating points are averaged over all the segment's reviews."""

    reviews: int  # that speak of the theme
    share: float
    impact: float
    impact_low: float
    impact_high: float
    impact_elsewhere: float  # in all the other reviews together
    differs: bool  # from those, beyond chance


@dataclass(frozen=True)
class SegmentComplaint:
    """One complaint in one segment."""

    complaint: int
    reviews: int  # that make it
    share: float
    share_elsewhere: float
    differs: bool
    # How far its count stands above what the segment's other complaints lead one to expect, in standard errors.
    distinctiveness: float


@dataclass(frozen=True)
class Segment:
    name: str
    reviews: int
    rating_mean: float
    impacts: list[SegmentImpact]  # by theme
    complaints: list[SegmentComplaint]  # those that cost this task something


@dataclass(frozen=True)
class Change:
    """A theme's impact or a complaint's share, where a recent period differs beyond chance from those before."""

    topic: int
    period: str
    before: float
    latest: float


@dataclass(frozen=True)
class Cause:
    """A complaint whose share moved, and the rating points that this accounts for."""

    complaint: int
    before: float
    latest: float
    points: float


@dataclass(frozen=True)
class RatingMove:
    """The average rating, where a recent period differs beyond chance from those before.

    The points of the causes, the other complaints and what is left over add up to `latest - before`.
    """

    period: str
    before: float
    latest: float
    causes: list[Cause]  # the largest first
    other_complaints: float
    left_over: float


@dataclass(frozen=True)
class Breakdown:
    column: str
    task: int
    kind: str  # "categories", "bands" or "periods"
    read_as: str  # how the column was read, for people
    segments: list[Segment]  # bands and periods in order; the pooled small ones and the blank come last
    has_few_clusters: bool  # in a typical segment, so that hardly anything can be told from chance
    # For periods only. The recent ones are the last, and the one before it if the last has only just begun.
    recent_periods: list[str]
    changes: list[Change]  # of themes; this and the next have the largest first
    complaint_changes: list[Change]
    rating_moves: list[RatingMove]

    def standouts(self) -> list[tuple[Segment, SegmentComplaint]]:
        """The segments' complaints that differ, in the order to tell them.

        Each segment's most distinctive one leads, so that the worst-rated segment does not fill the list.
        Those that are rarer than elsewhere, and those of the pooled and the blank segments, come last.
        """
        ranked = []
        for segment in self.segments:
            differing = [each for each in segment.complaints if each.differs]
            differing.sort(key=lambda each: (each.share < each.share_elsewhere, -each.distinctiveness))
            for rank, each in enumerate(differing):
                is_rarer = each.share < each.share_elsewhere
                strength = each.distinctiveness if is_rarer else -each.distinctiveness
                ranked.append(((segment.name in (OTHER, BLANK), is_rarer, rank > 0, strength), segment, each))
        return [(segment, each) for _, segment, each in sorted(ranked, key=lambda row: row[0])]


_THEME_COLUMNS = {
    **dict.fromkeys(("column", "segment", "theme"), str),
    "reviews": int,
    **dict.fromkeys(("share", "impact", "impact_low", "impact_high"), float),
    "differs": bool,
    "impact_elsewhere": float,
    "segment_reviews": int,
    "segment_rating": float,
    "changed": bool,
}
_COMPLAINT_COLUMNS = {
    **dict.fromkeys(("column", "segment", "complaint"), str),
    "reviews": int,
    **dict.fromkeys(("share", "share_elsewhere"), float),
    **dict.fromkeys(("differs", "changed"), bool),
    "segment_reviews": int,
    **dict.fromkeys(("segment_rating", "distinctiveness"), float),
}


def segments_table(model: RatingModel, findings: Findings, breakdowns: list[Breakdown]) -> pa.Table:
    """One row per segment and theme."""
    rows = [
        _row(model, breakdown, segment, breakdown.changes, place)
        | vars(each)
        | {"theme": findings.themes[place].name}
        for breakdown in breakdowns
        for segment in breakdown.segments
        for place, each in enumerate(segment.impacts)
    ]
    return table_of(model, rows, _THEME_COLUMNS)


def complaint_segments_table(model: RatingModel, findings: Findings, breakdowns: list[Breakdown]) -> pa.Table:
    """One row per segment and complaint."""
    rows = [
        _row(model, breakdown, segment, breakdown.complaint_changes, each.complaint)
        | vars(each)
        | {"complaint": findings.complaints[each.complaint].name}
        for breakdown in breakdowns
        for segment in breakdown.segments
        for each in segment.complaints
    ]
    return table_of(model, rows, _COMPLAINT_COLUMNS)


def _row(
    model: RatingModel, breakdown: Breakdown, segment: Segment, changes: list[Change], topic: int
) -> dict[str, Any]:
    return {
        "task": model.tasks[breakdown.task].name,
        "column": breakdown.column,
        "segment": segment.name,
        "segment_reviews": segment.reviews,
        "segment_rating": segment.rating_mean,
        "changed": any(each.topic == topic and each.period == segment.name for each in changes),
    }


def summary_of(model: RatingModel, findings: Findings, breakdown: Breakdown) -> dict[str, Any]:
    """What stands apart beyond chance, for summary.json and the terminal. What to tell first comes first."""
    themes, complaints = ([each.name for each in topics] for topics in (findings.themes, findings.complaints))

    def change(each: Change, kind: str, names: list[str]) -> dict[str, Any]:
        return {kind: names[each.topic], "period": each.period, "before": each.before, "latest": each.latest}

    differences: list[dict[str, Any]] = [
        {
            "segment": segment.name,
            "reviews": segment.reviews,
            "theme": theme,
            "impact": each.impact,
            "impact_elsewhere": each.impact_elsewhere,
        }
        for segment in breakdown.segments
        for theme, each in zip(themes, segment.impacts, strict=True)
        if each.differs
    ]
    return {
        "column": breakdown.column,
        "task": model.tasks[breakdown.task].name,
        "read_as": breakdown.read_as,
        "names": [segment.name for segment in breakdown.segments],
        "has_few_clusters": breakdown.has_few_clusters,
        "segments": len(breakdown.segments),
        "differences": sorted(
            differences,
            key=lambda row: (row["segment"] in (OTHER, BLANK), -abs(row["impact"] - row["impact_elsewhere"])),
        ),
        "complaint_differences": [
            {
                "segment": segment.name,
                "reviews": segment.reviews,
                "complaint": complaints[each.complaint],
                "share": each.share,
                "share_elsewhere": each.share_elsewhere,
            }
            for segment, each in breakdown.standouts()
        ],
        "recent_periods": breakdown.recent_periods,
        "changes": [change(each, "theme", themes) for each in breakdown.changes],
        "complaint_changes": [change(each, "complaint", complaints) for each in breakdown.complaint_changes],
        "rating_moves": [
            asdict(move)
            | {"causes": [asdict(each) | {"complaint": complaints[each.complaint]} for each in move.causes]}
            for move in breakdown.rating_moves
        ],
    }
