"""What a method is to the tuner, and the published methods that the product's own is compared with."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.multitask.solver import solve_multitask
from reviewclust.optim.projections.constraints import Clustered
from reviewclust.optim.projections.kmeans import kmeans_path
from reviewclust.optim.solvers.hard_threshold import solve_hard_threshold
from reviewclust.optim.solvers.oscar import solve_oscar, vanishing_strength
from reviewclust.optim.solvers.published import solve_published
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.training_set import RIDGE_TOLERANCE, TrainingSet

GROUP_COUNTS = (2, 3, 5, 7, 10, 15)
GRID_POINTS = 4000
IHT_TERMS = 1000
POOLING_PULL = 1e6
# Each strength, and the duality gap by which its held-out error has settled. The weakest changes the
# objective so little that, at the others' gap, the ridge weights would pass for its answer.
OSCAR_GAPS = {1e-4: 0.004, 1e-3: 0.02, 5e-3: 0.02, 2.5e-2: 0.02}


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

    def neighbours(self, best: Setting, alpha: float, n_rows: int) -> list[Setting]:
        """For a method whose fits are slow, the settings that are worth trying only while this one is the best."""
        return []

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

    def intercepts(self, training: TrainingSet, weights: Floats) -> Floats:
        return np.array(
            [design.intercept(row) for design, row in zip(training.designs, weights, strict=True)]
        )

    def prepare_refit(self, training: TrainingSet, setting: Setting) -> None:
        """The part of the fit to all rows that can be done beside the folds' fits, before the last choice."""
        training.ridge(setting.alpha)

    def refit(self, training: TrainingSet, setting: Setting) -> Refit:
        return Refit(next(self.fit(training, [setting])), np.zeros(self.n_tasks, int))

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        return [ridge]


def group_path(alpha: float, asked: int | None) -> tuple[Setting, ...]:
    """Every count is fitted even if the user fixed one, for the report's plot."""
    return tuple(Setting(alpha, count) for count in sorted({*GROUP_COUNTS, asked or GROUP_COUNTS[0]}))


def group_counts(path: Sequence[Setting]) -> list[int]:
    return [setting.groups for setting in path if setting.groups]


def on_grid(weights: Floats) -> Floats:
    """Many weights are rounded finely first: k-means then has far fewer values, and finds as good groups."""
    step = np.ptp(weights) / GRID_POINTS
    return np.round(weights / step) * step if len(weights) > GRID_POINTS and step else weights


def nearby(alpha: float, *halvings: int) -> list[float]:
    """The penalty, halved so many times; doubled for -1."""
    return [alpha / 2**count for count in halvings]


class Ridge(Method):
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(alpha),)]


class Grouped(Method):
    """LSK, PG, CG or CGPG, by name."""

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [group_path(alpha, self.options.groups)]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        if self.name == "lsk":
            return (grouping.weights for grouping in kmeans_path(on_grid(ridge), group_counts(path)))
        return (
            solve_published(self.name, loss, Clustered(count), ridge, pg_steps=20, cg_steps=10).weights
            for count in group_counts(path)
        )


class Oscar(Method):
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(alpha, strength=min(OSCAR_GAPS)),)]

    def neighbours(self, best: Setting, alpha: float, n_rows: int) -> list[Setting]:
        assert best.strength
        stronger = min((each for each in OSCAR_GAPS if each > best.strength), default=best.strength)
        # Its norm shrinks too, so less ridge may do.
        return [Setting(each, strength=stronger) for each in nearby(alpha, 0, 1)]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        strength = path[0].strength
        assert strength
        # The largest weight is penalised twice as hard as the smallest.
        l2 = 1 / len(ridge)
        l1 = vanishing_strength(loss, 1, l2) * strength
        return [
            solve_oscar(loss, l1, l1 * l2, ridge, tolerance=OSCAR_GAPS[strength], exact_ties=False).weights
        ]


class HardThreshold(Method):
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(each),) for each in nearby(alpha, -1, 0)]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        return [
            solve_hard_threshold(
                loss, self.options.max_terms or IHT_TERMS, ridge, tolerance=RIDGE_TOLERANCE
            ).weights
        ]


class PooledRidge(Method):
    """One weight vector for all tasks; each keeps its own intercept and curve."""

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(each),) for each in nearby(alpha, -1, 0, 1)]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterator[Floats]:
        yield solve_multitask(
            training.losses(path[0].alpha), 1, POOLING_PULL, tolerance=RIDGE_TOLERANCE
        ).weights
