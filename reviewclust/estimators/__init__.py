"""scikit-learn estimators over the solvers."""

from reviewclust.estimators.clustered import ClusteredRegressor
from reviewclust.estimators.oscar import OscarRegressor
from reviewclust.estimators.ridge_kmeans import RidgeKMeansRegressor

__all__ = ["ClusteredRegressor", "OscarRegressor", "RidgeKMeansRegressor"]
