"""Find the terms of a fixed vocabulary in texts: for training, prediction and display alike."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.jit import ONE, jit_if_worthwhile
from reviewclust.text.key_table import KeyTable, pair_keys
from reviewclust.text.roles import Role
from reviewclust.text.settings import TextSettings
from reviewclust.text.stream import Stream, read_stream, word_finder
from reviewclust.text.vocabulary import Vocabulary

NO_TERM = -1


@dataclass(frozen=True)
class Features:
    """Compressed rows: text r holds the terms `columns[starts[r]:starts[r + 1]]`, each once."""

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

    def scores(self, weights: Floats) -> Floats:
        return self._sums(self.values, weights)

    def count(self, terms: Bools) -> Ints:
        """By text, how many of these terms it holds."""
        return self._sums(np.broadcast_to(1.0, len(self.columns)), terms).astype(np.int64)

    def _sums(self, values: Floats, by_term: Floats | Bools) -> Floats:
        sums = np.empty(len(self.starts) - 1)
        _add_up(self.columns.view(np.uint32), self.starts.view(np.uint64), values, by_term, sums)
        return sums


@dataclass(frozen=True)
class Uses:
    """Each use of a term, text by text."""

    terms: Ints
    tokens: Ints  # where the use counts
    values: Floats  # the term's feature value in its text, shared equally among its uses there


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
        starts = np.zeros(self.stream.n_texts + 1, np.int64)
        n_uses = np.count_nonzero(self.singles != NO_TERM) + np.count_nonzero(self.pairs != NO_TERM)
        columns, counts = np.empty((2, n_uses + 1), np.int32)
        tally = np.zeros(len(self.vocabulary), np.int32)
        _count_terms(self.singles, self.pairs, self.stream.tokens.starts, tally, starts, columns, counts)
        columns, counts, values = columns[: starts[-1]], counts[: starts[-1]], np.empty(starts[-1])
        by_count = damp(np.arange(1, counts.max(initial=1) + 1), self.settings)
        _fill_values(counts.view(np.uint32), starts.view(np.uint64), by_count, self._by_text, values)
        features = Features(starts, columns, counts, values)
        if self.vocabulary.text_columns is not None:
            values *= self._by_column[features.rows(), self.vocabulary.text_columns[columns]]
        return features

    def uses(self, wanted: Bools) -> Uses:
        """Of the `wanted` terms. Summed by text and term, their values are the `features`."""
        stream = self.stream
        possible = np.arange(1, np.diff(stream.tokens.starts).max(initial=1) + 1)
        terms, tokens = np.empty((2, 2 * len(self.singles) + 1), np.int32)
        values, tally = np.empty(len(terms)), np.zeros(len(self.vocabulary), np.int32)
        end = _list_uses(
            self.singles,
            self.pairs,
            stream.roles >= Role.PAUSE,
            stream.tokens.starts,
            np.append(wanted, False),
            damp(possible, self.settings) / possible,
            self._by_text,
            tally,
            terms,
            tokens,
            values,
        )
        if self.vocabulary.text_columns is not None:
            values[:end] *= self.length_factors(stream.rows()[tokens[:end]], stream.columns()[tokens[:end]])
        return Uses(terms[:end], tokens[:end], values[:end])

    def length_factors(self, rows: Ints, columns: Ints) -> Floats:
        """What the value of a term is scaled by in each of these texts and text columns."""
        return self._by_text[rows] if self.vocabulary.text_columns is None else self._by_column[rows, columns]

    @property
    def _by_text(self) -> Floats:
        """What all of a text's values are scaled by: nothing, where each column has its own length."""
        if self.vocabulary.text_columns is not None:
            return np.ones(self.stream.n_texts)
        return length_factor(self.stream.lengths, self.settings)

    @property
    def _by_column(self) -> Floats:
        return length_factor(self.stream.column_lengths, self.settings)

    @cached_property
    def is_word(self) -> Bools:
        """By token: whether it is a word of some language."""
        return (self.stream.roles <= Role.NEGATOR) & self.stream.counted

    def count_words(self, known: Bools | None = None) -> tuple[Ints, Ints]:
        """By text, how many of its tokens are words of some language, and how many of those are known.

        `known` says so by word of the vocabulary; by default all are.
        """
        is_known = (
            self.words < len(self.vocabulary.words) if known is None else np.append(known, False)[self.words]
        )
        return self.stream.count_by_text(self.is_word), self.stream.count_by_text(self.is_word & is_known)


class Vectorizer:
    """`wanted`, if given, says by term which pairs are worth looking for.

    In a bare text, words count in the text column where they have the most `reviews`.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        settings: TextSettings,
        wanted: Bools | None = None,
        reviews: Ints | None = None,
    ) -> None:
        self.vocabulary, self.settings = vocabulary, settings
        self._unknown = len(vocabulary.words)
        self._place_of = partial(_place_of, vocabulary.word_places, self._unknown, word_finder(settings.stem))
        places = np.array([vocabulary.word_places[word] for word in vocabulary.words], np.int64)
        heads = 2 * places[vocabulary.first] + vocabulary.negated
        # Backwards, so that the first of two terms with the same words is the one that stays.
        singles = np.flatnonzero(~vocabulary.is_pair)[::-1]
        self._singles = np.full(2 * self._unknown + 2, NO_TERM, np.int32)
        self._singles[heads[singles]] = singles
        wanted = np.ones(len(vocabulary), bool) if wanted is None else wanted | ~vocabulary.is_pair
        pairs = np.flatnonzero(vocabulary.is_pair & wanted)
        self._in_column = None
        if vocabulary.text_columns is not None:
            self._in_column = _terms_by_column(vocabulary, len(settings.columns), wanted, reviews)
            pairs = pairs[np.unique(vocabulary.wordings[pairs], return_index=True)[1]]
        self._pairs = KeyTable(pair_keys(heads[pairs], places[vocabulary.second[pairs]]), pairs)

    def read(self, texts: pa.Array, lines: bool = False) -> Matches:
        """Read one of `batches`. Ask for `lines` if the clauses will be needed."""
        return self.match(read_stream(texts, self.settings, lines))

    def match(self, stream: Stream) -> Matches:
        words = stream.tokens.apply(self._place_of)
        singles: Ints = np.empty(len(words), np.int32)
        keys, flags = np.empty(len(words), np.int64), (stream.counted, stream.negated, stream.paired)
        _form_terms(words, stream.at_partner(words), *flags, self._singles, singles, keys)
        pairs = self._pairs.find(keys)
        if self._in_column is not None:
            columns = np.where(stream.is_bare[stream.rows()], -1, stream.columns())
            singles, pairs = self._in_column[singles, columns], self._in_column[pairs, columns]
        return Matches(stream, self.settings, self.vocabulary, words, singles, pairs)


def _terms_by_column(vocabulary: Vocabulary, n_columns: int, wanted: Bools, reviews: Ints | None) -> Ints:
    """Terms × columns: the term of the same words there.

    The last column is for a bare text, and the last row for NO_TERM.
    """
    wordings, terms = vocabulary.wordings, np.arange(len(vocabulary))
    places = np.where(wanted, terms, NO_TERM)
    by_wording = np.full((len(vocabulary) + 1, n_columns + 1), NO_TERM, np.int32)
    by_wording[wordings, vocabulary.text_columns] = places
    most_used_first = terms if reviews is None else np.argsort(-reviews, kind="stable")
    found, firsts = np.unique(wordings[most_used_first], return_index=True)
    by_wording[found, -1] = places[most_used_first[firsts]]
    return by_wording[np.append(wordings, -1)]


def _place_of(places: dict[str, int], unknown: int, word_of: Callable[[str], str], spelling: str) -> int:
    return places.get(word_of(spelling), unknown)


def damp(counts: Ints, settings: TextSettings) -> Floats:
    return 1 + np.log(counts) if settings.damping else counts.astype(np.float64)


def length_factor(lengths: Ints, settings: TextSettings) -> Floats:
    return 1 / np.sqrt(np.maximum(lengths, 1)) if settings.length_scaling else np.ones(lengths.shape)


@jit_if_worthwhile
def _form_terms(
    words: Ints,
    partners: Ints,
    counted: Bools,
    negated: Bools,
    paired: Bools,
    by_head: Ints,
    singles: Ints,
    keys: Ints,
) -> None:
    """Fill in each token's single term and its `pair_keys`. A word that is not counted becomes an unknown one."""
    unknown = len(by_head) // 2 - 1
    for token in range(len(words)):
        if not counted[token]:
            words[token] = unknown
        head = 2 * np.int64(words[token]) + negated[token]
        singles[token] = by_head[np.uint64(head)]
        keys[token] = (head << 32) + (partners[token] if paired[token] else unknown)


@jit_if_worthwhile
def _count_terms(
    singles: Ints, pairs: Ints, token_starts: Ints, tally: Ints, starts: Ints, columns: Ints, counts: Ints
) -> None:
    """Writing every term down, and moving on only if it is wanted, is quicker than asking first."""
    end = np.uint64(0)
    for text in range(len(token_starts) - 1):
        start = uses_end = end
        for terms in (singles, pairs):
            for term in terms[token_starts[text] : token_starts[text + 1]]:
                columns[uses_end] = term
                uses_end += np.uint64(term != NO_TERM)
        for use in range(start, uses_end):
            columns[end] = column = np.uint32(columns[use])
            end += np.uint64(tally[column] == 0)
            tally[column] += 1
        for entry in range(start, end):
            column = np.uint32(columns[entry])
            counts[entry], tally[column] = tally[column], 0
        starts[text + 1] = end


@jit_if_worthwhile
def _list_uses(
    singles: Ints,
    pairs: Ints,
    is_mark: Bools,
    token_starts: Ints,
    wanted: Bools,
    by_count: Floats,
    by_text: Floats,
    tally: Ints,
    terms: Ints,
    tokens: Ints,
    values: Floats,
) -> int:
    end = np.uint64(0)
    for text in range(len(by_text)):
        start = end
        for token in range(np.uint64(token_starts[text]), np.uint64(token_starts[text + 1])):
            terms[end], tokens[end] = singles[token], token
            end += np.uint64(wanted[singles[token]])
            # A pair such as ". awful" counts where its word stands.
            terms[end], tokens[end] = pairs[token], token + np.uint64(is_mark[token])
            end += np.uint64(wanted[pairs[token]])
        for use in range(start, end):
            tally[np.uint32(terms[use])] += 1
        for use in range(start, end):
            values[use] = by_count[np.uint32(tally[np.uint32(terms[use])] - 1)] * by_text[text]
        for use in range(start, end):
            tally[np.uint32(terms[use])] = 0
    return int(end)


@jit_if_worthwhile
def _fill_values(counts: Ints, starts: Ints, by_count: Floats, by_text: Floats, values: Floats) -> None:
    for text, factor in enumerate(by_text):
        for entry in range(starts[text], starts[text + 1]):
            values[entry] = by_count[counts[entry] - ONE] * factor


@jit_if_worthwhile
def _add_up(columns: Ints, starts: Ints, values: Floats, by_term: Floats | Bools, sums: Floats) -> None:
    for text in range(len(sums)):
        total = 0.0
        for entry in range(starts[text], starts[text + 1]):
            total += values[entry] * by_term[columns[entry]]
        sums[text] = total
