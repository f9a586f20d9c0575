"""Find the few texts that may hold any of some long wordings, in any case, several times sooner than a search.

Eight bytes at every other place are compared with a piece from the middle of each wording.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import bytes_of
from reviewclust.jit import jit_if_worthwhile
from reviewclust.text.key_table import MIXER

_PIECE_BYTES = 9  # wherever it lies, either its first eight or its last eight start at an even place
_LOWER_CASE = 0x2020202020202020  # the bit that most letters gain, in each byte
_SLOT_BITS = 16
_SHIFT = np.uint64(64 - _SLOT_BITS)


class Skimmer:
    def __init__(self, wordings: Iterable[str]) -> None:
        wordings = set(wordings)
        self.can_skim = all(len(each.encode()) >= _PIECE_BYTES for each in wordings)
        # "Response from " stands for "Response from the owner" too, whose own middle is common.
        parts = [each for each in wordings if sum(other in each for other in wordings) == 1]
        self._reach = max((len(part.encode()) for part in parts), default=0)
        self._by_key: defaultdict[int, dict[str, tuple[str, ...]]] = defaultdict(dict)
        for part in parts:
            holders = tuple(sorted(each for each in wordings if part in each))
            for key in _keys(part):
                self._by_key[key][part] = holders
        self._keys = np.array(sorted(self._by_key), np.uint64)
        self._is_taken = np.zeros(1 << _SLOT_BITS, bool)
        self._is_taken[self._keys * MIXER >> _SHIFT] = True

    def find(self, texts: pa.Array) -> set[tuple[int, tuple[str, ...]]]:
        """Rows, each with some wordings that its text may hold. None is missed, if it `can_skim` for them all."""
        codes, offsets = bytes_of(texts)
        eight_bytes = np.ndarray((max(len(codes) - 6, 0) // 2,), "<u8", codes, strides=(2,))
        places = np.empty(len(eight_bytes), np.int64)
        places = places[: _skim(eight_bytes, self._is_taken, places)]
        keys = eight_bytes[places] | np.uint64(_LOWER_CASE)
        hits = np.flatnonzero(self._keys.take(np.searchsorted(self._keys, keys), mode="clip") == keys)
        places, found = 2 * places[hits], set()
        rows = np.searchsorted(offsets, places, "right") - 1
        for row, place, key in zip(rows.tolist(), places.tolist(), keys[hits].tolist(), strict=True):
            nearby = (
                codes[max(place - self._reach, 0) : place + self._reach].tobytes().decode(errors="ignore")
            )
            for part, holders in self._by_key[key].items():
                if part.casefold() in nearby.casefold():
                    found.add((row, holders))
        return found


def _keys(wording: str) -> Iterator[int]:
    """Of the piece, in every mix of capitals."""
    size = len(wording.encode())
    piece = wording
    while len(piece[1:].encode()) >= (size + _PIECE_BYTES) // 2:
        piece = piece[1:]
    while len(piece[:-1].encode()) >= _PIECE_BYTES:
        piece = piece[:-1]
    cases = ({each} if each.isascii() else {each, each.lower(), each.upper()} for each in piece)
    for letters in product(*cases):
        spelled = "".join(letters).encode()
        yield from (int.from_bytes(spelled[start : start + 8], "little") | _LOWER_CASE for start in (0, 1))


@jit_if_worthwhile
def _skim(eight_bytes: Ints, is_taken: Bools, places: Ints) -> int:
    count = 0
    for place in range(len(eight_bytes)):
        if is_taken[(eight_bytes[place] | np.uint64(_LOWER_CASE)) * MIXER >> _SHIFT]:
            places[count] = place
            count += 1
    return count
