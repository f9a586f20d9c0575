"""What a method is to the tuner, and the published methods that the product's own is compared with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.multitask import solve_multitask
from reviewclust.optim.projections.constraints import Clustered
from reviewclust.optim.projections.kmeans import kmeans_path
from reviewclust.optim.solvers.hard_threshold import solve_hard_threshold
from reviewclust.optim.solvers.oscar import solve_oscar, vanishing_strength
from reviewclust.optim.solvers.published import solve_published
from reviewclust.selection.dataset import Dataset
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


# A stage of tuning names the settings worth trying, given the one it starts from and its best so far, if any.
Stage = Callable[[Setting, Setting | None], list[Setting]]


class Method:
    """Ridge regression, unless a subclass says otherwise. Weights are tasks × the training set's terms."""

    def __init__(self, name: str, options: TrainingOptions, dataset: Dataset) -> None:
        self.name, self.options, self.dataset = name, options, dataset

    def stages(self) -> list[Stage]:
        """The first starts from ridge's best penalty, and each other from the choice of the one before."""
        return [self.candidates]

    def candidates(self, start: Setting, best: Setting | None) -> list[Setting]:
        return [start]

    def group_counts(self, start: Setting, best: Setting | None) -> list[Setting]:
        """Every count is fitted even if the user fixed one, for the report's plot."""
        counts = sorted({*GROUP_COUNTS, self.options.groups or GROUP_COUNTS[0]})
        return [replace(start, groups=count) for count in counts]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterable[Floats]:
        """The weights of each setting. Those of a path differ only in their groups."""
        return [training.ridge(path[0].alpha)]

    def intercepts(self, training: TrainingSet, weights: Floats) -> Floats:
        tasks = zip(training.designs, weights, strict=True)
        return np.array([design.intercept(own) for design, own in tasks])


def by_setting(tasks: Iterable[Iterable[Floats]]) -> Iterable[Floats]:
    """From each task's weights at every setting, to each setting's weights in every task."""
    return map(np.array, zip(*tasks, strict=True))


def counts_of(path: Sequence[Setting]) -> list[int]:
    return [setting.groups for setting in path if setting.groups]


def on_grid(weights: Floats) -> Floats:
    """Many weights are rounded finely first: k-means then has far fewer values, and finds as good groups."""
    step = np.ptp(weights) / GRID_POINTS
    return np.round(weights / step) * step if len(weights) > GRID_POINTS and step else weights


def _ridges(training: TrainingSet, alpha: float) -> Iterable[tuple[RidgeLoss, Floats]]:
    """By task, the loss and its minimiser."""
    return zip(training.losses(alpha), training.ridge(alpha), strict=True)


class Grouped(Method):
    """LSK, PG, CG or CGPG, by name."""

    def stages(self) -> list[Stage]:
        return [self.group_counts]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterable[Floats]:
        return by_setting(self._fit_task(*task, counts_of(path)) for task in _ridges(training, path[0].alpha))

    def _fit_task(self, loss: RidgeLoss, ridge: Floats, counts: list[int]) -> Iterable[Floats]:
        if self.name == "lsk":
            return (grouping.weights for grouping in kmeans_path(on_grid(ridge), counts))
        return (
            solve_published(self.name, loss, Clustered(count), ridge, pg_steps=20, cg_steps=10).weights
            for count in counts
        )


class Oscar(Method):
    def candidates(self, start: Setting, best: Setting | None) -> list[Setting]:
        """Fits are slow, so a strength is tried only while the one below it is the best."""
        if not (best and best.strength):
            return [replace(start, strength=min(OSCAR_GAPS))]
        stronger = min((each for each in OSCAR_GAPS if each > best.strength), default=best.strength)
        # Its norm shrinks too, so less ridge may do.
        return [Setting(start.alpha * factor, strength=stronger) for factor in (1, 0.5)]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterable[Floats]:
        strength, tasks = path[0].strength or 0, []
        for loss, ridge in _ridges(training, path[0].alpha):
            l2 = 1 / len(ridge)  # the largest weight is penalised twice as hard as the smallest
            l1, gap = vanishing_strength(loss, 1, l2) * strength, OSCAR_GAPS[strength]
            tasks.append(solve_oscar(loss, l1, l1 * l2, ridge, tolerance=gap, exact_ties=False).weights)
        return [np.array(tasks)]


class HardThreshold(Method):
    def candidates(self, start: Setting, best: Setting | None) -> list[Setting]:
        return [Setting(start.alpha * factor) for factor in (2, 1)]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterable[Floats]:
        size = self.options.max_terms or IHT_TERMS
        return by_setting(
            [solve_hard_threshold(loss, size, ridge, tolerance=RIDGE_TOLERANCE).weights]
            for loss, ridge in _ridges(training, path[0].alpha)
        )


class PooledRidge(Method):
    """One weight vector for all tasks; each keeps its own intercept and curve."""

    def candidates(self, start: Setting, best: Setting | None) -> list[Setting]:
        return [Setting(start.alpha * factor) for factor in (2, 1, 0.5)]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterable[Floats]:
        losses = training.losses(path[0].alpha)
        return [solve_multitask(losses, 1, POOLING_PULL, tolerance=RIDGE_TOLERANCE).weights]
