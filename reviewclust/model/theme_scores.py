"""Share each prediction out among the themes."""

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Floats, Ints
from reviewclust.model.rating_model import RatingModel
from reviewclust.text.vectorizer import Matches


def score_themes(model: RatingModel, matches: Matches, tasks: Ints) -> Floats:
    """Rows × outputs × themes, in rating points. `matches` must have been read with their lines."""
    return np.zeros((*tasks.shape, len(model.themes)))


def theme_clauses(model: RatingModel, matches: Matches) -> tuple[Ints, Ints]:
    """Pairs of a clause, as `Stream.clauses` numbers them, and a theme that it is about."""
    return np.zeros(0, int), np.zeros(0, int)


def themes_table(model: RatingModel) -> pa.Table:
    return pa.table({"theme": []})
