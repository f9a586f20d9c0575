"""Vectors that lie close together for words which are used alike, from the user's own texts.

Count each word's neighbours, keep those that stand there more often than chance would have it (positive
pointwise mutual information, PPMI), and smooth the result by a truncated singular value decomposition.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.words.whole_words import Spans, WholeWords
from reviewclust.optim.svd import leading_directions

# The word before, the word after, and any nearby. Words that agree in all three can replace each other.
WINDOWS = ((-1,), (1,), (-3, -2, -1, 1, 2, 3))
DIMENSIONS = 100
# These bound the work. Rarer neighbours and further uses add little.
N_NEIGHBOURS, ENOUGH_USES = 1200, 400


def word_vectors(words: WholeWords, uses: Sequence[Spans]) -> Floats:
    """For each word or phrase, given where it is used, a unit vector; or zeros, if it has no neighbours.

    Neighbours in the same text are counted apart for each of the WINDOWS.
    """
    uses = [each.thinned(ENOUGH_USES) for each in uses]
    spans, owners = Spans.joined(uses), np.repeat(np.arange(len(uses)), [len(each) for each in uses])
    neighbours = words.commonest[:N_NEIGHBOURS]
    ranks = np.full(len(words.spellings), N_NEIGHBOURS, np.int16)
    ranks[neighbours] = np.arange(len(neighbours))
    # The power keeps a rare neighbour from looking like a great coincidence.
    chances = words.counts[neighbours] ** 0.75
    chances /= max(chances.sum(), 1)

    ranks, own_rows = ranks.take(words.ids), words.rows.take(spans.first)
    offsets = owners.astype(np.int32) * N_NEIGHBOURS

    def meetings(distance: int) -> Ints:
        """The cell of a table of owners × neighbours for each span that has one at this distance."""
        places = (spans.first if distance < 0 else spans.last) + distance
        rank = ranks.take(places, mode="clip")
        is_near = (places >= 0) & (places < len(ranks)) & (words.rows.take(places, mode="clip") == own_rows)
        return (offsets + rank)[is_near & (rank < N_NEIGHBOURS)]

    cells = {distance: meetings(distance) for window in WINDOWS for distance in window}
    tables = [
        _ppmi(np.concatenate([cells[each] for each in window]), len(uses), chances) for window in WINDOWS
    ]
    return _smoothed(sparse.hstack(tables, format="csr"))


def _ppmi(cells: Ints, n_rows: int, chances: Floats) -> sparse.csr_array:
    """The log of how much more often than by chance each row meets each neighbour, where that is positive."""
    cells, counts = np.unique(cells, return_counts=True)
    rows, columns = np.divmod(cells, N_NEIGHBOURS)
    logs = np.log(counts / (np.bincount(rows, counts)[rows] * chances[columns]), dtype=np.float32)
    kept = logs > 0
    starts = np.searchsorted(rows[kept], np.arange(n_rows + 1)).astype(np.int32)
    return sparse.csr_array((logs[kept], columns[kept], starts), (n_rows, N_NEIGHBOURS))


def _smoothed(table: sparse.csr_array) -> Floats:
    if table.nnz == 0:
        return np.zeros((table.shape[0], 1), np.float32)
    table.data /= np.repeat(np.sqrt(table.power(2).sum(axis=1)), np.diff(table.indptr))
    directions, sizes = leading_directions(table, DIMENSIONS)
    # Each axis counts by the root of its singular value, or the first few would decide everything.
    vectors = table @ (table.T @ (directions / sizes**1.5).astype(np.float32))
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
