"""Themes, broken down by a column."""

from reviewclust.insights.segments.records import Breakdown, Change, Segment, SegmentImpact, segments_table

__all__ = ["Breakdown", "Change", "Segment", "SegmentImpact", "segments_table"]
