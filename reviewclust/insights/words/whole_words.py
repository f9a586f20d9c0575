"""A stream's tokens as whole words, whatever their script."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.insights.words.unspaced import LONGEST_WORD, find_words
from reviewclust.text.roles import Role
from reviewclust.text.stream import Stream
from reviewclust.text.tokens import is_unspaced


@dataclass(frozen=True)
class Spans:
    """Stretches of running text, each from the word `first[i]` to the word `last[i]`."""

    first: Ints
    last: Ints

    @classmethod
    def joined(cls, parts: Sequence[Spans]) -> Spans:
        none = np.zeros(0, int)
        firsts, lasts = [part.first for part in parts], [part.last for part in parts]
        return cls(np.concatenate([none, *firsts]), np.concatenate([none, *lasts]))

    def __len__(self) -> int:
        return len(self.first)

    def take(self, chosen: Bools | Ints | slice) -> Spans:
        return Spans(self.first[chosen], self.last[chosen])

    def thinned(self, most: int) -> Spans:
        """No more than so many, evenly spread."""
        return self if len(self) <= most else self.take(slice(None, None, len(self) // most + 1))


@dataclass(frozen=True)
class WholeWords:
    """Word i reads `spellings[ids[i]]`, starts at the stream's token `tokens[i]`, and stands in the text `rows[i]`.

    Spellings come in the order of their first use. The stream's own order depends on what else the process
    has read, so ties that were broken by it would fall differently from run to run.
    """

    spellings: list[str]
    meanings: list[str]  # by spelling, as `Stream.words`
    ids: Ints
    tokens: Ints
    rows: Ints
    is_content: Bools  # false for marks, numbers, negators, lone syllables and excluded words

    @classmethod
    def of(cls, stream: Stream, particles: Collection[str], is_evidence: Bools) -> WholeWords:
        """`particles` are syllables that are part of no word. Others are joined in the texts that are evidence."""
        spellings, ids, rows = stream.tokens.spellings, stream.tokens.ids, stream.rows()
        is_content = (stream.roles == Role.WORD) & stream.counted
        is_syllable = np.array([is_unspaced(spelling) for spelling in spellings], bool)
        if not is_syllable.any():
            return cls(spellings, stream.words, ids, np.arange(len(ids)), rows, is_content)._in_order_of_use()

        may_join = is_syllable & np.array([spelling not in particles for spelling in spellings])
        joins = may_join[ids] & stream.counted & is_evidence[rows]
        stops = np.zeros(len(ids) + 1, bool)
        stops[stream.tokens.starts] = stops[stream.tokens.line_starts] = True
        starts, lengths = find_words(np.where(joins, ids, -1), len(spellings), stops[:-1])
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
            spellings + joined,
            stream.words + joined,
            new_ids[kept],
            np.flatnonzero(kept),
            rows[kept],
            is_word[kept],
        )._in_order_of_use()

    @cached_property
    def counts(self) -> Ints:
        """By spelling: how often it is used."""
        return np.bincount(self.ids, minlength=len(self.spellings))

    @cached_property
    def commonest(self) -> Ints:
        """The places of the spellings, the commonest first."""
        return np.argsort(-self.counts, kind="stable")

    @cached_property
    def commonest_spellings(self) -> list[str]:
        return [self.spellings[each] for each in self.commonest.tolist()]

    def at(self, tokens: Ints) -> Ints:
        """The word that each of the stream's tokens is part of."""
        return self._word_of_token[tokens]

    @cached_property
    def _word_of_token(self) -> Ints:
        # The last word may have up to LONGEST_WORD tokens.
        lengths = np.diff(self.tokens, append=self.tokens[-1:] + LONGEST_WORD)
        return np.repeat(np.arange(len(self.tokens), dtype=np.int32), lengths)

    def _in_order_of_use(self) -> WholeWords:
        """A syllable that stands only within words is dropped."""
        n_words = len(self.ids)
        first_uses = np.full(len(self.spellings), n_words, np.int32)
        first_uses[self.ids[::-1]] = np.arange(n_words - 1, -1, -1, dtype=np.int32)
        order = self.ids[np.sort(first_uses[first_uses < n_words])].tolist()
        new_ids = np.zeros(len(self.spellings), np.int32)
        new_ids[order] = np.arange(len(order))
        return replace(
            self,
            spellings=[self.spellings[each] for each in order],
            meanings=[self.meanings[each] for each in order],
            ids=new_ids.take(self.ids),
        )
