"""Recover three planted predictors, by projected gradient and by alternating minimisation alone.

python examples/sample_clusters.py [DRAWS]
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from reviewclust import SampleClusteredRegressor


def measure(n_rows, solver, seed):
    rng = np.random.default_rng(seed)
    truth, clusters = rng.normal(size=(3, 10)), rng.integers(3, size=n_rows + 1000)
    X = rng.normal(size=(len(clusters), 10))
    y = (X * truth[clusters]).sum(axis=1) + 0.05 * rng.normal(size=len(X))
    model = SampleClusteredRegressor(3, alpha=0.01, solver=solver).fit(X[:n_rows], y[:n_rows])
    agreement = adjusted_rand_score(clusters[:n_rows], model.labels_)
    return {
        "rows": n_rows,
        "solver": solver,
        "ARI": agreement,
        "ARI ≥ 0.9": agreement >= 0.9,
        "error": np.mean((model.predict(X[n_rows:]) - y[n_rows:]) ** 2),
        "best-of-Q error": model.best_of_q_error(X[n_rows:], y[n_rows:]),
    }


def main(draws=20, sizes=(100, 150, 300)):
    results = pd.DataFrame(
        measure(rows, solver, seed) for rows in sizes for solver in ("pg", "am") for seed in range(draws)
    )
    print(results.groupby(["rows", "solver"]).mean().round(3).to_string())
    return results


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
