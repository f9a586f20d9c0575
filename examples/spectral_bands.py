"""Find the frequency bands that drive a response, from 100 synthetic spectra of 300 channels.

python examples/spectral_bands.py [DRAWS]
"""

import sys

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from reviewclust import ClusteredRegressor

EDGES, EFFECTS = [60, 85, 190, 230], [0, 1, 0, -0.6, 0]
TRUTH = np.repeat(EFFECTS, np.diff([0, *EDGES, 300]))


def measure(seed):
    rng = np.random.default_rng(seed)
    peaks = 5 * rng.exponential(size=(100, 300)) * (rng.random((100, 300)) < 0.1)
    spectra = gaussian_filter1d(peaks, 3, axis=1) + 0.1 * rng.normal(size=peaks.shape)
    response = spectra @ TRUTH + rng.normal(size=100)
    model = ClusteredRegressor(5, alpha=0.1, contiguous=True).fit(spectra, response)
    edges = np.flatnonzero(np.diff(model.labels_)) + 1
    if seed == 0:
        print("edges", edges, "effects", model.coef_[[0, *edges]].round(2))
    return {"all edges exact": edges.tolist() == EDGES, "weight error": np.linalg.norm(model.coef_ - TRUTH)}


def main(draws=20):
    results = pd.DataFrame(measure(seed) for seed in range(draws))
    print(results.mean().round(2).to_string())
    return results


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
