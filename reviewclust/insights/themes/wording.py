"""A sample as a row of whole words, whatever its script."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.themes.unspaced import find_words
from reviewclust.text.roles import Role
from reviewclust.text.stream import Stream
from reviewclust.text.tokens import fold, is_unspaced

MOST_SPELLINGS = 5000
_PLURALS, _SHORTEST_SINGULAR = ("s", "es", "x"), 3


@dataclass(frozen=True)
class Wording:
    """The forms of a word, such as its plural, count as one.

    Word 0 stands for all the rare spellings, so what only a review or two say is never shown.
    """

    forms: list[list[str]]  # by word: its spellings, the commonest first
    is_content: Bools  # by word: false for marks, numbers, negators, lone syllables and excluded words
    words: Ints  # this and the next are by place in the row
    tokens: Ints  # the first of the stream's

    @classmethod
    def of(cls, stream: Stream, particles: Collection[str]) -> Wording:
        """`particles` are syllables that are part of no word."""
        row = _Row.of(stream, particles)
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


@dataclass(frozen=True)
class _Row:
    """A stream's tokens, with the syllables of each word joined."""

    spellings: list[str]
    meanings: list[str]  # by spelling, as `Stream.words`
    ids: Ints
    tokens: Ints
    is_content: Bools

    @classmethod
    def of(cls, stream: Stream, particles: Collection[str]) -> _Row:
        spellings, ids = stream.tokens.spellings, stream.tokens.ids
        is_content = (stream.roles == Role.WORD) & stream.counted
        is_syllable = np.array([is_unspaced(spelling) for spelling in spellings], bool)
        if not is_syllable.any():
            return cls(spellings, stream.words, ids, np.arange(len(ids)), is_content)

        joins = is_syllable & np.array([spelling not in particles for spelling in spellings])
        stops = np.zeros(len(ids) + 1, bool)
        stops[stream.tokens.starts] = stops[stream.tokens.line_starts] = True
        starts, lengths = find_words(
            np.where(joins[ids] & stream.counted, ids, -1), len(spellings), stops[:-1]
        )
        joined: list[str] = []
        new_ids, kept = ids.copy(), np.ones(len(ids), bool)
        is_word = is_content & ~is_syllable[ids]
        for length in np.unique(lengths).tolist():
            places = starts[lengths == length, None] + np.arange(length)
            # Wrapping around, the sum is a hash.
            keys = ids[places] @ (len(spellings) | 1) ** np.arange(length, dtype=np.int64)
            _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
            new_ids[places[:, 0]] = len(spellings) + len(joined) + kinds
            is_word[places[:, 0]], kept[places[:, 1:]] = is_content[places].all(axis=1), False
            joined += ["".join(spellings[each] for each in run) for run in ids[places[examples]].tolist()]
        return cls(
            spellings + joined, stream.words + joined, new_ids[kept], np.flatnonzero(kept), is_word[kept]
        )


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
