"""The dynamic programme that cuts sorted values into runs, one layer for each run.

A run's squared error is Σwx² − (Σwx)²/Σw. The first term does not depend on the cuts, so the
programme maximises the sum of the second, the *gain*. Cut j falls just before entry j.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.jit import jit

LOW_BITS = 2**63 - 1


@dataclass(frozen=True)
class Layer:
    """For each cut from `first` on: the best gain of runs that end there, and where the last one starts."""

    first: int
    gains: Floats
    starts: Ints

    @classmethod
    def origin(cls, gain: float = 0.0) -> Layer:
        return cls(0, np.array([gain]), np.zeros(1, np.uint32))

    def extend(self, masses: Floats, sums: Floats, first: int, last: int) -> Layer:
        """Add a run that ends at a cut from `first` > `self.first` to `last`, given running Σw and Σwx."""
        size, shift = last - first + 1, self.first
        gains, starts = np.empty(size), np.empty(size, np.uint32)
        keys = np.empty(len(self.gains), np.int64)
        _fill_layer(masses[shift:], sums[shift:], self.gains, first - shift, gains, starts, keys)
        return Layer(first, gains, starts + np.uint32(shift))


def trace_cuts(layers: list[Layer], end: int) -> Ints:
    """The best cuts from 0 to `end`, given the layers from the origin on."""
    cuts = [end]
    for layer in layers[:0:-1]:
        cuts.append(int(layer.starts[cuts[-1] - layer.first]))
    return np.array(cuts[::-1])


@jit
def _fill_layer(
    masses: Floats, sums: Floats, previous: Floats, first: int, gains: Floats, starts: Ints, keys: Ints
) -> None:
    # The best start never falls as the end rises, so ends solved at a wider stride bound those between.
    size = len(gains)
    stride = 1
    while 2 * stride <= size:
        stride *= 2
    while stride:
        for slot in range(stride - 1, size, 2 * stride):
            end = first + slot
            end_sum, end_mass = sums[end], masses[end]
            low = np.uint64(starts[slot - stride] if slot >= stride else 0)
            high = starts[slot + stride] if slot + stride < size else len(previous) - 1
            stop = np.uint64(high + 1 if high < end else end)
            if stop - low > 32:
                # A maximum vectorises over integers but not floats, so compare the gains' ordered bits.
                top = -LOW_BITS
                for start in range(low, stop):
                    gain = previous[start] + (end_sum - sums[start]) ** 2 / (end_mass - masses[start])
                    bits = np.float64(gain).view(np.int64)
                    keys[start] = bits ^ ((bits >> 63) & LOW_BITS)
                    top = max(top, keys[start])
                found = np.uint64(0)
                for start in range(low, stop):
                    found = max(found, np.uint64(start if keys[start] == top else low))
                low, stop = found, found + np.uint64(1)
            best, best_start = -np.inf, low
            for start in range(low, stop):
                gain = previous[start] + (end_sum - sums[start]) ** 2 / (end_mass - masses[start])
                if gain > best:
                    best, best_start = gain, np.uint64(start)
            gains[slot], starts[slot] = best, best_start
        stride //= 2
