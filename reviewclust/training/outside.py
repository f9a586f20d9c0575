"""Gather what is known of words from outside the rated reviews, as the background of every fold's prior."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.priors.background import Background
from reviewclust.priors.lexicons import Entry, Lexicon, starter_entries
from reviewclust.priors.likeness import Likeness
from reviewclust.priors.shape import shape_of_terms
from reviewclust.text.frequencies import Frequencies
from reviewclust.text.languages import find_languages
from reviewclust.text.settings import TextSettings
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.text.vocabulary import Vocabulary
from reviewclust.training.streams import Streams

# With more rated text than this the ratings say it all, and a prior only costs time.
MOST_TOKENS_HELPED = 1_500_000
LEAST_UNRATED = 100


@dataclass(frozen=True)
class Outside:
    starter: dict[str, Lexicon]  # by language
    earlier: Lexicon | None
    unrated: Streams | None
    unrated_terms: Vocabulary | None  # those that enough unrated texts hold
    shape: bool

    @classmethod
    def gather(
        cls, frequencies: Frequencies, earlier: list[Entry], unrated: Streams, min_support: int, wanted: bool
    ) -> Outside:
        """`frequencies` are the rated texts'. Unless priors are `wanted`, there is nothing but `earlier`."""
        settings: TextSettings = unrated.settings
        lexicon = Lexicon.of(earlier, settings) if earlier else None
        if not wanted or frequencies.spellings.total() > MOST_TOKENS_HELPED:
            return cls({}, lexicon, None, None, shape=False)
        entries = {language: starter_entries(language) for language in find_languages(frequencies.spellings)}
        starter = {language: Lexicon.of(each, settings) for language, each in entries.items() if each}
        if len(unrated.texts) < LEAST_UNRATED:
            return cls(starter, lexicon, None, None, shape=True)
        terms = Frequencies.merge(list(unrated.map(Frequencies.of))).vocabulary(min_support, settings.stem)
        holders = np.bincount(unrated.features(Vectorizer(terms, settings)).indices, minlength=len(terms))
        return cls(starter, lexicon, unrated, terms.take(np.flatnonzero(holders >= min_support)), shape=True)

    def vocabularies(self) -> list[Vocabulary]:
        """The terms that may have a weight even if no rated review holds them."""
        lexicons = [*self.starter.values(), *([self.earlier] if self.earlier else [])]
        return [lexicon.vocabulary for lexicon in lexicons] + (
            [self.unrated_terms] if self.unrated_terms else []
        )

    def background(self, vocabulary: Vocabulary) -> Background:
        starter = {language: lexicon.aligned(vocabulary) for language, lexicon in self.starter.items()}
        earlier = self.earlier.aligned(vocabulary) if self.earlier else None
        shares = [np.zeros(len(vocabulary)), *(each.shares for each in [*starter.values(), earlier] if each)]
        likeness, common = None, None
        if self.unrated is not None and self.unrated_terms:
            common = self.unrated_terms.find(vocabulary) >= 0
            features = self.unrated.features(Vectorizer(vocabulary, self.unrated.settings))
            # Which rarer terms the vocabulary has depends on the rated texts, held-out ones included.
            features.data *= common[features.indices]
            features.eliminate_zeros()
            likeness = Likeness.of(features)
            # Texts like the user's own say far more than any list of how common a term is.
            n_texts = features.shape[0]
            counted = np.bincount(features.indices, minlength=len(vocabulary)) / n_texts
            shares = [np.where(common, counted, np.minimum(np.max(shares, axis=0), 1 / n_texts))]
        return Background(
            vocabulary,
            shares=np.max(shares, axis=0),
            shape=shape_of_terms(vocabulary) if self.shape else None,
            starter={language: lexicon.weights for language, lexicon in starter.items()},
            earlier=earlier.weights if earlier else None,
            likeness=likeness,
            common_in_unrated=common,
        )
