"""Apply a model's settings to tokens: stems, negation, and what is left out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import JOINT
from reviewclust.jit import jit_if_worthwhile
from reviewclust.text.roles import Role, role_finder
from reviewclust.text.settings import TextSettings
from reviewclust.text.splitting import Tokens, split_tokens, tokenise
from reviewclust.text.stemming import stem
from reviewclust.text.tokens import fold
from reviewclust.text.word_runs import WordRuns

NEGATION_PREFIX = "NOT_"
NEGATION_SCOPE = 3


@dataclass(frozen=True)
class Stream:
    """The tokens of a batch of texts, ready to form terms. Arrays have an entry for each token."""

    tokens: Tokens
    language: str | None  # of the stems
    roles: Ints
    negated: Bools
    counted: Bools  # false for breaks, excluded words and dropped punctuation
    partners: Ints | None  # the token that each pairs with; None if that is always the next
    paired: Bools  # whether a pair starts here
    n_columns: int

    @cached_property
    def words(self) -> list[str]:
        """By spelling: the folded and stemmed word that it stands for."""
        return list(map(word_finder(self.language), self.tokens.spellings))

    @property
    def n_texts(self) -> int:
        return len(self.tokens.starts) - 1

    def rows(self) -> Ints:
        """Each token's text."""
        return np.repeat(np.arange(self.n_texts, dtype=np.int32), np.diff(self.tokens.starts))

    def columns(self) -> Ints:
        """Each token's text column; 0 if there is only one, and throughout a bare text."""
        return np.zeros(len(self.roles), np.int32) if self.n_columns == 1 else self._columns

    @cached_property
    def _columns(self) -> Ints:
        rows, joints = self.rows(), np.where(self.is_bare, 0, self.n_columns - 1)
        earlier = np.cumsum(joints) - joints
        return (np.cumsum(self._is_joint & ~self.is_bare[rows]) - earlier[rows]).astype(np.int32)

    @cached_property
    def column_lengths(self) -> Ints:
        """Texts × columns, in counted tokens. A bare text has its whole length in each."""
        cells = (self.rows().astype(np.int64) * self.n_columns + self.columns())[self.counted]
        lengths = np.bincount(cells, minlength=self.n_texts * self.n_columns).reshape(-1, self.n_columns)
        return np.where(self.is_bare[:, None], self.lengths[:, None], lengths)

    @cached_property
    def is_bare(self) -> Bools:
        """By text: whether it comes as one piece, and not as a cell for each column."""
        return self.count_by_text(self._is_joint) != self.n_columns - 1

    @cached_property
    def _is_joint(self) -> Bools:
        return self.tokens.apply(JOINT.__eq__) == 1

    def at_partner(self, values: Ints) -> Ints:
        """Given a value for each token, that of the token it pairs with. Valid where `paired`."""
        return np.roll(values, -1) if self.partners is None else values[self.partners]

    def count_by_text(self, mask: Bools) -> Ints:
        counts = np.empty(self.n_texts, np.int32)
        _count_by_text(counts, self.tokens.starts, mask.view(np.uint8))
        return counts

    @cached_property
    def lengths(self) -> Ints:
        return self.count_by_text(self.counted)


def read_stream(texts: pa.Array, settings: TextSettings, lines: bool = False) -> Stream:
    """Read one of `batches`. Ask for `lines` if the clauses will be needed."""
    return stream_of(split_tokens(texts, lines), settings)


def stream_of(tokens: Tokens, settings: TextSettings) -> Stream:
    roles = tokens.apply(role_finder(settings.negators, settings.contrasts)).astype(np.uint8)
    # One entry past the tokens, so that a look beyond the last finds a text's start.
    is_first = np.zeros(len(roles) + 1, bool)
    is_first[tokens.starts] = True
    negated = _negated(roles, is_first) if settings.negation else np.zeros(len(roles), bool)
    counted = roles != Role.BREAK
    if settings.exclude:
        counted &= ~_excluded(tokens, is_first, negated, settings)

    partners, paired = None, np.zeros(len(roles), bool)
    if settings.punctuation:
        paired[:-1] = counted[:-1] & counted[1:] & ~is_first[1:-1]
    else:
        # A pair bridges dropped punctuation, but not an excluded phrase.
        is_mark = (roles == Role.PAUSE) | (roles == Role.FULL_STOP)
        counted &= ~is_mark
        kept, rows = np.flatnonzero(~is_mark), np.cumsum(is_first[:-1])
        first, second = kept[:-1], kept[1:]
        partners = np.zeros(len(roles), np.int32)
        partners[first] = second
        paired[first] = counted[first] & counted[second] & (rows[first] == rows[second])
    return Stream(
        tokens,
        settings.stem,
        roles,
        negated,
        counted,
        partners,
        paired & settings.pairs,
        len(settings.columns) or 1,
    )


@cache
def word_finder(language: str | None) -> Callable[[str], str]:
    """Gives what a spelling counts as: itself, folded, and stemmed if there is a language."""
    return partial(stem, language) if language else fold  # a model holds it, so it must pickle


def words_of(phrase: str, settings: TextSettings) -> list[str]:
    return list(map(word_finder(settings.stem), tokenise(phrase)))


@jit_if_worthwhile
def _count_by_text(counts: Ints, starts: Ints, mask: Ints) -> None:
    for text in range(len(counts)):
        counts[text] = mask[starts[text] : starts[text + 1]].sum()


def _negated(roles: Ints, is_first: Bools) -> Bools:
    """True for a few words after a negator, until punctuation, a "but" or the end of the text."""
    negated = np.zeros(len(roles), bool)
    places = np.flatnonzero(roles == Role.NEGATOR)
    for _ in range(NEGATION_SCOPE):
        places = places[~is_first[places + 1]] + 1
        places = places[roles[places] < Role.CONTRAST]
        negated[places] = True
    return negated


def _excluded(tokens: Tokens, is_first: Bools, negated: Bools, settings: TextSettings) -> Bools:
    """True for each token that is part of an excluded word or phrase."""
    phrases, even_if_plain = _excluded_runs(settings)
    starts, found = phrases.find(tokens, is_first)
    lengths = phrases.lengths[found] * (even_if_plain[found] | negated[starts])
    excluded = np.zeros(len(negated), bool)
    for step in range(lengths.max(initial=0)):
        excluded[starts[lengths > step] + step] = True
    return excluded


@lru_cache(maxsize=4)
def _excluded_runs(settings: TextSettings) -> tuple[WordRuns, Bools]:
    """And by run, whether it is excluded where it is not negated too."""
    phrases = excluded_phrases(settings)
    runs = sorted({tuple(words) for _, words in phrases if words})
    plain = {tuple(words) for only_negated, words in phrases if not only_negated}
    return WordRuns(runs, word_finder(settings.stem)), np.array([run in plain for run in runs], bool)


@lru_cache(maxsize=4)
def excluded_phrases(settings: TextSettings) -> list[tuple[bool, list[str]]]:
    return [
        (entry.startswith(NEGATION_PREFIX), words_of(entry.removeprefix(NEGATION_PREFIX), settings))
        for entry in settings.exclude
    ]
