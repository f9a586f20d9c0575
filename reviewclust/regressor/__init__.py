"""The whole text pipeline as one scikit-learn estimator."""

from reviewclust.regressor.estimator import ReviewRegressor

__all__ = ["ReviewRegressor"]
