"""From a run to its digest."""

from dataclasses import dataclass
from typing import Any

from reviewclust.arrays import Ints
from reviewclust.model.rating_model import ORIGINS, STEADY, RatingModel, Task
from reviewclust.report.digest.charts import Chart
from reviewclust.report.digest.checks import (
    MethodRow,
    error_by_groups,
    method_rows,
    predicted_against_true,
    ridge_against_levels,
)
from reviewclust.report.digest.clusters import Cluster, clusters
from reviewclust.report.digest.tasks import Detail, TaskView, task_view
from reviewclust.report.digest.terms import tones
from reviewclust.report.search.lexicon import TermTable, term_table
from reviewclust.report.search.passages import Passages
from reviewclust.report.search.rules import reading_rules
from reviewclust.report.templating import shorten
from reviewclust.training.excerpts import Miss
from reviewclust.training.records import Run
from reviewclust.wording import point_places


@dataclass(frozen=True)
class Digest:
    summary: dict[str, Any]  # as in summary.json
    rating_words: list[tuple[str, float]]  # of a scale in words
    n_terms: int
    typical_length: int
    text_columns: list[str]  # those that the model tells apart
    places: int  # the decimals of costs and gains
    weighting: str  # why a share is not simply a count over all the reviews, if it is not
    tasks: list[TaskView]
    clusters: list[Cluster]
    methods: list[MethodRow]
    error_plot: Chart | None
    ridge_plot: Chart
    prediction_plot: Chart
    misses: list[Miss]
    search: dict[str, Any]  # for the page's script, with the next two
    lexicon: TermTable
    passages: Passages | None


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
        text_columns=list(model.text.columns),
        places=point_places(model.scale, averaged=True),
        weighting=_weighting(summary),
        tasks=views,
        clusters=clusters(model, run.findings),
        methods=method_rows(run, summary["comparison"]),
        error_plot=error_by_groups(run),
        ridge_plot=ridge_against_levels(run),
        prediction_plot=predicted_against_true(run),
        misses=run.excerpts.misses if run.excerpts else [],
        search={
            "rules": reading_rules(model),
            "origins": ORIGINS,
            "steady": STEADY,
            "tasks": [_formula(model, task) for task in model.tasks],
            "places": point_places(model.scale, averaged=True),
            "weighting": _weighting(summary),
        },
        lexicon=term_table(model, run.stems, baseline_groups),
        passages=Passages.of(run),
    )


def _weighting(summary: dict[str, Any]) -> str:
    if summary["weight_column"]:
        return "weighted"
    return "copies count once" if summary["repeated_texts"] else ""


def _formula(model: RatingModel, task: Task) -> dict[str, Any]:
    """Lists are by group number, and effects first by text column."""
    return {
        "name": shorten(task.name, 60),
        "reviews": task.n_reviews,
        "ratingMean": task.rating_mean,
        "intercept": task.intercept,
        "weights": [0, *task.levels.tolist()],
        "effects": [
            [0, *model.effects(task, each).tolist()]
            for each in model.column_lengths or [model.typical_length]
        ],
        "tones": tones(task),
        "intensityIntercept": model.intensity_of(task).intercept,
        "intensities": [0, *(model.intensity.levels * task.surface.has_intensity).tolist()],
        "surface": {name: values.tolist() for name, values in vars(task.surface).items()},
    }
