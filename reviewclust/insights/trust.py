"""Measure how far to believe each term, from the fold models."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Floats, Ints
from reviewclust.model.rating_model import Trust
from reviewclust.optim.data.rows import Moments
from reviewclust.selection.training_set import rating_surplus
from reviewclust.text.terms import is_pair


def measure_trust(
    terms: pa.Array, levels: Floats, groups: Ints, fold_weights: Floats, presence: Moments, by_text: Moments
) -> Trust:
    """`fold_weights` is folds × terms, with NaN where a term was too rare for a fold's vocabulary.

    Evidence is a z-score times the steadiness of the sign, so one striking review cannot make it large,
    however often it was copied: `by_text` is `presence` with the copies of a text counting as one.
    """
    all_levels = np.concatenate([[0.0], levels])
    weights = all_levels[groups]
    # Each fold has its own levels; a fold's weight counts as the final group that is nearest to it.
    nearest = 1 + np.searchsorted((levels[1:] + levels[:-1]) / 2, fold_weights)
    same_group = np.where(fold_weights == 0, 0, nearest) == groups
    known = ~np.isnan(fold_weights)
    sign_steadiness = np.mean(np.sign(fold_weights) == np.sign(weights), axis=0)

    totals = np.array([np.bincount(groups, np.nan_to_num(fold), len(all_levels)) for fold in fold_weights])
    sizes = np.array([np.bincount(groups, fold, len(all_levels)) for fold in known])
    means = np.ma.masked_where(sizes == 0, totals / np.maximum(sizes, 1))
    return Trust(
        reviews=presence.x.round().astype(np.int64),
        sign_steadiness=sign_steadiness.round(2),
        group_steadiness=np.mean(same_group & known, axis=0).round(2),
        evidence=(_z_scores(terms, np.sign(weights), by_text) * sign_steadiness).round(2) + 0.0,
        spreads=means.std(axis=0).filled(0)[1:],
    )


def _z_scores(terms: pa.Array, signs: Floats, presence: Moments) -> Floats:
    """How surely the reviews that hold each term are rated off the mean, in the direction of its weight.

    A pair counts only what it adds to its words, or "was horrible" would lead a mild group.
    """
    means = rating_surplus(presence) / np.maximum(presence.x, 1e-9)
    signs = np.where(signs == 0, np.sign(means), signs)
    pairs = np.flatnonzero(is_pair(terms))
    singles = np.setdiff1d(np.arange(len(terms)), pairs, assume_unique=True)
    words = pc.index_in(pc.split_pattern(terms.take(pairs), " ").flatten(), value_set=terms.take(singles))
    word_means = np.append(means[singles], 0)[words.fill_null(-1).to_numpy()].reshape(-1, 2)
    beyond = signs * means
    beyond[pairs] -= (signs[pairs, None] * word_means).max(axis=1, initial=0)
    return beyond * np.sqrt(presence.x)
