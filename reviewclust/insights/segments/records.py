"""What a breakdown found, and its table."""

from dataclasses import dataclass

import pyarrow as pa

from reviewclust.model.findings import CostedTopic as Theme
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topic_tables import table_of


@dataclass(frozen=True)
class SegmentImpact:
    """One theme in one segment. Rating points are averaged over all the segment's reviews."""

    reviews: int  # that hold the theme
    share: float
    impact: float
    impact_low: float
    impact_high: float
    impact_elsewhere: float  # in all the other segments together
    differs: bool  # from those, beyond chance


@dataclass(frozen=True)
class Segment:
    name: str
    reviews: int
    rating_mean: float
    impacts: list[SegmentImpact]  # by theme of the model


@dataclass(frozen=True)
class Change:
    """A theme whose impact in the latest period differs beyond chance from that in the periods before."""

    theme: int
    period: str
    before: float
    latest: float


@dataclass(frozen=True)
class Breakdown:
    column: str
    task: int
    kind: str  # "categories", "bands" or "periods"
    read_as: str  # how the column was read, for people
    segments: list[Segment]  # bands and periods in order; the pooled small ones and the blank come last
    changes: list[Change]  # for periods only


_COLUMNS = {
    **dict.fromkeys(("column", "segment", "theme"), str),
    "reviews": int,
    **dict.fromkeys(("share", "impact", "impact_low", "impact_high"), float),
    "differs": bool,
    "impact_elsewhere": float,
    "segment_reviews": int,
    "segment_rating": float,
    "changed": bool,
}


def segments_table(model: RatingModel, themes: list[Theme], breakdowns: list[Breakdown]) -> pa.Table:
    """One row per segment and theme."""
    rows = [
        vars(impact)
        | {
            "column": breakdown.column,
            "segment": segment.name,
            "theme": themes[theme].name,
            "segment_reviews": segment.reviews,
            "segment_rating": segment.rating_mean,
            "changed": any((each.theme, each.period) == (theme, segment.name) for each in breakdown.changes),
            "task": model.tasks[breakdown.task].name,
        }
        for breakdown in breakdowns
        for segment in breakdown.segments
        for theme, impact in enumerate(segment.impacts)
    ]
    return table_of(model, rows, _COLUMNS)
