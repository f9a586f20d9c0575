"""Clustered multitask regression: the weights of K tasks are drawn towards Q shared centres.

With c the mean weights of a task's cluster, m the mean of all, and norms weighted by the penalty, it minimises

    Σ over tasks of  ‖y − Xw − b‖² + ‖w − c‖²/within + ‖c − m‖²/between + ‖m‖²/overall

Where the losses have centres of their own, w in the penalties is a task's departure from its own.
Given the weights, the best clusters are k-means. Given the clusters, the problem is quadratic.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.loss import RidgeLoss, made_positive
from reviewclust.optim.solution import Solution
from reviewclust.optim.solvers.ridge import conjugate_gradients

# A trial move costs a solve, so moves get a budget, counted in weights solved for.
MOVE_BUDGET = 200_000
MOST_MOVES = 200
SEARCH_TOLERANCE = 1e-3
KMEANS_STARTS = 30


@dataclass(frozen=True, kw_only=True)
class MultitaskSolution(Solution):
    """Task k has `weights[k]`, drawn towards its loss's centre plus `centres[labels[k]]`."""

    centres: Floats
    labels: Ints
    pull: float


def solve_multitask(
    losses: Sequence[RidgeLoss],
    n_clusters: int,
    pull: float,
    start: Floats | None = None,
    seed: int = 0,
    tolerance: float = 1e-8,
    *,
    kinship: float = 0.5,
) -> MultitaskSolution:
    """Fit one loss a task; all have the same penalty. `start` is the separate ridges, or an earlier answer.

    A `pull` of 0 gives separate ridges, and a large one gives each cluster one vector. `kinship`, from 0 to
    below 1, is how alike the centres are expected to be. One cluster and a large pull give the pooled ridge.
    """
    origins, problem = np.array([loss.centre for loss in losses]), _Problem(losses, pull, kinship)
    first = None if start is None else start - origins
    if 1 < n_clusters < len(losses):
        found = _search(problem, n_clusters, first, seed, tolerance)
    else:
        found = problem.solve(np.arange(len(losses)) % n_clusters, first, tolerance)
    return replace(found, weights=found.weights + origins)


def _search(
    problem: _Problem, n_clusters: int, start: Floats | None, seed: int, tolerance: float
) -> MultitaskSolution:
    rough = max(tolerance, SEARCH_TOLERANCE)
    # Tasks with few rows are shrunk most, so k-means on separate ridges can sort tasks by size.
    # The directions in which tasks leave a common centre do not have that fault.
    common = problem.solve(np.zeros(len(problem.designs), np.int64), start, 10 * rough)
    departures = problem.gram(common.weights - common.centres)
    lengths = np.sqrt(departures.diagonal()) + 1e-150
    cosines = departures / np.outer(lengths, lengths)
    grams = [cosines, departures if start is None else problem.gram(start)]
    partitions = np.unique([cluster_vectors(gram, n_clusters, seed) for gram in grams], axis=0)
    best = min(
        (problem.solve(labels, common.weights, rough) for labels in partitions), key=lambda fit: fit.objective
    )
    best = _move_tasks(problem, best, cosines, rough)
    return best if tolerance == rough else problem.solve(best.labels, best.weights, tolerance)


def task_loss(loss: RidgeLoss, solution: MultitaskSolution, task: int) -> RidgeLoss:
    """‖y − Xw − b‖² + (1 + pull) Σⱼ αⱼ(wⱼ − centreⱼ)², whose minimiser is `solution.weights[task]`."""
    centre = loss.centre + solution.centres[solution.labels[task]]
    return RidgeLoss(loss.design, (1 + solution.pull) * loss.penalty, centre)


def task_precision(labels: Ints, pull: float, kinship: float) -> Floats:
    """P, such that the penalty is Σⱼ αⱼ wⱼᵀPwⱼ, where wⱼ holds feature j's weight in every task.

    For clusters of equal size P⁻¹ is a correlation matrix: pull/(1 + pull) inside a cluster, and `kinship`
    times that across. Its diagonal is 1 at any pull, so the penalty that suits separate ridges still suits.
    """
    n_tasks, within = len(labels), 1 / (1 + pull)
    between = within + pull * within * (1 - kinship) * n_tasks / (labels.max() + 1)
    overall = between + pull * within * kinship * n_tasks
    means = averaging(labels)
    return (np.eye(n_tasks) - means) / within + (means - 1 / n_tasks) / between + 1 / n_tasks / overall


class _Problem:
    def __init__(self, losses: Sequence[RidgeLoss], pull: float, kinship: float) -> None:
        self.designs = [loss.design for loss in losses]
        self.penalty, self.pull, self.kinship = losses[0].penalty, pull, kinship
        # The unknowns are departures from the losses' centres, so each loss is expanded there.
        values, gradients = zip(*(loss.value_and_gradient(loss.centre) for loss in losses), strict=True)
        self.correlations, self.target_norm = -np.array(gradients) / 2, sum(values)
        self.sizes = np.array([design.total_weight for design in self.designs])
        self.column_norms = sum(design.column_norms for design in self.designs) / self.sizes.sum()

    def gram(self, weights: Floats) -> Floats:
        """Inner products of the tasks' departures from their mean, in the penalty's metric."""
        centred = weights - weights.mean(axis=0)
        return (centred * self.penalty) @ centred.T

    def solve(self, labels: Ints, start: Floats | None, tolerance: float) -> MultitaskSolution:
        """The best weights for these clusters, by conjugate gradients."""
        # In this mix of tasks the penalty is diagonal, so a strong pull does not slow the iteration.
        precision, roots = task_precision(labels, self.pull, self.kinship), np.sqrt(self.sizes)
        rates, axes = np.linalg.eigh(precision / np.outer(roots, roots))
        stiffness = np.outer(rates, self.penalty)
        scale = 1 / np.sqrt(made_positive(stiffness + self.column_norms))
        # A rough answer needs only half the bytes, and moving those is much of a step.
        floats: Any = np.float32 if tolerance >= SEARCH_TOLERANCE / 10 else np.float64
        stiffness, scale, mix = (
            each.astype(floats) for each in (stiffness * scale**2, scale, axes / roots[:, None])
        )

        def product(point: Floats) -> Floats:
            weights = mix @ (scale * point)
            for row, design in zip(weights, self.designs, strict=True):
                row[:] = design.gram_product(row)
            found = mix.T @ weights
            found *= scale
            found += np.multiply(stiffness, point, out=weights)
            return found

        right = (scale * (mix.T @ self.correlations)).astype(floats)
        point, residual = np.zeros_like(right), right.copy()
        if start is not None and right.any():
            point[:] = (axes.T * roots) @ start / scale
            residual -= product(point)
        conjugate_gradients(product, np.copy, point, residual, tolerance**2 * float(np.vdot(right, right)))
        weights = (mix @ (scale * point)).astype(np.float64)
        # The penalty's gradient on a task points from its centre to its weights.
        to_centre = np.eye(len(labels)) - precision / (1 + self.pull)
        return MultitaskSolution(
            weights=weights,
            objective=self.target_norm - float(np.sum(point * (right + residual), dtype=np.float64)),
            centres=to_centre[np.unique(labels, return_index=True)[1]] @ weights,
            labels=labels,
            pull=self.pull,
        )


def _move_tasks(
    problem: _Problem, best: MultitaskSolution, gram: Floats, tolerance: float
) -> MultitaskSolution:
    """Try moving one task at a time, likeliest first, and solve each trial afresh.

    k-means on the fitted weights would change nothing: each task has been drawn to the centre it was given.
    """
    tried = {best.labels.tobytes()}
    for _ in range(min(MOST_MOVES, MOVE_BUDGET // best.weights.size)):
        gains = move_gains(gram, best.labels)
        for move in np.argsort(-gains, axis=None)[: min(np.isfinite(gains).sum(), len(gram))]:
            task, cluster = np.unravel_index(move, gains.shape)
            labels = in_order_of_appearance(np.where(np.arange(len(gram)) == task, cluster, best.labels))
            if labels.tobytes() not in tried:
                break
        else:
            break
        tried.add(labels.tobytes())
        trial = problem.solve(labels, best.weights, tolerance)
        if trial.objective < best.objective - 1e-9 * problem.target_norm:
            best = trial
    return best


# k-means on a few long vectors, known only by their inner products


def cluster_vectors(gram: Floats, n_clusters: int, seed: int) -> Ints:
    """The best of several descents by single moves. No cluster is empty."""
    rng = np.random.default_rng(seed)
    found = [_settle(gram, rng.permutation(len(gram)) % n_clusters) for _ in range(KMEANS_STARTS)]
    return max(found, key=lambda labels: float(np.vdot(gram, averaging(labels))))


def averaging(labels: Ints) -> Floats:
    """The matrix that replaces each vector by the mean of its cluster."""
    together = labels[:, None] == labels
    return together / together.sum(axis=1)


def move_gains(gram: Floats, labels: Ints) -> Floats:
    """The fall in squared error if a vector moved to a cluster; −∞ if it is there, or is alone."""
    members = np.eye(labels.max() + 1)[labels]
    sizes = members.sum(axis=0)
    inner = gram @ members / sizes
    distances = gram.diagonal()[:, None] - 2 * inner + (members * inner).sum(axis=0) / sizes
    own = sizes[labels]
    saved = (members * distances).sum(axis=1) * own / np.maximum(own - 1, 1)
    gains = saved[:, None] - distances * sizes / (sizes + 1)
    return np.where((members == 0) & (own > 1)[:, None], gains, -np.inf)


def in_order_of_appearance(labels: Ints) -> Ints:
    """The same partition, numbered so that equal partitions have equal labels."""
    _, first, position = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[position]


def _settle(gram: Floats, labels: Ints) -> Ints:
    while (gains := move_gains(gram, labels)).max() > 1e-12 * gram.trace():
        vector, cluster = np.unravel_index(gains.argmax(), gains.shape)
        labels[vector] = cluster
    return in_order_of_appearance(labels)
