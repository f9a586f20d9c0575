"""What the estimators share: validation, the intercept, prediction and sums by group."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from reviewclust.arrays import Floats
from reviewclust.estimators.validation import TrainingRows, non_negative_each
from reviewclust.optim.data.rows import membership
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solution import Solution

MATRIX_RULES: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


class MatrixRegressor(RegressorMixin, BaseEstimator):
    """One or more linear models on a dense or sparse matrix.

    No estimator may be a dataclass: Dask copies and hashes those by their fields, and so loses what was fitted.
    """

    coef_: Floats
    intercept_: Any
    fit_intercept: bool

    def predict(self, X: Any) -> Floats:
        return self._checked(X) @ self.coef_.T + self.intercept_

    def _training_rows(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None) -> TrainingRows:
        X, target = validate_data(self, X, y, y_numeric=True, **MATRIX_RULES)
        return TrainingRows.of(X, target, sample_weight, self.fit_intercept)

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self, "coef_")
        return validate_data(self, X, reset=False, **MATRIX_RULES)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LinearRegressor(MatrixRegressor, ABC):
    """A linear model fitted on the ridge loss. Subclasses supply `_solve`."""

    alpha: float | ArrayLike

    @abstractmethod
    def _solve(self, loss: RidgeLoss) -> Solution: ...

    def _keep(self, solution: Solution) -> None:
        """Set the fitted attributes, other than the intercept."""
        self.coef_, self.objective_ = solution.weights, max(solution.objective, 0.0)

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to a dense or sparse matrix. A sample weight of k counts its row k times."""
        rows = self._training_rows(X, y, sample_weight)
        penalty = non_negative_each("alpha", self.alpha, self.n_features_in_, "feature")
        return self._fit_loss(rows, RidgeLoss(rows.design(), penalty))

    def _fit_loss(self, rows: TrainingRows, loss: RidgeLoss) -> Self:
        self._keep(self._solve(loss))
        self.intercept_ = float(loss.design.intercept(self.coef_) + rows.shift(self.coef_))
        return self


class GroupedRegressor(ClassNamePrefixFeaturesOutMixin, TransformerMixin, LinearRegressor):
    """A linear model whose weights share a few levels."""

    def _keep(self, solution: Solution) -> None:
        super()._keep(solution)
        assert solution.grouping is not None
        self.labels_, self.levels_ = solution.grouping.labels, solution.grouping.levels

    def transform(self, X: Any) -> Any:
        """Sum the features of each group: one column for each of `levels_`, sparse if X is."""
        return self._checked(X) @ membership(self.labels_, len(self.levels_))

    @property
    def _n_features_out(self) -> int:
        return len(self.levels_)
