"""From scores to a rating: a monotone curve over one score, and a surface of such curves over two."""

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


@dataclass(frozen=True)
class Surface:
    """A curve for each of a few intensities; straight between them, and flat beyond the first and the last.

    No curve falls, so a higher score never lowers the rating. A model of one score has a single curve.
    """

    scores: Floats
    intensities: Floats
    ratings: Floats  # intensities × scores

    def __call__(self, scores: Floats | float, intensities: Floats | float) -> Floats:
        along_curves = (np.interp(scores, self.scores, curve) for curve in self.ratings)
        blend = sum(share * each for share, each in zip(self._shares(intensities), along_curves, strict=True))
        # The shares can add up to a hair over one.
        return np.asarray(np.clip(blend, self.ratings.min(), self.ratings.max()))

    @classmethod
    def of(cls, curve: Curve) -> Surface:
        return cls(curve.scores, np.zeros(1), curve.ratings[None])

    @property
    def has_intensity(self) -> bool:
        return len(self.intensities) > 1

    def at(self, intensity: float) -> Curve:
        return Curve(self.scores, self(self.scores, intensity))

    def _shares(self, intensities: Floats | float) -> list[Floats]:
        """By curve: its part in the rating at each of these intensities."""
        return [
            np.asarray(np.interp(intensities, self.intensities, own)) for own in np.eye(len(self.ratings))
        ]
