"""Tell a text in another language from one that merely holds a few new words."""

from __future__ import annotations

from collections.abc import Callable, Set
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.text.tokens import fold
from reviewclust.text.vectorizer import Matches

N_BANDS = 8  # of 1 word, 2 to 3, 4 to 7, and so on
WORDS_TO_TRUST_A_BAND = 50
# However well training's reviews were known, a new one may hold a few names and typos.
SUREST_SHARE = 0.85
LEAST_PART, LEAST_DEVIATIONS = 0.5, 4.0

# A short text has too few words for a share to tell, so each word votes. A vote is about the logarithm of how much
# likelier the word is in the model's language than in another.
KNOWN_VOTE, SHARED_VOTE, FOREIGN_VOTE, LEAST_VOTES = 2, 1, -4, -3
# Another language's word is the reviews' own too if they use it this often, and it is this share of their words.
LEAST_USES, LEAST_SHARE_OF_USES = 3, 5e-4


@dataclass(frozen=True)
class LanguageCheck:
    known_shares: Floats  # by band of length, of the words of reviews that the model had not seen
    # The everyday words of other languages, folded. Models of formats 1 and 2 have none, and hold no vote.
    foreign_words: tuple[str, ...] = ()  # "das", "schlecht"
    shared_words: tuple[str, ...] = ()  # "so", which is English too

    @classmethod
    def fit(
        cls, matches: Matches, rows: Bools, known: Bools, own: Set[str], other: Set[str]
    ) -> LanguageCheck:
        """From these `rows`. `known` is by word; `own` and `other` are the everyday words of those languages."""
        n_words, n_known = (counts[rows] for counts in matches.count_words(known))
        overall = n_known.sum() / max(n_words.sum(), 1)
        words, found = (np.bincount(_bands(n_words), counts, N_BANDS) for counts in (n_words, n_known))
        shares = (found + WORDS_TO_TRUST_A_BAND * overall) / (words + WORDS_TO_TRUST_A_BAND)

        tokens = matches.stream.tokens
        uses = np.bincount(tokens.ids[rows[matches.stream.rows()]])
        common = np.flatnonzero(uses >= max(LEAST_USES, LEAST_SHARE_OF_USES * n_words.sum())).tolist()
        shared = other & (own | {fold(tokens.spellings[spelling]) for spelling in common})
        # Words of another script are unknown anyway, and would only fill the model's file.
        initials = {word[0] for word in matches.vocabulary.words}
        foreign = (word for word in other - shared if word[0] in initials)
        return cls(shares.round(3), tuple(sorted(foreign)), tuple(sorted(shared)))

    def accepts(self, matches: Matches) -> Bools:
        """By text: false if under half of the usual share is known, beyond chance, or if its words vote so."""
        n_words, n_known = matches.count_words()
        share = np.minimum(self.known_shares[_bands(n_words)], SUREST_SHARE)
        expected = n_words * share
        deviation = np.sqrt(expected * (1 - share))
        accepted = n_known >= np.minimum(LEAST_PART * expected, expected - LEAST_DEVIATIONS * deviation)
        if self.foreign_words:
            accepted &= (n_known == n_words) | (self._votes(matches, n_words) >= LEAST_VOTES)
        return accepted

    @cached_property
    def unknown_votes(self) -> Floats:
        """By band. An unknown word says nothing where half of the reviews' own words are unknown too."""
        return np.log(2 * np.maximum(1 - self.known_shares, 1e-3)).clip(-1, 0).round(1)

    def _votes(self, matches: Matches, n_words: Ints) -> Floats:
        stream = matches.stream
        listed = stream.tokens.apply(self._listed_vote)
        n_foreign, n_shared = (
            stream.count_by_text(matches.is_word & (listed == vote)) for vote in (FOREIGN_VOTE, SHARED_VOTE)
        )
        n_known = stream.count_by_text(
            matches.is_word & (listed == 0) & (matches.words < len(matches.vocabulary.words))
        )
        n_unknown = n_words - n_foreign - n_shared - n_known
        votes = KNOWN_VOTE * n_known + SHARED_VOTE * n_shared + FOREIGN_VOTE * n_foreign
        return votes + self.unknown_votes[_bands(n_words)] * n_unknown

    @cached_property
    def _listed_vote(self) -> Callable[[str], int]:
        foreign = dict.fromkeys(self.foreign_words, FOREIGN_VOTE)
        return partial(_look_up, foreign | dict.fromkeys(self.shared_words, SHARED_VOTE))


def _look_up(votes: dict[str, int], spelling: str) -> int:
    return votes.get(fold(spelling), 0)


def _bands(n_words: Ints) -> Ints:
    return np.minimum(np.log2(np.maximum(n_words, 1)).astype(int), N_BANDS - 1)
