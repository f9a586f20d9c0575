"""Break themes and complaints down by segment, and find what changed lately."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.segments.division import PERIODS, Division
from reviewclust.insights.segments.records import (
    Breakdown,
    Cause,
    Change,
    RatingMove,
    Segment,
    SegmentComplaint,
    SegmentImpact,
)
from reviewclust.insights.segments.significance import RISK, Contrast, Observations, ratio
from reviewclust.insights.topics.tagged import Costing, Tagged

MOST_CAUSES, LEAST_PART_OF_MOVE = 5, 0.05
# With fewer degrees of freedom, a gap needs ten standard errors or more.
LEAST_FREEDOM = 5


@dataclass(frozen=True)
class TaskTopics:
    """One task's reviews, tagged with the themes and with the complaints."""

    themes: Tagged
    theme_costing: Costing
    complaints: Tagged
    complaint_costing: Costing
    complaint_numbers: list[int]  # their places in the findings, which may have more for other tasks


def break_down(
    divisions: Sequence[Division], tasks: Sequence[TaskTopics], survey_weights: Floats
) -> list[Breakdown]:
    """For each column and task. `survey_weights` are the user's, by row, on the scale of those in `Tagged`."""
    columns = [
        _Column(division, place, topics, survey_weights)
        for division in divisions
        for place, topics in enumerate(tasks)
    ]
    # By Bonferroni's rule, with half of the risk for all differences and half for all changes.
    difference_level = RISK / 2 / max(sum(column.n_differences for column in columns), 1)
    change_level = RISK / 2 / max(sum(column.n_changes for column in columns), 1)
    return [column.breakdown(difference_level, change_level) for column in columns]


@dataclass(frozen=True)
class _Compared:
    """Each is groups × topics."""

    own: Floats
    rest: Floats
    differs: Bools


class _Column:
    """One column's segments, among one task's reviews."""

    def __init__(self, division: Division, task: int, topics: TaskTopics, survey_weights: Floats) -> None:
        self.division, self.task, self.topics = division, task, topics
        tagged = topics.themes
        members = division.members[tagged.rows]
        filled = np.unique(members.indices)
        self.members, self.names = members[:, filled], [division.names[place] for place in filled]
        self.survey_weights = survey_weights[tagged.rows]
        own = self.members[:, : np.count_nonzero(filled < len(division.own_names))]
        # Where the segments are the clusters, what a cluster's reviews share is the very thing to be found.
        clusters = np.arange(len(tagged.rows)) if _are_clusters(own, tagged.clusters) else tagged.clusters
        self.reviews = Observations(
            tagged.weights, tagged.weights * self.survey_weights, tagged.lengths, clusters
        )

        n_periods = own.shape[1] if division.kind == PERIODS else 0
        n_recent = 2 if division.has_just_begun else 1
        self.recent = list(range(max(n_periods - n_recent, 1), n_periods))
        # A theme has two shares, of complaints and of praise. Two segments make one comparison.
        n_shares = 2 * tagged.complaints.shape[1] + topics.complaints.complaints.shape[1]
        is_one_comparison = len(filled) == 2 and members.nnz == len(tagged.rows)
        self.n_differences = n_shares * (1 if is_one_comparison else len(filled))
        self.n_changes = (n_shares + 1) * len(self.recent)

    def breakdown(self, difference_level: float, change_level: float) -> Breakdown:
        theme_changes: list[Change] = []
        complaint_changes: list[Change] = []
        moves: list[RatingMove] = []
        themes, complaints = range(self.topics.themes.mentions.shape[1]), self.topics.complaint_numbers
        for period in self.recent:
            is_before = self.members[:, : self.recent[0]].sum(axis=1) > 0
            rows = is_before | (self.members[:, [period]].sum(axis=1) > 0)
            name = self.names[period]
            contrast = Contrast(self.reviews.take(rows), self.members[:, [period]][rows])
            theme_changes += _changes(self._compare_themes(contrast, rows, change_level), name, themes)
            complaint_changes += _changes(
                self._compare_complaints(contrast, rows, change_level), name, complaints
            )
            moves += self._rating_move(contrast, rows, name, change_level)
        for changes in (theme_changes, complaint_changes):
            changes.sort(key=lambda change: -abs(change.latest - change.before))
        whole = Contrast(self.reviews, self.members)
        return Breakdown(
            self.division.column,
            self.task,
            self.division.kind,
            self.division.read_as,
            self._segments(whole, difference_level),
            len(self.names) > 1 and bool(np.median(whole.freedom) < LEAST_FREEDOM),
            [self.names[period] for period in self.recent],
            theme_changes,
            complaint_changes,
            moves,
        )

    def _segments(self, contrast: Contrast, level: float) -> list[Segment]:
        rows = np.ones(self.members.shape[0], bool)
        themes = self._compare_themes(contrast, rows, level)
        complaints = self._compare_complaints(contrast, rows, level)
        mentions, margins = self.topics.themes.mentions, self._impact_margins(contrast)
        of_themes = (
            self._count(mentions),
            contrast.means(mentions)[0],
            themes.own,
            themes.own - margins,
            themes.own + margins,
            themes.rest,
            themes.differs,
        )
        of_complaints = (
            self._count(self.topics.complaints.complaints),
            complaints.own,
            complaints.rest,
            complaints.differs,
            _distinctiveness(complaints, contrast.size),
        )
        sizes = self.members.sum(axis=0)
        ratings = (
            (self.survey_weights * self.topics.themes.ratings)
            @ self.members
            / (self.survey_weights @ self.members)
        )
        return [
            Segment(
                name,
                int(sizes[place]),
                float(ratings[place]),
                list(map(SegmentImpact, *(figure[place].tolist() for figure in of_themes))),
                list(
                    map(
                        SegmentComplaint,
                        self.topics.complaint_numbers,
                        *(figure[place].tolist() for figure in of_complaints),
                    )
                ),
            )
            for place, name in enumerate(self.names)
        ]

    def _count(self, flags: sparse.csr_array) -> Ints:
        return (self.members.T @ flags).toarray().round().astype(int)

    def _compare_complaints(self, contrast: Contrast, rows: Bools, level: float) -> _Compared:
        """By their shares."""
        flags = self.topics.complaints.complaints[rows]
        return _Compared(*contrast.means(flags), contrast.p_of_shares(flags) < level)

    def _compare_themes(self, contrast: Contrast, rows: Bools, level: float) -> _Compared:
        """By their impacts. One differs if its share of complaints or of praise does, and that is worth points."""
        tagged, costing = self.topics.themes, self.topics.theme_costing
        own, rest, proven = np.zeros((3, len(contrast.size), len(costing.per_complaint)))
        for flags, points, variances in (
            (tagged.complaints[rows], costing.per_complaint, costing.complaint_variances),
            (tagged.praise[rows], costing.per_praise, costing.praise_variances),
        ):
            share, rest_share = contrast.means(flags)
            own, rest = own + points * share, rest + points * rest_share
            is_worth_points = abs(points) > special.ndtri(1 - RISK / 2) * np.sqrt(variances)
            proven += points * (share - rest_share) * is_worth_points * (contrast.p_of_shares(flags) < level)
        # More complaints and more praise may cancel.
        return _Compared(own, rest, ratio((own - rest) * proven, proven**2) > 1 / 2)

    def _impact_margins(self, contrast: Contrast) -> Floats:
        """Other reviews would say other things, and would also give a complaint and a praise another worth."""
        tagged, costing = self.topics.themes, self.topics.theme_costing
        points = sparse.csr_array(
            tagged.complaints * costing.per_complaint + tagged.praise * costing.per_praise
        )
        of_worth = contrast.means(tagged.complaints)[0] ** 2 * costing.complaint_variances
        of_worth += contrast.means(tagged.praise)[0] ** 2 * costing.praise_variances
        return contrast.margins(points, np.maximum(costing.per_complaint**2, costing.per_praise**2), of_worth)

    def _rating_move(self, contrast: Contrast, rows: Bools, period: str, level: float) -> list[RatingMove]:
        """None or one. A complaint accounts for the change in its share, times what it takes from a rating."""
        ratings = sparse.csr_array(self.topics.complaints.ratings[rows, None])
        if contrast.p_of_means(ratings).item() >= level:
            return []
        latest, before = (each.item() for each in contrast.means(ratings))
        flags = self.topics.complaints.complaints[rows]
        (shares,), (earlier,) = contrast.means(flags)
        points = (shares - earlier) * self.topics.complaint_costing.per_complaint
        parts = points / (latest - before) * (contrast.p_of_shares(flags)[0] < RISK)
        named = [
            place for place in np.argsort(-parts)[:MOST_CAUSES].tolist() if parts[place] >= LEAST_PART_OF_MOVE
        ]
        numbers = self.topics.complaint_numbers
        causes = [
            Cause(numbers[place], float(earlier[place]), float(shares[place]), float(points[place]))
            for place in named
        ]
        others, left_over = points.sum() - points[named].sum(), latest - before - points.sum()
        return [RatingMove(period, before, latest, causes, float(others), float(left_over))]


def _are_clusters(members: sparse.csr_array, clusters: Ints) -> bool:
    """Whether nearly every segment lies within one cluster, as hotels do with `fold_by` the hotel."""
    rows, segments = members.nonzero()
    sizes = sparse.csr_array(
        (np.ones(len(rows)), (segments, clusters[rows])), (members.shape[1], clusters.max() + 1)
    )
    return bool(len(rows) and np.mean(sizes.max(axis=1).toarray() > 0.9 * sizes.sum(axis=1)) > 0.9)


def _changes(compared: _Compared, period: str, numbers: Sequence[int]) -> list[Change]:
    (latest,), (before,) = compared.own.tolist(), compared.rest.tolist()
    return [
        Change(numbers[topic], period, before[topic], latest[topic])
        for topic in np.flatnonzero(compared.differs).tolist()
    ]


def _distinctiveness(shares: _Compared, sizes: Floats) -> Floats:
    """A segment that makes all other complaints twice as often as the rest is expected to make this one so too."""
    others, others_elsewhere = (each.sum(axis=1, keepdims=True) - each for each in (shares.own, shares.rest))
    expected = shares.rest * np.maximum(ratio(others, others_elsewhere), 1)
    # The square root of a count has a standard error of a half.
    return 2 * (np.sqrt(sizes * shares.own) - np.sqrt(sizes * expected))
