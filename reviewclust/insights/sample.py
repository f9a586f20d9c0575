"""A bounded sample of the corpus, which is all that most insights need, however large it is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import to_numpy
from reviewclust.text.names import Names
from reviewclust.text.stream import Stream
from reviewclust.text.vectorizer import Matches, Vectorizer


@dataclass(frozen=True)
class SampledTexts:
    """Rated reviews first, then any unrated ones. No long text among them is a copy of another."""

    texts: pa.Array  # as they came: only a `Quoter` or `names.mask` makes them fit to show
    ratings: Floats  # rows × tasks; NaN where missing
    is_first_copy: Bools  # a stock text that stands a thousand times is still one person's wording
    stream: Stream  # of all the texts, with its lines
    languages: list[str]  # see `text.languages`
    names: Names  # of the whole corpus

    @property
    def first_tasks(self) -> Ints:
        """By row, the first task that it is rated for; 0 if it is unrated."""
        return np.argmax(~np.isnan(self.ratings), axis=1)

    def ratings_in(self, tasks: Ints) -> Floats:
        """Each row's rating in the task that is given for it."""
        return self.ratings[np.arange(len(tasks)), tasks]

    def matched(self, vectorizer: Vectorizer) -> Sample:
        return Sample(**vars(self), matches=vectorizer.match(self.stream))


@dataclass(frozen=True)
class Sample(SampledTexts):
    """With a fitted model's terms."""

    matches: Matches


def are_first_copies(texts: pa.Array) -> Bools:
    _, firsts = np.unique(to_numpy(pc.dictionary_encode(texts).indices), return_index=True)
    return np.bincount(firsts, minlength=len(texts)) > 0
