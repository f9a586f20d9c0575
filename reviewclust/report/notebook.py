"""A model's complaints, synonym sets and groups, as a fragment for a notebook."""

import math

from reviewclust.model.findings import Findings
from reviewclust.model.rating_model import RatingModel
from reviewclust.report.digest.terms import TermLists
from reviewclust.report.digest.topics import complaint_rows
from reviewclust.report.templating import render
from reviewclust.wording import point_places

COMPLAINTS, SETS_A_SIGN, TERMS_A_GROUP = 10, 8, 12


def findings_html(model: RatingModel, findings: Findings) -> str:
    tasks = [_task(model, findings, place) for place in range(len(model.tasks))]
    return render("notebook.html", model=model, tasks=tasks, places=point_places(model.scale, averaged=True))


def _task(model: RatingModel, findings: Findings, place: int) -> dict[str, object]:
    task, synonyms = model.tasks[place], findings.synonyms[place]
    lists, complaints = TermLists(model, task, synonyms), complaint_rows(findings, place)[:COMPLAINTS]
    is_plain = all(
        math.isclose(each.found.share * (task.n_reviews or 0), each.found.reviews, rel_tol=1e-4)
        for each in complaints
    )
    return {
        "name": task.name,
        "n_reviews": task.n_reviews,
        "rating_mean": task.rating_mean,
        "complaints": complaints,
        "weighting": "" if is_plain else "weighted",
        "has_sets": bool(synonyms.sets),  # a model from format 1 has none
        "lowering": lists.sets(-1, SETS_A_SIGN),
        "raising": lists.sets(+1, SETS_A_SIGN),
        "groups": lists.groups(TERMS_A_GROUP),
    }
