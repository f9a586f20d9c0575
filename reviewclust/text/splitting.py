"""Split a batch of texts into tokens, held as integers.

The tokeniser is a regular expression, which is slow. So texts are cut into chunks of about a word, and a cache
lets the expression see each distinct chunk only once. `tokenise` is the plain way, with the same result.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import JOINT, bytes_of, from_bytes
from reviewclust.text.chunks import Chunks, spaced_out
from reviewclust.text.cleaning import clean, cleaned_across_spaces
from reviewclust.text.texts import joints_in
from reviewclust.text.token_cache import Spellings, current_cache
from reviewclust.text.tokens import spell, token_pattern


@dataclass(frozen=True)
class Tokens:
    """Token i reads `spellings[ids[i]]`. Text r holds those from `starts[r]` up to `starts[r + 1]`."""

    numbers: Ints  # by token, its spelling's among all that are `known`
    starts: Ints
    line_starts: Ints  # the tokens that follow a line break, if those were asked for
    cases: Ints  # by token, if the lines were asked for
    known: Spellings
    positions: Positions | None = None  # if the lines were asked for, and until it is packed

    @cached_property
    def spellings(self) -> list[str]:
        """Those of this batch."""
        return list(map(self.known.texts.__getitem__, self._used.tolist()))

    @cached_property
    def ids(self) -> Ints:
        places = np.empty(self._used.max(initial=0) + 1, np.int32)
        places[self._used] = np.arange(len(self._used))
        return places.take(self.numbers)

    @cached_property
    def _used(self) -> Ints:
        return np.flatnonzero(np.bincount(self.numbers) > 0)

    def opens_line(self) -> Bools:
        """By token, and for one past the last: whether a text or a line starts there."""
        opens = np.zeros(len(self.numbers) + 1, bool)
        opens[self.starts] = opens[self.line_starts] = True
        return opens

    def apply(self, function: Callable[[str], int]) -> Ints:
        """By token. Give the same function each time, and it is called once for a spelling in all batches."""
        return self.known.apply(function, self.numbers)

    def places_in(self, places: dict[str, int], word_of: Callable[[str], str]) -> Ints:
        """By token: its word's place among a few, or their number. One pass over the spellings serves all lists."""
        numbers, number_of = self.known.numbering(word_of)
        found = self.apply(number_of)
        table = np.full(found.max(initial=0) + 1, len(places), np.int32)
        for word, place in places.items():
            if numbers.get(word, len(table)) < len(table):
                table[numbers[word]] = place
        return table.take(found)

    def cut_out(self, first: Ints, end: Ints) -> pa.Array:
        """Each stretch of a text that has the tokens from `first` up to `end`; not fully cleaned."""
        assert self.positions is not None
        return self.positions.cut_out(first, end)

    def packed(self) -> PackedTokens:
        ids = self.ids.astype(np.min_scalar_type(len(self._used)))
        used = self._used.astype(np.int32)
        return PackedTokens(ids, used, self.starts, self.line_starts, self.cases, self.known)


@dataclass(frozen=True)
class PackedTokens:
    """`Tokens` in about three bytes each, since a batch seldom has more spellings than two can number."""

    ids: Ints
    used: Ints  # by id, the spelling's number
    starts: Ints
    line_starts: Ints
    cases: Ints
    known: Spellings

    def unpacked(self) -> Tokens:
        ids = self.ids.astype(np.int32)
        tokens = Tokens(self.used.take(ids), self.starts, self.line_starts, self.cases, self.known)
        vars(tokens).update(ids=ids, _used=self.used)  # its cached properties
        return tokens


@dataclass(frozen=True)
class Positions:
    """Where in the texts the tokens lie, to the nearest chunk."""

    texts: pa.Array
    spaces: Ints  # that `spaced_out` added; these and the `bounds` are places in its bytes
    bounds: Ints  # of the chunks
    first_tokens: Ints  # by chunk

    def cut_out(self, first: Ints, end: Ints) -> pa.Array:
        # Given wider integers to look for, NumPy would first convert all the others.
        starts = self.bounds[np.searchsorted(self.first_tokens, first.astype(np.int32), "right") - 1]
        ends = self.bounds[np.searchsorted(self.first_tokens, end.astype(np.int32))]
        starts, ends = (places - np.searchsorted(self.spaces, places) for places in (starts, ends))
        codes = bytes_of(self.texts)[0]
        edges = np.append(0, np.cumsum(ends - starts, dtype=np.int64))
        content = codes[np.repeat(starts - edges[:-1], ends - starts) + np.arange(edges[-1])]
        return pc.utf8_trim_whitespace(from_bytes(content, edges))


def tokenise(text: str) -> list[str]:
    return [spell(token) for token in token_pattern().findall(clean(text))]


def split_tokens(texts: pa.Array, lines: bool = False) -> Tokens:
    plain = cleaned_across_spaces(texts)
    if len(joints_in(plain)):  # no chunk may run into the next column
        plain = pc.replace_substring(plain, JOINT, f" {JOINT} ")
    texts, spaces = spaced_out(plain)
    chunks, cache = Chunks.of(texts), current_cache()
    numbers, cases, first_tokens = cache.tokens_of(chunks, with_cases=lines)
    line_breaks = np.flatnonzero(bytes_of(texts)[0] == ord("\n")) if lines else np.zeros(0, int)
    line_starts = first_tokens[np.searchsorted(chunks.bounds, line_breaks.astype(np.int32))]
    positions = Positions(plain, spaces, chunks.bounds, first_tokens) if lines else None
    return Tokens(numbers, first_tokens[chunks.text_starts], line_starts, cases, cache.spellings, positions)


def locate_tokens(texts: pa.Array) -> tuple[list[str], Ints]:
    """For display: the cleaned texts, and where each token of `split_tokens` starts and ends in its text."""
    cleaned = [clean(text) for text in texts.to_pylist()]
    edges = (edge for text in cleaned for match in token_pattern().finditer(text) for edge in match.span())
    return cleaned, np.fromiter(edges, np.int32).reshape(-1, 2)
