"""A stream's tokens as whole words. In a script without spaces, the syllables that keep together are joined."""

from collections.abc import Collection

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.text.roles import Role
from reviewclust.text.stream import Stream
from reviewclust.text.tokens import is_unspaced

LONGEST_WORD = 4  # in syllables
LEAST_USES = 5
# A word's parts stand together at least this many times as often as chance would have them.
LEAST_COHESION = 8
# A whole word has varied neighbours on both sides; a fragment does not. In nats.
LEAST_FREEDOM = 1.0


class WholeWords:
    """The word at place i reads `spellings[ids[i]]`, starts at the token `tokens[i]`, and is in the text `rows[i]`.

    Spellings come in the order of their first use. The stream's own order depends on what else the process
    has read, so ties that were broken by it would fall differently from run to run.
    """

    def __init__(self, stream: Stream, particles: Collection[str], is_evidence: Bools) -> None:
        """`particles` are syllables that are part of no word. Others are joined in the texts that are evidence."""
        spellings, ids, self.rows = stream.tokens.spellings, stream.tokens.ids, stream.rows()
        self.tokens = self.places = np.arange(len(ids))  # the second is by token: the word that it is part of
        # False for marks, numbers, negators, lone syllables and excluded words.
        self.is_content = (stream.roles == Role.WORD) & stream.counted
        is_syllable = np.array(list(map(is_unspaced, spellings)), bool)
        if is_syllable.any():
            may_join = is_syllable & np.array([spelling not in particles for spelling in spellings])
            joins = may_join[ids] & stream.counted & is_evidence[self.rows]
            spellings, ids = self._join(stream, is_syllable, joins)

        # A syllable that stands only within words is dropped.
        first_uses = np.full(len(spellings), len(ids))
        np.minimum.at(first_uses, ids, np.arange(len(ids)))
        order = np.argsort(first_uses)
        self.spellings = [spellings[each] for each in order[first_uses[order] < len(ids)].tolist()]
        self.ids = np.argsort(order).take(ids)
        self.counts = np.bincount(self.ids, minlength=len(self.spellings))  # by spelling
        self.commonest = np.argsort(-self.counts, kind="stable")

    def read(self, first: int, last: int) -> tuple[str, ...]:
        return tuple(self.spellings[each] for each in self.ids[first : last + 1].tolist())

    def _join(self, stream: Stream, is_syllable: Bools, joins: Bools) -> tuple[list[str], Ints]:
        """Leave one place for each word of several syllables. Gives the spellings, and each place's."""
        spellings, ids = list(stream.tokens.spellings), stream.tokens.ids
        stops = stream.tokens.opens_line()
        starts, lengths = find_words(np.where(joins, ids, -1), len(spellings), stops[:-1])
        new_ids, opens, is_content = ids.copy(), np.ones(len(ids), bool), self.is_content & ~is_syllable[ids]
        for length in np.unique(lengths).tolist():
            tokens = starts[lengths == length, None] + np.arange(length)
            # Wrapping around, the sum is a hash.
            keys = ids[tokens] @ (len(spellings) | 1) ** np.arange(length, dtype=np.int64)
            _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
            new_ids[tokens[:, 0]] = len(spellings) + kinds
            is_content[tokens[:, 0]], opens[tokens[:, 1:]] = self.is_content[tokens].all(axis=1), False
            spellings += ["".join(spellings[each] for each in run) for run in ids[tokens[examples]].tolist()]
        self.tokens, self.places = np.flatnonzero(opens), np.cumsum(opens) - 1
        self.rows, self.is_content = self.rows[opens], is_content[opens]
        return spellings, new_ids[opens]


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
