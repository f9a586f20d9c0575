"""Bounds on a prediction, from out-of-fold errors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.errors import InputError

COVERAGES = np.linspace(0, 1, 101)
ROWS_PER_BAND = 400
MAX_BANDS = 8


@dataclass(frozen=True)
class ErrorBands:
    """Quantiles of the absolute error within bands of the prediction: mid-scale reviews are the harder ones."""

    borders: Floats
    quantiles: Floats  # bands × COVERAGES

    @classmethod
    def fit(cls, predictions: Floats, ratings: Floats, weights: Floats) -> ErrorBands:
        n_bands = int(np.clip(len(ratings) // ROWS_PER_BAND, 1, MAX_BANDS))
        borders: list[float] = []
        for border in np.quantile(predictions, np.arange(1, n_bands) / n_bands):
            # Tied predictions can leave a band all but empty.
            below = (predictions <= border) & (predictions > (borders[-1] if borders else -np.inf))
            if min(below.sum(), (predictions > border).sum()) >= ROWS_PER_BAND // 2:
                borders.append(border)
        bands, errors = np.searchsorted(borders, predictions), np.abs(ratings - predictions)
        quantiles = [
            _quantiles(errors[bands == band], weights[bands == band]) for band in range(len(borders) + 1)
        ]
        return cls(np.array(borders), np.array(quantiles))

    def half_widths(self, predictions: Floats, coverage: float) -> Floats:
        check_coverage(coverage)
        widths = np.array([np.interp(coverage, COVERAGES, band) for band in self.quantiles])
        return widths[np.searchsorted(self.borders, predictions)]


def _quantiles(errors: Floats, weights: Floats) -> Floats:
    order = np.argsort(errors)
    # Room is left for one more error, so that a new one falls under each with the stated chance.
    return np.interp(COVERAGES, np.cumsum(weights[order]) / (weights.sum() + weights.mean()), errors[order])


def check_coverage(coverage: float) -> None:
    if not 0 < coverage < 1:
        raise InputError(f"`coverage` is a share between 0 and 1, such as 0.9, not {coverage:g}.")
