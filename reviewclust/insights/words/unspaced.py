"""Find the words of a script that writes no spaces, where a token is about a syllable."""

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints

LONGEST_WORD = 4
LEAST_USES = 5
# A word's parts stand together at least this many times as often as chance would have them.
LEAST_COHESION = 8
# A whole word has varied neighbours on both sides; a fragment does not. In nats.
LEAST_FREEDOM = 1.0


def find_words(syllables: Ints, n_kinds: int, stops: Bools) -> tuple[Ints, Ints]:
    """The first token and the length of each use of a word of several syllables. Uses do not overlap.

    `syllables` is -1 for a token that cannot be part of one. `stops` is true at the first token of a text.
    """
    runs = [syllables]
    counts: list[Ints] = [np.bincount(syllables[syllables >= 0], minlength=n_kinds)]
    joins = np.append((syllables[:-1] >= 0) & (syllables[1:] >= 0) & ~stops[1:], False)
    # By length less 1: which run of syllables starts at each token, and how often each run is used.
    for length in range(2, LONGEST_WORD + 2):
        starts: Ints = np.flatnonzero(runs[-1] >= 0)
        starts = starts[joins[starts + length - 2] & (counts[-1][runs[-1][starts]] >= LEAST_USES)]
        keys = runs[-1][starts].astype(np.int64) * n_kinds + syllables[starts + length - 1]
        _, places, uses = np.unique(keys, return_inverse=True, return_counts=True)
        runs.append(np.full(len(syllables), -1))
        runs[-1][starts] = places
        counts.append(uses)

    taken = np.zeros(len(syllables), bool)
    found_starts, found_lengths = [], []
    for length in range(LONGEST_WORD, 1, -1):
        strengths = np.append(_strengths(runs, counts, length), 0)[runs[length - 1]]
        for offset in range(length):
            strengths[: len(taken) - offset] *= ~taken[offset:]
        starts = _best_of_overlapping(strengths, length)
        taken[(starts[:, None] + np.arange(length)).ravel()] = True
        found_starts.append(starts)
        found_lengths.append(np.full(len(starts), length))
    return np.concatenate(found_starts), np.concatenate(found_lengths)


def _strengths(runs: list[Ints], counts: list[Ints], length: int) -> Floats:
    """By run of this length: how surely it is a word, or 0."""
    uses, firsts = counts[length - 1], _an_example(runs[length - 1], len(counts[length - 1]))

    def uses_of_part(offset: int, size: int) -> Ints:
        return np.append(counts[size - 1], 1)[runs[size - 1][firsts + offset]]

    splits = [(uses_of_part(0, cut), uses_of_part(cut, length - cut)) for cut in range(1, length)]
    cohesion = uses * counts[0].sum() / np.max([head * tail.astype(float) for head, tail in splits], axis=0)
    is_word = (uses >= LEAST_USES) & (cohesion >= LEAST_COHESION)
    if length > 2:
        # A word beside another is no new word: this one's pairs of syllables must be rare without it.
        is_word &= 2 * uses >= np.max([uses_of_part(offset, 2) for offset in range(length - 1)], axis=0)
    longer = _an_example(runs[length], len(counts[length]))
    for offset in (0, 1):
        is_word &= _freedom(runs[length - 1][longer + offset], counts[length], uses) >= LEAST_FREEDOM
    return is_word * uses * np.log(np.maximum(cohesion, 1))


def _an_example(runs: Ints, n_runs: int) -> Ints:
    """By run, a token at which it starts."""
    examples, starts = np.zeros(n_runs, int), np.flatnonzero(runs >= 0)
    examples[runs[starts]] = starts
    return examples


def _freedom(runs: Ints, uses_extended: Ints, uses: Ints) -> Floats:
    """By run, the entropy of its neighbour on one side. Each break counts as a different neighbour."""
    known = runs >= 0
    alike = np.bincount(runs[known], (uses_extended * np.log(uses_extended))[known], len(uses))
    return np.log(uses) - alike / uses


def _best_of_overlapping(strengths: Floats, length: int) -> Ints:
    """The starts that remain when the stronger of two overlapping candidates wins."""
    strengths, chosen = np.pad(strengths, length), [np.zeros(0, int)]
    while len(starts := np.flatnonzero(strengths)):
        for offset in range(1, length):
            own = strengths[starts]
            starts = starts[(own > strengths[starts - offset]) & (own >= strengths[starts + offset])]
        strengths[(starts[:, None] + np.arange(1 - length, length)).ravel()] = 0
        chosen.append(starts - length)
    return np.concatenate(chosen)
