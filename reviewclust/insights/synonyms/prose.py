"""The sample as a reader sees it: a run of whole words, and where each term stands in it."""

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.insights.sample import Sample, TermUses
from reviewclust.insights.synonyms.word_vectors import ENOUGH_USES, Neighbours, Spans
from reviewclust.text.roles import Role
from reviewclust.text.stream import NEGATION_SCOPE

MODIFIER_CLOSINGS = 0.3  # how often a modifier may end a clause, over how often any word does


class Prose:
    """Word i reads `spellings[ids[i]]` and stands in the text `rows[i]`."""

    def __init__(self, sample: Sample, terms: Bools) -> None:
        """`terms` says which will be looked up."""
        self._matches, stream = sample.matches, sample.matches.stream
        words, self.rows = sample.words, stream.rows()
        self.ids, self.spellings = words.ids, words.spellings
        self.is_barrier = (stream.roles >= Role.PAUSE) | ~stream.counted  # no phrase holds one of these
        self._uses = TermUses(sample.matches, terms)
        self._is_evidence = sample.is_first_copy[self.rows]  # by token

        self._word_at: Ints | None = None  # by token, unless each is a word
        if len(self.ids) < len(self.rows):
            self._word_at = np.repeat(np.arange(len(self.ids)), np.diff(words.tokens, append=len(self.rows)))
            self.rows = self.rows[words.tokens]
            self.is_barrier = np.logical_or.reduceat(self.is_barrier, words.tokens)
        self.neighbours = Neighbours(self.ids, len(self.spellings), self.rows)

    def find_modifiers(self) -> Ints:
        """The spellings that seldom come last before punctuation or in a text."""
        closes = np.ones(len(self.ids), bool)
        closes[:-1] = self.is_barrier[1:] | (self.rows[1:] != self.rows[:-1])
        closings = np.bincount(self.ids[closes], minlength=len(self.spellings))
        expected = self.neighbours.uses * closes.sum() / max(len(closes), 1)
        # The extra closing spares words that were seen too seldom to tell.
        return np.flatnonzero(closings + 1 < MODIFIER_CLOSINGS * expected)

    def uses(self, term: int) -> Spans:
        """The whole words that hold the term, from its negator if it has one. Only some, if there are many."""
        vocabulary, stream = self._matches.vocabulary, self._matches.stream
        tokens = self._uses[term]
        tokens = tokens[self._is_evidence[tokens]]
        first = last = tokens[:: len(tokens) // ENOUGH_USES + 1]
        if vocabulary.is_pair[term]:
            last = first + 1 if stream.partners is None else stream.partners[first]
        if vocabulary.negated[term]:
            earlier = np.maximum(first[:, None] - np.arange(1, NEGATION_SCOPE + 1), 0)
            first = first - 1 - (stream.roles[earlier] == Role.NEGATOR).argmax(axis=1)
        if self._word_at is None:
            return Spans(first, last)
        return Spans(self._word_at[first], self._word_at[last])
