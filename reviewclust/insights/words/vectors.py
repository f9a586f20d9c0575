"""Vectors that lie close together for words which are alike, from the user's own texts.

Both kinds count which words meet which, and keep the meetings that are commoner than chance would have them
(positive pointwise mutual information, PPMI). They differ in what a meeting is, and neither can do the other's job:

- `word_vectors` counts next neighbours. Alike are words that can replace each other: "rude" and "arrogant".
- `Company` counts words of one clause or sentence. Alike are words about the same thing: "late" and "delayed".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints, ParallelArrays
from reviewclust.insights.indexing import incidence
from reviewclust.insights.words.whole_words import WholeWords
from reviewclust.optim.svd import leading_directions

# The word before, the word after, and any nearby. Words that agree in all three can replace each other.
WINDOWS = ((-1,), (1,), (-3, -2, -1, 1, 2, 3))
DIMENSIONS = 100
# These bound the work. Rarer neighbours and further uses add little.
MOST_NEIGHBOURS, MOST_COMPANIONS, ENOUGH_USES = 1200, 1500, 400
# Added to the observed and the expected count of two companions, so that a coincidence or two mean little.
DOUBT = 2
USES_FOR_HALF_TRUST = 10


@dataclass(frozen=True)
class Spans(ParallelArrays):
    """Stretches of `WholeWords`, each from the place `first[i]` to the place `last[i]`."""

    first: Ints
    last: Ints

    def __len__(self) -> int:
        return len(self.first)

    def thinned(self) -> "Spans":
        """No more than are enough, evenly spread."""
        step = len(self) // ENOUGH_USES + 1
        return self if len(self) <= ENOUGH_USES else self.take(slice(None, None, step))


def word_vectors(words: WholeWords, uses: Sequence[Spans]) -> Floats:
    """For each word or phrase, given where it is used, a unit vector; or zeros, if it has no neighbours."""
    uses = [each.thinned() for each in uses]
    spans, owners = Spans.join(uses), np.repeat(np.arange(len(uses), dtype=np.int32), list(map(len, uses)))
    neighbours, rows = words.commonest[:MOST_NEIGHBOURS], words.rows.take(spans.first)
    ranks = np.full(len(words.spellings), -1, np.int32)
    ranks[neighbours] = np.arange(len(neighbours))
    # The power keeps a rare neighbour from looking like a great coincidence.
    chances = words.counts[neighbours] ** 0.75

    def cells_at(distance: int) -> Ints:
        """In a table of owners × neighbours, for each span that has one at this distance in its text."""
        places = (spans.first if distance < 0 else spans.last) + distance
        inside = np.clip(places, 0, len(words.ids) - 1)
        rank = ranks.take(words.ids.take(inside))
        is_near = (places == inside) & (words.rows.take(inside) == rows) & (rank >= 0)
        return (owners * MOST_NEIGHBOURS + rank)[is_near]

    cells, tables = {distance: cells_at(distance) for distance in set().union(*WINDOWS)}, []
    for window in WINDOWS:
        met, counts = np.unique(np.concatenate([cells[each] for each in window]), return_counts=True)
        meetings = sparse.coo_array((counts, np.divmod(met, MOST_NEIGHBOURS)), (len(uses), MOST_NEIGHBOURS))
        tables.append(_ppmi(meetings, chances, doubt=0))
    table = sparse.hstack(tables, format="csr")
    if table.nnz == 0:
        return np.zeros((len(uses), 1), np.float32)
    # A truncated singular value decomposition smooths the table. Each of its axes counts by the root of its
    # singular value, or the first few would decide everything.
    table.data /= np.repeat(np.sqrt(table.power(2).sum(axis=1)), np.diff(table.indptr))
    directions, sizes = leading_directions(table, DIMENSIONS)
    return unit_rows(table @ (table.T @ (directions / sizes**1.5).astype(np.float32)))


class Company:
    """Which words meet in a context, such as a clause. Only the commonest of the `eligible` are companions."""

    def __init__(self, words: Ints, contexts: Ints, eligible: Bools) -> None:
        """The first two are by place, and the commonest words have the lowest numbers."""
        companions = np.flatnonzero(eligible)[:MOST_COMPANIONS]
        self.numbers = np.full(len(eligible), -1, np.int16)  # by word, among the companions
        self.numbers[companions] = np.arange(len(companions))
        numbers, shape = self.numbers.take(words), (int(contexts.max(initial=0)) + 1, len(companions))
        places = np.flatnonzero(numbers >= 0)
        self.held = incidence(contexts[places], numbers[places], shape)  # contexts × companions
        self._chances = self.held.T @ (np.diff(self.held.indptr) - 1).astype(np.float32)

    def contexts_of(self, contexts: Ints, groups: Ints, n_groups: int) -> sparse.csr_array:
        """Groups × contexts, given the context of each use of a group's word or phrase."""
        return incidence(groups, contexts, (n_groups, self.held.shape[0]))

    def contexts_of_words(self, words: Ints, groups: Ints, n_groups: int) -> sparse.csr_array:
        """The same, given each group's words. They must be companions."""
        found = incidence(groups, self.numbers[words], (n_groups, self.held.shape[1])) @ self.held.T
        found.data[:] = 1
        return found

    def vectors(self, contexts: sparse.csr_array, words: Ints, groups: Ints) -> Floats:
        """Groups × companions. A row has a length of 1, or less where there are few uses to vouch for it.

        A group's own `words` count as its closest companions, so that words which stand together are alike too.
        """
        meetings, numbers = (contexts @ self.held).tocoo(), self.numbers[words]
        is_own = np.zeros(meetings.shape, bool)
        is_own[groups[numbers >= 0], numbers[numbers >= 0]] = True
        meetings.data *= ~is_own[meetings.coords]
        vectors, uses = _ppmi(meetings, self._chances, DOUBT).toarray(), contexts.sum(axis=1)
        np.copyto(vectors, vectors.max(axis=1, initial=1e-3, keepdims=True), where=is_own)
        return unit_rows(vectors) * np.sqrt(uses / (uses + USES_FOR_HALF_TRUST))[:, None]


def unit_rows(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _ppmi(meetings: sparse.coo_array, chances: Floats, doubt: float) -> sparse.csr_array:
    """The log of how much more often than by chance each row meets each column, where that is positive.

    With any `doubt`, a count is also taken as one standard error less than it is.
    """
    (rows, columns), counts = meetings.coords, meetings.data
    expected = np.bincount(rows, counts)[rows] * (chances / max(chances.sum(), 1))[columns]
    ratios = (counts - np.sqrt(counts) + doubt) / (expected + doubt) if doubt else counts / expected
    kept = np.flatnonzero(ratios > 1)
    logs = np.log(ratios[kept], dtype=np.float32)
    return sparse.csr_array((logs, (rows[kept], columns[kept])), meetings.shape)
