"""Each method as a path of settings, and a way to fit it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.loss import RidgeLoss
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.training_set import TrainingSet

GROUP_COUNTS = (2, 3, 5, 7, 10, 15)


@dataclass(frozen=True)
class Setting:
    alpha: float
    groups: int | None = None
    terms: int | None = None  # the most that may have a weight
    strength: float | None = None  # OSCAR's, as a share of the strength that zeroes every weight
    task_clusters: int | None = None
    task_pull: float | None = None
    task_kinship: float | None = None


@dataclass(frozen=True)
class Refit:
    """A method fitted to every row. Arrays are tasks × terms."""

    weights: Floats
    task_clusters: Ints
    unrounded: Floats | None = None  # the product's own weights before they were grouped


@dataclass(frozen=True)
class Method(ABC):
    name: str
    options: TrainingOptions
    n_tasks: int

    @abstractmethod
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        """The settings to try, given ridge's best penalty. Those of one path are fitted together."""

    def next_path(self, chosen: Setting, n_rows: int) -> tuple[Setting, ...]:
        """For a method tuned in stages, the settings to try once this one is chosen. Empty after the last."""
        return ()

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterator[Floats]:
        """Tasks × terms for each setting. Unless a method says otherwise, tasks are fitted apart."""
        alpha = path[0].alpha
        tasks = [
            self.fit_task(*task, path)
            for task in zip(training.losses(alpha), training.ridge(alpha), strict=True)
        ]
        return (np.array(weights) for weights in zip(*tasks, strict=True))

    def refit(self, training: TrainingSet, setting: Setting) -> Refit:
        return Refit(next(self.fit(training, [setting])), np.zeros(self.n_tasks, int))

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        return [ridge]


def group_path(alpha: float, asked: int | None) -> tuple[Setting, ...]:
    """Every count is fitted even if the user fixed one, for the report's plot."""
    return tuple(Setting(alpha, count) for count in sorted({*GROUP_COUNTS, asked or GROUP_COUNTS[0]}))


def group_counts(path: Sequence[Setting]) -> list[int]:
    return [setting.groups for setting in path if setting.groups]


def nearby(alpha: float, *halvings: int) -> list[float]:
    """The penalty, halved so many times; doubled for -1."""
    return [alpha / 2**count for count in halvings]
