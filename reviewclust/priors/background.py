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
LEXICON_SHARE, NEGATED_LEXICON_SHARE = 0.4, 0.04
TOPIC_SHARE, COMPANY_SHARE = 0.6, 0.6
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

        def scaled(direction: Floats, share: float) -> Floats:
            score_variance = variances @ direction[columns] ** 2
            return direction[columns, None] * (np.sqrt(share / score_variance) if score_variance > 0 else 0)

        runs = sparse.csr_array((len(columns), 0))
        if self.shape is not None:
            runs = sparse.diags_array(idf) @ self.shape[columns]
            runs = runs[:, np.unique(runs.indices)]
            runs *= np.sqrt(SHAPE_SHARE / (variances @ (runs * runs).sum(axis=1) or 1))
        directions: list[Floats] = [np.zeros((len(columns), 0))]
        lexicons = []
        if (polarities := self._polarities(languages)) is not None:
            directions.append(scaled(polarities * ~vocabulary.negated, LEXICON_SHARE))
            directions.append(scaled(polarities * vocabulary.negated, NEGATED_LEXICON_SHARE))
            lexicons.append(polarities * np.where(vocabulary.negated, NEGATED_GUESS, 1))
        if self.earlier is not None:
            directions.append(scaled(self.earlier, LEXICON_SHARE))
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
