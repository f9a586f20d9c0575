"""Find given words and phrases in a stream, whether or not a model's vocabulary holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.text.key_table import KeyTable
from reviewclust.text.roles import Role
from reviewclust.text.settings import TextSettings
from reviewclust.text.stream import Stream, words_of
from reviewclust.text.vocabulary import pair_keys

Words = tuple[str, ...]  # as `Stream.words` spells them

# "room … small" matches "room was very small": a few words may stand between, but no mark, negator or "but".
GAP, WIDEST_GAP = " … ", 3


@dataclass(frozen=True)
class Mentions:
    """Each use of a phrase, in the order of the text. It holds the tokens from `first` up to `end`."""

    first: Ints
    end: Ints
    phrases: Ints

    @classmethod
    def join(cls, parts: Sequence["Mentions"]) -> "Mentions":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.first)

    def take(self, places: Ints | Bools) -> "Mentions":
        return Mentions(self.first[places], self.end[places], self.phrases[places])


class PhraseFinder:
    """Phrases that read alike are found once, as the one that `numbers` gives for each."""

    def __init__(self, phrases: Sequence[str], settings: TextSettings) -> None:
        read = [tuple(tuple(words_of(part, settings)) for part in phrase.split(GAP, 1)) for phrase in phrases]
        firsts: dict[tuple[Words, ...], int] = {}
        self.numbers = np.array([firsts.setdefault(parts, place) for place, parts in enumerate(read)], int)
        self._runs = sorted({run for parts in firsts for run in parts} - {()})
        runs = {run: place for place, run in enumerate(self._runs)}
        self._lengths = np.array([len(run) for run in self._runs], int)
        self._phrase_of_run = np.array([firsts.get((run,), -1) for run in self._runs], int)
        gapped = [
            (runs[parts[0]], runs[parts[1]], place)
            for parts, place in firsts.items()
            if len(parts) == 2 and all(parts)
        ]
        heads, tails, places = np.array(gapped, np.int64).reshape(-1, 3).T
        self._is_head = np.bincount(heads, minlength=len(runs)) > 0
        self._gapped = KeyTable(pair_keys(heads, tails), places)

    def find(self, stream: Stream) -> Mentions:
        stops = np.zeros(len(stream.roles) + 1, bool)
        stops[stream.tokens.starts] = stops[stream.tokens.line_starts] = True
        first, runs = _find_runs(stream, self._runs, stops)
        order = np.argsort(first, kind="stable")
        first, runs = first[order], runs[order]
        end = first + self._lengths[runs]
        found = [Mentions(first, end, self._phrase_of_run[runs])]

        # Each run that may open a gap is tried with the next run, then the one after, while those are near.
        heads, step = np.flatnonzero(self._is_head[runs]), 1
        while len(heads := heads[heads + step < len(runs)]):
            heads = heads[first[heads + step] - end[heads] <= WIDEST_GAP]
            tails = heads + step
            phrases = self._gapped.find(pair_keys(runs[heads], runs[tails]))
            joins = (first[tails] >= end[heads]) & ~stops[first[tails]]
            for offset in range(WIDEST_GAP):
                token = np.minimum(end[heads] + offset, first[tails])
                is_plain = np.isin(stream.roles[token], (Role.WORD, Role.SYMBOL)) & ~stops[token]
                joins &= is_plain | (token == first[tails])
            found.append(Mentions(first[heads], end[tails], np.where(joins, phrases, -1)))
            step += 1
        mentions = Mentions.join(found)
        mentions = mentions.take(mentions.phrases >= 0)
        return mentions.take(np.argsort(mentions.first, kind="stable"))


def _find_runs(stream: Stream, runs: Sequence[Words], stops: Bools) -> tuple[Ints, Ints]:
    """For each use of one of these different runs of words: its first token, and its place among them.

    All runs are followed at once, a word at a time, so that their number makes no difference.
    """
    # Runs and their beginnings are numbered, the whole runs first.
    numbers = {run: number for number, run in enumerate(runs)}
    for run in runs:
        for length in range(1, len(run)):
            numbers.setdefault(run[:length], len(numbers))
    longer = [run for run in numbers if len(run) > 1]
    later_words = {word: number for number, word in enumerate({run[-1] for run in longer})}
    beginnings = np.array([numbers[run[:-1]] for run in longer], np.int64)
    steps = KeyTable(
        pair_keys(beginnings, np.array([later_words[run[-1]] for run in longer], np.int64)),
        np.array([numbers[run] for run in longer], np.int64),
    )
    goes_on = np.bincount(beginnings, minlength=len(numbers)) > 0

    ids = stream.tokens.ids
    first_words = {run[0]: number for run, number in numbers.items() if len(run) == 1}
    as_first = _look_up(stream.words, first_words, -1)
    as_later = _look_up(stream.words, later_words, len(later_words))
    starts = np.flatnonzero((as_first >= 0).take(ids))
    reached: Ints = as_first.take(ids.take(starts))
    found_starts, found_runs = [], []
    for length in range(1, max(map(len, runs), default=1) + 1):
        whole = reached < len(runs)
        found_starts.append(starts[whole])
        found_runs.append(reached[whole])
        unfinished = goes_on.take(reached) & ~stops.take(starts + length)
        starts = starts[unfinished]
        reached = steps.find(pair_keys(reached[unfinished], as_later[ids[starts + length]]))
        starts, reached = starts[reached >= 0], reached[reached >= 0]
    return np.concatenate(found_starts), np.concatenate(found_runs)


def _look_up(words: list[str], numbers: dict[str, int], missing: int) -> Ints:
    return np.fromiter(map(numbers.get, words, repeat(missing)), np.int32, len(words))
