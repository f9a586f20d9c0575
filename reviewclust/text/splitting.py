"""Split a batch of texts into tokens, held as integers.

Texts are first cut into chunks that no token spans, so the rules need to see each distinct chunk only once.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from reviewclust.arrays import Ints
from reviewclust.arrow import strings, to_arrow, to_numpy
from reviewclust.text.chunks import NO_KEY, Chunks, slots_of
from reviewclust.text.cleaning import (
    NEEDS_CLEANING_ACROSS_SPACES,
    NEEDS_CLEANING_WITHIN_WORDS,
    clean,
    clean_across_spaces,
    clean_within_words,
)
from reviewclust.text.memo import Memo
from reviewclust.text.spellings import Spellings
from reviewclust.text.tokens import TOKEN, spell

_SLOT_BITS = 20
_MOST_TOKENS_REMEMBERED, _MOST_SPELLINGS_REMEMBERED = 4_000_000, 400_000
_TOKEN_OR_LINE_END = regex.compile(r"\n|" + TOKEN.pattern, TOKEN.flags)
_LINE_END = -1
_needs_cleaning = re.compile(NEEDS_CLEANING_WITHIN_WORDS).search


@dataclass(frozen=True)
class Tokens:
    """Token i reads `spellings[ids[i]]`. Text r holds those from `starts[r]` up to `starts[r + 1]`."""

    ids: Ints
    starts: Ints
    line_starts: Ints  # the tokens that follow a line break, if those were asked for
    known: Spellings
    numbers: Ints  # of the batch's spellings, among the `known`

    @cached_property
    def spellings(self) -> list[str]:
        return list(map(self.known.texts.__getitem__, self.numbers.tolist()))

    def apply(self, function: Callable[[str], int]) -> Ints:
        """By spelling. Give the same function each time, and it is called once for a spelling in all batches."""
        return self.known.apply(function, self.numbers)


def tokenise(text: str) -> list[str]:
    return [spell(token) for token in TOKEN.findall(clean(text))]


def split_tokens(texts: pa.Array, lines: bool = False) -> Tokens:
    global _memory
    chunks = Chunks.of(_clean_across_spaces(texts))
    keys = chunks.keys()
    with _memory_lock:
        if _memory.is_full():
            _memory = _ChunkMemory()
        known, entries, remembered = _memory.spellings, _memory.entries_of(chunks, keys), _memory.as_lists()
    by_chunk = remembered.take(to_arrow(entries))
    first_tokens, numbers = to_numpy(by_chunk.offsets), to_numpy(by_chunk.values)

    is_used = np.zeros(len(known.texts), bool)
    is_used[numbers] = True
    used = np.flatnonzero(is_used)
    ids = np.empty(len(is_used), np.int32)
    ids[used] = np.arange(len(used))
    line_starts = first_tokens[chunks.line_starts()] if lines else first_tokens[:0].copy()
    return Tokens(ids.take(numbers), first_tokens[chunks.text_starts], line_starts, known, used)


def locate_tokens(texts: pa.Array) -> tuple[list[str], Ints]:
    """For display: the cleaned texts, and where each token of `split_tokens` starts and ends in its text."""
    cleaned = [clean(text) for text in texts.to_pylist()]
    edges = (edge for text in cleaned for match in TOKEN.finditer(text) for edge in match.span())
    return cleaned, np.fromiter(edges, np.int32).reshape(-1, 2)


def _clean_across_spaces(texts: pa.Array) -> pa.Array:
    if len(texts) == 1:  # compiling the search would take longer than the cleaning
        return strings([clean_across_spaces(texts[0].as_py())])
    flagged = pc.match_substring_regex(texts, NEEDS_CLEANING_ACROSS_SPACES)
    if not flagged.true_count:
        return texts
    cleaned = strings([clean_across_spaces(text) for text in texts.filter(flagged).to_pylist()])
    return pc.replace_with_mask(texts, flagged, cleaned.cast(texts.type))


class _ChunkMemory:
    """The tokens of chunks met so far, an entry for each. A chunk is forgotten when another takes its slot."""

    def __init__(self) -> None:
        self.spellings = spellings = Spellings()
        self._numbers = Memo(
            lambda token: _LINE_END if token == "\n" else spellings.number(spell(token)), 1 << 19
        )
        self._slot_keys = np.zeros(1 << _SLOT_BITS, np.uint64)
        self._slot_entries = np.zeros(1 << _SLOT_BITS, np.int32)
        # Entry e has the tokens from `_starts[e]` up to the next. Both arrays have spare room at the end.
        self._starts: Ints = np.zeros(1, np.int32)
        self._tokens: Ints = np.zeros(0, np.int32)
        self._n_entries = self._n_tokens = 0

    def is_full(self) -> bool:
        many_spellings = len(self.spellings.texts) > _MOST_SPELLINGS_REMEMBERED
        return many_spellings or self._n_tokens + self._n_entries > _MOST_TOKENS_REMEMBERED

    def entries_of(self, chunks: Chunks, keys: Ints) -> Ints:
        slots = slots_of(keys, _SLOT_BITS)
        entries = self._slot_entries.take(slots)
        new = np.flatnonzero((self._slot_keys.take(slots) != keys) | (keys == NO_KEY))
        if len(new):
            # Of equal new chunks, the one that ends up in their slot stands for them all.
            self._slot_entries[slots[new]] = new
            deputies = self._slot_entries[slots[new]]
            deputies = np.where((keys[deputies] == keys[new]) & (keys[new] != NO_KEY), deputies, new)
            distinct = new[deputies == new]
            entries[distinct] = self._add(chunks.texts(distinct))
            entries[new] = entries[deputies]
            self._slot_keys[slots[new]], self._slot_entries[slots[new]] = keys[new], entries[new]
        return entries

    def as_lists(self) -> pa.Array:
        """By entry, the numbers of its tokens' spellings."""
        starts, tokens = pa.py_buffer(self._starts), to_arrow(self._tokens[: self._n_tokens])
        return pa.Array.from_buffers(pa.list_(pa.int32()), self._n_entries, [None, starts], children=[tokens])

    def _add(self, chunks: list[str]) -> Ints:
        # One pass serves them all, a line each.
        lines = "\n".join(
            [*(clean_within_words(chunk) if _needs_cleaning(chunk) else chunk for chunk in chunks), ""]
        )
        # Left to itself, `regex` gives up the GIL and waits for it again at every match.
        tokens = _TOKEN_OR_LINE_END.findall(lines, concurrent=False)
        numbers = np.array(self._numbers.each(tokens), np.int32)
        ends = np.flatnonzero(numbers == _LINE_END) - np.arange(len(chunks))
        self._starts = _extended(self._starts, self._n_entries + 1, self._n_tokens + ends)
        self._tokens = _extended(self._tokens, self._n_tokens, numbers[numbers != _LINE_END])
        self._n_entries += len(chunks)
        self._n_tokens += len(numbers) - len(chunks)
        return np.arange(self._n_entries - len(chunks), self._n_entries)


def _extended(array: Ints, used: int, more: Ints) -> Ints:
    """What is already there never changes, so other threads may go on reading it."""
    if used + len(more) > len(array):
        array = np.concatenate([array[:used], np.zeros(used + len(more), array.dtype)])
    array[used : used + len(more)] = more
    return array


_memory, _memory_lock = _ChunkMemory(), Lock()
