"""Exact k-means in one dimension, in O(Qd log d) at worst.

A dynamic programme cuts the sorted values into runs, one layer for each run. A run's squared error is
Σwx² − (Σwx)²/Σw. The first term does not depend on the cuts, so the programme maximises the sum of the second,
the *gain*. Cut j falls just before entry j.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.jit import jit
from reviewclust.optim.solution import Grouping

EPSILON = float(np.finfo(np.float64).eps)
LOW_BITS = 2**63 - 1
ANY_LENGTH = range(1, 2**32)


def kmeans_1d(values: Floats, n_groups: int, weights: Floats | None = None) -> Grouping:
    """The ranked grouping with at most `n_groups` levels that minimises Σ weight × (value − level)²."""
    return kmeans_path(values, [n_groups], weights)[0]


def kmeans_path(values: Floats, group_counts: Iterable[int], weights: Floats | None = None) -> list[Grouping]:
    """`kmeans_1d` for each count, in the order given, from one sort and one dynamic programme."""
    values, counts = np.asarray(values, dtype=np.float64), [int(count) for count in group_counts]
    if min(counts, default=1) < 1:
        raise ValueError("k-means needs at least one group")
    points, masses = _distinct(values, weights)
    cuts = _best_cuts(points, masses, {count for count in counts if count < len(points)})
    groupings = []
    for count in counts:
        starts = cuts[count][:-1] if count in cuts else np.arange(len(points))
        lowest = points[starts]
        # Measured from its lowest point, a group of equal values gets exactly that value.
        excess = masses * (points - np.repeat(lowest, np.diff(starts, append=len(points))))
        levels = lowest + np.add.reduceat(excess, starts) / np.add.reduceat(masses, starts)
        groupings.append(Grouping(np.searchsorted(lowest[1:], values, side="right"), levels))
    return groupings


def _distinct(values: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """The distinct values in order, and the total weight of each."""
    if not np.isfinite(values).all():
        raise ValueError("k-means needs finite values")
    if weights is None or not len(values):
        points, counts = np.unique(values, return_counts=True)
        return points, counts.astype(np.float64)
    weights = np.asarray(weights, dtype=np.float64)
    if weights.shape != values.shape or weights.min() < 0 or not 0 < weights.sum() < np.inf:
        raise ValueError("k-means needs one finite, non-negative weight a value, and not all zero")
    points, position = np.unique(values, return_inverse=True)
    # A smaller share would vanish from the running sums and leave a run without mass.
    return points, np.maximum(np.bincount(position, weights) / weights.sum(), 4 * EPSILON)


def _best_cuts(points: Floats, masses: Floats, counts: set[int]) -> dict[int, Ints]:
    if not counts:
        return {}
    size, most = len(points), max(counts)
    # Sums run outwards from the median, so that neither an offset nor an outlier costs the rest its digits.
    middle = int(np.searchsorted(np.cumsum(masses), masses.sum() / 2))
    points = (points - points[middle]) / (points[-1] - points[0])
    moments = masses * points
    mass, total = _sum_outwards(masses, middle), _sum_outwards(moments, middle)

    mirrored = -points[::-1], -mass[::-1], total[::-1].copy()
    first, last = np.full(most, size), np.zeros(most, np.int64)
    for count in counts:
        first[:count] = np.minimum(first[:count], _lowest_cuts(points, mass, total, count)[:-1])
        last[:count] = np.maximum(last[:count], size - _lowest_cuts(*mirrored, count)[:0:-1])

    layers = [Layer.origin(-float(moments[:middle] @ points[:middle]))]
    for cut in range(1, most):
        low, high = sorted((int(first[cut]), int(last[cut])))
        layers.append(layers[-1].extend(mass, total, low, high))
    return {
        count: trace_cuts([*layers[:count], layers[count - 1].extend(mass, total, size, size)], size)
        for count in counts
    }


def _sum_outwards(terms: Floats, middle: int) -> Floats:
    """Running sums, one for each cut, that are zero at the cut `middle`."""
    return np.concatenate([-np.cumsum(terms[:middle][::-1])[::-1], [0.0], np.cumsum(terms[middle:])])


def _lowest_cuts(points: Floats, masses: Floats, sums: Floats, count: int) -> Ints:
    """A lower bound on each cut of the optimum.

    Lloyd's step is monotone in the cuts and leaves the optimum where it is, so cuts that start
    below it stay below it. With the mirror image this leaves the programme a narrow band to search.
    """
    cuts = np.arange(count + 1)
    cuts[-1] = len(points)
    _raise_cuts(points, masses, sums, cuts)
    return cuts


@jit
def _raise_cuts(points: Floats, masses: Floats, sums: Floats, cuts: Ints) -> None:
    for _ in range(len(points) // 4):
        moved = False
        for cut in range(len(cuts) - 2, 0, -1):
            border = 0.0
            for run in range(cut - 1, cut + 1):
                start, end = cuts[run], cuts[run + 1]
                # Each mean is lowered by its rounding error, so that the bound holds in floating point.
                size = abs(sums[start]) + abs(sums[end])
                size += (abs(points[start]) + abs(points[end - 1])) * (abs(masses[start]) + abs(masses[end]))
                error = EPSILON * (end - start + 2) * size
                mean = (sums[end] - sums[start] - error) / (masses[end] - masses[start])
                border += 0.5 * (mean if mean > points[start] else points[start])
            position = cuts[cut]
            while position + 1 < cuts[cut + 1] and points[position] < border:
                position += 1
            moved |= position > cuts[cut]
            cuts[cut] = position
        if not moved:
            break


# The dynamic programme


@dataclass(frozen=True)
class Layer:
    """For each cut from `first` on: the best gain of runs that end there, and where the last one starts."""

    first: int
    gains: Floats
    starts: Ints

    @classmethod
    def origin(cls, gain: float = 0.0) -> Layer:
        return cls(0, np.array([gain]), np.zeros(1, np.uint32))

    def extend(
        self,
        masses: Floats,
        sums: Floats,
        first: int,
        last: int,
        lengths: range = ANY_LENGTH,
        ordered: bool = True,
    ) -> Layer:
        """Add a run that ends at a cut from `first` > `self.first` to `last`, given running Σw and Σwx.

        It has one of these `lengths`. Unless the values are `ordered`, every start must be tried.
        """
        shift = self.first
        gains, starts = np.empty(last - first + 1), np.empty(last - first + 1, np.uint32)
        bounds = lengths[0], lengths[-1], ordered
        _fill_layer(masses[shift:], sums[shift:], self.gains, first - shift, bounds, gains, starts)
        return Layer(first, gains, starts + np.uint32(shift))


def trace_cuts(layers: list[Layer], end: int) -> Ints:
    """The best cuts from 0 to `end`, given the layers from the origin on."""
    cuts = [end]
    for layer in layers[:0:-1]:
        cuts.append(int(layer.starts[cuts[-1] - layer.first]))
    return np.array(cuts[::-1])


@jit
def _fill_layer(
    masses: Floats, sums: Floats, previous: Floats, first: int, bounds: tuple, gains: Floats, starts: Ints
) -> None:
    # In sorted values the best start never falls as the end rises.
    # So ends solved at a wider stride bound those between.
    least, most, ordered = bounds
    size, keys = len(gains), np.empty(len(previous), np.int64)
    stride = 1
    while 2 * stride <= size:
        stride *= 2
    while stride:
        for slot in range(stride - 1, size, 2 * stride):
            end = first + slot
            end_sum, end_mass = sums[end], masses[end]
            left = np.int64(starts[slot - stride]) if ordered and slot >= stride else 0
            right = np.int64(starts[slot + stride]) if ordered and slot + stride < size else len(previous) - 1
            low, stop = np.uint64(max(left, end - most)), np.uint64(min(right, end - least) + 1)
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
