"""Group 200 simulated genetic markers by their effect on a trait, with the number of groups unknown.

python examples/genetic_markers.py [DRAWS]
"""

import sys

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import RidgeCV
from sklearn.metrics import adjusted_rand_score

from reviewclust import ClusteredRegressorCV

EFFECTS, PEOPLE = np.array([-0.5, 0, 0.4, 1]), 600


def measure(seed):
    rng = np.random.default_rng(seed)
    kinds = np.repeat(np.arange(4), [30, 120, 40, 10])
    copies = rng.binomial(2, rng.uniform(0.1, 0.5, 200), (PEOPLE + 2000, 200))  # of the rarer allele
    trait = copies @ EFFECTS[kinds] + rng.normal(0, 0.7, len(copies))
    model = ClusteredRegressorCV().fit(sparse.csr_array(copies[:PEOPLE]), trait[:PEOPLE])
    ridge = RidgeCV(model.alphas_).fit(copies[:PEOPLE], trait[:PEOPLE])
    if seed == 0:
        print("effects", model.levels_.round(2), "markers", np.bincount(model.labels_))
    return {
        "four groups chosen": model.n_groups_ == 4,
        "ARI": adjusted_rand_score(kinds, model.labels_),
        "error": np.mean((model.predict(copies[PEOPLE:]) - trait[PEOPLE:]) ** 2),
        "ridge's error": np.mean((ridge.predict(copies[PEOPLE:]) - trait[PEOPLE:]) ** 2),
    }


def main(draws=10):
    results = pd.DataFrame(measure(seed) for seed in range(draws))
    print(results.mean().round(2).to_string())
    return results


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
