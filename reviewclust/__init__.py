"""Predict ratings from review text with a handful of shared word weights."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from reviewclust.errors import InputError as InputError
    from reviewclust.estimators import ClusteredMultiTaskRegressor as ClusteredMultiTaskRegressor
    from reviewclust.estimators import ClusteredRegressor as ClusteredRegressor
    from reviewclust.estimators import ClusteredRegressorCV as ClusteredRegressorCV
    from reviewclust.estimators import HardThresholdRegressor as HardThresholdRegressor
    from reviewclust.estimators import OscarRegressor as OscarRegressor
    from reviewclust.estimators import RidgeKMeansRegressor as RidgeKMeansRegressor
    from reviewclust.estimators import SampleClusteredRegressor as SampleClusteredRegressor
    from reviewclust.regressor import ReviewRegressor as ReviewRegressor

# Imported on first use, so that the command line starts without scikit-learn.
_HOMES = {
    "ClusteredMultiTaskRegressor": "estimators",
    "ClusteredRegressor": "estimators",
    "ClusteredRegressorCV": "estimators",
    "HardThresholdRegressor": "estimators",
    "InputError": "errors",
    "OscarRegressor": "estimators",
    "ReviewRegressor": "regressor",
    "RidgeKMeansRegressor": "estimators",
    "SampleClusteredRegressor": "estimators",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
