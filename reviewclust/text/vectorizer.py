"""Find the terms of a fixed vocabulary in texts: for training, prediction and display alike."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.text.key_table import KeyTable
from reviewclust.text.roles import Role
from reviewclust.text.settings import TextSettings
from reviewclust.text.stream import Stream, read_stream, sum_by_text, word_of
from reviewclust.text.vocabulary import Vocabulary, pair_keys

NO_TERM = -1


@dataclass(frozen=True)
class Features:
    """Compressed rows: text r holds the terms `columns[starts[r]:starts[r + 1]]`, in increasing order."""

    starts: Ints
    columns: Ints
    counts: Ints
    values: Floats  # what each term's weight is multiplied by

    def rows(self) -> Ints:
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def take(self, rows: Ints) -> Features:
        sizes = np.diff(self.starts)[rows]
        starts = np.append(0, np.cumsum(sizes))
        entries = np.repeat(self.starts[rows] - starts[:-1], sizes) + np.arange(starts[-1])
        return Features(starts, self.columns[entries], self.counts[entries], self.values[entries])

    def sum_by_text(self, by_entry: Floats | Bools) -> Floats:
        return sum_by_text(by_entry, self.starts)

    def scores(self, weights: Floats) -> Floats:
        return self.sum_by_text(self.values * weights.take(self.columns))


@dataclass(frozen=True)
class Matches:
    """For each token of a stream: its word, the term that it is, and the pair that it starts."""

    stream: Stream
    settings: TextSettings
    vocabulary: Vocabulary
    words: Ints  # places in the vocabulary's words; one past the last for a word that it lacks
    singles: Ints  # places in the vocabulary, or NO_TERM
    pairs: Ints

    def features(self) -> Features:
        # One sort of (text, term) brings repeats together. Narrow integers sort faster.
        n_texts, width = self.stream.n_texts, len(self.vocabulary) + 1
        kind: type = np.int32 if (n_texts + 1) * width < 2**31 else np.int64
        row_keys: Ints = np.arange(n_texts + 1, dtype=kind) * width
        keys: Ints = np.repeat(row_keys[:-1], np.diff(self.stream.tokens.starts))
        entries = np.concatenate(
            [np.compress(terms != NO_TERM, keys + terms) for terms in (self.singles, self.pairs)]
        )
        entries.sort()
        is_new = np.ones(len(entries) + 1, bool)
        is_new[1:-1] = entries[1:] != entries[:-1]
        firsts = np.flatnonzero(is_new)
        counts, entries = firsts[1:] - firsts[:-1], entries.take(firsts[:-1])
        starts = np.searchsorted(entries, row_keys)
        sizes = starts[1:] - starts[:-1]
        values = damp(np.arange(1, counts.max(initial=1) + 1), self.settings).take(counts - 1)
        values *= np.repeat(length_factor(self.stream.lengths, self.settings), sizes)
        return Features(starts, entries - np.repeat(row_keys[:-1], sizes), counts, values)

    def occurrences(self) -> Occurrences:
        """Every use of a term, single words first."""
        singles, pairs = np.flatnonzero(self.singles != NO_TERM), np.flatnonzero(self.pairs != NO_TERM)
        partners = self.stream.at_partner(np.arange(len(self.singles)))
        first = np.concatenate([singles, pairs])
        terms, rows = np.concatenate([self.singles[singles], self.pairs[pairs]]), self.stream.rows()[first]
        _, places, counts = np.unique(
            rows.astype(np.int64) * len(self.vocabulary) + terms, return_inverse=True, return_counts=True
        )
        values = (damp(counts, self.settings) / counts)[places]
        values *= length_factor(self.stream.lengths, self.settings)[rows]
        return Occurrences(terms, rows, first, np.concatenate([singles, partners[pairs]]), values)

    def count_words(self, known: Bools | None = None) -> tuple[Ints, Ints]:
        """By text, how many of its tokens are words of some language, and how many of those are known.

        `known` says so by word of the vocabulary; by default all are.
        """
        is_word = (self.stream.roles <= Role.NEGATOR) & self.stream.counted
        is_known = (
            self.words < len(self.vocabulary.words) if known is None else np.append(known, False)[self.words]
        )
        return self.stream.count_by_text(is_word), self.stream.count_by_text(is_word & is_known)


@dataclass(frozen=True)
class Occurrences:
    terms: Ints
    rows: Ints
    first: Ints  # the places of the term's tokens in the stream; the same for a single word
    last: Ints
    values: Floats  # a term's feature value in its text, shared equally among its uses there


class Vectorizer:
    """`wanted`, if given, says by term which pairs are worth looking for."""

    def __init__(self, vocabulary: Vocabulary, settings: TextSettings, wanted: Bools | None = None) -> None:
        self.vocabulary, self.settings = vocabulary, settings
        self._unknown = len(vocabulary.words)
        self._place_of = partial(_place_of, vocabulary.word_places, self._unknown, settings.stem)
        places = np.array([vocabulary.word_places[word] for word in vocabulary.words], np.int64)
        heads = 2 * places[vocabulary.first] + vocabulary.negated
        # Backwards, so that the first of two terms with the same words is the one that stays.
        singles = np.flatnonzero(~vocabulary.is_pair)[::-1]
        self._singles = np.full(2 * self._unknown + 2, NO_TERM, np.int32)
        self._singles[heads[singles]] = singles
        pairs = np.flatnonzero(vocabulary.is_pair if wanted is None else vocabulary.is_pair & wanted)
        self._pairs = KeyTable(pair_keys(heads[pairs], places[vocabulary.second[pairs]]), pairs)

    def read(self, texts: pa.Array, lines: bool = False) -> Matches:
        """Read one of `batches`. Ask for `lines` if the clauses will be needed."""
        return self.match(read_stream(texts, self.settings, lines))

    def match(self, stream: Stream) -> Matches:
        words = stream.tokens.apply(self._place_of).take(stream.tokens.ids)
        words[~stream.counted] = self._unknown
        heads = 2 * words + stream.negated
        pairs = self._pairs.find(pair_keys(heads, stream.at_partner(words)))
        pairs[~stream.paired] = NO_TERM
        return Matches(stream, self.settings, self.vocabulary, words, self._singles.take(heads), pairs)


def _place_of(places: dict[str, int], unknown: int, language: str | None, spelling: str) -> int:
    return places.get(word_of(spelling, language), unknown)


def damp(counts: Ints, settings: TextSettings) -> Floats:
    return 1 + np.log(counts) if settings.damping else counts.astype(np.float64)


def length_factor(lengths: Ints, settings: TextSettings) -> Floats:
    return 1 / np.sqrt(np.maximum(lengths, 1)) if settings.length_scaling else np.ones(len(lengths))
