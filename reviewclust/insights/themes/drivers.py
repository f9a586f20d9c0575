"""The synonym sets behind each theme's cost and gain."""

import numpy as np
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.model.findings import Synonyms
from reviewclust.model.theme_scores import Shares

MOST_SETS = 5
LEAST_SHARE_OF_FIRST = 0.1


def points_by_set(shares: Shares, sets: Ints, tasks: Ints, weights: Floats) -> Floats:
    """Tasks × sets × themes: the weighted sum of rating points.

    `sets` is tasks × terms, as `Task.sets_of_terms` gives them. `tasks` and `weights` are by row.
    """
    uses, passages = shares.uses, shares.passages
    n_sets, n_passages, n_themes = sets.max() + 1, len(passages.rows) + 1, shares.by_theme.shape[1]
    kept = np.flatnonzero((sets >= 0).any(axis=0).take(uses.terms))
    kept = kept[sets[tasks[uses.rows[kept]], uses.terms[kept]] >= 0]
    rows = uses.rows[kept]
    places = tasks[rows] * n_sets + sets[tasks[rows], uses.terms[kept]], passages.of_tokens[uses.tokens[kept]]
    by_passage = sparse.coo_array(
        (shares.by_use[kept] * weights[rows], places), (len(sets) * n_sets, n_passages)
    )
    parts = sparse.csr_array((passages.parts, (passages.passages, passages.themes)), (n_passages, n_themes))
    return (by_passage @ parts).toarray().reshape(len(sets), n_sets, n_themes)


def driving_sets(synonyms: Synonyms, points: Floats, sign: int) -> list[list[int]]:
    """By theme, the sets that move it most in one direction. `points` is sets × themes."""
    is_steady = np.array([each.steady for each in synonyms.sets], bool)
    sizes = np.maximum(sign * points[: len(is_steady)], 0) * is_steady[:, None]
    # "Disappointed" stands beside every theme. A set drives those in which it has more than its usual part.
    is_typical = sizes * sizes.sum() >= np.outer(sizes.sum(axis=1), sizes.sum(axis=0)) * (1 - 1e-9)
    found = []
    for own in (sizes * is_typical).T:
        strongest = np.argsort(-own, kind="stable")[:MOST_SETS]
        found.append(strongest[own[strongest] > LEAST_SHARE_OF_FIRST * own.max(initial=0)].tolist())
    return found
