"""All that the report says of one task."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.insights.segments.records import COMPLAINT, THEME
from reviewclust.model.accuracy import two_valued_figures
from reviewclust.model.rating_model import NEUTRAL_GROUP
from reviewclust.report.digest.checks import method_name
from reviewclust.report.digest.groups import BaselineGroups, GroupRow, as_task, baseline_rows, group_rows
from reviewclust.report.digest.segments import BreakdownView
from reviewclust.report.digest.sets import SetRow, every_set, leading_sets
from reviewclust.report.digest.terms import TermLists
from reviewclust.report.digest.topics import TopicRow, complaint_rows, relevant_themes, theme_rows
from reviewclust.report.digest.word_map import WordMap, word_map
from reviewclust.selection.options import OURS
from reviewclust.training.records import WEAK_GAIN, Run

MOST_BREAKDOWNS = 8
SEGMENT_CELLS = 36_000  # each a segment's figures for one topic, of all breakdowns together
SET_BYTES = 600_000  # for the full lists of sets, of all tasks together


@dataclass(frozen=True)
class Detail:
    """How much is shown of each task."""

    sets: int  # of each sign
    terms_a_group: int
    has_map: bool
    baselines: tuple[str, ...]

    @staticmethod
    def for_tasks(n_tasks: int) -> "Detail":
        return Detail(15, 12, True, ("lsk", "oscar")) if n_tasks <= 8 else Detail(6, 6, False, ())


@dataclass(frozen=True)
class Accuracy:
    miss: float
    miss_of_mean: float
    explained: float  # the share of the mean's squared error that the model removes
    is_weak: bool
    right_side: float | None  # for a rating with two values, the share predicted nearer the true one


@dataclass(frozen=True)
class TaskView:
    place: int
    name: str
    n_reviews: int
    rating_mean: float
    accuracy: Accuracy
    n_weighted: int
    n_groups: int
    complaints: list[TopicRow]
    themes: list[TopicRow]
    n_themes: int
    breakdowns: list[BreakdownView]
    n_breakdowns: int
    lowering: list[SetRow]
    raising: list[SetRow]
    n_sets: int
    groups: list[GroupRow]
    baselines: list[BaselineGroups]
    word_map: list[WordMap]
    lists: dict[str, Any]  # for the page's script to open in full


def task_view(run: Run, place: int, detail: Detail) -> tuple[TaskView, dict[str, Ints]]:
    """And each baseline's group numbers by term, under the name by which the page links to them."""
    model, task = run.model, run.model.tasks[place]
    synonyms = run.findings.synonyms[place]
    lists = TermLists(model, task, synonyms)
    complaints, themes = (
        complaint_rows(run.findings, place),
        theme_rows(run.findings.themes, place, run.excerpts),
    )
    most_cells = SEGMENT_CELLS // max(len(run.breakdowns), 1)
    own = [each for each in run.breakdowns if each.task == place]
    breakdowns = [BreakdownView(each, complaints, themes) for each in own[:MOST_BREAKDOWNS]]
    baselines, baseline_groups = [], {}
    for method, result in run.comparison.results.items():
        if method in detail.baselines and result.fit:
            other, n_groups = as_task(task, result.fit.weights[place], result.fit.surfaces[place])
            rows = baseline_rows(TermLists(model, other, synonyms), detail.terms_a_group // 2)
            baselines.append(BaselineGroups(method, method_name(method), n_groups, rows))
            baseline_groups[f"{method}{place}"] = other.groups
    view = TaskView(
        place=place,
        name=task.name,
        n_reviews=task.n_reviews or 0,
        rating_mean=task.rating_mean,
        accuracy=_accuracy(run, place),
        n_weighted=int(np.count_nonzero(task.groups != NEUTRAL_GROUP)),
        n_groups=len(task.levels),
        complaints=complaints,
        themes=themes,
        n_themes=len(relevant_themes(run.findings.themes, place)),
        breakdowns=breakdowns,
        n_breakdowns=len(own),
        lowering=leading_sets(lists, -1, detail.sets),
        raising=leading_sets(lists, +1, detail.sets),
        n_sets=len(synonyms.sets),
        groups=group_rows(lists, detail.terms_a_group),
        baselines=baselines,
        word_map=word_map(lists) if detail.has_map else [],
        lists={
            "sets": every_set(lists, SET_BYTES // len(model.tasks)),
            "nSets": len(synonyms.sets),
            "phrases": lists.phrases_by_label(),
            COMPLAINT: list(map(asdict, complaints)),
            THEME: list(map(asdict, themes)),
            "breakdowns": [each.every_figure(most_cells) for each in breakdowns],
        },
    )
    return view, baseline_groups


def _accuracy(run: Run, place: int) -> Accuracy:
    rows, results = run.comparison.held_out[place], run.comparison.results
    errors = np.abs([results[method].predictions[place] - rows.ratings for method in (OURS, "mean")])
    miss, miss_of_mean = np.average(errors, axis=1, weights=rows.weights).tolist()
    squared, squared_of_mean = np.average(errors**2, axis=1, weights=rows.weights).tolist()
    explained = 1 - squared / squared_of_mean if squared_of_mean else 0.0
    two_valued = two_valued_figures(
        rows.ratings, results[OURS].predictions[place], rows.weights, run.model.scale
    )
    return Accuracy(miss, miss_of_mean, explained, explained < WEAK_GAIN, two_valued.get("accuracy"))
