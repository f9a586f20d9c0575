"""Each method as a path of settings, and a way to fit it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.default.path import solve_path
from reviewclust.optim.loss import RidgeLoss
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.training_set import ALPHAS, RIDGE_TOLERANCE, TrainingSet

GROUP_COUNTS = (2, 3, 5, 7, 10, 15)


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


class Default(Method):
    """The product's own model."""

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        # Choosing terms overfits too, so a short lexicon often wants a larger penalty than ridge.
        alphas = nearby(alpha, -1, 0) if self.options.max_terms else [alpha]
        return [group_path(each, self.options.groups) for each in alphas]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        max_terms = self.options.max_terms
        # With a free choice of Q, more than one round changes next to nothing.
        rounds = 8 if max_terms else 3 if self.options.groups else 1
        found = solve_path(
            loss, ridge, group_counts(path), rounds, max_nonzero=max_terms, tolerance=RIDGE_TOLERANCE
        )
        return (grouping.weights for grouping in found)


def group_path(alpha: float, asked: int | None) -> tuple[Setting, ...]:
    """Every count is fitted even if the user fixed one, for the report's plot."""
    return tuple(Setting(alpha, count) for count in sorted({*GROUP_COUNTS, asked or GROUP_COUNTS[0]}))


def group_counts(path: Sequence[Setting]) -> list[int]:
    return [setting.groups for setting in path if setting.groups]


def nearby(alpha: float, *offsets: int) -> list[float]:
    """Neighbours on the path of penalties, which falls."""
    places = {min(max(ALPHAS.index(alpha) + offset, 0), len(ALPHAS) - 1) for offset in offsets}
    return [ALPHAS[place] for place in sorted(places)]
