"""Measure how far to believe each term, from the fold models."""

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.model.rating_model import Trust
from reviewclust.optim.rows import Moments
from reviewclust.selection.training_set import rating_surplus


def measure_trust(levels: Floats, groups: Ints, fold_weights: Floats, presence: Moments) -> Trust:
    """`fold_weights` is folds × terms, with NaN where a term was too rare for a fold's vocabulary.

    Evidence is the z-score of the mean rating of the reviews that hold a term, counted in the
    direction of its weight, times its sign steadiness: one striking review cannot make it large.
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
    z_scores = rating_surplus(presence) / np.sqrt(np.maximum(presence.x, 1))
    directed = np.where(weights == 0, np.abs(z_scores), z_scores * np.sign(weights))
    return Trust(
        reviews=presence.x.round().astype(np.int64),
        sign_steadiness=sign_steadiness.round(2),
        group_steadiness=np.mean(same_group & known, axis=0).round(2),
        evidence=(directed * sign_steadiness).round(2) + 0.0,
        spreads=means.std(axis=0).filled(0)[1:],
    )
