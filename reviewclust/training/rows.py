"""Decide, for all rows at once, which are copies, what each weighs, and which fold it is in."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import to_numpy
from reviewclust.selection.folds import Folds, assign_folds
from reviewclust.selection.options import TrainingOptions
from reviewclust.training.copies import Copies, Sketches, find_originals, weigh_copies
from reviewclust.training.sources import RatedTexts

NO_KEY = -1


@dataclass(frozen=True)
class RowKeys:
    """The little that must be known of every row in one place, while the texts stay in their partitions."""

    sketches: Sketches
    tasks: Ints
    ratings: Floats  # averaged over the tasks
    fold_keys: Ints | None  # hashes of the `fold_by` column

    @classmethod
    def of(cls, part: RatedTexts, sketches: Sketches) -> RowKeys:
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
    def join(cls, parts: Sequence[RowKeys]) -> RowKeys:
        keys = [part.fold_keys for part in parts if part.fold_keys is not None]
        return cls(
            Sketches.join([part.sketches for part in parts]),
            np.concatenate([part.tasks for part in parts]),
            np.concatenate([part.ratings for part in parts]),
            np.concatenate(keys) if keys else None,
        )


@dataclass(frozen=True)
class RowPlan:
    """How each row takes part in training."""

    copies: Copies
    folds: Folds
    clusters: Ints  # the same number for rows that are not independent: of one `fold_by` key, or else copies

    @classmethod
    def of(cls, rows: RowKeys, options: TrainingOptions) -> RowPlan:
        originals, keys = find_originals(rows.sketches), rows.fold_keys
        if keys is not None:
            # Reviews with no key have nothing in common, so each goes its own way.
            keys = np.where(keys == NO_KEY, NO_KEY - originals, keys)
        return cls(
            weigh_copies(rows.sketches, originals, rows.tasks, rows.ratings),
            assign_folds(originals, keys, options.folds, options.seed, rows.tasks),
            np.unique(originals if keys is None else keys, return_inverse=True)[1].astype(np.int32),
        )
