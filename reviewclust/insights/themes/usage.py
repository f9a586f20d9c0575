"""A sample's common words, and the company that each keeps."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.sample import Sample
from reviewclust.insights.themes.common_words import CommonWords
from reviewclust.insights.themes.proper_names import find_proper_names
from reviewclust.insights.themes.word_kinds import WordKinds
from reviewclust.model.theme_scores.passages import comma_pieces, distinct_pairs
from reviewclust.text.languages import cues_of

MOST_WORDS = 1500
LEAST_REVIEWS = 5
# Added to the observed and the expected count of two words together, so that a coincidence or two mean little.
DOUBT = 2
REVIEWS_FOR_HALF_TRUST = 10


@dataclass(frozen=True)
class Usage:
    """Words are numbered from the commonest. A piece is a clause, or a part of one between commas."""

    common: CommonWords
    places: Ints  # by word: its number in `common`
    n_reviews: int  # a text that is repeated, such as a placeholder, counts once here and in the next
    reviews: Ints  # by word: how many hold it
    is_topical: Bools  # these four are as in `WordKinds`
    is_thing: Bools
    is_quality: Bools
    may_name: Bools
    piece_of_token: Ints
    holdings: sparse.csc_array  # pieces × words: 1 where the piece holds the word

    @classmethod
    def of(cls, sample: Sample) -> Usage:
        stream, cues = sample.matches.stream, cues_of(sample.languages)
        common = CommonWords.of(sample)
        kinds = WordKinds.of(common, cues, sample.languages, find_proper_names(sample.texts))
        places = np.flatnonzero(kinds.is_telling)
        places = places[np.argsort(-common.uses[places], kind="stable")[:MOST_WORDS]]
        numbers = np.full(len(common.forms), -1, np.int32)
        numbers[places] = np.arange(len(places))
        words = numbers.take(common.words)
        tokens, words = common.tokens[words >= 0], words[words >= 0]
        rows, held = distinct_pairs(stream.rows().take(tokens), words)
        reviews = np.bincount(held[sample.is_first_copy[rows]], minlength=len(places))
        piece_of_token = comma_pieces(stream, stream.clauses())
        is_topical = kinds.is_topical[places] & (reviews >= LEAST_REVIEWS)
        return cls(
            common,
            places,
            int(sample.is_first_copy.sum()),
            reviews,
            is_topical,
            is_topical & kinds.is_thing[places],
            kinds.is_quality[places],
            kinds.may_name[places],
            piece_of_token,
            _incidence(piece_of_token, tokens, words, len(places)),
        )

    def forms(self, word: int) -> list[str]:
        return self.common.forms[self.places[word]]

    def pieces_holding(self, tokens: Ints, groups: Ints, n_groups: int) -> sparse.csc_array:
        """Pieces × groups: 1 where the piece has one of these tokens of the group."""
        return _incidence(self.piece_of_token, tokens, groups, n_groups)

    def together(self, mentions: sparse.csc_array) -> Floats:
        """For each column of a matrix like `holdings`, and each word: how many pieces hold both."""
        return (mentions.T @ self._by_piece).toarray()

    def company(self, together: Floats, own: tuple[Ints, Ints]) -> Floats:
        """Rows of unit length, by word: how much more often it stands by than chance would have it.

        `own` gives the places in `together` where a word meets itself. It counts as its own closest
        companion, so that words which stand together are alike, as are those that replace each other.
        """
        together = together.copy()
        together[own] = 0
        expected = np.outer(together.sum(axis=1), self._shares_of_company)
        surplus = np.log(np.maximum((together - np.sqrt(together) + DOUBT) / (expected + DOUBT), 1))
        surplus[own] = np.maximum(surplus.max(axis=1, initial=0), 1e-3)[own[0]]
        return surplus / np.maximum(np.linalg.norm(surplus, axis=1, keepdims=True), 1e-9)

    @cached_property
    def topical_words(self) -> Ints:
        return np.flatnonzero(self.is_topical)

    @cached_property
    def vectors(self) -> Floats:
        """The `company` of each of `topical_words`, shortened where few reviews vouch for it."""
        words = self.topical_words
        vectors = self.company(self.together(self.holdings[:, words]), (np.arange(len(words)), words))
        trust = self.reviews[words] / (self.reviews[words] + REVIEWS_FOR_HALF_TRUST)
        return vectors * np.sqrt(trust, dtype=np.float32)[:, None]

    @cached_property
    def _by_piece(self) -> sparse.csr_array:
        return self.holdings.tocsr()

    @cached_property
    def _shares_of_company(self) -> Floats:
        companions = self.holdings.T @ (np.diff(self._by_piece.indptr) - 1).astype(np.float32)
        return companions / max(companions.sum(), 1)


def _incidence(piece_of_token: Ints, tokens: Ints, groups: Ints, n_groups: int) -> sparse.csc_array:
    groups, pieces = distinct_pairs(groups, piece_of_token.take(tokens))
    starts = np.searchsorted(groups, np.arange(n_groups + 1))
    shape = (piece_of_token.max(initial=0) + 1, n_groups)
    return sparse.csc_array((np.ones(len(pieces), np.float32), pieces, starts), shape)
