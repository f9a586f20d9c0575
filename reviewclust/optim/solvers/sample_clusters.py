"""Clustering of samples: Q predictors, and each row is served by one of them.

With w₍ᵢ₎ the predictor of row i, it minimises  Σᵢ (yᵢ − xᵢw₍ᵢ₎ − b₍ᵢ₎)² + (1/n) Σᵢ Σⱼ αⱼw₍ᵢ₎ⱼ².
Rows get labels, so this solver, unlike the others, needs the matrix itself.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.design import Design
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.ridge import solve_ridge

MAX_STEPS = 100
MAX_HALVINGS = 12
LLOYD_STEPS = 3


@dataclass(frozen=True)
class SampleClusters:
    """A row of `predictors` holds a cluster's weights, then its prediction at the mean of X."""

    predictors: Floats
    labels: Ints
    objective: float


class SampleProblem:
    def __init__(self, X: Any, y: Floats, weight: Floats, penalty: Floats, fit_intercept: bool) -> None:
        self.X, self.y, self.weight = X, y, weight
        self.pooled = RidgeLoss(Design.of(X, y, weight, fit_intercept), penalty)
        self.design = design = self.pooled.design
        self.penalty = np.append(penalty, 0) / design.total_weight
        self.metric = np.append(self.pooled.curvature / design.total_weight, 1)

    def answers(self, predictors: Floats) -> Floats:
        """Every predictor's answer for every row."""
        return self.X @ predictors[:, :-1].T + self.intercepts(predictors)

    def intercepts(self, predictors: Floats) -> Floats:
        return predictors[:, -1] - predictors[:, :-1] @ self.design.x_mean

    def sum_rows(self, factors: Floats) -> Floats:
        """The transpose of `answers`: for each column of factors, that mix of the centred rows."""
        totals = factors.sum(axis=0)
        sums = (self.X.T @ factors).T - np.outer(totals, self.design.x_mean)
        return np.column_stack([sums, totals * self.design.fit_intercept])

    def scored(self, predictors: Floats, labels: Ints | None = None) -> SampleClusters:
        """The objective at these labels, or at the best ones."""
        costs = (self.y[:, None] - self.answers(predictors)) ** 2 + predictors**2 @ self.penalty
        labels = costs.argmin(axis=1) if labels is None else labels
        return SampleClusters(predictors, labels, float(self.weight @ costs[np.arange(len(labels)), labels]))

    def ridge(self, weight: Floats, start: Floats | None = None) -> Floats:
        """The best predictor for the rows with these weights."""
        design = Design.of(self.X, self.y, weight, self.design.fit_intercept)
        loss = RidgeLoss(design, self.penalty[:-1] * design.total_weight)
        weights = solve_ridge(loss, None if start is None else start[:-1], tolerance=1e-6)
        return np.append(weights, design.intercept(weights) + self.design.x_mean @ weights)


def solve_sample_clusters(
    problem: SampleProblem, n_clusters: int, n_starts: int, seed: int, *, gradient: bool = True
) -> SampleClusters:
    """The best of several random starts: PG then alternating minimisation, or the latter alone."""
    rng = np.random.default_rng(seed)
    pooled = problem.ridge(problem.weight)
    error = problem.scored(pooled[None]).objective / problem.design.total_weight
    spread = np.sqrt(error / problem.metric / len(pooled))
    spread[:-1] *= problem.design.column_norms > 0
    spread[-1] *= problem.design.fit_intercept

    def random_labels(predictor: Floats) -> Ints:
        # The low digits of a random residual: equal rows share them, so a weight of k acts as k copies.
        residuals = (problem.y - problem.answers(predictor[None])[:, 0]) / np.sqrt(error or 1)
        return np.rint(100 * residuals).astype(np.int64) % n_clusters

    def run() -> SampleClusters:
        offsets = spread * rng.normal(size=(n_clusters, len(pooled)))
        if not gradient:
            return alternate(problem, problem.scored(pooled + offsets, random_labels(pooled + offsets[0])))
        # PG starts with every row near the pooled ridge, and lets the first k-means split them.
        start = problem.scored(pooled + 0.05 * offsets, np.zeros(len(problem.y), np.int64))
        return alternate(problem, descend(problem, start))

    return min((run() for _ in range(n_starts)), key=lambda fit: round(fit.objective / (error or 1), 8))


def alternate(problem: SampleProblem, fit: SampleClusters) -> SampleClusters:
    """Refit each cluster's ridge and give each row its best predictor, until no row moves."""
    for _ in range(MAX_STEPS):
        predictors, labels = fit.predictors.copy(), fit.labels
        for cluster in np.unique(labels[problem.weight > 0]):
            predictors[cluster] = problem.ridge(problem.weight * (labels == cluster), predictors[cluster])
        fit = problem.scored(predictors)
        if not problem.weight[fit.labels != labels].any():
            break
    return fit


def descend(problem: SampleProblem, fit: SampleClusters) -> SampleClusters:
    """Projected gradient on one predictor a row, with backtracking. The objective never rises."""
    step = 1.0
    for _ in range(MAX_STEPS):
        for _ in range(MAX_HALVINGS):
            trial = gradient_step(problem, fit, step)
            if trial.objective < fit.objective * (1 - 1e-4):
                break
            step /= 2
        else:
            break
        fit, step = trial, 2 * step
    return fit


def gradient_step(problem: SampleProblem, fit: SampleClusters, step: float) -> SampleClusters:
    """Step each row's own predictor, and project by Lloyd's k-means under the curvature metric.

    A stepped predictor is its cluster's plus a multiple of the row, so the n × d array is never formed.
    """
    metric, origins, clusters = problem.metric, fit.labels, np.eye(len(fit.predictors))
    pushes = step * (problem.y - problem.answers(fit.predictors)[np.arange(len(origins)), origins])
    shrunk = fit.predictors * (1 - step * problem.penalty / metric)

    def means(labels: Ints) -> Floats:
        members = clusters[labels] * problem.weight[:, None]
        sums = members.T @ clusters[origins] @ shrunk + problem.sum_rows(members * pushes[:, None]) / metric
        sizes = members.sum(axis=0)[:, None]
        return np.divide(sums, sizes, out=fit.predictors.copy(), where=sizes > 0)

    labels, centres = origins, fit.predictors
    for _ in range(LLOYD_STEPS):
        inner = ((shrunk * metric) @ centres.T)[origins] + pushes[:, None] * problem.answers(centres)
        labels = (centres**2 @ metric - 2 * inner).argmin(axis=1)
        centres = means(labels)
    return problem.scored(centres, labels)
