"""Remember the tokens of each chunk of text, and what is known of each spelling."""

from __future__ import annotations

import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import itemgetter
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import bytes_of, strings, to_arrow, to_numpy
from reviewclust.jit import ONE, jit_if_worthwhile
from reviewclust.text.chunks import NO_KEY, Chunks
from reviewclust.text.cleaning import cleaned_within_words
from reviewclust.text.key_table import MIXER
from reviewclust.text.tokens import LONGEST_TOKEN, spell, token_pattern

_SLOT_BITS, _FURTHER_SLOTS = 20, 4
_MOST_TOKENS, _MOST_SPELLINGS, _MOST_FUNCTIONS = 4_000_000, 400_000, 16
_NOT_YET = np.iinfo(np.int32).min
# A token's case is the sum of these: "Anna" has the first, and "ANNA" both.
CAPITAL_FIRST, CAPITAL_REST, _CASES = 1, 2, 4

Numbering = tuple[dict[str, int], Callable[[str], int]]


class Spellings:
    """A number for each spelling met, so that what is known of it can be kept in arrays.

    It only grows, so a number stays good for as long as anyone holds this.
    """

    def __init__(self) -> None:
        self.texts: list[str] = []
        self._numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self._answers: dict[Callable[[str], int], Ints] = {}
        self._numberings: dict[Callable[[str], str], Numbering] = {}

    def numbers(self, spellings: Iterable[str]) -> Ints:
        numbers = np.fromiter(map(self._numbers.__getitem__, spellings), np.int32)
        newest_first = itertools.islice(reversed(self._numbers), len(self._numbers) - len(self.texts))
        self.texts += list(newest_first)[::-1]
        return numbers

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
        found, unanswered = np.empty(len(numbers), np.int32), np.empty(len(numbers), np.intp)
        if count := _look_up(numbers.view(np.uint32), answers, found, unanswered):
            wanted, is_new = numbers.take(unanswered[:count]).astype(np.intp), np.zeros(len(answers), bool)
            is_new[wanted] = True
            new = np.flatnonzero(is_new)
            answers[new] = list(map(function, map(self.texts.__getitem__, new.tolist())))
            found[unanswered[:count]] = answers.take(wanted)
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
        # Most are one plain word, which needs no expression.
        is_word = to_numpy(pc.ascii_is_alnum(chunks)) & (to_numpy(pc.binary_length(chunks)) <= LONGEST_TOKEN)
        sizes = np.ones(len(chunks), int)
        of_others, sizes[~is_word] = self._tokenise(chunks.filter(to_arrow(~is_word)))
        codes, is_plain, ends = np.empty(sizes.sum(), np.int32), np.repeat(is_word, sizes), np.cumsum(sizes)
        codes[is_plain] = self._codes(chunks.filter(to_arrow(is_word)).to_pylist(), str.lower)
        codes[~is_plain] = of_others
        # "Good" and "good" share an entry, so it must not say which of them came first.
        codes[(ends - sizes)[has_plain_capital]] &= ~CAPITAL_FIRST
        self._starts = _extended(self._starts, self._n_entries + 1, self._n_tokens + ends)
        self._tokens = _extended(self._tokens, self._n_tokens, codes // _CASES)
        self._cases = _extended(self._cases, self._n_tokens, codes % _CASES)
        self._n_entries, self._n_tokens = self._n_entries + len(chunks), self._n_tokens + len(codes)

    def _tokenise(self, chunks: pa.Array) -> tuple[Ints, Ints]:
        """The `_codes` of their tokens, and how many each has. One pass serves them all, a line each."""
        lines = pc.binary_join_element_wise(cleaned_within_words(chunks), *strings(["", "\n"]))
        # Left to itself, `regex` gives up the GIL and waits for it again at every match.
        found = token_pattern(or_else="\n").findall(bytes_of(lines)[0].tobytes().decode(), concurrent=False)
        distinct = [token for token in dict.fromkeys(found) if token != "\n"]
        by_token = dict(zip(distinct, self._codes(distinct, spell).tolist(), strict=True))
        codes = np.fromiter(map(by_token.get, found, itertools.repeat(-1)), np.int32, len(found))
        return codes[codes >= 0], np.diff(np.flatnonzero(codes < 0), prepend=-1) - 1

    def _codes(self, tokens: list[str], spell: Callable[[str], str]) -> Ints:
        """Each token's spelling and case, as one number."""
        first, rest = (
            np.fromiter(map(str.isupper, map(itemgetter(part), tokens)), bool) for part in (0, slice(1, None))
        )
        return (
            _CASES * self.spellings.numbers(map(spell, tokens)) + CAPITAL_FIRST * first + CAPITAL_REST * rest
        )


def current_cache() -> TokenCache:
    if _cache.is_full():
        _empty_cache()
    return _cache


def _empty_cache() -> None:
    global _cache
    _cache = TokenCache()


_cache = TokenCache()
if hasattr(os, "register_at_fork"):  # another thread may hold the lock, and no child inherits that thread
    os.register_at_fork(after_in_child=_empty_cache)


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
