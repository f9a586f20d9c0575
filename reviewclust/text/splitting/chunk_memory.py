"""Apply the rules for tokens once to each distinct chunk, and remember what they gave."""

from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Ints
from reviewclust.arrow import bytes_of, strings
from reviewclust.jit import ONE, jit_if_worthwhile
from reviewclust.text.memo import Memo
from reviewclust.text.splitting.chunks import MIXER, NO_KEY, Chunks
from reviewclust.text.splitting.screening import cleaned_within_words
from reviewclust.text.splitting.spellings import Spellings
from reviewclust.text.tokens import spell, token_pattern

_SLOT_BITS, _FURTHER_SLOTS = 20, 4
_MOST_TOKENS, _MOST_SPELLINGS = 4_000_000, 400_000
_LINE_END = -1


class ChunkMemory:
    """The tokens of chunks met so far, an entry for each. A chunk is forgotten when another takes its slot."""

    def __init__(self) -> None:
        self.spellings = spellings = Spellings()
        self._numbers = Memo(
            lambda token: _LINE_END if token == "\n" else spellings.number(spell(token)), 1 << 15
        )
        self._slots = np.zeros((2**_SLOT_BITS + _FURTHER_SLOTS, 2), np.uint64)  # a key and its entry
        # Entry e has the tokens from `_starts[e]` up to the next. Both arrays have spare room at the end.
        self._starts: Ints = np.zeros(1, np.uint32)
        self._tokens: Ints = np.zeros(1, np.int32)
        self._n_entries = self._n_tokens = 0
        self._lock = Lock()

    def is_full(self) -> bool:
        return len(self.spellings.texts) > _MOST_SPELLINGS or self._n_tokens + self._n_entries > _MOST_TOKENS

    def tokens_of(self, chunks: Chunks) -> tuple[Ints, Ints]:
        """The numbers of the tokens' spellings; and each chunk's first token, followed by the end of the last."""
        keys = chunks.keys()
        entries, new = np.empty((2, len(keys)), np.uint32)
        with self._lock:
            try:
                if n_new := _find_entries(keys, self._slots, self._n_entries, entries, new):
                    self._add(chunks.texts(new[:n_new]))
            except BaseException:  # after Ctrl-C in a notebook, no slot may name an entry that was never made
                self._slots[:] = NO_KEY
                raise
            starts, tokens = self._starts, self._tokens
        firsts = np.zeros(len(entries) + 1, np.uint32)
        _count_tokens(entries, starts, firsts)
        numbers = np.empty(firsts[-1] + 1, np.int32)
        _copy_tokens(entries, starts, tokens, firsts, numbers)
        return numbers[:-1], firsts.view(np.int32)

    def _add(self, chunks: pa.Array) -> None:
        # One pass serves them all, a line each.
        lines = _as_lines(cleaned_within_words(chunks))
        # Left to itself, `regex` gives up the GIL and waits for it again at every match.
        tokens = token_pattern(or_else="\n").findall(lines, concurrent=False)
        numbers = np.array(self._numbers.each(tokens), np.int32)
        ends = np.flatnonzero(numbers == _LINE_END) - np.arange(len(chunks))
        self._starts = _extended(self._starts, self._n_entries + 1, self._n_tokens + ends)
        self._tokens = _extended(self._tokens, self._n_tokens, numbers[numbers != _LINE_END])
        self._n_entries, self._n_tokens = self._n_entries + len(chunks), self._n_tokens + int(ends[-1])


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
