"""Join the syllables of a script without spaces into words, by how firmly they keep together in the texts."""

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints

# By round, the normalised pointwise mutual information from which two neighbours are one word. The first
# round finds words of two syllables. Later ones ask more, as they could also join whole words.
LEAST_COHESION = (0.27, 0.62, 0.7)
LEAST_MEETINGS = 3


def join_syllables(
    ids: Ints, spellings: list[str], is_syllable: Bools, rows: Ints, counted: Bools
) -> tuple[Ints, list[str], Ints]:
    """The words' ids, their spellings, and each word's first token.

    `is_syllable` is by spelling; `rows` and `counted`, which says whose company is evidence, are by token.
    """
    starts, spellings = np.arange(len(ids)), list(spellings)
    places = {spelling: place for place, spelling in enumerate(spellings)}
    for least in LEAST_COHESION:
        # Whatever an earlier round joined is made of syllables.
        joinable = np.append(is_syllable, np.ones(len(spellings) - len(is_syllable), bool))[ids]
        gaps = np.flatnonzero(joinable[:-1] & joinable[1:] & (np.diff(rows[starts]) == 0))
        width = len(spellings)
        pairs, pair_at = np.unique(ids[gaps].astype(np.int64) * width + ids[gaps + 1], return_inverse=True)
        left, right = np.divmod(pairs, width)
        uses = np.bincount(ids, counted[starts], width).astype(float)
        meetings = np.bincount(pair_at, counted[starts[gaps]], len(pairs)).astype(float)
        cohesion = _cohesion(meetings, uses[left], uses[right], uses.sum())

        joined = np.zeros(len(pairs), ids.dtype)
        for pair in np.flatnonzero(cohesion >= least).tolist():
            spelling = spellings[left[pair]] + spellings[right[pair]]
            joined[pair] = places.setdefault(spelling, len(places))
        spellings = list(places)
        bonds = np.zeros(len(ids))
        bonds[gaps] = np.where(cohesion >= least, cohesion, 0)[pair_at]
        closed = _firmest(bonds)
        ids = ids.copy()
        ids[closed] = joined[pair_at[closed[gaps]]]
        kept = ~np.roll(closed, 1)
        ids, starts = ids[kept], starts[kept]
    return ids, spellings, starts


def _cohesion(meetings: Floats, left_uses: Floats, right_uses: Floats, total: float) -> Floats:
    """1 for neighbours that never part, and 0 for those that meet by chance or too seldom to tell."""
    often = meetings >= LEAST_MEETINGS
    cohesion = np.zeros(len(meetings))
    surprise = np.log(meetings[often] * total / (left_uses[often] * right_uses[often]))
    cohesion[often] = surprise / np.log(total / meetings[often])
    return cohesion


def _firmest(bonds: Floats) -> Bools:
    """Which bonds, each between a token and the next, to close. A token goes with its firmer neighbour."""
    closed = np.zeros(len(bonds), bool)
    # The second look is for bonds that lost only to a bond which itself lost.
    for _ in range(2):
        closed |= (bonds > np.roll(bonds, 1)) & (bonds >= np.roll(bonds, -1))
        bonds = np.where(closed | np.roll(closed, 1) | np.roll(closed, -1), 0, bonds)
    return closed
