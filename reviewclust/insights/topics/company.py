"""The company that words keep. Those that stand among the same words are about the same topic."""

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.topics.tagged import incidence
from reviewclust.insights.topics.words import Words

MOST_COMPANIONS = 1500
# Added to the observed and the expected count of two words together, so that a coincidence or two mean little.
DOUBT = 2
USES_FOR_HALF_TRUST = 10


class Company:
    """Words meet in a context, such as a clause. Only the commonest of the `eligible` count as companions."""

    def __init__(self, words: Words, eligible: Bools, context_of_clauses: Ints) -> None:
        """A clause whose context is -1 is left out."""
        self._contexts, self._n_contexts = context_of_clauses, int(context_of_clauses.max(initial=0)) + 1
        companions = np.flatnonzero(eligible)[:MOST_COMPANIONS]
        self.numbers = np.full(len(words), -1, np.int32)  # by word, among the companions
        self.numbers[companions] = np.arange(len(companions))
        numbers = self.numbers.take(words.at)
        self._held = self.holding(words.clause_at[numbers >= 0], numbers[numbers >= 0], len(companions))
        meetings = self._held.T @ (np.diff(self._held.indptr) - 1).astype(np.float32)
        self._chances = meetings / max(meetings.sum(), 1)

    def holding(self, clauses: Ints, groups: Ints, n_groups: int) -> sparse.csr_array:
        """Contexts × groups, given the clause of each use of a group's word or phrase."""
        contexts = self._contexts.take(clauses)
        return incidence(contexts[contexts >= 0], groups[contexts >= 0], (self._n_contexts, n_groups))

    def meetings(self, holding: sparse.csr_array) -> Floats:
        """Groups × companions: in how many contexts they stand together."""
        return (holding.T @ self._held).toarray()

    def of_words(self, words: Ints) -> Floats:
        """The `vectors` of these companions."""
        return self.vectors(self._held[:, self.numbers[words]], np.arange(len(words)), words)

    def vectors(self, holding: sparse.csr_array, groups: Ints, own_words: Ints) -> Floats:
        """Groups × companions: the log of how much more often they meet than chance would have it.

        `groups` and `own_words` pair each group with its own words. Those count as its closest companions, so that
        words which stand together are alike, as are those that replace each other. Rows have a length of 1, or
        less where there are few uses to vouch for them.
        """
        together, numbers = self.meetings(holding), self.numbers[own_words]
        own = groups[numbers >= 0], numbers[numbers >= 0]
        together[own] = 0
        expected = np.outer(together.sum(axis=1), self._chances)
        surplus = np.log(np.maximum((together - np.sqrt(together) + DOUBT) / (expected + DOUBT), 1))
        surplus[own] = np.maximum(surplus.max(axis=1, initial=0), 1e-3)[own[0]]
        uses = holding.sum(axis=0)
        lengths = np.sqrt(uses / (uses + USES_FOR_HALF_TRUST))
        return surplus * (lengths / np.maximum(np.linalg.norm(surplus, axis=1), 1e-9))[:, None]
