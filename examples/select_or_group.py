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
    "grouped": (ClusteredRegressor(), {"n_groups": [2, 3, 5, 10]}),
}


def measure(kind, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1120, 100))
    y = X @ TRUTHS[kind](rng) + rng.normal(size=len(X))
    result = {"truth": kind}
    for name, (model, grid) in MODELS.items():
        search = GridSearchCV(model, {"alpha": [0.1, 1, 10], **grid}, cv=3).fit(X[:120], y[:120])
        result[name] = np.mean((search.predict(X[120:]) - y[120:]) ** 2)
    return result


def main(draws=5, kinds=tuple(TRUTHS)):
    results = pd.DataFrame(measure(kind, seed) for kind in kinds for seed in range(draws))
    print(results.groupby("truth").mean().round(2).to_string())
    return results


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
