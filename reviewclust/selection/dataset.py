"""Features and ratings, shared out among folds and spread over partitions."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.model.fingerprints import Fingerprints
from reviewclust.optim.data.design import Design
from reviewclust.optim.data.rows import Moments, Rows, SparseRows
from reviewclust.priors.background import Background
from reviewclust.selection.folds import NO_SUBFOLD, NOTHING, Subfolds
from reviewclust.selection.partitions import PartitionedRows, Partitions
from reviewclust.text.languages import languages_of

Scores = dict[int, list[Floats]]  # by subfold, then by task
# Which models may use the user's prior. With "everywhere", the rows that it has seen stand in no fold.
PriorUse = Literal["everywhere", "final model", "nowhere"]


@dataclass(frozen=True)
class Plan:
    """What was settled for all rows at once: how they are held out, and which are copies or known to the prior."""

    n_folds: int
    n_subfolds: int
    one_part: bool  # whether the folds are slices of a single held-out part
    n_copies: int  # rows that repeat another
    n_outside_folds: int
    n_seen_by_prior: int
    prior_use: PriorUse | None  # None if the user gave no prior
    learned_from: Fingerprints  # of these reviews, and of the prior's if it is used


@dataclass(frozen=True)
class HeldOut:
    """The scored rows of one task in some subfolds."""

    rows: Ints  # numbered through all partitions
    ratings: Floats
    weights: Floats

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.weights))

    def error(self, predictions: Floats) -> float:
        return self.mean((predictions - self.ratings) ** 2)

    def __add__(self, other: HeldOut) -> HeldOut:
        return HeldOut(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class Block:
    """One partition. `rows.y` is each row's mean rating over the tasks."""

    rows: SparseRows
    ratings: Floats  # tasks × rows, NaN where missing
    support: Floats  # the part of a review that each row counts as, towards admitting a term
    is_original: Bools  # true for one of the copies of each review
    clusters: Ints  # one number, through all partitions, for a `fold_by` key or else a review and its copies
    subfolds: Ints
    seen_by_prior: Bools
    scored: Bools  # a bounded sample, so that held-out scores do not grow with the corpus
    first_row: int

    def training_rows(self, task: int | None, left_out: Subfolds) -> SparseRows:
        y = self.rows.y if task is None else self.ratings[task]
        used = ~np.isnan(y)
        for subfold in (*left_out, NO_SUBFOLD) if left_out else ():
            used &= self.subfolds != subfold
        return replace(self.rows, y=np.where(used, y, 0), weight=self.rows.weight * used)

    def sum_cubes(self, left_out: Subfolds, means: Floats, deviations: Floats) -> Floats:
        """By task, of the standardised ratings."""
        z = (self.ratings - means[:, None]) / deviations[:, None]
        return np.nan_to_num(z * z * z) @ self.training_rows(None, left_out).weight

    def extremeness(self, left_out: Subfolds, means: Floats, deviations: Floats, skews: Floats) -> Moments:
        z = (self.ratings - means[:, None]) / deviations[:, None]
        target = np.nanmean(z * z - skews[:, None] * z - 1, axis=0)
        return replace(self.training_rows(None, left_out), y=target).moments()

    def unseen_rows(self, task: int) -> SparseRows:
        rows = self.training_rows(task, NOTHING)
        return replace(rows, weight=rows.weight * ~self.seen_by_prior)

    def presence(self, left_out: Subfolds, task: int | None) -> Moments:
        return self.training_rows(task, left_out).presence().moments()

    def count_holders(self, left_out: Subfolds, task: int | None, copies_too: bool) -> Floats:
        rows = self.training_rows(task, left_out)
        weight = (rows.weight > 0) * (1.0 if copies_too else self.support)
        return replace(rows, weight=weight).count_holders()

    def held_out(self, task: int, subfold: int) -> HeldOut:
        rows = self._scored_rows(task, subfold)
        return HeldOut(self.first_row + rows, self.ratings[task, rows], self.rows.weight[rows])

    def scores(self, subfolds: Subfolds, weights: Floats) -> list[Scores]:
        """In a list of this one part, without intercepts."""

        def by_task(subfold: int) -> list[Floats]:
            return [
                self.rows.product(self._scored_rows(task, subfold), own) for task, own in enumerate(weights)
            ]

        return [{subfold: by_task(subfold) for subfold in subfolds}]

    def _scored_rows(self, task: int, subfold: int) -> Ints:
        return np.flatnonzero((self.subfolds == subfold) & self.scored & ~np.isnan(self.ratings[task]))


@dataclass(frozen=True)
class Dataset:
    """All that fitting may know of the corpus. Each sum over rows is made where its block is."""

    blocks: Partitions[Block]
    background: Background
    plan: Plan
    n_rows: int
    n_tasks: int
    shares_out_rows: bool  # whether each pass over the rows uses all threads, so that fits need not
    min_support: int  # the reviews that must hold a term

    @property
    def n_features(self) -> int:
        return len(self.background.vocabulary)

    def background_without(self, left_out: Subfolds) -> Background:
        """What a model that leaves out these subfolds may know."""
        is_barred = left_out and self.plan.prior_use == "final model"
        return replace(self.background, earlier=None) if is_barred else self.background

    def unseen_rows(self, task: int) -> Rows:
        """Those that the user's prior did not learn from."""
        return PartitionedRows(self.blocks, partial(Block.unseen_rows, task=task))

    def training_rows(self, task: int | None, left_out: Subfolds) -> Rows:
        return PartitionedRows(self.blocks, partial(Block.training_rows, task=task, left_out=left_out))

    def presence(self, left_out: Subfolds, task: int | None = None) -> Moments:
        """Moments of the training rows with each feature as 0 or 1."""
        return self.blocks.total(Block.presence, left_out, task)

    def extremeness(self, left_out: Subfolds, by_task: list[Design]) -> Moments:
        """Moments of the training rows with this target: z² less its straight-line fit on z, the standardised rating.

        That fit is the skewness times z, plus one. A row with several ratings gets their average.
        """
        sizes, means = np.array([(design.total_weight, design.y_mean) for design in by_task]).T
        deviations = np.sqrt([design.target_norm / design.total_weight or 1 for design in by_task])
        skews = self.blocks.total(Block.sum_cubes, left_out, means, deviations) / sizes
        return self.blocks.total(Block.extremeness, left_out, means, deviations, skews)

    def support(self, left_out: Subfolds, task: int | None = None) -> Floats:
        """How many training reviews hold each term, with the copies of a review counting as one."""
        return self.blocks.total(Block.count_holders, left_out, task, False).round(6)

    def languages(self, support: Floats) -> list[str]:
        """Those of the training reviews that have this `support`."""
        return languages_of(self.background.vocabulary, support * (support >= self.min_support))

    def reviews(self, task: int) -> Ints:
        """How many of a task's rows hold each term."""
        return self.blocks.total(Block.count_holders, NOTHING, task, True).round().astype(np.int64)

    def held_out(self, task: int, subfold: int) -> HeldOut:
        return self.blocks.total(Block.held_out, task, subfold)

    def scores(self, left_out: Subfolds, weights: Floats, intercepts: Floats) -> Scores:
        """Of the held-out rows, for tasks × features of weights. On a cluster this is one round trip."""
        parts = self.blocks.total(Block.scores, left_out, weights)
        return {
            subfold: [
                np.concatenate([part[subfold][task] for part in parts]) + intercept
                for task, intercept in enumerate(intercepts)
            ]
            for subfold in left_out
        }
