"""All that the report says of one task, and of which tasks are alike."""

from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.insights.segments.records import COMPLAINT, THEME
from reviewclust.model.findings import Findings
from reviewclust.model.rating_model import RatingModel
from reviewclust.report.digest.checks import METHODS
from reviewclust.report.digest.segments import BreakdownView
from reviewclust.report.digest.terms import Term, TermLists
from reviewclust.report.digest.topics import complaint_rows, relevant_themes, theme_rows
from reviewclust.report.digest.word_map import word_map
from reviewclust.training.records import WEAK_GAIN, Run

MOST_TASKS_IN_FULL = 8  # with more, each gets shorter lists, and no map or baselines
MOST_BREAKDOWNS, CLUSTER_TERMS = 8, 10
SEGMENT_CELLS = 36_000  # each a segment's figures for one topic, of all breakdowns together


class TaskView:
    """The templates read its attributes, and the page's script its `lists`."""

    def __init__(self, run: Run, place: int) -> None:
        task, findings, results = run.model.tasks[place], run.findings, run.comparison.results
        self.place, self.name = place, task.name
        self.n_reviews, self.rating_mean = task.n_reviews, task.rating_mean
        self.n_weighted, self.n_groups = int(np.count_nonzero(task.groups)), len(task.levels)

        error, rows = task.held_out, run.comparison.held_out[place]
        assert error is not None
        self.miss = error.mae
        self.miss_of_mean = rows.mean(np.abs(results["mean"].predictions[place] - rows.ratings))
        self.explained = 1 - error.mse / error.mse_of_mean if error.mse_of_mean else 0.0
        self.is_weak = self.explained < WEAK_GAIN

        self.complaints = complaint_rows(findings, place)
        self.themes = theme_rows(findings.themes, place, run.excerpts)
        self.n_themes = len(relevant_themes(findings.themes, place))
        breakdowns = [each for each in run.breakdowns if each.task == place]
        self.breakdowns = [
            BreakdownView(each, self.complaints, self.themes) for each in breakdowns[:MOST_BREAKDOWNS]
        ]
        self.n_breakdowns = len(breakdowns)

        terms = TermLists(run.model, task, findings.synonyms[place])
        in_full = len(run.model.tasks) <= MOST_TASKS_IN_FULL
        n_sets, n_terms = (15, 12) if in_full else (6, 6)  # of each sign, and of each group
        self.lowering, self.raising = terms.sets(-1, n_sets), terms.sets(+1, n_sets)
        self.groups = terms.groups(n_terms)
        self.word_map = word_map(terms) if in_full else []
        self.baselines = []
        self.baseline_groups: dict[str, Ints] = {}  # by term, under the names by which the page links to them
        for method, result in results.items():
            if in_full and method in ("lsk", "oscar") and result.fit:
                weights, surface = result.fit.weights[place], result.fit.surfaces[place]
                groups, self.baseline_groups[f"{method}{place}"] = terms.baseline_groups(
                    weights, surface, n_terms // 2
                )
                self.baselines.append(
                    (method, METHODS[method][0], len(np.unique(weights[weights != 0])), groups)
                )

        # For the page's script to open in full.
        self.lists = terms.for_script() | {
            COMPLAINT: self.complaints,
            THEME: self.themes,
            "breakdowns": [
                each.every_figure(SEGMENT_CELLS // len(run.breakdowns)) for each in self.breakdowns
            ],
        }


class Cluster(NamedTuple):
    tasks: list[str]
    task: int  # the place of the largest, whose figures the terms lead to
    lower: list[Term]  # than in the other clusters
    higher: list[Term]


def clusters(model: RatingModel, findings: Findings) -> list[Cluster]:
    """Empty if all tasks form one."""
    labels = np.array([task.cluster for task in model.tasks])
    if len(set(labels)) == 1:
        return []
    steady = np.any([task.is_steady for task in model.tasks], axis=0)
    steady[model.rating_spellers] = False
    terms = np.flatnonzero(steady)
    weights = np.array([task.weights[terms] for task in model.tasks])
    reviews = np.array([task.trust.reviews[terms] for task in model.tasks], float)
    found = []
    for label in np.unique(labels):
        inside = labels == label
        # As in a two-sample test, a gap counts as far as both sides have seen the term.
        here, there = reviews[inside].sum(axis=0), reviews[~inside].sum(axis=0)
        support = np.sqrt(here * there / np.maximum(here + there, 1))
        gaps = (weights[inside].mean(axis=0) - weights[~inside].mean(axis=0)) * support
        members = np.flatnonzero(inside).tolist()
        largest = max(members, key=lambda place: model.tasks[place].n_reviews or 0)
        lists = TermLists(model, model.tasks[largest], findings.synonyms[largest])
        lower, higher = (
            lists.leading(terms[np.argsort(side, kind="stable")[: (side < 0).sum()]], CLUSTER_TERMS)
            for side in (gaps, -gaps)
        )
        found.append(Cluster([model.tasks[place].name for place in members], largest, lower, higher))
    return found
