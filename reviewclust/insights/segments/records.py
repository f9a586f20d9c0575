"""Segments, what a breakdown found in them, and its tables and summary."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from scipy import sparse

from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topic_tables import table_of

COMPLAINT, THEME = "complaint", "theme"
CATEGORIES, BANDS, PERIODS = "categories", "bands", "periods"
OTHER, BLANK = "(other)", "(blank)"


@dataclass(frozen=True)
class Division:
    """How a column's rows fall into segments."""

    column: str
    kind: str  # CATEGORIES, BANDS or PERIODS
    read_as: str  # for people, such as "dates with the day first, by month"
    names: list[str]  # bands and periods in order, or categories from the largest; then OTHER and BLANK
    members: sparse.csr_array  # rows × names, 1 where a review is in a segment. Each is in one at least.
    has_just_begun: bool = False  # whether the last period has too much of it still to come


@dataclass(frozen=True)
class Segment:
    number: int  # its place in the breakdown
    name: str
    reviews: int
    rating_mean: float

    @property
    def is_leftover(self) -> bool:
        return self.name in (OTHER, BLANK)


@dataclass(frozen=True)
class Figure:
    """A complaint's share or a theme's impact in one segment, beside that in the reviews it is compared with."""

    segment: Segment
    kind: str  # COMPLAINT or THEME
    topic: int  # its place in the findings
    name: str
    reviews: int  # that make the complaint, or speak of the theme
    share: float  # of those, in the segment
    here: float  # that share for a complaint; for a theme, rating points averaged over the whole segment
    elsewhere: float
    differs: bool  # beyond chance
    margin: float = 0  # of a theme: half the interval around `here`
    distinctiveness: float = 0  # of a complaint: its lead over the segment's others, in standard errors

    @property
    def gap(self) -> float:
        return self.here - self.elsewhere

    @property
    def lowers(self) -> bool:
        return (self.gap > 0) == (self.kind == COMPLAINT)


@dataclass(frozen=True)
class RatingMove:
    """The average rating, where a recent period differs beyond chance from those before.

    The points of the causes, the other complaints and what is left over add up to `latest - before`.
    """

    period: Segment
    before: float
    latest: float
    causes: list[tuple[Figure, float]]  # complaints and the points that they account for, the largest first
    other_complaints: float
    left_over: float


@dataclass(frozen=True)
class Breakdown:
    """One column's segments, among one task's reviews. Each list of figures has the complaints first."""

    division: Division
    task: int
    segments: list[Segment]  # those that have any of the task's reviews
    has_few_clusters: bool  # in a typical segment, so that hardly anything can be told from chance
    figures: list[Figure]  # of every segment and topic, against all other reviews
    differences: list[Figure]  # those that differ, in the order to tell them
    # For periods only. The recent ones are the last, and the one before it if the last has only just begun.
    recent_periods: list[str]
    changes: list[Figure]  # where a recent period differs from those before, the largest first
    rating_moves: list[RatingMove]


def of_kind(kind: str, figures: Iterable[Figure]) -> list[Figure]:
    return [each for each in figures if each.kind == kind]


_TABLE_COLUMNS = {
    THEME: {"column": str, "segment": str, "theme": str, "reviews": int, "share": float}
    | {"impact": float, "impact_low": float, "impact_high": float, "differs": bool, "impact_elsewhere": float}
    | {"segment_reviews": int, "segment_rating": float, "changed": bool},
    COMPLAINT: {"column": str, "segment": str, "complaint": str, "reviews": int, "share": float}
    | {"share_elsewhere": float, "differs": bool, "changed": bool}
    | {"segment_reviews": int, "segment_rating": float, "distinctiveness": float},
}


def segments_table(model: RatingModel, breakdowns: list[Breakdown], kind: str) -> pa.Table:
    """One row per segment and topic of this kind."""
    rows = []
    for breakdown in breakdowns:
        changed = {(each.segment.number, each.topic) for each in of_kind(kind, breakdown.changes)}
        rows += [
            {
                **_difference(each),
                "task": model.tasks[breakdown.task].name,
                "column": breakdown.division.column,
                "reviews": each.reviews,
                "share": each.share,
                "impact_low": each.here - each.margin,
                "impact_high": each.here + each.margin,
                "distinctiveness": each.distinctiveness,
                "differs": each.differs,
                "changed": (each.segment.number, each.topic) in changed,
                "segment_reviews": each.segment.reviews,
                "segment_rating": each.segment.rating_mean,
            }
            for each in of_kind(kind, breakdown.figures)
        ]
    return table_of(model, rows, _TABLE_COLUMNS[kind])


def summary_of(model: RatingModel, breakdown: Breakdown) -> dict[str, Any]:
    """What stands apart beyond chance, for summary.json and the terminal. What to tell first comes first."""
    differences = sorted(breakdown.differences, key=lambda each: each.segment.is_leftover)
    return {
        "column": breakdown.division.column,
        "task": model.tasks[breakdown.task].name,
        "read_as": breakdown.division.read_as,
        "names": [segment.name for segment in breakdown.segments],
        "has_few_clusters": breakdown.has_few_clusters,
        "segments": len(breakdown.segments),
        "differences": list(map(_difference, of_kind(THEME, differences))),
        "complaint_differences": list(map(_difference, of_kind(COMPLAINT, differences))),
        "recent_periods": breakdown.recent_periods,
        "changes": list(map(_change, of_kind(THEME, breakdown.changes))),
        "complaint_changes": list(map(_change, of_kind(COMPLAINT, breakdown.changes))),
        "rating_moves": list(map(_move, breakdown.rating_moves)),
    }


def _difference(figure: Figure) -> dict[str, Any]:
    measure = "share" if figure.kind == COMPLAINT else "impact"
    return {
        "segment": figure.segment.name,
        "reviews": figure.segment.reviews,
        figure.kind: figure.name,
        measure: figure.here,
        f"{measure}_elsewhere": figure.elsewhere,
    }


def _change(each: Figure) -> dict[str, Any]:
    return {each.kind: each.name, "period": each.segment.name, "before": each.elsewhere, "latest": each.here}


def _move(move: RatingMove) -> dict[str, Any]:
    causes = [
        {"complaint": each.name, "before": each.elsewhere, "latest": each.here, "points": points}
        for each, points in move.causes
    ]
    return vars(move) | {"period": move.period.name, "causes": causes}
