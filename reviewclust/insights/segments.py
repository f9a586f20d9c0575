"""Themes, broken down by a column."""

from dataclasses import dataclass

import pyarrow as pa

from reviewclust.model.rating_model import RatingModel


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
    segments: list[Segment]  # bands and periods in order; the pooled small ones and the blank come last
    changes: list[Change]  # for periods only


def segments_table(model: RatingModel, breakdowns: list[Breakdown]) -> pa.Table:
    return pa.table({"column": []})
