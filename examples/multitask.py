"""Twelve tasks in three planted clusters, against separate ridges and one pooled ridge.

python examples/multitask.py [DRAWS]
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV

from reviewclust import ClusteredMultiTaskRegressor

FEATURES, CLUSTERS = 40, np.arange(12) % 3
ALPHAS = [0.1, 1, 10, 100]
GRIDS = {
    "separate": {"n_clusters": [1], "pull": [0]},
    "pooled": {"n_clusters": [1], "pull": [1e9]},
    "clustered": {"n_clusters": [2, 3, 4], "pull": [3, 30]},
}


def measure(rows_a_task, seed):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(3, FEATURES)) + 0.7 * rng.normal(size=FEATURES)
    truth = centres[CLUSTERS] + 0.2 * rng.normal(size=(12, FEATURES))
    X, X_new = rng.normal(size=(12 * rows_a_task, FEATURES)), rng.normal(size=(1000, FEATURES))
    Y, Y_new = (rows @ truth.T + rng.normal(size=(len(rows), 12)) for rows in (X, X_new))
    Y[np.arange(len(X))[:, None] % 12 != np.arange(12)] = np.nan  # each row belongs to one task
    result = {"rows a task": rows_a_task}
    for name, grid in GRIDS.items():
        search = GridSearchCV(ClusteredMultiTaskRegressor(), {"alpha": ALPHAS, **grid}, cv=3).fit(X, Y)
        result[name] = np.mean((search.predict(X_new) - Y_new) ** 2)
    return result | {"ARI": adjusted_rand_score(CLUSTERS, search.best_estimator_.labels_)}


def main(draws=3, sizes=(15, 60)):
    results = pd.DataFrame(measure(rows, seed) for rows in sizes for seed in range(draws))
    print(results.groupby("rows a task").mean().round(2).to_string())
    return results


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
