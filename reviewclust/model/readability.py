"""Tell a text that the model cannot read from one that merely holds a few new words."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints

N_BANDS = 8  # of 1 word, 2 to 3, 4 to 7, and so on
WORDS_TO_TRUST_A_BAND = 50
# However well training's reviews were known, a new one may hold a few names and typos.
SUREST_SHARE = 0.85
LEAST_PART, LEAST_DEVIATIONS = 0.5, 4.0


@dataclass(frozen=True)
class Readability:
    """By band of length, the share of their words that the model knew in reviews it had not seen."""

    known_shares: Floats

    @classmethod
    def fit(cls, n_words: Ints, n_known: Ints) -> Readability:
        overall = n_known.sum() / max(n_words.sum(), 1)
        words, known = (np.bincount(_bands(n_words), counts, N_BANDS) for counts in (n_words, n_known))
        return cls(((known + WORDS_TO_TRUST_A_BAND * overall) / (words + WORDS_TO_TRUST_A_BAND)).round(3))

    def accepts(self, n_words: Ints, n_known: Ints) -> Bools:
        """False where under half of the usual share is known, by more than chance would explain."""
        share = np.minimum(self.known_shares[_bands(n_words)], SUREST_SHARE)
        expected = n_words * share
        deviation = np.sqrt(expected * (1 - share))
        return n_known >= np.minimum(LEAST_PART * expected, expected - LEAST_DEVIATIONS * deviation)


def _bands(n_words: Ints) -> Ints:
    return np.minimum(np.log2(np.maximum(n_words, 1)).astype(int), N_BANDS - 1)
