"""scikit-learn estimators over the solvers."""

from reviewclust.estimators.baselines import HardThresholdRegressor, OscarRegressor, RidgeKMeansRegressor
from reviewclust.estimators.clustered import ClusteredRegressor, ClusteredRegressorCV
from reviewclust.estimators.multitask import ClusteredMultiTaskRegressor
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
