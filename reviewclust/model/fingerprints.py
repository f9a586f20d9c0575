"""Know a model's training reviews again, without holding any of them.

A model keeps a hash of each review's words. For a long review it also keeps the hashes of a few runs of words
that stand in no other, which survive a new title, a signature or a corrected word.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reviewclust.arrays import Bools, Ints, ParallelArrays
from reviewclust.text.copies import BINS, EMPTY_BIN, Sketches

HASH = np.dtype("<u4")
RUNS_KEPT, RUNS_CONSIDERED = 4, 10
# Of new reviews, about 0.7% share two runs with one of 20,000 others, and under 0.1% share three.
DOUBTFUL_RUNS, LIKELY_RUNS = 2, 3
# Reviews that are posted twice stay well below this share of a file.
OVERLAPPING_SHARE = 0.05
STANDARD_ERRORS = 3
PARTLY_ALIKE_BY_CHANCE = 0.01


@dataclass(frozen=True)
class Resemblance(ParallelArrays):
    """Arrays are by text."""

    is_short: Bools
    is_equal: Bools  # in its words, to some review
    shared_runs: Ints  # the most with any one review


@dataclass(frozen=True)
class Fingerprints:
    """Of the reviews that a model learned from, also by way of its prior. The default knows of none."""

    short: bytes = b""  # a HASH for each short review
    long: bytes = b""  # for each long one, its HASH and then those of RUNS_KEPT runs
    complete: bool = False  # false if it may have learned from others too

    @classmethod
    def of(cls, sketches: Sketches, originals: Ints) -> Fingerprints:
        hashes = _text_hashes(sketches)
        long = np.flatnonzero(~sketches.is_short)
        # In the order of the hashes, which says nothing of the file.
        long = long[np.unique(hashes[long], return_index=True)[1]]
        # The least hashes are the likeliest to stay in the sketch of a text that has grown.
        runs = np.sort(sketches.bins[long], axis=1)[:, :RUNS_CONSIDERED]
        runs[hashes[originals[long]] != hashes[long]] = EMPTY_BIN  # the fuller version stands for a copy
        _, kinds, counts = np.unique(runs, return_inverse=True, return_counts=True)
        runs = np.sort(np.where(counts[kinds].reshape(runs.shape) == 1, runs, EMPTY_BIN), axis=1)
        table = np.column_stack([hashes[long], runs[:, :RUNS_KEPT]]).astype(HASH)
        return cls(np.sort(hashes[sketches.is_short]).tobytes(), table.tobytes(), complete=True)

    def __or__(self, other: Fingerprints) -> Fingerprints:
        short = other._short[_places(self._texts, other._short) < 0].tobytes()
        long = other._long[_places(self._texts, other._long[:, 0]) < 0].tobytes()
        return Fingerprints(self.short + short, self.long + long, self.complete and other.complete)

    @property
    def is_whole(self) -> bool:
        return len(self.short) % HASH.itemsize == len(self.long) % (HASH.itemsize * (1 + RUNS_KEPT)) == 0

    @property
    def n_reviews(self) -> int:
        return len(self._short) + len(self._long)

    def compare(self, sketches: Sketches) -> Resemblance:
        """For one batch of texts; `seen` then decides for all."""
        runs, owners = self._runs
        found = np.sort(np.append(owners, np.int32(-1))[_places(runs, sketches.bins)], axis=1)
        shared_runs = np.zeros(len(found), np.int8)
        for step in range(RUNS_KEPT):
            shared_runs += ((found[:, step:] == found[:, : BINS - step]) & (found[:, step:] >= 0)).any(axis=1)
        return Resemblance(sketches.is_short, _places(self._texts, _text_hashes(sketches)) >= 0, shared_runs)

    def seen(self, texts: Resemblance) -> Bools:
        """By text: whether the model learned from it.

        Two people may well write "Great!", so doubtful texts count only where the files clearly overlap: many
        are likely seen, or short ones are found more often than the model's own repeat each other.
        """
        counts, n_known = np.unique(self._short, return_counts=True)[1], len(self._short) + 2
        chance = (counts[counts > 1].sum() + 1) / n_known
        n_short, n_found = texts.is_short.sum(), (texts.is_short & texts.is_equal).sum()
        deviation = np.sqrt(chance * (1 - chance) * n_short * (1 + n_short / n_known))
        is_same = texts.is_equal & ~texts.is_short
        n_likely = (is_same | (texts.shared_runs >= LIKELY_RUNS)).sum()
        if (
            n_likely > OVERLAPPING_SHARE * len(is_same)
            or n_found > n_short * chance + STANDARD_ERRORS * deviation
        ):
            return texts.is_equal | (texts.shared_runs >= DOUBTFUL_RUNS)
        return is_same | (texts.shared_runs == RUNS_KEPT)

    def finds_all(self, texts: Resemblance) -> bool:
        """Whether `seen` can be relied on. Where many texts are cut or reworded, others are changed past knowing."""
        is_partly_alike = (
            ~texts.is_equal & (texts.shared_runs >= DOUBTFUL_RUNS) & (texts.shared_runs < RUNS_KEPT)
        )
        by_chance = PARTLY_ALIKE_BY_CHANCE * len(is_partly_alike)
        return self.complete and bool(
            is_partly_alike.sum() <= by_chance + STANDARD_ERRORS * np.sqrt(by_chance + 1)
        )

    @property
    def _short(self) -> Ints:
        return np.frombuffer(self.short, HASH)

    @property
    def _long(self) -> Ints:
        return np.frombuffer(self.long, HASH).reshape(-1, 1 + RUNS_KEPT)

    @cached_property
    def _texts(self) -> Ints:
        return np.sort(np.append(self._short, self._long[:, 0]))

    @cached_property
    def _runs(self) -> tuple[Ints, Ints]:
        """In order, and the review of each."""
        runs = self._long[:, 1:].ravel()
        order = np.argsort(runs, kind="stable")[: (runs != EMPTY_BIN).sum()]
        return runs[order], (order // RUNS_KEPT).astype(np.int32)


def _text_hashes(sketches: Sketches) -> Ints:
    return (sketches.hashes >> 32).astype(HASH)


def _places(ordered: Ints, wanted: Ints) -> Ints:
    """Of each wanted value, or -1."""
    if len(ordered) == 0:
        return np.full(wanted.shape, -1)
    places = np.searchsorted(ordered, wanted)
    return np.where(ordered.take(places, mode="clip") == wanted, places, -1)
