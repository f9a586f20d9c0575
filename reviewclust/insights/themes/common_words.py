"""A sample as a row of its common words."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.sample import Sample
from reviewclust.text.tokens import fold

MOST_SPELLINGS = 5000
_PLURALS, _SHORTEST_SINGULAR = ("s", "es", "x"), 3


@dataclass(frozen=True)
class CommonWords:
    """The forms of a word, such as its plural, count as one.

    Word 0 stands for all the rare spellings, so what only a review or two say is never shown.
    """

    forms: list[list[str]]  # by word: its spellings, the commonest first
    is_content: Bools  # by word: false for marks, numbers, negators, lone syllables and excluded words
    words: Ints  # this and the next are by place in the row
    tokens: Ints  # the first of the stream's

    @classmethod
    def of(cls, sample: Sample) -> CommonWords:
        row, stream = sample.words, sample.matches.stream
        n_spellings = len(row.spellings)
        uses = np.bincount(row.ids, minlength=n_spellings)
        is_common = _are_widespread(row.ids, stream.rows().take(row.tokens), uses)
        commonest = np.argsort(-uses, kind="stable")[:MOST_SPELLINGS]
        common = commonest[is_common[commonest]].tolist()
        known = {row.meanings[each] for each in common}
        forms: dict[str, list[str]] = {"": []}
        places = {"": 0}
        word_of = np.zeros(n_spellings, np.int32)
        for each in common:
            singular = _singular(row.meanings[each], known)
            word_of[each] = places.setdefault(singular, len(places))
            forms.setdefault(singular, []).append(row.spellings[each])
        words = word_of.take(row.ids)
        is_content = (
            np.bincount(words, row.is_content, len(forms)) > np.bincount(word_of, uses, len(forms)) / 2
        )
        is_content[0] = False
        return cls(list(forms.values()), is_content, words, row.tokens)

    @cached_property
    def uses(self) -> Ints:
        return np.bincount(self.words, minlength=len(self.forms))

    def among(self, spellings: Collection[str], any_form: bool = False) -> Bools:
        """By word: whether its commonest spelling, or any, is one of these folded ones."""
        places = self._places if any_form else self._places_of_commonest
        found = np.zeros(len(self.forms), bool)
        found[[places[spelling] for spelling in spellings if spelling in places]] = True
        return found

    def rate(self, places: Bools) -> Floats:
        """By word: the share of its uses that stand at these places."""
        return np.bincount(self.words[places], minlength=len(self.forms)) / np.maximum(self.uses, 1)

    def follows(self, kind: Bools, distance: int = 1) -> Bools:
        """By place: whether a word of this kind stands so far before it; or after it, if that is negative."""
        return np.roll(kind.take(self.words), distance)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {fold(form): word for word, forms in enumerate(self.forms) for form in forms}

    @cached_property
    def _places_of_commonest(self) -> dict[str, int]:
        return {fold(forms[0]): word for word, forms in enumerate(self.forms) if forms}


def _are_widespread(ids: Ints, rows: Ints, uses: Ints) -> Bools:
    """By spelling: whether it stands in three or more reviews: a first, a last, and one between."""
    first, last = np.zeros((2, len(uses)), rows.dtype)
    last[ids], first[ids[::-1]] = rows, rows[::-1]
    return np.bincount(ids[(rows != first.take(ids)) & (rows != last.take(ids))], minlength=len(uses)) > 0


def _singular(word: str, known: Collection[str]) -> str:
    for ending in _PLURALS:
        base = word.removesuffix(ending)
        if base != word and len(base) >= _SHORTEST_SINGULAR and base in known:
            return base
    return word
