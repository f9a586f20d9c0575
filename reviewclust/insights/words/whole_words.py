"""A stream's tokens as whole words, whatever their script."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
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


# Find the words of a script that writes no spaces, where a token is about a syllable

LONGEST_WORD = 4
LEAST_USES = 5
# A word's parts stand together at least this many times as often as chance would have them.
LEAST_COHESION = 8
# A whole word has varied neighbours on both sides; a fragment does not. In nats.
LEAST_FREEDOM = 1.0


def find_words(syllables: Ints, n_kinds: int, stops: Bools) -> tuple[Ints, Ints]:
    """The first token and the length of each use of a word of several syllables. Uses do not overlap.

    `syllables` is -1 for a token that cannot be part of one. `stops` is true at the first token of a text.
    """
    runs = [syllables]
    counts: list[Ints] = [np.bincount(syllables[syllables >= 0], minlength=n_kinds)]
    joins = np.append((syllables[:-1] >= 0) & (syllables[1:] >= 0) & ~stops[1:], False)
    # By length less 1: which run of syllables starts at each token, and how often each run is used.
    for length in range(2, LONGEST_WORD + 2):
        starts: Ints = np.flatnonzero(runs[-1] >= 0)
        starts = starts[joins[starts + length - 2] & (counts[-1][runs[-1][starts]] >= LEAST_USES)]
        keys = runs[-1][starts].astype(np.int64) * n_kinds + syllables[starts + length - 1]
        _, places, uses = np.unique(keys, return_inverse=True, return_counts=True)
        runs.append(np.full(len(syllables), -1))
        runs[-1][starts] = places
        counts.append(uses)

    taken = np.zeros(len(syllables), bool)
    found_starts, found_lengths = [], []
    for length in range(LONGEST_WORD, 1, -1):
        strengths = np.append(_strengths(runs, counts, length), 0)[runs[length - 1]]
        for offset in range(length):
            strengths[: len(taken) - offset] *= ~taken[offset:]
        starts = _best_of_overlapping(strengths, length)
        taken[(starts[:, None] + np.arange(length)).ravel()] = True
        found_starts.append(starts)
        found_lengths.append(np.full(len(starts), length))
    return np.concatenate(found_starts), np.concatenate(found_lengths)


def _strengths(runs: list[Ints], counts: list[Ints], length: int) -> Floats:
    """By run of this length: how surely it is a word, or 0."""
    uses, firsts = counts[length - 1], _an_example(runs[length - 1], len(counts[length - 1]))

    def uses_of_part(offset: int, size: int) -> Ints:
        return np.append(counts[size - 1], 1)[runs[size - 1][firsts + offset]]

    splits = [(uses_of_part(0, cut), uses_of_part(cut, length - cut)) for cut in range(1, length)]
    cohesion = uses * counts[0].sum() / np.max([head * tail.astype(float) for head, tail in splits], axis=0)
    is_word = (uses >= LEAST_USES) & (cohesion >= LEAST_COHESION)
    if length > 2:
        # A word beside another is no new word: this one's pairs of syllables must be rare without it.
        is_word &= 2 * uses >= np.max([uses_of_part(offset, 2) for offset in range(length - 1)], axis=0)
    longer = _an_example(runs[length], len(counts[length]))
    for offset in (0, 1):
        is_word &= _freedom(runs[length - 1][longer + offset], counts[length], uses) >= LEAST_FREEDOM
    return is_word * uses * np.log(np.maximum(cohesion, 1))


def _an_example(runs: Ints, n_runs: int) -> Ints:
    """By run, a token at which it starts."""
    examples, starts = np.zeros(n_runs, int), np.flatnonzero(runs >= 0)
    examples[runs[starts]] = starts
    return examples


def _freedom(runs: Ints, uses_extended: Ints, uses: Ints) -> Floats:
    """By run, the entropy of its neighbour on one side. Each break counts as a different neighbour."""
    known = runs >= 0
    alike = np.bincount(runs[known], (uses_extended * np.log(uses_extended))[known], len(uses))
    return np.log(uses) - alike / uses


def _best_of_overlapping(strengths: Floats, length: int) -> Ints:
    """The starts that remain when the stronger of two overlapping candidates wins."""
    strengths, chosen = np.pad(strengths, length), [np.zeros(0, int)]
    while len(starts := np.flatnonzero(strengths)):
        for offset in range(1, length):
            own = strengths[starts]
            starts = starts[(own > strengths[starts - offset]) & (own >= strengths[starts + offset])]
        strengths[(starts[:, None] + np.arange(1 - length, length)).ravel()] = 0
        chosen.append(starts - length)
    return np.concatenate(chosen)
