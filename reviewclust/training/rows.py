"""Decide, for all rows at once, which are copies or known to the prior, what each weighs, and its fold."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import to_numpy
from reviewclust.model.fingerprints import Fingerprints
from reviewclust.selection.dataset import PriorUse
from reviewclust.selection.folds import NO_SUBFOLD, Folds, assign_folds
from reviewclust.selection.options import TrainingOptions
from reviewclust.text.copies import Sketches, find_originals
from reviewclust.training.sources import RatedTexts

NO_KEY = -1
# Fewer rows that are new to a prior cannot say how far to trust it.
LEAST_UNSEEN_ROWS = 10
# Towards admitting a term, a repeat of more words than this counts as only a part of a review.
SURELY_COINCIDES, PART_OF_A_REVIEW = 2, 0.25
LEAST_REPEATS_COUNTED = 5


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
class Copies:
    """Arrays are by row."""

    originals: Ints  # the same row for all copies of a review
    weights: Floats  # in fitting and in the reported error
    support: Floats  # the part of a review that the row counts as, towards admitting a term

    @property
    def count(self) -> int:
        return int((self.originals != np.arange(len(self.originals))).sum())


@dataclass(frozen=True)
class PlanOutline:
    """What the rest of training needs of a `RowPlan`, which stays where it was made."""

    n_folds: int
    n_subfolds: int
    one_part: bool
    n_copies: int
    n_outside_folds: int
    n_seen_by_prior: int
    prior_use: PriorUse | None
    learned_from: Fingerprints


@dataclass(frozen=True)
class RowPlan:
    """How each row takes part in training."""

    copies: Copies
    folds: Folds
    clusters: Ints  # the same number for rows that are not independent: of one `fold_by` key, or else copies
    seen: Bools  # by the user's prior
    prior_use: PriorUse | None
    learned_from: Fingerprints

    @classmethod
    def of(cls, rows: RowKeys, options: TrainingOptions, prior: Fingerprints | None) -> RowPlan:
        """`prior` has the reviews that the user's prior learned from, if there is one."""
        originals, keys = find_originals(rows.sketches), rows.fold_keys
        if keys is not None:
            # Reviews with no key have nothing in common, so each goes its own way.
            keys = np.where(keys == NO_KEY, NO_KEY - originals, keys)
        plan = cls(
            weigh_copies(rows.sketches, originals, rows.tasks, rows.ratings),
            assign_folds(originals, keys, options.folds, options.seed, rows.tasks),
            np.unique(originals if keys is None else keys, return_inverse=True)[1].astype(np.int32),
            seen=np.zeros(len(originals), bool),
            prior_use=None,
            learned_from=Fingerprints.of(rows.sketches, originals),
        )
        return plan if prior is None else plan._with_prior(rows, prior)

    def outline(self) -> PlanOutline:
        return PlanOutline(
            self.folds.n_folds,
            self.folds.n_subfolds,
            self.folds.one_part,
            self.copies.count,
            int((self.folds.subfolds == NO_SUBFOLD).sum()),
            int(self.seen.sum()),
            self.prior_use,
            self.learned_from,
        )

    def _with_prior(self, rows: RowKeys, prior: Fingerprints) -> RowPlan:
        """No row is scored with the help of a prior that learned from it, or may have."""
        originals, folds = self.copies.originals, self.folds
        resemblance = prior.compare(rows.sketches)
        seen = np.isin(originals, originals[prior.seen(resemblance)])
        n_unseen = np.bincount(rows.tasks, ~seen)[rows.tasks[seen]]
        # A prior that is mostly these very reviews would count them twice, and add little else.
        if 2 * len(np.unique(originals[seen])) > prior.n_reviews or (n_unseen < LEAST_UNSEEN_ROWS).any():
            return replace(self, seen=seen, prior_use="nowhere")
        plan = replace(self, seen=seen, prior_use="final model", learned_from=prior | self.learned_from)
        # The folds can use the prior by leaving its rows out, if each keeps most of its own in every task.
        cells = np.unique(np.column_stack([folds.subfolds, rows.tasks]), axis=0, return_inverse=True)[1]
        if not prior.finds_all(resemblance) or (2 * np.bincount(cells, seen) > np.bincount(cells)).any():
            return plan
        subfolds = np.where(seen, NO_SUBFOLD, folds.subfolds)
        return replace(plan, folds=replace(folds, subfolds=subfolds), prior_use="everywhere")


def weigh_copies(sketches: Sketches, originals: Ints, tasks: Ints, ratings: Floats) -> Copies:
    """A review and its copies weigh as one in each task. Equal short texts are separate reviews, up to a point."""
    short = sketches.is_short
    # A placeholder that stands thousands of times is one guess, and must not decide the error or the tuning.
    most_repeats = max(LEAST_REPEATS_COUNTED, np.sqrt(len(tasks)))
    texts = np.unique(sketches.hashes, return_inverse=True)[1]
    # The same words with another rating are another opinion.
    values = np.unique(ratings, return_inverse=True)[1]
    opinions = np.unique(originals + len(originals) * values.astype(np.int64), return_inverse=True)[1]
    weights = np.where(short, np.minimum(most_repeats / _sizes(texts, tasks), 1), 1 / _sizes(opinions, tasks))
    repeats, part = _sizes(texts, 0), np.where(sketches.lengths <= SURELY_COINCIDES, 1, PART_OF_A_REVIEW)
    return Copies(
        originals, weights, np.where(short, (1 + (repeats - 1) * part) / repeats, 1 / _sizes(originals, 0))
    )


def _sizes(kinds: Ints, tasks: Ints | int) -> Ints:
    """For each row, how many rows are of its kind and task."""
    _, places, counts = np.unique(
        kinds + len(kinds) * np.int64(tasks), return_inverse=True, return_counts=True
    )
    return counts[places]
