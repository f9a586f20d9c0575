"""What texts without ratings say about which terms go together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats
from reviewclust.optim.svd import leading_directions

N_TOPICS = 60
TEXTS_A_TOPIC = 10
# A term's company counts as if it had also stood in this many ordinary texts.
ORDINARY_TEXTS = 5


@dataclass(frozen=True)
class Likeness:
    """Directions in which weights may move together. Each is scaled to give scores of unit variance."""

    features: sparse.csr_array  # the unrated texts × terms
    topics: Floats  # terms × topics

    @classmethod
    def of(cls, features: sparse.csr_array) -> Likeness:
        """The topics are the leading singular vectors of the texts' TF-IDF."""
        n_texts = features.shape[0]
        holders = np.bincount(features.indices, minlength=features.shape[1])
        idf = np.log((1 + n_texts) / (1 + holders)) + 1
        weighted = features @ sparse.diags_array(idf)
        weighted = sparse.diags_array(1 / np.sqrt((weighted * weighted).sum(axis=1) + 1e-12)) @ weighted
        directions, sizes = leading_directions(weighted.T, min(N_TOPICS, n_texts // TEXTS_A_TOPIC + 1))
        return cls(features, _with_unit_scores(features, directions * idf[:, None] * np.sqrt(sizes)))

    def company(self, weights: Floats) -> Floats:
        """How these weights rate the texts that hold each term, which carries a lexicon to the corpus's own words."""
        scores = self.features @ weights
        standard = np.clip((scores - scores.mean()) / (scores.std() or 1), -2, 2)
        presence = self.features.sign()
        means = presence.T @ standard / (presence.sum(axis=0) + ORDINARY_TEXTS)
        return _with_unit_scores(self.features, means[:, None])


def _with_unit_scores(features: sparse.csr_array, directions: Floats) -> Floats:
    return directions / np.sqrt((features @ directions).var(axis=0).sum() or 1)
