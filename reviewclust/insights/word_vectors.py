"""Vectors that lie close together for words which are used alike, from the user's own texts."""

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats
from reviewclust.optim.svd import leading_directions
from reviewclust.text.vectorizer import Matches

DIMENSIONS = 100
WINDOW = 4


def word_vectors(matches: Matches) -> Floats:
    """By word of the vocabulary, a row of unit length; or zeros for a word that the texts lack."""
    n_words, words, rows = len(matches.vocabulary.words), matches.words, matches.stream.rows()
    centres, contexts = [], []
    for distance in range(1, WINDOW + 1):
        before, after = words[:-distance], words[distance:]
        both = (rows[:-distance] == rows[distance:]) & (before < n_words) & (after < n_words)
        before, after = before[both], after[both]
        centres += [before, after]
        contexts += (
            [after, before + n_words] if distance == 1 else [after + 2 * n_words, before + 2 * n_words]
        )
    places = np.concatenate(centres), np.concatenate(contexts)
    counts = sparse.csr_array((np.ones(len(places[0])), places), (n_words, 3 * n_words)).tocoo()
    by_word, by_context = counts.sum(axis=1), counts.sum(axis=0) ** 0.75
    counts.data = np.maximum(
        np.log(counts.data * by_context.sum() / by_word[counts.row] / by_context[counts.col]), 0
    )
    lengths = np.sqrt((counts * counts).sum(axis=1)) + 1e-9
    directions, sizes = leading_directions(sparse.diags_array(1 / lengths) @ counts, DIMENSIONS)
    vectors = directions * np.sqrt(sizes)
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
