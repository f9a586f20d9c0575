"""Predict ratings from review text with a handful of shared word weights."""

from importlib import import_module
from typing import Any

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
    return __all__
