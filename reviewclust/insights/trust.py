"""How far to believe each term: what a model fitted to as many fresh reviews would likely make of it.

Fold models share most of their rows, and so agree on accidents. The posterior does not: a term's weight on
fresh reviews is taken to be normal, about a shrunken copy of its weight here.
"""

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.model.rating_model import Trust, weights_of
from reviewclust.selection.results import Estimates
from reviewclust.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Usage:
    """How the reviews of one task use each term."""

    reviews: Ints  # that hold the term
    support: Floats  # the same, with copies counting as one
    min_support: int
    mean_ratings: Floats  # of those reviews, in standard deviations from the mean of all


def measure_trust(
    vocabulary: Vocabulary, levels: Floats, groups: Ints, found: Estimates, usage: Usage
) -> Trust:
    signs = np.sign(weights_of(levels, groups))
    same_sign, same_group, moves = steadiness(levels, groups, found, usage.support, usage.min_support)
    n_groups = len(levels) + 1
    # Terms that the reviews lack say nothing of how fresh ones would differ.
    moved, counted = (np.bincount(groups, each * (usage.reviews > 0), n_groups)[1:] for each in (moves, 1.0))
    return Trust(
        reviews=usage.reviews,
        sign_steadiness=same_sign.round(2) + 0.0,
        group_steadiness=same_group.round(2) + 0.0,
        evidence=(_z_scores(vocabulary, signs, usage) * np.where(signs == 0, 1, same_sign)).round(2) + 0.0,
        spreads=np.sqrt(moved / np.maximum(counted, 1)),
    )


def steadiness(
    levels: Floats, groups: Ints, found: Estimates, support: Floats, min_support: int
) -> tuple[Floats, Floats, Floats]:
    """By term, on fresh reviews: the chances of the same sign and of the same group, and its weight's squared move."""
    weights = weights_of(levels, groups)
    is_neutral, signs = weights == 0, np.sign(weights)
    curvature = found.column_norms + found.penalties
    posterior_deviation = np.sqrt(max(found.noise, 1e-12) / curvature)
    # The share of a weight that its own reviews decide. Fresh ones confirm only part of what these found,
    # and add noise of their own to the doubt that remains.
    share = found.column_norms / curvature
    expected = np.sqrt(share) * found.weights
    deviation = posterior_deviation * np.sqrt(share + share**2 + 1e-12)
    # To have any weight, a term must stand in enough of them, and be stronger than those left neutral here.
    admitted = _normal_below((support - min_support + 0.5) / np.sqrt(support + 1e-9))
    root_uses = np.sqrt(support + 0.5)
    strengths = np.abs(found.weights) * root_uses
    weakest = np.quantile(strengths[~is_neutral], 0.02) if not is_neutral.all() else np.inf
    least = min(weakest, strengths[is_neutral].max(initial=0)) / root_uses

    def chance_between(low: Floats | float, high: Floats | float) -> Floats:
        below_high, below_low = (_normal_below((end - expected) / deviation) for end in (high, low))
        return admitted * np.maximum(below_high - below_low, 0)

    low, high = np.where(signs > 0, least, -np.inf), np.where(signs > 0, np.inf, -least)
    borders = np.concatenate([[-np.inf], (levels[1:] + levels[:-1]) / 2, [np.inf]])
    stays_neutral = 1 - chance_between(least, np.inf) - chance_between(-np.inf, -least)
    same_sign = np.where(is_neutral, stays_neutral, chance_between(low, high))
    same_group = chance_between(np.maximum(low, borders[groups - 1]), np.minimum(high, borders[groups]))

    moves = (expected - weights) ** 2 + deviation**2
    return same_sign, np.where(is_neutral, stays_neutral, same_group), moves


def _z_scores(vocabulary: Vocabulary, signs: Floats, usage: Usage) -> Floats:
    """How surely the reviews that hold each term are rated off the mean, in the direction of its weight.

    A pair counts only what it adds to its words, or "was horrible" would lead a mild group.
    """
    signs = np.where(signs == 0, np.sign(usage.mean_ratings), signs)
    beyond = signs * usage.mean_ratings
    pairs = np.flatnonzero(vocabulary.is_pair & ~vocabulary.is_unspaced)
    first = vocabulary.singles_like(vocabulary.first, vocabulary.negated)
    second = vocabulary.singles_like(vocabulary.second, np.zeros(len(vocabulary), bool))
    words = np.array([first[pairs], second[pairs]])
    beyond[pairs] -= (signs[pairs] * np.append(usage.mean_ratings, 0)[words]).max(axis=0, initial=0)
    return beyond * np.sqrt(usage.support)


def _normal_below(z: Floats) -> Floats:
    """The standard normal distribution function, to within 0.0002."""
    z = np.clip(z, -9, 9)
    return (1 + np.tanh(0.7978845608 * z * (1 + 0.044715 * z * z))) / 2
