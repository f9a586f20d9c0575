"""Words that share spelling share evidence, so that inflections and typos help each other."""

import re
import unicodedata

import numpy as np
from scipy import sparse

from reviewclust.text.vocabulary import Vocabulary

GRAM_LENGTHS = (3, 4, 5)
_ACCENTS = re.compile("[\u0300-\u036f]")


def letter_grams(words: list[str]) -> sparse.csr_array:
    """Words × runs of letters, with rows of unit length. Numbers, marks and syllables have none."""
    places: dict[str, int] = {}
    columns: list[int] = []
    starts = [0]
    for word in words:
        if len(word) > 2 and word[0].isalpha():
            marked = f"<{_without_accents(word)}>"
            grams = (marked[at : at + size] for size in GRAM_LENGTHS for at in range(len(marked) - size + 1))
            columns += [places.setdefault(gram, len(places)) for gram in dict.fromkeys(grams)]
        starts.append(len(columns))
    sizes = np.diff(starts)
    values = np.repeat(1 / np.sqrt(np.maximum(sizes, 1)), sizes)
    return sparse.csr_array((values, np.array(columns, np.int32), starts), (len(words), len(places)))


def _without_accents(word: str) -> str:
    """People often leave them out."""
    return word if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", word))


def shape_of_terms(vocabulary: Vocabulary) -> sparse.csr_array:
    """Terms × runs of letters. Pairs have none, and negated words share only with each other."""
    grams = letter_grams(vocabulary.words)
    sides = []
    for negated in (False, True):
        terms = np.flatnonzero(~vocabulary.is_pair & (vocabulary.negated == negated))
        shape = (len(vocabulary), len(vocabulary.words))
        sides.append(sparse.csr_array((np.ones(len(terms)), (terms, vocabulary.first[terms])), shape) @ grams)
    return sparse.hstack(sides, format="csr")
