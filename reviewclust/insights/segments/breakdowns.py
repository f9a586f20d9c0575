"""From sums by segment to what stands apart."""

import numpy as np

from reviewclust.insights.segments.chance import differ, margins
from reviewclust.insights.segments.division import PERIODS, Division
from reviewclust.insights.segments.records import Breakdown, Change, Segment, SegmentImpact
from reviewclust.insights.segments.sums import Sums
from reviewclust.model.findings import CostedTopic as Theme
from reviewclust.model.rating_model import RatingModel, Task


def break_down(
    model: RatingModel, themes: list[Theme], divisions: list[Division], sums: list[Sums], whole: Sums
) -> list[Breakdown]:
    """For each column and task. `sums` are by column."""
    # Two segments make one comparison.
    filled = [count for each in sums for count in (each.rows > 0).sum(axis=(1, 2)).tolist()]
    n_comparisons = len(themes) * sum(count if count > 2 else count // 2 for count in filled)
    n_trends = len(themes) * len(model.tasks) * sum(each.kind == PERIODS for each in divisions)
    return [
        Breakdown(
            division.column,
            place,
            division.kind,
            division.read_as,
            _segments(division, by_task[place], whole[place], task, n_comparisons),
            _changes(division, by_task[place], n_trends) if division.kind == PERIODS else [],
        )
        for division, by_task in zip(divisions, sums, strict=True)
        for place, task in enumerate(model.tasks)
    ]


def _segments(division: Division, sums: Sums, whole: Sums, task: Task, n_comparisons: int) -> list[Segment]:
    others = whole + sums.apply(np.negative)
    impacts, margin = sums.impact, margins(sums, whole.together(), task)
    figures = (
        sums.holders.round().astype(int),
        sums.share,
        impacts,
        impacts - margin,
        impacts + margin,
        others.impact,
        differ(sums, others, n_comparisons),
    )
    return [
        Segment(
            division.names[place],
            round(sums.rows[place, 0]),
            float(sums.ratings[place, 0] / sums.survey_weight[place, 0]),
            list(map(SegmentImpact, *(figure[place].tolist() for figure in figures))),
        )
        for place in np.flatnonzero(sums.rows).tolist()
    ]


def _changes(division: Division, sums: Sums, n_comparisons: int) -> list[Change]:
    """The largest first."""
    periods = np.flatnonzero(sums.rows[: len(division.own_names)]).tolist()
    if len(periods) < 2:
        return []
    before, latest = sums[periods[:-1]].together(), sums[periods[-1]]
    changes = [
        Change(theme, division.names[periods[-1]], float(before.impact[theme]), float(latest.impact[theme]))
        for theme in np.flatnonzero(differ(latest, before, n_comparisons)).tolist()
    ]
    return sorted(changes, key=lambda change: -abs(change.latest - change.before))
