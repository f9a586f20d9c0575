"""Look up many integers at once."""

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.jit import ONE, jit_if_worthwhile

MIXER = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it spreads any change over the high bits
_EMPTY = -1


class KeyTable:
    """A hash table from non-negative keys to values, with linear probing. Of equal keys, the first counts.

    Arrow's `index_in` would build its table anew for every call, and a binary search is ten times slower.
    """

    def __init__(self, keys: Ints, values: Ints) -> None:
        # A table that is mostly empty settles nearly every key at the first probe.
        bits = (8 * len(keys) + 1).bit_length()
        self._shift = np.uint64(64 - bits)
        homes = (keys.view(np.uint64) * MIXER >> self._shift).view(np.int64)
        order = np.argsort(homes, kind="stable")
        # Each key takes its home, or else the slot after the key before it.
        ranks = np.arange(len(keys))
        slots = np.maximum.accumulate(homes[order] - ranks) + ranks
        size = max(1 << bits, int(slots.max(initial=0)) + 1) + 1
        self._keys, self._values = np.full(size, _EMPTY, np.int64), np.full(size, -1, np.int32)
        self._keys[slots], self._values[slots] = keys[order], values[order]

    def find(self, keys: Ints) -> Ints:
        """Each key's value, or -1."""
        values = np.empty(len(keys), np.int32)
        _find(keys, self._shift, self._keys, self._values, values)
        return values


def pair_keys(heads: Ints, seconds: Ints) -> Ints:
    """One integer for each pair of numbers."""
    keys = heads.astype(np.int64)
    keys <<= 32
    keys += seconds
    return keys


@jit_if_worthwhile
def _find(keys: Ints, shift: np.uint64, slot_keys: Ints, slot_values: Ints, values: Ints) -> None:
    for place in range(len(keys)):
        key = keys[place]
        slot = np.uint64(key) * MIXER >> shift
        # This is 0 for the key itself and negative for an empty slot, so that one test ends the search.
        while slot_keys[slot] ^ key > 0:
            slot += ONE
        values[place] = slot_values[slot]
