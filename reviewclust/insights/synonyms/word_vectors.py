"""Vectors that lie close together for words which are used alike, from the user's own texts.

Count each word's neighbours, keep those that stand there more often than chance would have it (positive
pointwise mutual information), and smooth the result by a truncated singular value decomposition.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.optim.svd import leading_directions

DIMENSIONS = 100
N_NEIGHBOURS = 1200  # only the commonest words count as neighbours
# Neighbours are counted in three blocks, by their distance: the word before, the word after, and any nearby.
BLOCKS = ((-1,), (1,), (-3, -2, -1, 1, 2, 3))
ENOUGH_USES = 400
ROWS_FOR_AXES = 1500


@dataclass(frozen=True)
class Spans:
    """Stretches of running text."""

    first: Ints
    last: Ints

    def __len__(self) -> int:
        return len(self.first)

    def take(self, chosen: Bools) -> "Spans":
        return Spans(self.first[chosen], self.last[chosen])


class Neighbours:
    """Running text, as the ranks of its commonest words."""

    def __init__(self, words: Ints, n_words: int, rows: Ints) -> None:
        self.uses = np.bincount(words, minlength=n_words)
        self.commonest = np.argsort(-self.uses, kind="stable")
        ranks = np.full(n_words, N_NEIGHBOURS, np.int16)
        counted = self.commonest[:N_NEIGHBOURS]
        ranks[counted] = np.arange(len(counted))
        # Blanks between the texts spare every look at a neighbour a test of where the text ends.
        gap = max(abs(distance) for block in BLOCKS for distance in block)
        self._places = np.arange(gap, gap + len(words), dtype=np.int32) + gap * rows
        self._ranks = np.full(self._places.max(initial=0) + gap + 1, N_NEIGHBOURS, np.int16)
        self._ranks[self._places] = ranks.take(words)
        # The power keeps a rare neighbour from looking like a great coincidence.
        self._chances = self.uses[counted] ** 0.75 / max((self.uses[counted] ** 0.75).sum(), 1)

    def vectors(self, spans: Spans, owners: Ints, n_owners: int) -> Floats:
        """By owner, a unit vector for the company of its spans, or zeros. The first owners decide the axes."""
        before, after = self._places[spans.first], self._places[spans.last]
        blocks = [self._surprises(before, after, owners, n_owners, distances) for distances in BLOCKS]
        profiles = sparse.hstack(blocks, format="csr")
        if profiles.nnz == 0:
            return np.zeros((n_owners, 1), np.float32)
        profiles.data /= np.repeat(np.sqrt(profiles.power(2).sum(axis=1)), np.diff(profiles.indptr))
        directions, sizes = leading_directions(profiles[:ROWS_FOR_AXES], DIMENSIONS)
        axes = profiles[:ROWS_FOR_AXES].T @ (directions / sizes**1.5).astype(np.float32)
        vectors = profiles @ axes
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)

    def _surprises(
        self, before: Ints, after: Ints, owners: Ints, n_owners: int, distances: tuple[int, ...]
    ) -> sparse.csr_array:
        """Owners × neighbours: the log of how much more often than by chance they meet, where positive."""
        width = N_NEIGHBOURS + 1
        offsets = owners.astype(np.int32) * width
        keys = [offsets + self._ranks.take((before if step < 0 else after) + step) for step in distances]
        met, counts = np.unique(np.concatenate(keys), return_counts=True)
        known = met % width < N_NEIGHBOURS
        (rows, columns), counts = np.divmod(met[known], width), counts[known]
        logs = np.log(counts / (np.bincount(rows, counts)[rows] * self._chances[columns]), dtype=np.float32)
        kept = logs > 0
        starts = np.searchsorted(rows[kept], np.arange(n_owners + 1)).astype(np.int32)
        return sparse.csr_array((logs[kept], columns[kept], starts), (n_owners, N_NEIGHBOURS))
