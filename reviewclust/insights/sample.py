"""A bounded sample of the corpus, which is all that most insights need, however large it is."""

from dataclasses import dataclass

import pyarrow as pa

from reviewclust.arrays import Floats
from reviewclust.text.vectorizer import Matches


@dataclass(frozen=True)
class Sample:
    """Rated reviews first, then any unrated ones. No long text in it is a copy of another."""

    texts: pa.Array  # as they came: pass them through `text.cleaning.clean` before anyone sees them
    ratings: Floats  # rows × tasks; NaN where missing
    weights: Floats  # by row; under 1 for a placeholder that stands very often
    matches: Matches  # of all the texts as one stream, with its lines, against the model's whole vocabulary
    languages: list[str]  # see `text.languages`
