"""A few regressions, each serving the samples that it fits best."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length, column_or_1d

from reviewclust.arrays import Floats
from reviewclust.estimators.base import MatrixRegressor
from reviewclust.estimators.validation import non_negative_each, one_of, row_weights, seed_of, whole_number
from reviewclust.optim.solvers.sample_clusters import SampleProblem, solve_sample_clusters


class SampleClusteredRegressor(MatrixRegressor):
    """Fit `n_clusters` linear predictors, and give each training sample the one that fits it best.

    Parameters
    ----------
    n_clusters : the number of predictors. With one, this is `Ridge(alpha)`.
    alpha : the ridge penalty, one number or one for each feature. A cluster pays its share of it.
    fit_intercept : whether to fit an unpenalised intercept for each cluster.
    solver : "pg" is projected gradient refined by alternating minimisation; "am" is the latter alone.
    n_init : the number of random starts.
    random_state : seeds the starts. None is seed 0.

    Attributes
    ----------
    coef_, intercept_ : one row and one number a cluster, in increasing order of mean prediction.
    labels_ : each training sample's cluster.
    shares_ : each cluster's share of the training samples. A cluster that ended empty has 0.
    objective_ : the objective reached.
    """

    def __init__(
        self,
        n_clusters: int = 2,
        alpha: float | ArrayLike = 1.0,
        fit_intercept: bool = True,
        solver: str = "pg",
        *,
        n_init: int = 10,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.solver = solver
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to a dense or sparse matrix. A sample weight of k counts its row k times."""
        rows = self._training_rows(X, y, sample_weight)
        penalty = non_negative_each("alpha", self.alpha, self.n_features_in_, "feature")
        problem = SampleProblem(rows.X, rows.y, rows.weight, penalty, rows.fit_intercept)
        fit = solve_sample_clusters(
            problem,
            whole_number("n_clusters", self.n_clusters),
            whole_number("n_init", self.n_init),
            seed_of(self.random_state),
            gradient=one_of("solver", self.solver, ("pg", "am")) == "pg",
        )
        order = np.argsort(fit.predictors[:, -1], kind="stable")
        self.coef_ = fit.predictors[order, :-1]
        self.intercept_ = problem.intercepts(fit.predictors[order]) + rows.shift(self.coef_)
        self.labels_ = np.argsort(order)[fit.labels]
        self.shares_ = np.bincount(self.labels_, rows.weight, len(order)) / rows.weight.sum()
        self.objective_ = fit.objective
        return self

    def predict_all(self, X: Any) -> Floats:
        """Every cluster's answer: one column a cluster."""
        return super().predict(X)

    def predict(self, X: Any) -> Floats:
        """The mean of the answers, weighted by `shares_`, since a new sample's cluster is not known."""
        return self.predict_all(X) @ self.shares_

    def best_of_q_error(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The mean squared error if the true y picks each sample's answer. No prediction can do that."""
        answers, target = self.predict_all(X), column_or_1d(y, dtype=np.float64)
        check_consistent_length(answers, target)
        errors = ((answers - target[:, None]) ** 2).min(axis=1)
        return float(np.average(errors, weights=row_weights(sample_weight, len(target))))
