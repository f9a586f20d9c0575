"""The monotone curve from a linear score to a rating."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats


@dataclass(frozen=True)
class Curve:
    """Straight between its points, and flat beyond the first and the last."""

    scores: Floats
    ratings: Floats

    def __call__(self, scores: Floats | float) -> Floats:
        return np.asarray(np.interp(scores, self.scores, self.ratings))

    @classmethod
    def clipping(cls, low: float, high: float) -> Curve:
        """No curve: the score itself, kept on the scale."""
        return cls(np.array([low, high]), np.array([low, high]))
