"""The report as one HTML page."""

import base64
import hashlib
from typing import Any

from markupsafe import Markup

from reviewclust.model.rating_model import ORIGINS, STEADY, RatingModel, Task
from reviewclust.report.digest import checks
from reviewclust.report.digest.tasks import TaskView, clusters
from reviewclust.report.digest.terms import tones
from reviewclust.report.search.lexicon import TermTable
from reviewclust.report.search.passages import packed_passages
from reviewclust.report.search.rules import reading_rules
from reviewclust.report.templating import assets, render, shorten
from reviewclust.training.records import Run
from reviewclust.wording import point_places

MAX_BYTES = 5_000_000
TASK_BYTES = 2_200_000  # for the sections of all tasks together
_RESERVE = 20_000
_ROOM_STEP = 100_000  # so coarse that the length of a timing all but never changes what is kept
_SCRIPTS = "elements lexicon reader terms passages search lists topics navigation"


def render_report(run: Run, summary: dict[str, Any]) -> str:
    """Every visible part has a bounded size, and the terms and passages share the bytes that are left."""
    tasks = [TaskView(run, place) for place in range(len(run.model.tasks))]
    visible = _visible_part(run, summary, tasks)
    room = (MAX_BYTES - _RESERVE - len(visible.encode())) // _ROOM_STEP * _ROOM_STEP
    baseline_groups = {name: groups for task in tasks for name, groups in task.baseline_groups.items()}
    lexicon = TermTable(run.model, run.stems, baseline_groups)
    # Search must find every term that counts before it finds passages.
    passages, size = packed_passages(run, room, kept_free=lexicon.least_room())
    return visible + render("data.html", lexicon=lexicon.packed(room - size), passages=passages)


def _visible_part(run: Run, summary: dict[str, Any], tasks: list[TaskView]) -> str:
    model = run.model
    # Why a share is not simply a count over all the reviews, if it is not; and the decimals of costs and gains.
    weighting = (
        "weighted" if summary["weight_column"] else "copies count once" if summary["repeated_texts"] else ""
    )
    wording = {"places": point_places(model.scale, averaged=True), "weighting": weighting}
    shared = {"model": model, "summary": summary, "tasks": tasks, "excerpts": run.excerpts, **wording}
    # As many tasks as there is room for have a section, and at least one.
    sections: list[Markup] = []
    room = TASK_BYTES
    for task in tasks:
        html = render("task.html", **shared, task=task)
        room -= len(html.encode())
        if sections and room < 0:
            break
        sections.append(Markup(html))
    script = assets(*(f"{name}.js" for name in _SCRIPTS.split()))
    formulas = [_formula(model, task) for task in model.tasks]
    return render(
        "page.html",
        **shared,
        task_sections=sections,
        clusters=clusters(model, run.findings),
        methods=checks.method_rows(run, summary["comparison"]),
        error_plot=checks.error_by_groups(run),
        ridge_plot=checks.ridge_against_levels(run),
        prediction_plot=checks.predicted_against_true(run),
        facts={
            "rules": reading_rules(model),
            "origins": ORIGINS,
            "steady": STEADY,
            "tasks": formulas,
            **wording,
        },
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _formula(model: RatingModel, task: Task) -> dict[str, Any]:
    """For the script to predict with. Lists are by group number, and effects first by text column."""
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
