"""When only some terms can have a weight: which deserve one, and how those are refitted."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.optim.default.pruning import Pruned
from reviewclust.optim.loss import RidgeLoss
from reviewclust.selection.training_set import TrainingSet
from reviewclust.text.languages import function_words, telling_stop_words
from reviewclust.text.roles import Role
from reviewclust.text.vocabulary import Vocabulary

# "below average" is more than "average" again, since this share of the reviews with "below" have it in that phrase.
SET_PHRASE_SHARE = 0.1
# The part of the dropped terms' leverage that is taken back out of the scores.
NOISE_REMOVED = 0.5
# Terms meet by chance too, so each weight is also held to the full model's, by this share of its expected norm.
HOLD = 0.3


@dataclass(frozen=True)
class Usefulness:
    """What an error in a term's weight would cost on new reviews.

    The loss is no guide to that: the prior holds a rare term's weight as firmly as reviews hold a common
    one's, but a weight matters only as often as its term comes up.
    """

    expected_norms: Floats  # by column of the training set

    def __call__(self, kept: Pruned) -> Floats:
        return kept.weights**2 * self.expected_norms[kept.columns]

    def loss_for_grouping(self, kept: Pruned) -> RidgeLoss:
        """A loss with the same minimiser, which does not spend the few levels on terms that seldom occur."""
        loss, penalty = kept.loss, self.expected_norms[kept.columns]
        return RidgeLoss(
            loss.design, penalty, kept.weights - (kept.weights - loss.centre) * loss.penalty / penalty
        )


@dataclass(frozen=True)
class LexiconMerit:
    """`Usefulness` for a short lexicon, which holds no filler and no pair that only repeats a listed word."""

    usefulness: Usefulness
    is_filler: Bools
    repeated: Ints  # columns × 2: the single words that a pair would repeat, as columns, or -1
    max_terms: int

    @classmethod
    def of(cls, training: TrainingSet, max_terms: int) -> LexiconMerit:
        terms = training.vocabulary.take(training.columns)
        languages, weights = training.languages, training.ridge(training.first_alpha)
        idle = function_words(
            terms, languages, telling_stop_words(terms, languages, weights, training.support)
        )
        is_filler = terms.all_words(idle) | (terms.is_pair & ~terms.all_words(terms.roles < Role.PAUSE))
        repeated = terms.singles_within()
        # Two syllables make a word, and a negator says nothing until it is known what it negates.
        repeated[terms.is_unspaced] = -1
        repeated[terms.roles[terms.first] == Role.NEGATOR, 0] = -1
        repeated[_is_set_phrase(terms, training.support, idle)] = -1
        return cls(Usefulness(training.expected_norms), is_filler, repeated, max_terms)

    def __call__(self, kept: Pruned) -> Floats:
        merits = self.usefulness(kept) * ~self.is_filler[kept.columns]
        listed = np.argsort(-merits)[: min(self.max_terms, np.count_nonzero(merits))]
        signs = np.zeros(len(self.is_filler) + 1)
        signs[kept.columns[listed]] = np.sign(kept.weights[listed])
        repeats = (signs[self.repeated[kept.columns]] == np.sign(kept.weights)[:, None]).any(axis=1)
        return merits * ~repeats


def _is_set_phrase(terms: Vocabulary, reviews: Floats, is_idle: Bools) -> Bools:
    """Terms × 2: whether the pair's other word means something, and is bound to this one."""
    others = np.column_stack([terms.second, terms.first])
    is_telling = ~is_idle & (terms.roles != Role.NEGATOR) & (terms.roles != Role.CONTRAST)
    return is_telling[others] & (reviews[:, None] >= SET_PHRASE_SHARE * terms.sum_by_word(reviews)[others])


@dataclass(frozen=True)
class Distillation:
    """The short model is fitted to the full one's scores, and drawn towards its weights.

    A refit to the ratings would hand the kept terms the noise that the dropped ones had fitted, and the prior
    would keep them from standing in for those. The full model's scores hold that noise too: each has moved
    towards its own rating by about the residual times the leverage, and is moved back here.
    """

    full: Pruned  # with every column of the training set
    expected_norms: Floats

    def loss(self, kept: Pruned, places: Ints) -> RidgeLoss:
        """For the terms at these places among the `kept`. If that is all terms, its minimiser is the full one."""
        design, columns = kept.loss.design.restrict(places), kept.columns[places]
        full, weights = self.full.loss, self.full.weights[columns]
        leverages = full.design.column_norms / full.curvature / design.total_weight
        lost_leverage = np.delete(leverages, columns).sum()
        # At ridge's minimum this is Xᵀ times the residuals, so the scores need not be formed.
        pull = full.penalty[columns] * (weights - full.centre[columns])
        penalty = lost_leverage * full.penalty[columns] + HOLD * self.expected_norms[columns]
        return RidgeLoss(design, penalty, weights - (1 + NOISE_REMOVED * lost_leverage) * pull / penalty)
