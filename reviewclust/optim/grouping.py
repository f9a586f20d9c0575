"""Weights that share a few values."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints

LEFT_OUT = -1


@dataclass(frozen=True)
class Grouping:
    """Feature j has the weight `levels[labels[j]]`, or is held at zero if its label is LEFT_OUT."""

    labels: Ints
    levels: Floats

    @property
    def weights(self) -> Floats:
        return np.append(self.levels, 0.0)[self.labels]

    def ranked(self) -> Grouping:
        """The same weights, with empty groups dropped and the rest in increasing order of level."""
        used = np.flatnonzero(np.bincount(self.labels + 1, minlength=len(self.levels) + 1)[1:])
        order = used[np.argsort(self.levels[used], kind="stable")]
        rank = np.full(len(self.levels) + 1, LEFT_OUT)
        rank[order] = np.arange(len(order))
        return Grouping(rank[self.labels], self.levels[order])
