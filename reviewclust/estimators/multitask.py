"""Several related regressions whose weights are drawn towards a few shared centres."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin
from sklearn.metrics import r2_score
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import validate_data

from reviewclust.errors import InputError
from reviewclust.estimators.base import MATRIX_RULES, MatrixRegressor
from reviewclust.estimators.validation import (
    TrainingRows,
    non_negative,
    non_negative_each,
    row_weights,
    seed_of,
    whole_number,
)
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.multitask import solve_multitask

TARGET_RULES: dict[str, Any] = {"ensure_2d": False, "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class ClusteredMultiTaskRegressor(MultiOutputMixin, MatrixRegressor):
    """One ridge regression for each column of y, drawn towards `n_clusters` centres. NaN is a missing target.

    Parameters
    ----------
    n_clusters : the number of centres; at most one a task is used.
    alpha : the ridge penalty, one number or one for each feature.
    pull : how closely tasks keep to their centre. 0 gives separate ridges.
    fit_intercept : whether to fit an unpenalised intercept for each task.
    kinship : how alike the centres are expected to be, from 0 to below 1.
    random_state : seeds k-means. None is seed 0.

    Attributes
    ----------
    coef_, intercept_ : the linear models, one row and one number a task.
    labels_ : each task's cluster.
    cluster_centers_ : the weights that each cluster's tasks are drawn towards.
    objective_ : the objective reached.
    """

    def __init__(
        self,
        n_clusters: int = 2,
        alpha: float | ArrayLike = 1.0,
        pull: float = 10.0,
        fit_intercept: bool = True,
        *,
        kinship: float = 0.5,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.pull = pull
        self.fit_intercept = fit_intercept
        self.kinship = kinship
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit each task on the rows where its target is known."""
        X, targets = validate_data(self, X, y, validate_separately=(MATRIX_RULES, TARGET_RULES))
        check_consistent_length(X, targets)
        n_clusters, pull = whole_number("n_clusters", self.n_clusters), non_negative("pull", self.pull)
        if non_negative("kinship", self.kinship) >= 1:
            raise InputError(
                f"kinship must be below 1; got {self.kinship!r}. Use n_clusters=1 for one centre."
            )
        penalty = non_negative_each("alpha", self.alpha, X.shape[1], "feature")
        weight, tasks = row_weights(sample_weight, len(targets)), []
        for task, target in enumerate(targets.reshape(len(targets), -1).T):
            known = np.flatnonzero(~np.isnan(target) & (weight > 0))
            if not len(known):
                raise InputError(f"Column {task} of y is NaN in every row that has weight. Leave it out.")
            tasks.append(TrainingRows.of(X[known], target[known], weight[known], self.fit_intercept))
        losses = [RidgeLoss(rows.design(), penalty) for rows in tasks]
        solution = solve_multitask(
            losses, n_clusters, pull, seed=seed_of(self.random_state), tolerance=1e-11, kinship=self.kinship
        )
        intercepts = [
            loss.design.intercept(weights) + rows.shift(weights)
            for rows, loss, weights in zip(tasks, losses, solution.weights, strict=True)
        ]
        self.coef_ = solution.weights.reshape(*targets.shape[1:], -1)
        self.intercept_ = np.reshape(intercepts, targets.shape[1:])[()]
        self.labels_, self.cluster_centers_ = solution.labels, solution.centres
        self.objective_ = max(solution.objective, 0.0)
        return self

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The mean of the tasks' R² on their known targets. Tasks with fewer than two are left out."""
        predicted = self.predict(X)
        targets = check_array(y, input_name="y", **TARGET_RULES)
        check_consistent_length(predicted, targets)
        weight = row_weights(sample_weight, len(targets))
        targets, predicted = targets.reshape(len(weight), -1), predicted.reshape(len(weight), -1)
        if targets.shape != predicted.shape:
            raise InputError(f"y has {targets.shape[1]} columns; give one a task ({predicted.shape[1]}).")
        scores = [
            r2_score(targets[known, task], predicted[known, task], sample_weight=weight[known])
            for task, known in enumerate(~np.isnan(targets.T) & (weight > 0))
            if known.sum() > 1
        ]
        return float(np.mean(scores)) if scores else np.nan
