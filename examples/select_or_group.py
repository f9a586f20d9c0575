"""Selecting features against grouping them, when few features matter and when all do.

python examples/select_or_group.py [DRAWS]
"""

import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV

from reviewclust import ClusteredRegressor, HardThresholdRegressor

TRUTHS = {
    "10 of 100 matter": lambda rng: rng.normal(0, 3, 100) * (np.arange(100) < 10),
    "all matter, 3 levels": lambda rng: rng.choice([-1.0, 0.5, 1.5], 100),
}
MODELS = {
    "ridge": (Ridge(), {}),
    "selected": (HardThresholdRegressor(), {"max_nonzero": [5, 10, 30, 100]}),
    "grouped": (ClusteredRegressor(), {"n_groups": [3, 5, 10]}),
}


def measure(kind, seed, names):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1120, 100))
    y = X @ TRUTHS[kind](rng) + rng.normal(size=len(X))
    result = {"truth": kind}
    for name in names:
        model, grid = MODELS[name]
        search = GridSearchCV(model, {"alpha": [0.1, 3], **grid}, cv=3).fit(X[:120], y[:120])
        result[name] = np.mean((search.predict(X[120:]) - y[120:]) ** 2)
    return result


def main(draws=3, names=tuple(MODELS)):
    results = pd.DataFrame(measure(kind, seed, names) for kind in TRUTHS for seed in range(draws))
    print(results.groupby("truth").mean().round(2).to_string())
    return results


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
