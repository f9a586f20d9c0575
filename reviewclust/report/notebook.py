"""A model's synonym sets and groups, as a fragment for a notebook."""

from reviewclust.model.findings import Findings, Synonyms
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.report.digest.groups import group_rows
from reviewclust.report.digest.sets import leading_sets
from reviewclust.report.digest.terms import TermLists
from reviewclust.report.templating import TEMPLATES

SETS_A_SIGN, TERMS_A_GROUP = 8, 12


def groups_html(model: RatingModel, findings: Findings) -> str:
    return TEMPLATES.get_template("notebook.html").render(
        tasks=[_task(model, *each) for each in zip(model.tasks, findings.synonyms, strict=True)],
        typical_length=model.typical_length,
        settings=model.text.choices(),
    )


def _task(model: RatingModel, task: Task, synonyms: Synonyms) -> dict[str, object]:
    lists = TermLists(model, task, synonyms)
    return {
        "name": task.name,
        "n_reviews": task.n_reviews,
        "has_sets": bool(synonyms.sets),  # a model from format 1 has none
        "lowering": leading_sets(lists, -1, SETS_A_SIGN),
        "raising": leading_sets(lists, +1, SETS_A_SIGN),
        "groups": group_rows(lists, TERMS_A_GROUP),
    }
