"""Split a batch of texts into tokens, held as integers.

The tokeniser is a regular expression, which is slow. So texts are cut into chunks of about a word, and a cache
lets the expression see each distinct chunk only once. `tokenise` is the plain way, with the same result.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import JOINT, TEXT, bytes_of, strings
from reviewclust.jit import ONE, jit_if_worthwhile
from reviewclust.text.chunks import NO_KEY, Chunks, spaced_out
from reviewclust.text.cleaning import clean, cleaned_across_spaces, cleaned_within_words
from reviewclust.text.key_table import MIXER
from reviewclust.text.texts import joints_in
from reviewclust.text.tokens import spell, token_pattern

_SLOT_BITS, _FURTHER_SLOTS = 20, 4
_MOST_TOKENS, _MOST_SPELLINGS, _MOST_FUNCTIONS = 4_000_000, 400_000, 16
_LINE_END, _NOT_YET = -1, np.iinfo(np.int32).min
# A token's case is the sum of these: "Anna" has the first, and "ANNA" both.
CAPITAL_FIRST, CAPITAL_REST = 1, 2

Numbering = tuple[dict[str, int], Callable[[str], int]]


@dataclass(frozen=True)
class Tokens:
    """Token i reads `spellings[ids[i]]`. Text r holds those from `starts[r]` up to `starts[r + 1]`."""

    numbers: Ints  # by token, its spelling's among all that are `known`
    starts: Ints
    line_starts: Ints  # the tokens that follow a line break, if those were asked for
    cases: Ints  # by token, if the lines were asked for
    known: Spellings
    source: Source | None = None  # if the lines were asked for, and until it is packed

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
        assert self.source is not None
        return self.source.cut_out(first, end)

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
class Source:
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
        pieces = pa.Array.from_buffers(TEXT, len(first), [None, pa.py_buffer(edges), pa.py_buffer(content)])
        return pc.utf8_trim_whitespace(pieces)


def tokenise(text: str) -> list[str]:
    return [spell(token) for token in token_pattern().findall(clean(text))]


def split_tokens(texts: pa.Array, lines: bool = False) -> Tokens:
    plain = cleaned_across_spaces(texts)
    if len(joints_in(plain)):  # no chunk may run into the next column
        plain = pc.replace_substring(plain, JOINT, f" {JOINT} ")
    texts, spaces = spaced_out(plain)
    chunks = Chunks.of(texts)
    if _cache.is_full():
        _empty_cache()
    cache = _cache  # another thread may replace it meanwhile
    numbers, cases, first_tokens = cache.tokens_of(chunks, with_cases=lines)
    line_breaks = np.flatnonzero(bytes_of(texts)[0] == ord("\n")) if lines else np.zeros(0, int)
    line_starts = first_tokens[np.searchsorted(chunks.bounds, line_breaks.astype(np.int32))]
    source = Source(plain, spaces, chunks.bounds, first_tokens) if lines else None
    return Tokens(numbers, first_tokens[chunks.text_starts], line_starts, cases, cache.spellings, source)


def locate_tokens(texts: pa.Array) -> tuple[list[str], Ints]:
    """For display: the cleaned texts, and where each token of `split_tokens` starts and ends in its text."""
    cleaned = [clean(text) for text in texts.to_pylist()]
    edges = (edge for text in cleaned for match in token_pattern().finditer(text) for edge in match.span())
    return cleaned, np.fromiter(edges, np.int32).reshape(-1, 2)


class Spellings:
    """A number for each spelling met, so that what is known of it can be kept in arrays.

    It only grows, so a number stays good for as long as anyone holds this.
    """

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._numbers: dict[str, int] = {}
        self._answers: dict[Callable[[str], int], Ints] = {}
        self._numberings: dict[Callable[[str], str], Numbering] = {}

    def numbers(self, spellings: Iterable[str]) -> Iterator[int]:
        for spelling in spellings:
            number = self._numbers.setdefault(spelling, len(self.texts))
            if number == len(self.texts):
                self.texts.append(spelling)
            yield number

    def numbering(self, word_of: Callable[[str], str]) -> Numbering:
        """The numbers given so far to the spellings' words, and the function that gives them."""
        numbers, unused = dict[str, int](), itertools.count()
        fresh = numbers, lambda spelling: numbers.setdefault(word_of(spelling), next(unused))
        return self._numberings.setdefault(word_of, fresh)

    def apply(self, function: Callable[[str], int], numbers: Ints) -> Ints:
        """The function of these spellings. It is called only for those that it has not been asked about."""
        answers = self._answers.get(function)
        if answers is None or len(answers) < len(self.texts):
            known = np.zeros(0, np.int32) if answers is None else answers
            answers = np.full(2 * len(self.texts), _NOT_YET, np.int32)
            answers[: len(known)] = known
            if len(self._answers) > _MOST_FUNCTIONS:
                self._answers = {}
            self._answers[function] = answers
        found, unanswered = np.empty(len(numbers), np.int32), np.empty(len(numbers), np.int32)
        if count := _look_up(numbers.view(np.uint32), answers, found, unanswered):
            wanted = numbers[unanswered[:count]]
            ranked = np.sort(wanted)
            new = ranked[np.diff(ranked, prepend=-1) > 0]
            answers[new] = list(map(function, map(self.texts.__getitem__, new.tolist())))
            found[unanswered[:count]] = answers[wanted]
        return found

    def __getstate__(self) -> dict[str, object]:
        return {"texts": self.texts[:], "_numbers": {}, "_answers": {}, "_numberings": {}}


class TokenCache:
    """The tokens of chunks met so far, an entry for each. A chunk is forgotten when another takes its slot."""

    def __init__(self) -> None:
        self.spellings = Spellings()
        self._slots = np.zeros((2**_SLOT_BITS + _FURTHER_SLOTS, 2), np.uint64)  # a key and its entry
        # Entry e has the tokens from `_starts[e]` up to the next. The arrays have spare room at the end.
        self._starts: Ints = np.zeros(1, np.uint32)
        self._tokens: Ints = np.zeros(1, np.int32)
        self._cases: Ints = np.zeros(1, np.uint8)
        self._n_entries = self._n_tokens = 0
        self._lock = Lock()

    def is_full(self) -> bool:
        return len(self.spellings.texts) > _MOST_SPELLINGS or self._n_tokens + self._n_entries > _MOST_TOKENS

    def tokens_of(self, chunks: Chunks, with_cases: bool) -> tuple[Ints, Ints, Ints]:
        """By token, its spelling's number and its case; and each chunk's first token, then the end of the last."""
        entries = self._entries_of(chunks)
        starts, tokens, known_cases = self._starts, self._tokens, self._cases  # these only grow
        firsts = np.zeros(len(entries) + 1, np.uint32)
        _count_tokens(entries, starts, firsts)
        numbers = np.empty(firsts[-1] + 1, np.int32)
        _copy_tokens(entries, starts, tokens, firsts, numbers)
        cases = np.empty(len(numbers) if with_cases else 0, np.uint8)
        if with_cases:
            _copy_tokens(entries, starts, known_cases, firsts, cases)
            cases[firsts[:-1].compress(chunks.has_plain_capital())] |= CAPITAL_FIRST
        return numbers[:-1], cases[:-1], firsts.view(np.int32)

    def _entries_of(self, chunks: Chunks) -> Ints:
        keys = chunks.keys()
        entries, new = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint32)
        with self._lock:
            try:
                if n_new := _find_entries(keys, self._slots, self._n_entries, entries, new):
                    self._add(chunks.texts(new[:n_new]), chunks.has_plain_capital(new[:n_new]))
            except BaseException:  # after Ctrl-C in a notebook, no slot may name an entry that was never made
                self._slots[:] = NO_KEY
                raise
        return entries

    def _add(self, chunks: pa.Array, has_plain_capital: Bools) -> None:
        # One pass serves them all, a line each.
        lines = _as_lines(cleaned_within_words(chunks))
        # Left to itself, `regex` gives up the GIL and waits for it again at every match.
        found = token_pattern(or_else="\n").findall(lines, concurrent=False)
        codes = self._codes(found)
        ends = np.flatnonzero(codes == _LINE_END) - np.arange(len(chunks))
        numbers, cases = np.divmod(codes[codes != _LINE_END], 4)
        # "Good" and "good" share an entry, so it must not say which of them came first.
        cases[np.append(0, ends[:-1])[has_plain_capital]] &= CAPITAL_REST
        self._starts = _extended(self._starts, self._n_entries + 1, self._n_tokens + ends)
        self._tokens = _extended(self._tokens, self._n_tokens, numbers)
        self._cases = _extended(self._cases, self._n_tokens, cases)
        self._n_entries, self._n_tokens = self._n_entries + len(chunks), self._n_tokens + int(ends[-1])

    def _codes(self, tokens: list[str]) -> Ints:
        """For each, four times its spelling's number, plus its case; or _LINE_END."""
        distinct = [token for token in dict.fromkeys(tokens) if token != "\n"]
        numbers = self.spellings.numbers(map(spell, distinct))
        codes = {
            token: 4 * number + CAPITAL_FIRST * token[0].isupper() + CAPITAL_REST * token[1:].isupper()
            for token, number in zip(distinct, numbers, strict=True)
        }
        codes["\n"] = _LINE_END
        return np.fromiter(map(codes.__getitem__, tokens), np.int32, len(tokens))


def _empty_cache() -> None:
    global _cache
    _cache = TokenCache()


_cache = TokenCache()
if hasattr(os, "register_at_fork"):  # another thread may hold the lock, and no child inherits that thread
    os.register_at_fork(after_in_child=_empty_cache)


def _as_lines(texts: pa.Array) -> str:
    nothing, line_end = strings(["", "\n"])
    return bytes_of(pc.binary_join_element_wise(texts, nothing, line_end))[0].tobytes().decode()


def _extended(array: Ints, used: int, more: Ints) -> Ints:
    """What is already there never changes, so other threads may go on reading it."""
    if used + len(more) >= len(array):
        array = np.concatenate([array[:used], np.zeros(used + len(more) + 1, array.dtype)])
    array[used : used + len(more)] = more
    return array


@jit_if_worthwhile
def _find_entries(keys: Ints, slots: Ints, n_entries: int, entries: Ints, new: Ints) -> int:
    """Chunks that are not remembered get the next entries, and are listed in `new`. Gives their number."""
    n_new = 0
    for chunk in range(len(keys)):
        key = keys[chunk]
        slot = key * MIXER >> np.uint64(64 - _SLOT_BITS)
        for _ in range(_FURTHER_SLOTS):
            if slots[slot, 0] == key or slots[slot, 0] == NO_KEY:
                break
            slot += ONE
        if slots[slot, 0] != key or key == NO_KEY:
            slots[slot, 0], slots[slot, 1] = key, n_entries + n_new
            new[n_new] = chunk
            n_new += 1
        entries[chunk] = slots[slot, 1]
    return n_new


@jit_if_worthwhile
def _count_tokens(entries: Ints, starts: Ints, firsts: Ints) -> None:
    total = np.uint32(0)
    for chunk in range(len(entries)):
        total += starts[entries[chunk] + ONE] - starts[entries[chunk]]
        firsts[chunk + 1] = total


@jit_if_worthwhile
def _copy_tokens(entries: Ints, starts: Ints, tokens: Ints, firsts: Ints, numbers: Ints) -> None:
    for chunk in range(len(entries)):
        source, target = starts[entries[chunk]], firsts[chunk]
        # Nearly every chunk has one token. If it has none, the next overwrites this, or it is the spare last.
        numbers[target] = tokens[source]
        more = ONE
        while target + more < firsts[chunk + 1]:
            numbers[target + more] = tokens[source + more]
            more += ONE


@jit_if_worthwhile
def _look_up(numbers: Ints, answers: Ints, found: Ints, unanswered: Ints) -> int:
    count = 0
    for place in range(len(numbers)):
        found[place] = answer = answers[numbers[place]]
        if answer == _NOT_YET:
            unanswered[count] = place
            count += 1
    return count
