"""Where no language file lists faults and verdicts, tell them apart by where people put them."""

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.topics.company import Company
from reviewclust.insights.topics.words import LEAST_REVIEWS, MOSTLY, Words

# How much oftener than by chance a verdict stands in the first or last clause, in reviews of this many clauses.
LEAST_AT_ENDS, LEAST_CLAUSES = 1.2, 4
# A companion is a word's own if this share of its uses are beside it.
LEAST_SHARE_BESIDE = 0.25


def seem_faults(words: Words, own_words: Ints, clauses: Ints, owners: Ints) -> Bools:
    """For each of `own_words`, given the clause of each use, and whose use it is.

    A verdict opens or closes a review. A fault is told in the middle, or else beside things of its own, as "late"
    is beside "parcel".
    """
    company = Company(words, words.is_topical, np.arange(len(words.clauses)))
    together = company.meetings(company.holding(clauses, owners, len(own_words)))
    together *= company.numbers[own_words][:, None] != np.arange(together.shape[1])
    is_own = together >= np.maximum(LEAST_SHARE_BESIDE * words.uses[company.numbers >= 0], LEAST_REVIEWS)
    has_things = (together * is_own).sum(axis=1) >= MOSTLY * np.bincount(owners)
    return words.is_topical[own_words] & (has_things | (_at_ends(words, clauses, owners) < LEAST_AT_ENDS))


def _at_ends(words: Words, clauses: Ints, owners: Ints) -> Floats:
    """By owner: its uses in a review's first or last clause, over those that chance would put there."""
    rows = words.clauses.rows
    sizes = np.bincount(rows)[rows[clauses]]
    is_end = ((np.diff(rows, prepend=-1) != 0) | (np.diff(rows, append=-1) != 0))[clauses]
    is_long = sizes >= LEAST_CLAUSES
    return (np.bincount(owners, is_end * is_long) + 1) / (np.bincount(owners, 2 / sizes * is_long) + 1)
