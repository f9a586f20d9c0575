"""Which terms should share evidence: those that are spelled alike, and those that unrated texts use together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.svd import leading_directions
from reviewclust.text.tokens import without_accents
from reviewclust.text.vocabulary import Vocabulary

GRAM_LENGTHS = (3, 4, 5)
N_TOPICS = 60
TEXTS_A_TOPIC = 10
# A term's company counts as if it had also stood in this many ordinary texts.
ORDINARY_TEXTS = 5


def letter_grams(words: list[str]) -> sparse.csr_array:
    """Words × runs of letters, with rows of unit length. Numbers, marks and syllables have none."""
    places: dict[str, int] = {}
    columns: list[int] = []
    starts = [0]
    for word in words:
        if len(word) > 2 and word[0].isalpha():
            marked = f"<{without_accents(word)}>"
            grams = (marked[at : at + size] for size in GRAM_LENGTHS for at in range(len(marked) - size + 1))
            columns += [places.setdefault(gram, len(places)) for gram in dict.fromkeys(grams)]
        starts.append(len(columns))
    sizes = np.diff(starts)
    values = np.repeat(1 / np.sqrt(np.maximum(sizes, 1)), sizes)
    return sparse.csr_array((values, np.array(columns, np.int32), starts), (len(words), len(places)))


def letter_grams_of_terms(vocabulary: Vocabulary) -> sparse.csr_array:
    """Terms × runs of letters, by which inflections and typos help each other.

    Pairs have none, and negated words share only with each other.
    """
    grams = letter_grams(vocabulary.words)
    sides = []
    for negated in (False, True):
        terms = np.flatnonzero(~vocabulary.is_pair & (vocabulary.negated == negated))
        shape = (len(vocabulary), len(vocabulary.words))
        sides.append(sparse.csr_array((np.ones(len(terms)), (terms, vocabulary.first[terms])), shape) @ grams)
    return sparse.hstack(sides, format="csr")


@dataclass(frozen=True)
class Cooccurrence:
    """Directions in which weights may move together. Each is scaled to give scores of unit variance."""

    features: sparse.csr_array  # the unrated texts × terms
    holders: Ints  # by term, how many of them hold it
    topics: Floats  # terms × topics

    @classmethod
    def of(cls, features: sparse.csr_array) -> Cooccurrence:
        """The topics are the leading singular vectors of the texts' TF-IDF."""
        # SciPy would otherwise sort the matrix in place when it sees fit, while other folds' threads read it.
        features.sum_duplicates()
        n_texts = features.shape[0]
        holders = np.bincount(features.indices, minlength=features.shape[1])
        idf = np.log((1 + n_texts) / (1 + holders)) + 1
        weighted = features @ sparse.diags_array(idf)
        weighted = sparse.diags_array(1 / np.sqrt((weighted * weighted).sum(axis=1) + 1e-12)) @ weighted
        directions, sizes = leading_directions(weighted.T, min(N_TOPICS, n_texts // TEXTS_A_TOPIC + 1))
        return cls(features, holders, _with_unit_scores(features, directions * idf[:, None] * np.sqrt(sizes)))

    def company(self, weights: Floats) -> Floats:
        """How these weights rate the texts that hold each term, which carries a lexicon to the corpus's own words."""
        scores = self.features @ weights
        standard = np.clip((scores - scores.mean()) / (scores.std() or 1), -2, 2)
        presence = self.features.sign()
        means = presence.T @ standard / (presence.sum(axis=0) + ORDINARY_TEXTS)
        return _with_unit_scores(self.features, means[:, None])


def _with_unit_scores(features: sparse.csr_array, directions: Floats) -> Floats:
    return directions / np.sqrt((features @ directions).var(axis=0).sum() or 1)
