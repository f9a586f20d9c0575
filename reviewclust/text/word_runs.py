"""Find given runs of words. All are followed at once, a word at a time, so their number makes no difference."""

from collections.abc import Callable, Sequence

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.text.key_table import KeyTable, pair_keys
from reviewclust.text.splitting import Tokens

Words = tuple[str, ...]  # as `Stream.words` spells them


class WordRuns:
    """The runs must differ. `word_of` gives the word that a spelling counts as."""

    def __init__(self, runs: Sequence[Words], word_of: Callable[[str], str]) -> None:
        self.lengths = np.array([len(run) for run in runs], int)
        # Runs and their beginnings are numbered, the whole runs first.
        numbers = {run: number for number, run in enumerate(runs)}
        for run in runs:
            for length in range(1, len(run)):
                numbers.setdefault(run[:length], len(numbers))
        words = {word: number for number, word in enumerate(sorted({run[-1] for run in numbers}))}
        self._words, self._word_of = words, word_of
        self._openings = np.array([*(numbers.get((word,), -1) for word in words), -1], np.int32)
        steps = [
            (numbers[run[:-1]], words[run[-1]], number) for run, number in numbers.items() if len(run) > 1
        ]
        beginnings, next_words, reached = np.array(steps, np.int64).reshape(-1, 3).T
        self._steps = KeyTable(pair_keys(beginnings, next_words), reached)
        self._goes_on = np.bincount(beginnings, minlength=len(numbers)) > 0

    def find(self, tokens: Tokens, stops: Bools) -> tuple[Ints, Ints]:
        """For each use of a run: its first token, and its place among them. None goes on into a token that `stops`."""
        words = tokens.places_in(self._words, self._word_of)
        starts = np.flatnonzero((self._openings >= 0).take(words))
        reached: Ints = self._openings.take(words.take(starts))
        found_starts, found_runs = [], []
        for length in range(1, self.lengths.max(initial=1) + 1):
            whole = reached < len(self.lengths)
            found_starts.append(starts[whole])
            found_runs.append(reached[whole])
            unfinished = self._goes_on.take(reached) & ~stops.take(starts + length)
            starts = starts[unfinished]
            reached = self._steps.find(pair_keys(reached[unfinished], words[starts + length]))
            starts, reached = starts[reached >= 0], reached[reached >= 0]
        return np.concatenate(found_starts), np.concatenate(found_runs)
