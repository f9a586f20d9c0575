"""From a run to its digest."""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from reviewclust.arrays import Ints
from reviewclust.insights.excerpts.term_passages import term_passages
from reviewclust.model.findings import Synonyms
from reviewclust.model.rating_model import ORIGINS, STEADY, RatingModel, Task
from reviewclust.report.digest import plots
from reviewclust.report.digest.charts import Chart
from reviewclust.report.digest.clusters import Cluster, clusters
from reviewclust.report.digest.methods import MethodRow, method_rows
from reviewclust.report.digest.quotes import MissRow, miss_row, toned
from reviewclust.report.digest.tasks import Detail, TaskView, task_view
from reviewclust.report.digest.terms import tones
from reviewclust.report.search.lexicon import Lexicon, make_lexicon
from reviewclust.report.search.rules import reading_rules
from reviewclust.report.templating import shorten
from reviewclust.training.run import Run

QUOTED_TERMS = 200  # of all tasks together


@dataclass(frozen=True)
class Digest:
    summary: dict[str, Any]  # as in summary.json
    rating_words: list[tuple[str, float]]  # of a scale in words
    n_terms: int
    typical_length: int
    has_excerpts: bool
    tasks: list[TaskView]
    clusters: list[Cluster]
    methods: list[MethodRow]
    error_plot: Chart | None
    ridge_plot: Chart
    prediction_plot: Chart
    misses: list[MissRow]
    search: dict[str, Any]  # for the page's script, with `lexicon`
    lexicon: Lexicon


def make_digest(run: Run, summary: dict[str, Any]) -> Digest:
    model, detail = run.model, Detail.for_tasks(len(run.model.tasks))
    views: list[TaskView] = []
    baseline_groups: dict[str, Ints] = {}
    for place in range(len(model.tasks)):
        view, groups = task_view(run, place, detail)
        views.append(view)
        baseline_groups |= groups
    return Digest(
        summary=summary,
        rating_words=sorted(model.rating_words.items(), key=lambda each: each[1]),
        n_terms=len(model.vocabulary),
        typical_length=model.typical_length,
        has_excerpts=run.excerpts,
        tasks=views,
        clusters=clusters(model, run.findings),
        methods=method_rows(run, summary["comparison"]),
        error_plot=plots.error_by_groups(run),
        ridge_plot=plots.ridge_against_levels(run),
        prediction_plot=plots.predicted_against_true(run),
        misses=[miss_row(model, miss) for miss in run.worst if run.excerpts],
        search={
            "rules": reading_rules(model),
            "origins": ORIGINS,
            "steady": STEADY,
            "tasks": [_formula(model, task) for task in model.tasks],
            "quotes": _term_quotes(run, views) if run.excerpts else None,
        },
        lexicon=make_lexicon(model, run.sample.matches.stream, baseline_groups),
    )


def _formula(model: RatingModel, task: Task) -> dict[str, Any]:
    """Lists are by group number."""
    return {
        "name": shorten(task.name, 60),
        "intercept": task.intercept,
        "weights": [0, *task.levels.tolist()],
        "effects": [0, *model.effects(task).tolist()],
        "tones": tones(task),
        "intensityIntercept": model.intensity.intercept,
        "intensities": [0, *model.intensity.levels.tolist()],
        "surface": {name: values.tolist() for name, values in vars(task.surface).items()},
    }


def _term_quotes(run: Run, views: list[TaskView]) -> list[dict[str, Any]]:
    """By task and label, passages for the terms that a reader is likeliest to open."""
    wanted = [
        _likeliest_opened(run.findings.synonyms[view.place], view)[: QUOTED_TERMS // len(views)]
        for view in views
    ]
    quotes = []
    for task, by_term in zip(run.model.tasks, term_passages(run.model, run.sample, wanted), strict=True):
        labels, by_group = run.model.vocabulary.labels_of(list(by_term)), tones(task)
        quotes.append(
            {
                label: [vars(toned(passage, by_group)) for passage in passages]
                for label, passages in zip(labels, by_term.values(), strict=True)
            }
        )
    return quotes


def _likeliest_opened(synonyms: Synonyms, view: TaskView) -> list[int]:
    """The first term of every list on the page, then the second of each, and so on."""
    sets = [row for pair in zip_longest(view.lowering, view.raising) for row in pair if row]
    lists = [[term.place for term in row.terms] for row in sets]
    lists += [[term.place for term in row.terms] for row in view.groups if row.weight]
    return [term for term in dict.fromkeys(chain(*zip_longest(*lists))) if term is not None]
