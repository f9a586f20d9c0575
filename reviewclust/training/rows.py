"""Decide, for all rows at once, which are copies or known to the prior, what each weighs, and its fold."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import to_numpy
from reviewclust.model.fingerprints import Fingerprints
from reviewclust.selection.dataset import Plan, PriorUse
from reviewclust.selection.folds import NO_SUBFOLD, assign_folds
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
class RowRoles:
    """How each row takes part in training. The arrays are shared out among the partitions, as parts of `Block`."""

    plan: Plan
    weights: Floats  # in fitting and in the reported error
    support: Floats
    is_original: Bools
    clusters: Ints
    subfolds: Ints
    seen_by_prior: Bools

    @classmethod
    def of(cls, rows: RowKeys, options: TrainingOptions, prior: Fingerprints | None) -> RowRoles:
        """`prior` has the reviews that the user's prior learned from, if there is one."""
        originals, keys = find_originals(rows.sketches), rows.fold_keys
        if keys is not None:
            # Reviews with no key have nothing in common, so each goes its own way.
            keys = np.where(keys == NO_KEY, NO_KEY - originals, keys)
        folds = assign_folds(originals, keys, options.folds, options.seed, rows.tasks)
        clusters = np.unique(originals if keys is None else keys, return_inverse=True)[1].astype(np.int32)
        is_original = originals == np.arange(len(originals))
        prior_use, seen = _use_of_prior(prior, rows, originals, folds.subfolds)
        subfolds = np.where(seen, NO_SUBFOLD, folds.subfolds) if prior_use == "everywhere" else folds.subfolds
        learned_from = Fingerprints.of(rows.sketches, originals)
        plan = Plan(
            n_folds=folds.n_folds,
            n_subfolds=folds.n_subfolds,
            one_part=folds.one_part,
            n_copies=int((~is_original).sum()),
            n_outside_folds=int((subfolds == NO_SUBFOLD).sum()),
            n_seen_by_prior=int(seen.sum()),
            prior_use=prior_use,
            learned_from=learned_from if prior is None or prior_use == "nowhere" else prior | learned_from,
        )
        weights, support = weigh_copies(rows.sketches, originals, rows.tasks, rows.ratings)
        return cls(plan, weights, support, is_original, clusters, subfolds, seen)


def _use_of_prior(
    prior: Fingerprints | None, rows: RowKeys, originals: Ints, subfolds: Ints
) -> tuple[PriorUse | None, Bools]:
    """And by row, whether the prior learned from it. No row is scored with the help of one that did, or may have."""
    if prior is None:
        return None, np.zeros(len(originals), bool)
    resemblance = prior.compare(rows.sketches)
    seen = np.isin(originals, originals[prior.seen(resemblance)])
    n_unseen = np.bincount(rows.tasks, ~seen)[rows.tasks[seen]]
    # A prior that is mostly these very reviews would count them twice, and add little else.
    if 2 * len(np.unique(originals[seen])) > prior.n_reviews or (n_unseen < LEAST_UNSEEN_ROWS).any():
        return "nowhere", seen
    # The folds can use the prior by leaving its rows out, if each keeps most of its own in every task.
    cells = np.unique(np.column_stack([subfolds, rows.tasks]), axis=0, return_inverse=True)[1]
    keeps_most = (2 * np.bincount(cells, seen) <= np.bincount(cells)).all()
    return "everywhere" if keeps_most and prior.finds_all(resemblance) else "final model", seen


def weigh_copies(sketches: Sketches, originals: Ints, tasks: Ints, ratings: Floats) -> tuple[Floats, Floats]:
    """Each row's weight, and its `Block.support`.

    A review and its copies weigh as one in each task. Equal short texts are separate reviews, up to a point.
    """
    short = sketches.is_short
    # A placeholder that stands thousands of times is one guess, and must not decide the error or the tuning.
    most_repeats = max(LEAST_REPEATS_COUNTED, np.sqrt(len(tasks)))
    texts = np.unique(sketches.hashes, return_inverse=True)[1]
    # The same words with another rating are another opinion.
    values = np.unique(ratings, return_inverse=True)[1]
    opinions = np.unique(originals + len(originals) * values.astype(np.int64), return_inverse=True)[1]
    weights = np.where(short, np.minimum(most_repeats / _sizes(texts, tasks), 1), 1 / _sizes(opinions, tasks))
    repeats, part = _sizes(texts, 0), np.where(sketches.lengths <= SURELY_COINCIDES, 1, PART_OF_A_REVIEW)
    return weights, np.where(short, (1 + (repeats - 1) * part) / repeats, 1 / _sizes(originals, 0))


def _sizes(kinds: Ints, tasks: Ints | int) -> Ints:
    """For each row, how many rows are of its kind and task."""
    _, places, counts = np.unique(
        kinds + len(kinds) * np.int64(tasks), return_inverse=True, return_counts=True
    )
    return counts[places]
