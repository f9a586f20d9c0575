"""Cut a sequence into runs of bounded length with the least squared error. The gain is as in `segments`."""

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.jit import jit
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.projections.kmeans import EPSILON


def best_runs(values: Floats, masses: Floats, n_runs: int, least: int, most: int) -> Grouping:
    """At most `n_runs` runs of `least` to `most` entries, numbered from the left. Some must fit.

    Sorted values cost O(Qd log d). Others cost O(Qd(most − least + 1)), since every start must be tried.
    """
    size = len(values)
    shares = np.maximum(masses / masses.sum(), 4 * EPSILON)
    centred = values - shares @ values
    mass, total = np.append(0, np.cumsum(shares)), np.append(0, np.cumsum(shares * centred))
    ordered = bool((np.diff(values) >= 0).all())
    starts = np.zeros((min(n_runs, size // least) + 1, size + 1), np.int32)
    previous, whole = np.append(0, np.full(size, -np.inf)), [-np.inf]
    for count in range(1, len(starts)):
        gains = np.full(size + 1, -np.inf)
        ends = count * least, min(count * most, size)
        _add_run(mass, total, previous, *ends, least, most, ordered, gains, starts[count])
        previous = gains
        whole.append(gains[-1])
    # The fewest runs that are best up to rounding, so that equal values are not split for nothing.
    count = int(np.argmax(np.array(whole) >= max(whole) * (1 - 64 * EPSILON)))
    cuts = [size]
    for layer in starts[count:0:-1]:
        cuts.insert(0, int(layer[cuts[0]]))
    labels, firsts = np.repeat(np.arange(count), np.diff(cuts)), values[cuts[:-1]]
    excess = np.bincount(labels, shares * (values - firsts[labels]))
    return Grouping(labels, firsts + excess / np.bincount(labels, shares))


@jit
def _add_run(
    mass: Floats,
    total: Floats,
    previous: Floats,
    first: int,
    last: int,
    least: int,
    most: int,
    ordered: bool,
    gains: Floats,
    starts: Ints,
) -> None:
    reached = np.flatnonzero(previous > -np.inf)
    pending = [(first, last, reached[0], reached[-1])]
    while pending:
        first, last, low, high = pending.pop()
        if first > last:
            continue
        end = (first + last) // 2
        best, best_start = -np.inf, low
        for start in range(max(low, end - most), min(high, end - least) + 1):
            gain = previous[start] + (total[end] - total[start]) ** 2 / (mass[end] - mass[start])
            if gain > best:
                best, best_start = gain, start
        gains[end], starts[end] = best, best_start
        # Only in sorted values does the best start never fall as the end rises.
        pending.append((first, end - 1, low, best_start if ordered else high))
        pending.append((end + 1, last, best_start if ordered else low, high))
