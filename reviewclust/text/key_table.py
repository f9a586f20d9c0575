"""Look up many integers at once."""

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.text.chunks import slots_of

_EMPTY = -1


class KeyTable:
    """A hash table from non-negative keys to values, with linear probing. Of equal keys, the first counts.

    Arrow's `index_in` would build its table anew for every call, and a binary search is ten times slower.
    """

    def __init__(self, keys: Ints, values: Ints) -> None:
        # A table that is mostly empty settles nearly every key at the first probe.
        self._bits = bits = (8 * len(keys) + 1).bit_length()
        homes = slots_of(keys, self._bits)
        order = np.argsort(homes, kind="stable")
        # Each key takes its home, or else the slot after the key before it.
        ranks = np.arange(len(keys))
        slots = np.maximum.accumulate(homes[order] - ranks) + ranks
        size = max(1 << bits, int(slots.max(initial=0)) + 1) + 1
        self._keys, self._values = np.full(size, _EMPTY, np.int64), np.full(size, -1, np.int32)
        self._keys[slots], self._values[slots] = keys[order], values[order]

    def find(self, keys: Ints) -> Ints:
        """Each key's value, or -1."""
        slots = slots_of(keys, self._bits)
        found = self._keys.take(slots)
        unsettled = np.flatnonzero((found != keys) & (found != _EMPTY))
        while len(unsettled):
            slots[unsettled] += 1
            found = self._keys[slots[unsettled]]
            unsettled = unsettled[(found != keys[unsettled]) & (found != _EMPTY)]
        return self._values.take(slots)
