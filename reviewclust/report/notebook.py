"""A model's complaints, synonym sets and groups, as a fragment for a notebook."""

import math

from reviewclust.model.findings import Findings
from reviewclust.model.rating_model import RatingModel
from reviewclust.report.digest.groups import group_rows
from reviewclust.report.digest.sets import leading_sets
from reviewclust.report.digest.terms import TermLists
from reviewclust.report.digest.topics import complaint_rows
from reviewclust.report.templating import TEMPLATES
from reviewclust.wording import point_places

COMPLAINTS, SETS_A_SIGN, TERMS_A_GROUP = 10, 8, 12


def findings_html(model: RatingModel, findings: Findings) -> str:
    return TEMPLATES.get_template("notebook.html").render(
        tasks=[_task(model, findings, place) for place in range(len(model.tasks))],
        typical_length=model.typical_length,
        settings=model.text.choices(),
        text_columns=model.text.columns,
        places=point_places(model.scale, averaged=True),
    )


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
        "lowering": leading_sets(lists, -1, SETS_A_SIGN),
        "raising": leading_sets(lists, +1, SETS_A_SIGN),
        "groups": group_rows(lists, TERMS_A_GROUP),
    }
