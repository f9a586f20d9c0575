"""What is known of each term apart from the ratings, and how a set of training rows makes a prior of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.model.rating_model import ORIGINS
from reviewclust.optim.data.rows import Moments, membership
from reviewclust.priors.lexicons import TermWeights, starter_entries
from reviewclust.priors.prior import Prior
from reviewclust.priors.similarity import Cooccurrence, letter_grams_of_terms
from reviewclust.text.counting import Frequencies, Streams
from reviewclust.text.languages import find_languages
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.text.vocabulary import Vocabulary

# With more rated text than this the ratings say it all, and a prior only costs time.
MOST_TOKENS_HELPED = 1_500_000
LEAST_UNRATED = 100
PAIR_VARIANCE = 0.6
# Each part's share of the variance of a review's score, beside 1 for the terms' own weights.
SPELLING_SHARE = 0.2
TOPIC_SHARE, COMPANY_SHARE = 0.6, 0.3
# A lexicon is a single direction that every review speaks to. Left free, it would be fitted in full while the
# terms' own weights are shrunk, and so count for too much. Its share is therefore this many uses of a term
# over all the uses in the training rows, which shrinks it alike on any amount of text.
LEXICON_USES = 250
LEAST_LEXICON_SHARE = 0.0005
NEGATED_PART = 0.1
# For want of ratings to say, a negated word is taken to mean a little of its opposite.
NEGATED_GUESS = -0.3
# In standard errors, how clearly the ratings must follow the starter lexicon; or run against it, as few scales do.
LEAST_AGREEMENT, LEAST_DISAGREEMENT = 1, 3
MOST_SAY_OF_A_WORD = 2
# Weights go with this power of their text column's length. At 0 a title would say as much as the body, and at
# 0.5 a word would say no more for standing in it.
LENGTH_POWER = 0.25
NOT_ADMITTED = -1
# A larger prior, or one of other reviews, has many pairs that these reviews do not hold.
LEAST_PAIRS_COMPARED, PAIRS_HELD_BY_OWN_REVIEWS = 100, 0.9


@dataclass(frozen=True)
class PriorSources:
    """What is known of words apart from the rated reviews, before there is a vocabulary to know it of."""

    starter: dict[str, TermWeights]  # by language
    earlier: list[TermWeights]  # by text column; empty if the user gave no prior
    unrated: Streams | None
    unrated_terms: Vocabulary | None  # those that enough unrated texts hold
    by_spelling: bool  # whether words that are spelled alike share evidence

    @classmethod
    def gather(
        cls,
        frequencies: Frequencies,
        earlier: list[TermWeights],
        unrated: Streams,
        min_support: int,
        wanted: bool,
    ) -> PriorSources:
        """`frequencies` are the rated texts'. Unless priors are `wanted`, there is nothing but `earlier`."""
        settings = unrated.settings
        if not wanted or frequencies.spellings.total() > MOST_TOKENS_HELPED:
            return cls({}, earlier, None, None, by_spelling=False)
        entries = {language: starter_entries(language) for language in find_languages(frequencies.spellings)}
        starter = {language: TermWeights.of(each, settings) for language, each in entries.items() if each}
        if len(unrated.texts) < LEAST_UNRATED:
            return cls(starter, earlier, None, None, by_spelling=True)
        terms = Frequencies.merge(list(unrated.map(Frequencies.of))).vocabulary(min_support, settings.stem)
        holders = np.bincount(unrated.features(Vectorizer(terms, settings)).indices, minlength=len(terms))
        terms = terms.take(np.flatnonzero(holders >= min_support))
        return cls(starter, earlier, unrated, terms, by_spelling=True)

    def vocabularies(self) -> list[Vocabulary]:
        """The terms that may have a weight even if no rated review holds them."""
        listed = [lexicon.vocabulary for lexicon in (*self.starter.values(), *self.earlier)]
        return [*listed, self.unrated_terms] if self.unrated_terms else listed

    def background(self, vocabulary: Vocabulary) -> Background:
        cooccurrence = None
        if self.unrated is not None and self.unrated_terms:
            # Which rarer terms the vocabulary has depends on the rated texts, held-out ones included.
            common = self.unrated_terms.find(vocabulary)
            features = self.unrated.features(Vectorizer(self.unrated_terms, self.unrated.settings))
            # Unrated texts need not come in columns, so what they say of some words holds in every one.
            n_columns = len(self.unrated.settings.columns) or 1
            copies = membership(common, len(self.unrated_terms)).T / np.sqrt(n_columns)
            cooccurrence = Cooccurrence.of(features @ copies)
        return Background(
            vocabulary,
            letter_grams=letter_grams_of_terms(vocabulary) if self.by_spelling else None,
            starter={language: lexicon.aligned(vocabulary) for language, lexicon in self.starter.items()},
            earlier=_aligned_by_column(self.earlier, vocabulary) if self.earlier else None,
            cooccurrence=cooccurrence,
        )


@dataclass(frozen=True)
class Background:
    """Arrays are by term. Nothing here is learned from a rated review."""

    vocabulary: Vocabulary
    letter_grams: sparse.csr_array | None  # terms × runs of letters
    starter: dict[str, TermWeights]  # by language
    earlier: TermWeights | None
    cooccurrence: Cooccurrence | None

    @cached_property
    def shares(self) -> Floats:
        """Of reviews that may be expected to hold the term; 0 if nothing is known."""
        lexicons = filter(None, [*self.starter.values(), self.earlier])
        listed = np.max([np.zeros(len(self.vocabulary)), *(each.shares for each in lexicons)], axis=0)
        if self.cooccurrence is None:
            return listed
        # Texts like the user's own say far more than any list of how common a term is.
        holders, n_texts = self.cooccurrence.holders, self.cooccurrence.features.shape[0]
        return np.where(holders > 0, holders / n_texts, np.minimum(listed, 1 / n_texts))

    def origins(self, supported: Bools, languages: list[str]) -> Ints:
        """Why each term may have a weight, as a place in ORIGINS; or NOT_ADMITTED."""
        starter = self._starter_for(languages)
        reasons = {
            "reviews": supported,
            "other columns": self._in_any_column(supported),
            "earlier model": self.earlier.weights != 0 if self.earlier else False,
            "starter lexicon": starter.weights != 0 if starter else False,
            "unrated texts": self.cooccurrence.holders > 0 if self.cooccurrence else False,
        }
        origins = np.select(list(reasons.values()), list(map(ORIGINS.index, reasons)), NOT_ADMITTED)
        return origins.astype(np.int8)

    def prior(
        self,
        columns: Ints,
        languages: list[str],
        variances: Floats,
        mean_squares: Floats,
        presence: Moments,
        by_task: list[Moments],
    ) -> Prior:
        """For the admitted `columns`, whose features have these `variances` and `mean_squares` in the training rows."""
        vocabulary = self.vocabulary
        own = self._own_variances(presence, by_task)[columns]
        runs = self._runs_of_letters(columns, variances, presence)
        lexicon_share = LEXICON_USES / (presence.x[columns].sum() + LEXICON_USES) + LEAST_LEXICON_SHARE
        # What a term's feature adds to the variance, over the share of reviews that hold it.
        variance_a_share = variances.sum() * presence.weight / (presence.x[columns].sum() or 1)

        def scaled(lexicon: TermWeights, part: Bools | bool, share: float) -> Floats:
            weights = (lexicon.weights * part)[columns]
            # Where the reviews hardly use a lexicon, the little that they do use must not be blown up to its share.
            usual = variance_a_share * lexicon.shares[columns] @ weights**2
            return weights[:, None] * np.sqrt(share / (max(variances @ weights**2, usual) or np.inf))

        def company(weights: Floats) -> list[Floats]:
            if self.cooccurrence is None:
                return []
            return [np.sqrt(COMPANY_SHARE) * self.cooccurrence.company(weights)[columns]]

        directions: list[Floats] = [np.zeros((len(columns), 0))]
        if self.cooccurrence is not None:
            directions.append(np.sqrt(TOPIC_SHARE) * self.cooccurrence.topics[columns])
        starter = self._starter_for(languages)
        if starter and any(_is_borne_out(starter.weights * ~vocabulary.negated, task) for task in by_task):
            directions.append(scaled(starter, ~vocabulary.negated, lexicon_share))
            directions.append(scaled(starter, vocabulary.negated, NEGATED_PART * lexicon_share))
            directions += company(starter.weights * np.where(vocabulary.negated, NEGATED_GUESS, 1))
        earlier = []
        if self.earlier is not None:
            earlier = [scaled(self.earlier, True, lexicon_share), *company(self.earlier.weights)]
        if vocabulary.text_columns is None:
            return Prior(own / (variances @ own or 1), runs, np.hstack(directions + earlier), len(earlier))

        text_columns, wordings = vocabulary.text_columns[columns], vocabulary.wordings
        scales = _scales_of_columns(text_columns, mean_squares, presence.x[columns])
        pooled = [_summed_by_wording(each, wordings) for each in (presence, *by_task)]
        own, shared = own * scales**2, self._own_variances(pooled[0], pooled[1:])[columns] * scales**2
        runs, directions = sparse.diags_array(scales) @ runs, [each * scales[:, None] for each in directions]
        # Whatever the words, much text under "cons" is a bad sign.
        for column in np.unique(text_columns):
            is_own = text_columns == column
            directions.append(is_own[:, None] * np.sqrt(lexicon_share / (mean_squares @ is_own or np.inf)))
        prior = Prior(own / (variances @ own or 1), runs, np.hstack(directions + earlier), len(earlier))
        return prior.with_shared_weights(wordings[columns], shared / (variances @ shared or 1))

    def _runs_of_letters(self, columns: Ints, variances: Floats, presence: Moments) -> sparse.csr_array:
        if self.letter_grams is None:
            return sparse.csr_array((len(columns), 0))
        # A run that no training row holds has nothing to pass on.
        runs = self.letter_grams[columns]
        runs = runs[:, np.flatnonzero((variances > 0) @ runs)]
        runs.data *= np.repeat(rarity(presence)[columns], np.diff(runs.indptr))
        runs.data *= np.sqrt(SPELLING_SHARE / ((variances @ runs.power(2)).sum() or 1))
        return runs

    def _own_variances(self, presence: Moments, by_task: list[Moments]) -> Floats:
        """Up to a factor. Rare terms, and those of extreme ratings, may have larger weights."""
        spaced_pairs = self.vocabulary.is_pair & ~self.vocabulary.is_unspaced
        return rarity(presence) ** 2 * relevance(by_task) * np.where(spaced_pairs, PAIR_VARIANCE, 1)

    def _in_any_column(self, terms: Bools) -> Bools:
        if self.vocabulary.text_columns is None:
            return terms
        return np.bincount(self.vocabulary.wordings, terms)[self.vocabulary.wordings] > 0

    def _starter_for(self, languages: list[str]) -> TermWeights | None:
        """Where two languages have a word, the corpus's main one decides."""
        merged = None
        for more in (self.starter[language] for language in languages if language in self.starter):
            merged = merged or more
            is_new = merged.weights == 0
            weights = np.where(is_new, more.weights, merged.weights)
            merged = replace(merged, weights=weights, shares=np.where(is_new, more.shares, merged.shares))
        return merged


def _scales_of_columns(text_columns: Ints, mean_squares: Floats, holders: Floats) -> Floats:
    """By term, how large weights are in its text column. They leave the size of the score as it is."""
    if not mean_squares.any():
        return np.ones(len(text_columns))
    # The square of a use's value is about one over its column's length.
    lengths = np.bincount(text_columns, holders) / np.maximum(np.bincount(text_columns, mean_squares), 1e-12)
    scales = np.where(lengths > 0, lengths, lengths.max())[text_columns] ** LENGTH_POWER
    return scales * np.sqrt(mean_squares.sum() / (mean_squares @ scales**2))


def _summed_by_wording(presence: Moments, wordings: Ints) -> Moments:
    x, xy = (np.bincount(wordings, sums)[wordings] for sums in (presence.x, presence.xy))
    # A review may hold the words in each of its columns.
    shrink = presence.weight / np.maximum(x, presence.weight)
    return replace(presence, x=x * shrink, xy=xy * shrink)


def _aligned_by_column(lexicons: list[TermWeights], vocabulary: Vocabulary) -> TermWeights:
    aligned = [each.aligned(vocabulary) for each in lexicons]
    own = 0 if vocabulary.text_columns is None else vocabulary.text_columns, np.arange(len(vocabulary))
    weights, shares = np.array([(each.weights, each.shares) for each in aligned]).swapaxes(0, 1)
    return TermWeights(vocabulary, weights[own], shares[own])


def _is_borne_out(polarities: Floats, presence: Moments) -> bool:
    """Whether the ratings follow the polarities, one way or the other, for more words than one or two."""
    used = np.flatnonzero((polarities != 0) & (presence.x > 0))
    z_scores = rating_surplus(presence)[used] / np.sqrt(presence.x[used])
    votes = z_scores.clip(-MOST_SAY_OF_A_WORD, MOST_SAY_OF_A_WORD) @ polarities[used]
    agreement = votes / (np.linalg.norm(polarities[used]) or 1)
    return not -LEAST_DISAGREEMENT < agreement < LEAST_AGREEMENT


def seems_fitted_to(lexicons: list[TermWeights], frequencies: Frequencies) -> bool:
    """For a prior that does not record its reviews: whether these, by their common terms, are likely the same."""
    common = frequencies.vocabulary(1, None)
    terms = [each.vocabulary for each in lexicons]
    is_held = np.concatenate([common.find(each)[each.is_pair] >= 0 for each in terms])
    return len(is_held) >= LEAST_PAIRS_COMPARED and is_held.mean() >= PAIRS_HELD_BY_OWN_REVIEWS


def uniform_prior(terms: Vocabulary, columns: Ints, variances: Floats) -> Prior:
    """One penalty for all the admitted `columns`, as the published method has."""
    n_terms = len(variances)
    own = np.ones(n_terms) / (variances.sum() or 1)
    prior = Prior(own, sparse.csr_array((n_terms, 0)), np.zeros((n_terms, 0)))
    return prior if terms.text_columns is None else prior.with_shared_weights(terms.wordings[columns], own)


def rarity(presence: Moments) -> Floats:
    """The inverse document frequency. `presence` holds the moments of rows with each feature as 0 or 1."""
    return np.log((1 + presence.weight) / (1 + np.maximum(presence.x, 2))) + 1


def relevance(by_task: list[Moments]) -> Floats:
    """How far the ratings of each term's reviews lie from the mean, in standard deviations, with a floor."""
    surpluses = np.array([rating_surplus(task) for task in by_task])
    # Tasks that agree add up; tasks that disagree must not cancel.
    surplus = np.maximum(np.abs(surpluses.sum(axis=0)), np.linalg.norm(surpluses, axis=0))
    return surplus / (sum(task.x for task in by_task) + 2) + 0.05


def rating_surplus(presence: Moments) -> Floats:
    """The sum of standardised ratings over the rows that hold each term."""
    mean = presence.y / presence.weight
    deviation = np.sqrt(max(presence.yy / presence.weight - mean**2, 0))
    return (presence.xy - mean * presence.x) / (deviation or 1)
