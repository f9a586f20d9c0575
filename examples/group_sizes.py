"""Do known sizes help with fewer rows than features? 100 features, five groups of 20, noise 0.5.

A draw is recovered when the weights are within 2 of the truth, whose norm is near 95.
python examples/group_sizes.py [DRAWS]
"""

import sys

import numpy as np
import pandas as pd

from reviewclust import ClusteredRegressor

BOUNDS = {"free": {}, "sizes known": {"min_group_size": 20, "max_group_size": 20}}


def measure(n_rows, solver, seed):
    rng = np.random.default_rng(seed)
    truth = rng.uniform(-17, 17, 5)[rng.permutation(np.arange(100) % 5)]
    X = rng.standard_normal((n_rows, 100))
    y = X @ truth + 0.5 * rng.standard_normal(n_rows)
    result = {"solver": solver, "rows": n_rows}
    for name, bounds in BOUNDS.items():
        model = ClusteredRegressor(5, 1e-6, fit_intercept=False, solver=solver, **bounds).fit(X, y)
        result[name] = np.linalg.norm(model.coef_ - truth) < 2
    return result


def main(draws=20, sizes=(50, 60, 75)):
    results = pd.DataFrame(
        measure(rows, solver, seed) for solver in ("auto", "pg") for rows in sizes for seed in range(draws)
    )
    print(results.groupby(["solver", "rows"]).mean().round(3).to_string())
    return results


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
