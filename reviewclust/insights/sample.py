"""A bounded sample of the corpus, which is all that most insights need, however large it is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import to_numpy
from reviewclust.insights.words.whole_words import WholeWords
from reviewclust.text.languages import cues_of
from reviewclust.text.names import Names
from reviewclust.text.vectorizer import Matches


@dataclass(frozen=True)
class Sample:
    """Rated reviews first, then any unrated ones. No long text in it is a copy of another."""

    texts: pa.Array  # as they came: only a `Quoter` or `names.mask` makes them fit to show
    ratings: Floats  # rows × tasks; NaN where missing
    matches: Matches  # of all the texts as one stream, with its lines, against the model's whole vocabulary
    languages: list[str]  # see `text.languages`
    names: Names  # of the whole corpus

    @cached_property
    def is_first_copy(self) -> Bools:
        """By row. A stock text that stands a thousand times is still one person's wording."""
        _, firsts = np.unique(to_numpy(pc.dictionary_encode(self.texts).indices), return_index=True)
        return np.bincount(firsts, minlength=len(self.texts)) > 0

    @cached_property
    def words(self) -> WholeWords:
        particles = list(cues_of(self.languages).particles)
        return WholeWords.of(self.matches.stream, particles, self.is_first_copy)


class TermUses:
    """By term, the tokens at which it starts, in order. Only the `wanted` terms have any."""

    def __init__(self, matches: Matches, wanted: Bools) -> None:
        wanted = np.append(wanted, False)  # the last entry answers for NO_TERM
        keys = []
        for terms in (matches.singles, matches.pairs):
            tokens = np.flatnonzero(wanted.take(terms))
            keys.append(terms[tokens].astype(np.int64) << 32 | tokens)
        self._keys = np.sort(np.concatenate(keys))
        self._bounds = np.searchsorted(self._keys, np.arange(len(wanted), dtype=np.int64) << 32)

    def __getitem__(self, term: int) -> Ints:
        return self._keys[self._bounds[term] : self._bounds[term + 1]] & 0xFFFFFFFF
