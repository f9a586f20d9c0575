"""Find given words and phrases in a stream, whether or not a model's vocabulary holds them."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.text.key_table import KeyTable
from reviewclust.text.stream import Stream
from reviewclust.text.vocabulary import pair_keys

Words = tuple[str, ...]  # a phrase, as `Stream.words` spells its words


def find_phrases(stream: Stream, phrases: Sequence[Words]) -> tuple[Ints, Ints]:
    """For each use of one of these different phrases: its first token, and its place among them.

    All phrases are followed at once, a word at a time, so that their number makes no difference.
    """
    # Phrases and their beginnings are numbered, the whole phrases first.
    numbers = {phrase: number for number, phrase in enumerate(phrases)}
    for phrase in phrases:
        for length in range(1, len(phrase)):
            numbers.setdefault(phrase[:length], len(numbers))
    longer = [phrase for phrase in numbers if len(phrase) > 1]
    later_words = {word: number for number, word in enumerate({phrase[-1] for phrase in longer})}
    beginnings = np.array([numbers[phrase[:-1]] for phrase in longer], np.int64)
    steps = KeyTable(
        pair_keys(beginnings, np.array([later_words[phrase[-1]] for phrase in longer], np.int64)),
        np.array([numbers[phrase] for phrase in longer], np.int64),
    )
    goes_on = np.bincount(beginnings, minlength=len(numbers)) > 0

    ids = stream.tokens.ids
    first_words = {phrase[0]: number for phrase, number in numbers.items() if len(phrase) == 1}
    as_first = _look_up(stream.words, first_words, -1)
    as_later = _look_up(stream.words, later_words, len(later_words))
    stops = np.zeros(len(ids) + 1, bool)
    stops[stream.tokens.starts] = stops[stream.tokens.line_starts] = True

    starts = np.flatnonzero((as_first >= 0).take(ids))
    reached: Ints = as_first.take(ids.take(starts))
    found_starts, found_phrases = [], []
    for length in range(1, max(map(len, phrases), default=1) + 1):
        whole = reached < len(phrases)
        found_starts.append(starts[whole])
        found_phrases.append(reached[whole])
        unfinished = goes_on.take(reached) & ~stops.take(starts + length)
        starts = starts[unfinished]
        reached = steps.find(pair_keys(reached[unfinished], as_later[ids[starts + length]]))
        starts, reached = starts[reached >= 0], reached[reached >= 0]
    return np.concatenate(found_starts), np.concatenate(found_phrases)


def _look_up(words: list[str], numbers: dict[str, int], missing: int) -> Ints:
    return np.fromiter(map(numbers.get, words, repeat(missing)), np.int32, len(words))
