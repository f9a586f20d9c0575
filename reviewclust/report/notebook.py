"""The ladder as a fragment for a notebook."""

from reviewclust.model.rating_model import RatingModel
from reviewclust.report.groups import ladders
from reviewclust.report.templating import TEMPLATES


def groups_html(model: RatingModel) -> str:
    return TEMPLATES.get_template("notebook.html").render(ladders=ladders(model), model=model)
