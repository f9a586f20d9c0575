"""scikit-learn estimators over the solvers."""

from reviewclust.estimators.clustered import ClusteredRegressor
from reviewclust.estimators.clustered_cv import ClusteredRegressorCV
from reviewclust.estimators.hard_threshold import HardThresholdRegressor
from reviewclust.estimators.multitask import ClusteredMultiTaskRegressor
from reviewclust.estimators.oscar import OscarRegressor
from reviewclust.estimators.ridge_kmeans import RidgeKMeansRegressor
from reviewclust.estimators.sample_clustered import SampleClusteredRegressor

__all__ = [
    "ClusteredMultiTaskRegressor",
    "ClusteredRegressor",
    "ClusteredRegressorCV",
    "HardThresholdRegressor",
    "OscarRegressor",
    "RidgeKMeansRegressor",
    "SampleClusteredRegressor",
]
