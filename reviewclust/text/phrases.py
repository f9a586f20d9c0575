"""Find given words and phrases in a stream, whether or not a model's vocabulary holds them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Ints, ParallelArrays
from reviewclust.text.key_table import KeyTable, pair_keys
from reviewclust.text.roles import Role
from reviewclust.text.settings import TextSettings
from reviewclust.text.stream import Stream, word_finder, words_of
from reviewclust.text.word_runs import WordRuns, Words

# "room … small" matches "room was very small": a few words may stand between, but no mark, negator or "but".
GAP, WIDEST_GAP = " … ", 3


@dataclass(frozen=True)
class Mentions(ParallelArrays):
    """Each use of a phrase, in the order of the text. It holds the tokens from `first` up to `end`."""

    first: Ints
    end: Ints
    phrases: Ints

    def __len__(self) -> int:
        return len(self.first)


class PhraseFinder:
    """Phrases that read alike are found once, as the one that `numbers` gives for each."""

    def __init__(self, phrases: Sequence[str], settings: TextSettings) -> None:
        read = [tuple(tuple(words_of(part, settings)) for part in phrase.split(GAP, 1)) for phrase in phrases]
        firsts: dict[tuple[Words, ...], int] = {}
        self.numbers = np.array([firsts.setdefault(parts, place) for place, parts in enumerate(read)], int)
        runs = {
            run: place for place, run in enumerate(sorted({run for parts in firsts for run in parts} - {()}))
        }
        self._runs = WordRuns(list(runs), word_finder(settings.stem))
        self._phrase_of_run = np.array([firsts.get((run,), -1) for run in runs], int)
        gapped = [
            (runs[parts[0]], runs[parts[1]], place)
            for parts, place in firsts.items()
            if len(parts) == 2 and all(parts)
        ]
        heads, tails, places = np.array(gapped, np.int64).reshape(-1, 3).T
        self._is_head = np.bincount(heads, minlength=len(runs)) > 0
        self._gapped = KeyTable(pair_keys(heads, tails), places)

    def find(self, stream: Stream) -> Mentions:
        stops = stream.tokens.opens_line()
        first, runs = self._runs.find(stream.tokens, stops)
        order = np.argsort(first, kind="stable")
        first, runs = first[order], runs[order]
        end = first + self._runs.lengths[runs]
        found = [Mentions(first, end, self._phrase_of_run[runs])]

        # Each run that may open a gap is tried with the next run, then the one after, while those are near.
        heads, step = np.flatnonzero(self._is_head[runs]), 1
        while len(heads := heads[heads + step < len(runs)]):
            heads = heads[first[heads + step] - end[heads] <= WIDEST_GAP]
            phrases = self._gapped.find(pair_keys(runs[heads], runs[heads + step]))
            head, tail = heads[phrases >= 0], heads[phrases >= 0] + step
            joins = (first[tail] >= end[head]) & ~stops[first[tail]]
            for offset in range(WIDEST_GAP):
                token = np.minimum(end[head] + offset, first[tail])
                is_plain = (stream.roles[token] == Role.WORD) | (stream.roles[token] == Role.SYMBOL)
                joins &= (is_plain & ~stops[token]) | (token == first[tail])
            found.append(Mentions(first[head], end[tail], phrases[phrases >= 0]).take(joins))
            step += 1
        mentions = Mentions.join(found)
        mentions = mentions.take(mentions.phrases >= 0)
        return mentions.take(np.argsort(mentions.first, kind="stable"))
