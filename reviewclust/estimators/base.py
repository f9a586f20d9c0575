"""What the estimators share: validation, sample weights, the intercept, prediction and sums by group."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from reviewclust.arrays import Floats
from reviewclust.errors import InputError
from reviewclust.estimators.parameters import non_negative_each, one_of
from reviewclust.optim.design import Design
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.rows import membership

MATRIX_RULES: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


class LinearRegressor(RegressorMixin, BaseEstimator, ABC):
    """A linear model fitted on the ridge loss. Subclasses supply `_solve`."""

    alpha: float | ArrayLike
    fit_intercept: bool

    @abstractmethod
    def _solve(self, loss: RidgeLoss) -> Floats:
        """Return the weights, and set `objective_` and any other fitted attributes."""

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to a dense or sparse matrix. A sample weight of k counts its row k times."""
        X, target = validate_data(self, X, y, y_numeric=True, **MATRIX_RULES)
        target = target.astype(np.float64)
        penalty = non_negative_each("alpha", self.alpha, X.shape[1], "feature")
        fit_intercept = one_of("fit_intercept", self.fit_intercept, (True, False))
        weight = non_negative_each(
            "sample_weight", 1 if sample_weight is None else sample_weight, len(target), "row"
        )
        if not weight.any():
            raise InputError("Every sample_weight is zero. Give at least one row a positive weight.")

        # Implicit centring loses digits to a large mean, so shift what can be shifted without filling X in.
        # One real row as the origin makes a constant column exactly zero.
        x_origin, y_origin = np.zeros(X.shape[1]), 0.0
        if fit_intercept:
            y_origin = target[weight.argmax()]
            if not sparse.issparse(X):
                x_origin = X[weight.argmax()].astype(np.float64)
                X = X - x_origin
        design = Design.of(X, target - y_origin, weight, fit_intercept)
        self.coef_ = self._solve(RidgeLoss(design, penalty))
        self.intercept_ = float(design.intercept(self.coef_) + y_origin - x_origin @ self.coef_)
        return self

    def predict(self, X: Any) -> Floats:
        return self._checked(X) @ self.coef_ + self.intercept_

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self, "coef_")
        return validate_data(self, X, reset=False, **MATRIX_RULES)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class GroupedRegressor(ClassNamePrefixFeaturesOutMixin, TransformerMixin, LinearRegressor):
    """A linear model whose weights share a few levels. Subclasses supply `_group`."""

    @abstractmethod
    def _group(self, loss: RidgeLoss) -> Grouping:
        """Return the ranked groups."""

    def _solve(self, loss: RidgeLoss) -> Floats:
        grouping = self._group(loss)
        self.labels_, self.levels_ = grouping.labels, grouping.levels
        self.objective_ = max(loss.value(grouping.weights), 0.0)
        return grouping.weights

    def transform(self, X: Any) -> Any:
        """Sum the features of each group: one column for each of `levels_`, sparse if X is."""
        return self._checked(X) @ membership(self.labels_, len(self.levels_))

    @property
    def _n_features_out(self) -> int:
        return len(self.levels_)
