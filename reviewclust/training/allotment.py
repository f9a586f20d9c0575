"""Decide, for all rows at once, which are copies, what each weighs, and which fold it is in."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import to_numpy
from reviewclust.selection.folds import NO_SUBFOLD, Folds, assign_folds
from reviewclust.selection.options import TrainingOptions
from reviewclust.training.copies import Copies, Sketches, find_originals, weigh_copies
from reviewclust.training.sources import RatedTexts

NO_KEY = -1


@dataclass(frozen=True)
class Identities:
    """The little that must be known of each row in one place."""

    sketches: Sketches
    tasks: Ints
    ratings: Floats  # averaged over the tasks
    keys: Ints | None  # hashes of the `fold_by` column

    @classmethod
    def of(cls, part: RatedTexts, sketches: Sketches) -> Identities:
        # A row with several ratings counts as the rarest of them.
        rated = ~np.isnan(part.ratings)
        tasks = np.argmax(rated / (1 + rated.sum(axis=0)), axis=1).astype(np.int16)
        ratings = np.nanmean(part.ratings, axis=1)
        if part.fold_keys is None:
            return cls(sketches, tasks, ratings, None)
        keys = pc.utf8_trim_whitespace(part.fold_keys)
        names = pc.unique(keys)
        encoded = [name.encode() for name in names.to_pylist()]
        codes = np.array(
            [zlib.crc32(name) << 30 ^ zlib.adler32(name) if name else NO_KEY for name in encoded], int
        )
        return cls(sketches, tasks, ratings, codes[to_numpy(pc.index_in(keys, value_set=names))])

    @classmethod
    def join(cls, parts: Sequence[Identities]) -> Identities:
        keys = [part.keys for part in parts if part.keys is not None]
        return cls(
            Sketches.join([part.sketches for part in parts]),
            np.concatenate([part.tasks for part in parts]),
            np.concatenate([part.ratings for part in parts]),
            np.concatenate(keys) if keys else None,
        )


@dataclass(frozen=True)
class AllotmentCounts:
    n_folds: int
    n_subfolds: int
    n_copies: int
    n_outside_folds: int


@dataclass(frozen=True)
class Allotment:
    copies: Copies
    folds: Folds

    @classmethod
    def of(cls, rows: Identities, options: TrainingOptions) -> Allotment:
        originals = find_originals(rows.sketches)
        # Reviews with no key have nothing in common, so each goes its own way.
        keys = None if rows.keys is None else np.where(rows.keys == NO_KEY, NO_KEY - originals, rows.keys)
        folds = assign_folds(originals, keys, options.folds, options.seed, rows.tasks)
        return cls(weigh_copies(rows.sketches, originals, rows.tasks, rows.ratings), folds)

    def counts(self) -> AllotmentCounts:
        outside = int((self.folds.subfolds == NO_SUBFOLD).sum())
        return AllotmentCounts(self.folds.n_folds, self.folds.n_subfolds, self.copies.count, outside)


def new_among_unrated(rated: Identities, unrated: Sketches) -> Bools:
    """True for one of each unrated text, unless it copies a rated one, which would then shape its own prior."""
    n_rated = len(rated.tasks)
    both = Sketches.join([rated.sketches, unrated])
    is_first = np.zeros((2, len(both.hashes)), bool)
    for marks, kinds in zip(is_first, (find_originals(both), both.hashes), strict=True):
        marks[np.unique(kinds, return_index=True)[1]] = True
    return np.logical_and(*is_first)[n_rated:]
