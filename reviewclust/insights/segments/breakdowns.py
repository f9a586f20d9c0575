"""Break themes and complaints down by segment, and find what changed lately."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.segments.records import (
    COMPLAINT,
    PERIODS,
    THEME,
    Breakdown,
    Division,
    Figure,
    RatingMove,
    Segment,
    of_kind,
)
from reviewclust.insights.segments.significance import RISK, Contrast, ratio
from reviewclust.insights.topics.tagged import Costing, Tagged

MOST_CAUSES, LEAST_PART_OF_MOVE = 5, 0.05
# With fewer degrees of freedom, a gap needs ten standard errors or more.
LEAST_FREEDOM = 5


@dataclass(frozen=True)
class TaskTopics:
    """The complaints or the themes, in one task's reviews."""

    kind: str
    names: dict[int, str]  # by place in the findings, which may have more for other tasks
    tagged: Tagged
    costing: Costing

    def figures(self, segments: list[Segment], **fields: Floats | Ints | Bools) -> list[Figure]:
        """From the other fields of `Figure`, each as segments × topics."""
        by_figure = zip(*(values.ravel().tolist() for values in fields.values()), strict=True)
        return [
            Figure(segment, self.kind, topic, name, **dict(zip(fields, next(by_figure), strict=True)))
            for segment in segments
            for topic, name in self.names.items()
        ]


def break_down(
    divisions: Sequence[Division], tasks: Sequence[tuple[TaskTopics, TaskTopics]], survey_weights: Floats
) -> list[Breakdown]:
    """For each column and task, given a task's complaints and themes and the user's weights by row."""
    columns = [
        _Column(division, task, complaints, themes, survey_weights)
        for division in divisions
        for task, (complaints, themes) in enumerate(tasks)
    ]
    # By Bonferroni's rule, with half of the risk for all differences and half for all changes.
    difference_level = RISK / 2 / max(sum(column.n_differences for column in columns), 1)
    change_level = RISK / 2 / max(sum(column.n_changes for column in columns), 1)
    return [column.breakdown(difference_level, change_level) for column in columns]


class _Column:
    """One column's segments, among one task's reviews."""

    def __init__(
        self, division: Division, task: int, complaints: TaskTopics, themes: TaskTopics, weights: Floats
    ) -> None:
        self.division, self.task, self.complaints, self.themes = division, task, complaints, themes
        reviews = self.reviews = themes.tagged
        members, self.survey_weights = division.members[reviews.rows], weights[reviews.rows]
        filled = np.unique(members.indices)
        self.members = members = members[:, filled]
        sizes = members.sum(axis=0)
        ratings = (self.survey_weights * reviews.ratings) @ members / (self.survey_weights @ members)
        self.segments = [
            Segment(number, division.names[place], int(sizes[number]), float(ratings[number]))
            for number, place in enumerate(filled)
        ]
        named = [segment for segment in self.segments if not segment.is_leftover]
        # Where the segments are the clusters, what a cluster's reviews share is the very thing to be found.
        are_clusters = _are_clusters(members[:, : len(named)], reviews.clusters)
        self.clusters = np.arange(len(reviews.rows)) if are_clusters else reviews.clusters

        later_periods = named[1:] if division.kind == PERIODS else []
        self.recent = later_periods[-2:] if division.has_just_begun else later_periods[-1:]
        # A theme has two shares, of complaints and of praise. Two segments make one comparison.
        n_shares = 2 * len(themes.names) + len(complaints.names)
        is_one_comparison = len(filled) == 2 and members.nnz == len(reviews.rows)
        self.n_differences = n_shares * (1 if is_one_comparison else len(filled))
        self.n_changes = (n_shares + 1) * len(self.recent)

    def breakdown(self, difference_level: float, change_level: float) -> Breakdown:
        whole = self._contrast(self.members, self.reviews.weights)
        figures = _compare_complaints(self.complaints, self.segments, whole, difference_level)
        figures += _compare_themes(self.themes, self.segments, whole, difference_level)
        changes, moves = [], []
        for period in self.recent:
            # Only the period and those before the recent ones have any weight.
            is_counted = self.members[:, [*range(self.recent[0].number), period.number]].sum(axis=1)
            contrast = self._contrast(self.members[:, [period.number]], self.reviews.weights * is_counted)
            changes += _compare_complaints(self.complaints, [period], contrast, change_level)
            changes += _compare_themes(self.themes, [period], contrast, change_level)
            moves += _rating_move(self.complaints, period, contrast, change_level)
        return Breakdown(
            self.division,
            self.task,
            self.segments,
            has_few_clusters=len(self.segments) > 1 and bool(np.median(whole.freedom) < LEAST_FREEDOM),
            figures=figures,
            differences=_most_distinctive(of_kind(COMPLAINT, figures)) + _largest(of_kind(THEME, figures)),
            recent_periods=[period.name for period in self.recent],
            changes=_largest(of_kind(COMPLAINT, changes)) + _largest(of_kind(THEME, changes)),
            rating_moves=moves,
        )

    def _contrast(self, members: sparse.csr_array, weights: Floats) -> Contrast:
        return Contrast(members, weights, weights * self.survey_weights, self.reviews.lengths, self.clusters)


def _are_clusters(members: sparse.csr_array, clusters: Ints) -> bool:
    """Whether nearly every segment lies within one cluster, as hotels do with `fold_by` the hotel."""
    rows, segments = members.nonzero()
    sizes = sparse.csr_array(
        (np.ones(len(rows)), (segments, clusters[rows])), (members.shape[1], clusters.max() + 1)
    )
    return bool(len(rows) and np.mean(sizes.max(axis=1).toarray() > 0.9 * sizes.sum(axis=1)) > 0.9)


def _compare_complaints(
    complaints: TaskTopics, segments: list[Segment], contrast: Contrast, level: float
) -> list[Figure]:
    """By their shares."""
    flags = complaints.tagged.complaints
    own, rest = shares = contrast.means(flags)
    # A segment that makes all other complaints twice as often as the rest is expected to make this one so too.
    others, others_elsewhere = shares.sum(axis=2, keepdims=True) - shares
    expected, size = rest * np.maximum(ratio(others, others_elsewhere), 1), contrast.sizes[0]
    return complaints.figures(
        segments,
        reviews=contrast.counts(flags),
        share=own,
        here=own,
        elsewhere=rest,
        differs=contrast.p_of_shares(flags) < level,
        # The square root of a count has a standard error of a half.
        distinctiveness=2 * (np.sqrt(size * own) - np.sqrt(size * expected)),
    )


def _compare_themes(
    themes: TaskTopics, segments: list[Segment], contrast: Contrast, level: float
) -> list[Figure]:
    """By their impacts. One differs if its share of complaints or of praise does, and that is worth points."""
    tagged, costing = themes.tagged, themes.costing
    own, rest, proven, variance_of_worth = np.zeros((4, len(segments), len(themes.names)))
    for flags, worth, variances in (
        (tagged.complaints, costing.per_complaint, costing.complaint_variances),
        (tagged.praise, costing.per_praise, costing.praise_variances),
    ):
        share, rest_share = contrast.means(flags)
        own, rest = own + worth * share, rest + worth * rest_share
        is_worth_points = abs(worth) > special.ndtri(1 - RISK / 2) * np.sqrt(variances)
        proven += worth * (share - rest_share) * is_worth_points * (contrast.p_of_shares(flags) < level)
        # Other reviews would say other things, and would also give a complaint and a praise another worth.
        variance_of_worth += share**2 * variances
    points = sparse.csr_array(tagged.complaints * costing.per_complaint + tagged.praise * costing.per_praise)
    usual_square = np.maximum(costing.per_complaint**2, costing.per_praise**2)
    return themes.figures(
        segments,
        reviews=contrast.counts(tagged.mentions),
        share=contrast.means(tagged.mentions)[0],
        here=own,
        elsewhere=rest,
        differs=ratio((own - rest) * proven, proven**2) > 1 / 2,  # more complaints and more praise may cancel
        margin=contrast.margins(points, usual_square, variance_of_worth),
    )


def _rating_move(
    complaints: TaskTopics, period: Segment, contrast: Contrast, level: float
) -> list[RatingMove]:
    """None or one. A complaint accounts for the change in its share, times what it takes from a rating."""
    ratings = sparse.csr_array(complaints.tagged.ratings[:, None])
    if contrast.p_of_means(ratings).item() >= level:
        return []
    latest, before = contrast.means(ratings).ravel().tolist()
    figures = _compare_complaints(complaints, [period], contrast, RISK)
    points = np.array([each.gap for each in figures]) * complaints.costing.per_complaint
    parts = points / (latest - before) * [each.differs for each in figures]
    named = [place for place in np.argsort(-parts)[:MOST_CAUSES] if parts[place] >= LEAST_PART_OF_MOVE]
    causes = [(figures[place], float(points[place])) for place in named]
    others, left_over = points.sum() - points[named].sum(), latest - before - points.sum()
    return [RatingMove(period, before, latest, causes, float(others), float(left_over))]


def _largest(figures: list[Figure]) -> list[Figure]:
    """Those that differ, from the largest gap."""
    return sorted((each for each in figures if each.differs), key=lambda each: -abs(each.gap))


def _most_distinctive(complaints: list[Figure]) -> list[Figure]:
    """Those that differ. Each segment's most distinctive leads, or the worst-rated segment would fill the list.

    Those that are rarer than elsewhere, and those of the pooled and the blank segments, come last.
    """
    differing = [each for each in complaints if each.differs]
    differing.sort(key=lambda each: (not each.lowers, -each.distinctiveness))
    leaders = {each.segment: each for each in reversed(differing)}

    def rank(each: Figure) -> tuple[bool, bool, bool, float]:
        strength = each.distinctiveness if each.lowers else -each.distinctiveness
        return each.segment.is_leftover, not each.lowers, each is not leaders[each.segment], -strength

    return sorted(differing, key=rank)
