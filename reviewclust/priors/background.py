"""What is known of each term apart from the ratings, and how a set of training rows makes a prior of it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.model.rating_model import ORIGINS
from reviewclust.optim.data.rows import Moments
from reviewclust.priors.likeness import Likeness
from reviewclust.priors.prior import Prior
from reviewclust.priors.rarity import PAIR_VARIANCE, rarity, relevance
from reviewclust.text.vocabulary import Vocabulary

# Each part's share of the variance of a review's score, beside 1 for the terms' own weights.
SHAPE_SHARE = 0.2
TOPIC_SHARE, COMPANY_SHARE = 0.6, 0.3
# A lexicon is a single direction that every review speaks to. Left free, it would be fitted in full while the
# terms' own weights are shrunk, and so count for too much. Its share is therefore this many uses of a term
# over all the uses in the training rows, which shrinks it alike on any amount of text.
LEXICON_USES = 250
LEAST_LEXICON_SHARE = 0.0005
NEGATED_PART = 0.1
# For want of ratings to say, a negated word is taken to mean a little of its opposite.
NEGATED_GUESS = -0.3
NOT_ADMITTED = -1


@dataclass(frozen=True)
class Background:
    """Arrays are by term. Nothing here is learned from a rated review."""

    vocabulary: Vocabulary
    shares: Floats  # of reviews that may be expected to hold the term; 0 if nothing is known
    shape: sparse.csr_array | None = None  # terms × runs of letters
    starter: dict[str, Floats] = field(default_factory=dict)  # polarities, by language
    earlier: Floats | None = None
    likeness: Likeness | None = None
    common_in_unrated: Bools | None = None

    def origins(self, supported: Bools, languages: list[str]) -> Ints:
        """Why each term may have a weight, as a place in ORIGINS; or NOT_ADMITTED."""
        reasons = {
            "reviews": supported,
            "earlier model": self.earlier,
            "starter lexicon": self._polarities(languages),
            "unrated texts": self.common_in_unrated,
        }
        origins = np.full(len(self.vocabulary), NOT_ADMITTED, np.int8)
        for name, reason in reasons.items():
            if reason is not None:
                origins[(origins == NOT_ADMITTED) & (reason != 0)] = ORIGINS.index(name)
        return origins

    def prior(
        self,
        columns: Ints,
        languages: list[str],
        variances: Floats,
        presence: Moments,
        by_task: list[Moments],
    ) -> Prior:
        """For the admitted `columns`, whose features have these `variances` in the training rows."""
        vocabulary, idf = self.vocabulary, rarity(presence)[columns]
        spaced_pairs = (vocabulary.is_pair & ~vocabulary.is_unspaced)[columns]
        own = idf**2 * relevance(by_task)[columns] * np.where(spaced_pairs, PAIR_VARIANCE, 1)

        lexicon_share = LEXICON_USES / (presence.x[columns].sum() + LEXICON_USES) + LEAST_LEXICON_SHARE

        def scaled(direction: Floats, share: float) -> Floats:
            score_variance = variances @ direction[columns] ** 2
            return direction[columns, None] * (np.sqrt(share / score_variance) if score_variance > 0 else 0)

        runs = sparse.csr_array((len(columns), 0))
        if self.shape is not None:
            # A run that no training row holds has nothing to pass on.
            runs = self.shape[columns]
            runs = runs[:, np.flatnonzero((variances > 0) @ runs)]
            runs.data *= np.repeat(idf, np.diff(runs.indptr))
            runs.data *= np.sqrt(SHAPE_SHARE / ((variances @ runs.power(2)).sum() or 1))
        directions: list[Floats] = [np.zeros((len(columns), 0))]
        lexicons = []
        if (polarities := self._polarities(languages)) is not None:
            directions.append(scaled(polarities * ~vocabulary.negated, lexicon_share))
            directions.append(scaled(polarities * vocabulary.negated, NEGATED_PART * lexicon_share))
            lexicons.append(polarities * np.where(vocabulary.negated, NEGATED_GUESS, 1))
        if self.earlier is not None:
            directions.append(scaled(self.earlier, lexicon_share))
            lexicons.append(self.earlier)
        if self.likeness is not None:
            directions.append(np.sqrt(TOPIC_SHARE) * self.likeness.topics[columns])
            directions += [np.sqrt(COMPANY_SHARE) * self.likeness.company(each)[columns] for each in lexicons]
        return Prior(own / (variances @ own or 1), runs, np.hstack(directions))

    def _polarities(self, languages: list[str]) -> Floats | None:
        """Where two languages have a word, the corpus's main one decides."""
        merged = None
        for polarities in (self.starter[language] for language in languages if language in self.starter):
            merged = polarities if merged is None else np.where(merged == 0, polarities, merged)
        return merged


def uniform_prior(variances: Floats) -> Prior:
    """One penalty for all terms, as the published method has."""
    n_terms = len(variances)
    return Prior(
        np.ones(n_terms) / (variances.sum() or 1), sparse.csr_array((n_terms, 0)), np.zeros((n_terms, 0))
    )
