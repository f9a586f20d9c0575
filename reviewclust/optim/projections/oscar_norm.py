"""The OSCAR penalty: its value, its dual norm, and its proximal step under a diagonal metric."""

from __future__ import annotations

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.jit import jit


class OscarNorm:
    """l1 Σ|wᵢ| + l2 Σ_{i<j} max(|wᵢ|, |wⱼ|): the magnitudes, largest first, times falling `rates`."""

    def __init__(self, l1: float, l2: float, size: int) -> None:
        self.l1, self.l2 = float(l1), float(l2)
        self.rates: Floats = self.l1 + self.l2 * np.arange(size - 1.0, -1, -1)
        self.total_rates = np.cumsum(self.rates)

    def restrict(self, size: int) -> OscarNorm:
        """The same norm when all but `size` weights are zero."""
        return OscarNorm(self.rates[size - 1], self.l2, size)

    def value(self, weights: Floats) -> float:
        return float((descending(weights) * self.rates).sum())

    def dual(self, vector: Floats) -> float:
        return float(np.max(np.cumsum(descending(vector)) / self.total_rates))

    def prox(self, point: Floats, metric: Floats, grain: int = 1) -> Floats:
        """The minimiser of ½ Σ mⱼ(wⱼ − pointⱼ)² + norm(w). Tied magnitudes are exactly equal.

        With a `grain`, up to that many neighbours in rank share their mean rate, and are not tied. That is
        far quicker, and m(point − w) still has a dual norm of at most 1.
        """
        size = len(point)
        pulls = np.abs(point) * metric
        if not self.l2:
            return np.sign(point) * np.maximum(pulls - self.l1, 0) / metric
        magnitudes = np.zeros(size)
        scratch = np.empty((size + 1, 2), np.int64), np.empty(size, np.uint32), np.empty((size + 1, 2))
        order = np.arange(size, dtype=np.uint32)
        _split_levels(pulls, metric, self.rates[0], self.l2, grain, magnitudes, order, *scratch)
        return np.sign(point) * magnitudes


def descending(vector: Floats) -> Floats:
    """The magnitudes, largest first."""
    return np.sort(np.abs(vector))[::-1]


@jit
def _split_levels(
    pulls: Floats,
    metric: Floats,
    top_rate: float,
    l2: float,
    grain: int,
    magnitudes: Floats,
    order: Ints,
    pending: Ints,
    buckets: Ints,
    tallies: Floats,
) -> None:
    """Try one level for a block of ranks; split off the entries that gain by rising above it, and repeat.

    Those are the entries whose pull at that level most exceeds the rates they would pay. Rates are
    evenly spaced, so a tally by bucket finds them without a sort. The first level tried is zero.
    """
    pending[0, 0], pending[0, 1] = 0, len(pulls)
    waiting, at_zero = 1, True
    while waiting:
        waiting -= 1
        first, stop = pending[waiting, 0], pending[waiting, 1]
        size, rate, level = stop - first, top_rate - l2 * first, 0.0
        block = order[first:stop]
        mean_rate = rate - l2 * (size - 1) / 2
        if size <= grain and not at_zero:
            for i in range(size):
                magnitudes[block[i]] = max(pulls[block[i]] - mean_rate, 0) / metric[block[i]]
            continue
        if not at_zero:
            pull, mass = 0.0, 0.0
            for i in range(size):
                pull += pulls[block[i]]
                mass += metric[block[i]]
            level = (pull - size * mean_rate) / mass
        for bucket in range(size + 1):
            tallies[bucket, 0] = tallies[bucket, 1] = 0
        for i in range(size):
            excess = pulls[block[i]] - level * metric[block[i]] - rate
            place = 1 - excess / l2
            place = place if place > 0 else 0
            buckets[i] = place if place < size else size
            tallies[buckets[i], 0] += 1
            tallies[buckets[i], 1] += excess
        count, total, best, rising, last = 0.0, 0.0, 0.0, 0, -1
        for bucket in range(size):
            count += tallies[bucket, 0]
            total += tallies[bucket, 1]
            gain = total + l2 * count * (count - 1) / 2
            if gain > best and (at_zero or count < size):
                best, rising, last = gain, int(count), bucket
        if rising:
            front = 0
            for i in range(size):
                block[i], block[front] = block[front], block[i]
                front += buckets[i] <= last
            pending[waiting, 0], pending[waiting, 1] = first, first + rising
            waiting += 1
            if not at_zero:
                pending[waiting, 0], pending[waiting, 1] = first + rising, stop
                waiting += 1
        elif level > 0:
            for i in range(size):
                magnitudes[block[i]] = level
        at_zero = False
