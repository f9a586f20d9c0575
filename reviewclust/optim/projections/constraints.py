"""Sets of allowed weights, each known to the solvers only by its projection."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.projections.constrained_kmeans import best_runs, sparse_kmeans_1d
from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.optim.solution import Grouping


class Constraint(Protocol):
    """A set of arrays of any one shape.

    A metric is a positive diagonal m, under which distance is Σ mⱼ(wⱼ − pointⱼ)². Pass one only
    if `takes_metric` is true: other constraints have no exact projection under it, and refuse it.
    """

    takes_metric: ClassVar[bool]

    def project(self, point: Floats, metric: Floats | None = None) -> Floats:
        """The nearest member of the set."""


@dataclass(frozen=True)
class GroupingConstraint(ABC):
    """A `Constraint` on vectors whose entries share at most `n_groups` levels."""

    n_groups: int
    takes_metric: ClassVar[bool] = False

    @abstractmethod
    def partition(self, point: Floats, metric: Floats | None = None) -> Grouping:
        """The nearest member of the set, as ranked groups."""

    def project(self, point: Floats, metric: Floats | None = None) -> Floats:
        return self.partition(point, metric).weights


def refuse_metric(constraint: Constraint, metric: Floats | None) -> None:
    if metric is not None:
        raise ValueError(f"{type(constraint).__name__} has no exact projection under a metric")


@dataclass(frozen=True)
class Clustered(GroupingConstraint):
    """At most `n_groups` distinct values."""

    takes_metric: ClassVar[bool] = True

    def partition(self, point: Floats, metric: Floats | None = None) -> Grouping:
        return kmeans_1d(point, self.n_groups, metric)


@dataclass(frozen=True)
class SparseClustered(GroupingConstraint):
    """At most `max_nonzero` non-zero weights, with at most `n_groups` distinct values. Zeros are LEFT_OUT."""

    max_nonzero: int

    def partition(self, point: Floats, metric: Floats | None = None) -> Grouping:
        refuse_metric(self, metric)
        return sparse_kmeans_1d(point, self.n_groups, self.max_nonzero)


@dataclass(frozen=True)
class SizedConstraint(GroupingConstraint):
    """Every group that is used holds from `least` to `most` features. Two groups may have the same level."""

    least: int
    most: int

    def fits(self, n_features: int) -> bool:
        return min(self.n_groups, n_features // self.least) * self.most >= n_features


@dataclass(frozen=True)
class BoundedSizes(SizedConstraint):
    """Groups of any features. Swapping two entries keeps the sizes, so the best groups are sorted runs."""

    def partition(self, point: Floats, metric: Floats | None = None) -> Grouping:
        refuse_metric(self, metric)
        order = np.argsort(point, kind="stable")
        runs = best_runs(point[order], np.ones(len(point)), self.n_groups, self.least, self.most)
        labels = np.empty_like(runs.labels)
        labels[order] = runs.labels
        return Grouping(labels, runs.levels).ranked()


@dataclass(frozen=True)
class Bands(SizedConstraint):
    """Each group is one run of neighbouring features."""

    takes_metric: ClassVar[bool] = True

    def partition(self, point: Floats, metric: Floats | None = None) -> Grouping:
        masses = np.ones(len(point)) if metric is None else metric
        return best_runs(point, masses, self.n_groups, self.least, self.most).ranked()


@dataclass(frozen=True)
class Sparse:
    """At most `max_nonzero` non-zero weights."""

    max_nonzero: int
    takes_metric: ClassVar[bool] = True

    def project(self, point: Floats, metric: Floats | None = None) -> Floats:
        cost = point**2 if metric is None else metric * point**2
        kept = np.argpartition(-cost, min(self.max_nonzero, len(point)) - 1)[: self.max_nonzero]
        projected = np.zeros(len(point))
        projected[kept] = point[kept]
        return projected
