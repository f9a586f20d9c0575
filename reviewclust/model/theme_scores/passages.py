"""Which themes each stretch of a text is about."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.theme_scores.phrases import Words, find_phrases
from reviewclust.model.themes import Theme
from reviewclust.text.settings import TextSettings
from reviewclust.text.stream import Stream, words_of


@dataclass(frozen=True)
class Passages:
    """A passage is a clause about some theme. Where commas part a clause's mentions, each part is one.

    So in "the soup was good, the wait was long" each theme gets its own words.
    """

    of_tokens: Ints  # each token's passage; one past the last for a token in none
    rows: Ints  # by passage
    # These three are by mention of a theme in a passage, in order of passage. A repeat does not count.
    passages: Ints
    themes: Ints
    parts: Floats  # the themes of a passage share it equally

    @classmethod
    def of(cls, model: RatingModel, topics: Sequence[Theme], stream: Stream) -> Passages:
        tokens, themes = find_mentions(model, topics, stream)
        clauses = stream.clauses()
        pieces = comma_pieces(stream, clauses)
        mentioned, themes = distinct_pairs(pieces[tokens], themes)
        named, passages, sizes = np.unique(mentioned, return_inverse=True, return_counts=True)

        # A piece that names no theme joins the one before it in its clause that does, or else the one after.
        first_tokens = np.flatnonzero(np.diff(pieces, prepend=-1))
        clause_of_piece = clauses[first_tokens]
        clause_of_passage = np.append(clause_of_piece[named], -1)
        after = np.cumsum(np.bincount(named, minlength=len(first_tokens)), dtype=np.int32)
        owners = np.where(clause_of_passage[after - 1] == clause_of_piece, after - 1, after)
        owners[clause_of_passage[owners] != clause_of_piece] = len(named)
        rows = np.searchsorted(stream.tokens.starts, first_tokens[named], side="right") - 1
        return cls(owners.take(pieces), rows, passages, themes, 1 / sizes[passages])


def find_mentions(model: RatingModel, topics: Sequence[Theme], stream: Stream) -> tuple[Ints, Ints]:
    """For each use of a theme's phrase: its first token, and the theme."""
    phrases, is_in_theme = _read_phrases(tuple(tuple(theme.phrases) for theme in topics), model.text)
    tokens, found = find_phrases(stream, phrases)
    uses, themes = np.divmod(np.flatnonzero(is_in_theme.take(found, axis=0)), len(topics))
    return tokens[uses], themes


def comma_pieces(stream: Stream, clauses: Ints) -> Ints:
    """Each token's piece, numbered through the batch. A clause or a comma starts one."""
    is_comma = np.array([word == "," for word in stream.words], bool).take(stream.tokens.ids)
    opens = np.zeros(len(clauses), bool)
    opens[1:] = is_comma[:-1] | (clauses[1:] != clauses[:-1])
    return np.cumsum(opens, dtype=np.int32)


def distinct_pairs(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """Each pair once, in order."""
    keys = np.sort(first.astype(np.int64) << 32 | second)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return keys >> 32, keys & 0xFFFFFFFF


@lru_cache(maxsize=4)
def _read_phrases(
    by_theme: tuple[tuple[str, ...], ...], settings: TextSettings
) -> tuple[list[Words], np.ndarray]:
    """The different phrases, and phrases × themes: whether the theme has the phrase."""
    read = [{tuple(words_of(phrase, settings)) for phrase in phrases} for phrases in by_theme]
    phrases = sorted(set[Words]().union(*read) - {()})
    is_in_theme = np.array([[phrase in own for own in read] for phrase in phrases], bool)
    return phrases, is_in_theme.reshape(len(phrases), len(read))
