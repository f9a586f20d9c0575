"""Each method as a path of settings, and a way to fit it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.constraints import Clustered, SparseClustered
from reviewclust.optim.descent import descend_path, refine
from reviewclust.optim.hard_threshold import solve_hard_threshold
from reviewclust.optim.kmeans import kmeans_path
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.oscar import solve_oscar, vanishing_strength
from reviewclust.optim.pruning import prune, widen
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.training_set import ALPHAS, RIDGE_TOLERANCE, TrainingSet

GROUP_COUNTS = (2, 3, 5, 7, 10, 15)
IHT_TERMS = 1000
OSCAR_STRENGTHS = (1e-4, 1e-3, 5e-3, 2.5e-2)


@dataclass(frozen=True)
class Setting:
    alpha: float
    groups: int | None = None
    strength: float | None = None  # OSCAR's, as a share of the strength that zeroes every weight
    task_clusters: int | None = None
    task_pull: float | None = None
    task_kinship: float | None = None


@dataclass(frozen=True)
class Method(ABC):
    name: str
    options: TrainingOptions
    n_tasks: int

    @abstractmethod
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        """The settings to try, given ridge's best penalty. Those of one path are fitted together."""

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterator[Floats]:
        """Tasks × terms for each setting. Unless a method says otherwise, tasks are fitted apart."""
        alpha = path[0].alpha
        tasks = [
            self.fit_task(*task, path)
            for task in zip(training.losses(alpha), training.ridge(alpha), strict=True)
        ]
        return (np.array(weights) for weights in zip(*tasks, strict=True))

    def refit(self, training: TrainingSet, setting: Setting) -> tuple[Floats, Ints]:
        """The final weights, and each task's cluster."""
        return next(self.fit(training, [setting])), np.zeros(self.n_tasks, int)

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        return [ridge]


class Ridge(Method):
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(alpha),)]


class Grouped(Method):
    """A published method, by name. Every count is fitted even if the user fixed one, for the report's plot."""

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        counts = sorted({*GROUP_COUNTS, self.options.groups or GROUP_COUNTS[0]})
        return [tuple(Setting(alpha, count) for count in counts)]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        if self.name == "lsk":
            return (grouping.weights for grouping in kmeans_path(ridge, group_counts(path)))
        from reviewclust.optim.published import solve_published  # slow to import, and seldom asked for

        return (
            solve_published(self.name, loss, Clustered(count), ridge, pg_steps=20, cg_steps=10).weights
            for count in group_counts(path)
        )


class Default(Grouped):
    """The product's own model."""

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        # Choosing terms overfits too, so a short lexicon often wants a larger penalty than ridge.
        alphas = nearby(alpha, -1, 0) if self.options.max_terms else [alpha]
        return [path for each in alphas for path in Grouped.paths(self, each)]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        counts, max_terms = group_counts(path), self.options.max_terms
        if not max_terms:
            # With a free choice of Q, more than one round changes next to nothing.
            return (
                each.weights
                for each in descend_path(loss, ridge, counts, rounds=3 if self.options.groups else 1)
            )
        columns, short_loss, short_ridge = prune(loss, ridge, max_terms, RIDGE_TOLERANCE)
        pruned = (
            widen(each, columns, len(ridge))
            for each in descend_path(short_loss, short_ridge, counts, rounds=8)
        )
        projected = (
            refine(loss, SparseClustered(count, max_terms).partition(ridge), rounds=1) for count in counts
        )
        return (
            min(one.weights, other.weights, key=loss.value)
            for one, other in zip(pruned, projected, strict=True)
        )


class Oscar(Method):
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        # Its norm shrinks too, so less ridge may do.
        return [
            tuple(Setting(each, strength=strength) for strength in OSCAR_STRENGTHS)
            for each in nearby(alpha, 0, 1)
        ]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterator[Floats]:
        # The largest weight is penalised twice as hard as the smallest.
        l2 = 1 / len(ridge)
        top = vanishing_strength(loss, 1, l2)
        weights = ridge
        for setting in path:
            l1 = top * (setting.strength or 0)
            weights = solve_oscar(loss, l1, l1 * l2, weights, tolerance=1e-3).weights
            yield weights


class HardThreshold(Method):
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(each),) for each in nearby(alpha, -1, 0)]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        return [solve_hard_threshold(loss, self.options.max_terms or IHT_TERMS, ridge, RIDGE_TOLERANCE)]


def group_counts(path: Sequence[Setting]) -> list[int]:
    return [setting.groups for setting in path if setting.groups]


def nearby(alpha: float, *offsets: int) -> list[float]:
    """Neighbours on the path of penalties, which falls."""
    places = {min(max(ALPHAS.index(alpha) + offset, 0), len(ALPHAS) - 1) for offset in offsets}
    return [ALPHAS[place] for place in sorted(places)]
