"""Exact k-means in one dimension with few non-zero values, or with runs of bounded length. See `kmeans`."""

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.projections.kmeans import EPSILON, Layer, trace_cuts
from reviewclust.optim.solution import LEFT_OUT, Grouping


def sparse_kmeans_1d(values: Floats, n_groups: int, max_nonzero: int) -> Grouping:
    """The nearest vector with at most `max_nonzero` non-zero entries and `n_groups` non-zero values, ranked.

    It keeps some of the most negative entries and some of the most positive. One programme runs in
    from each end, and the two are joined over every way to share out the entries and the groups.
    """
    values = np.asarray(values, dtype=np.float64)
    if n_groups < 1 or max_nonzero < 0 or not np.isfinite(values).all():
        raise ValueError("the projection needs finite values, at least one group and max_nonzero ≥ 0")
    budget = min(max_nonzero, int(np.count_nonzero(values)))
    n_groups = min(n_groups, budget)
    order = np.argsort(values, kind="stable")
    negative, positive = order[values[order] < 0][:budget], order[values[order] > 0][::-1][:budget]
    scale = np.abs(values).max(initial=0)
    left, right = (_End(values[kept] / scale, n_groups, budget) for kept in (negative, positive))
    joined = left.gains + right.gains[::-1, ::-1]
    groups, entries = (int(index) for index in np.unravel_index(joined.argmax(), joined.shape))

    means = np.zeros(len(values))
    for kept, runs in (
        (negative, left.runs(groups, entries)),
        (positive, right.runs(n_groups - groups, budget - entries)),
    ):
        for run in runs:
            members = values[kept[run]]
            means[kept[run]] = members[0] + (members - members[0]).mean()
    # Equal entries may have been cut into runs with the same mean; those are one group.
    labels = np.full(len(values), LEFT_OUT)
    levels, labels[means != 0] = np.unique(means[means != 0], return_inverse=True)
    return Grouping(labels, levels)


class _End:
    """Entries of one sign, largest first. `gains[q, k]` is the best with at most q runs and k entries."""

    def __init__(self, values: Floats, n_groups: int, budget: int) -> None:
        size = len(values)
        masses, sums = np.arange(size + 1.0), np.append(0.0, np.cumsum(values))
        self.layers = [Layer.origin()]
        self.exact = np.zeros((n_groups + 1, budget + 1))
        for count in range(1, min(n_groups, size) + 1):
            self.layers.append(self.layers[-1].extend(masses, sums, count, size))
            self.exact[count, count : size + 1] = self.layers[-1].gains
        self.gains = np.maximum.accumulate(np.maximum.accumulate(self.exact, axis=0), axis=1)

    def runs(self, n_groups: int, budget: int) -> list[slice]:
        allowed = self.exact[: n_groups + 1, : budget + 1]
        count, end = np.unravel_index(allowed.argmax(), allowed.shape)
        cuts = trace_cuts(self.layers[: count + 1], int(end))
        return [slice(*cuts[run : run + 2]) for run in range(count)]


def best_runs(values: Floats, masses: Floats, n_runs: int, least: int, most: int) -> Grouping:
    """At most `n_runs` runs of `least` to `most` entries, numbered from the left. Some must fit.

    Sorted values cost O(Qd log d). Others cost O(Qd(most − least + 1)), since every start must be tried.
    """
    size = len(values)
    shares = np.maximum(masses / masses.sum(), 4 * EPSILON)
    centred = values - shares @ values
    mass, total = np.append(0, np.cumsum(shares)), np.append(0, np.cumsum(shares * centred))
    ordered = bool((np.diff(values) >= 0).all())
    layers, whole = [Layer.origin()], [-np.inf]
    for count in range(1, min(n_runs, size // least) + 1):
        last = min(count * most, size)
        layers.append(layers[-1].extend(mass, total, count * least, last, range(least, most + 1), ordered))
        whole.append(layers[-1].gains[-1] if last == size else -np.inf)
    # The fewest runs that are best up to rounding, so that equal values are not split for nothing.
    count = int(np.argmax(np.array(whole) >= max(whole) * (1 - 64 * EPSILON)))
    cuts = trace_cuts(layers[: count + 1], size)
    labels, firsts = np.repeat(np.arange(count), np.diff(cuts)), values[cuts[:-1]]
    excess = np.bincount(labels, shares * (values - firsts[labels]))
    return Grouping(labels, firsts + excess / np.bincount(labels, shares))
