"""Split a batch of texts into tokens, held as integers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from reviewclust.arrays import Ints
from reviewclust.arrow import strings, to_arrow, to_numpy
from reviewclust.text.cleaning import (
    NEEDS_CLEANING_ACROSS_SPACES,
    NEEDS_CLEANING_WITHIN_WORDS,
    clean,
    clean_across_spaces,
    clean_within_words,
)
from reviewclust.text.memo import Memo
from reviewclust.text.tokens import TOKEN, spell

_MOST_REMEMBERED, _LONGEST_REMEMBERED = 400_000, 30
# Signs that no token is spelled with. The second survives a split on white space, in a line break's place.
_END_OF_CHUNK, _LINE_BREAK = " | ", "\x01"
_TOKEN_OR_LINE_END = regex.compile(r"\n|" + TOKEN.pattern, TOKEN.flags)
_spelled_chunks: dict[str, str] = {}
_spellings = Memo(spell)


@dataclass(frozen=True)
class Tokens:
    """Token i reads `spellings[ids[i]]`. Text r holds those from `starts[r]` up to `starts[r + 1]`."""

    spellings: list[str]
    ids: Ints
    starts: Ints
    line_starts: Ints  # the tokens that follow a line break, if those were asked for


def tokenise(text: str) -> list[str]:
    return [spell(token) for token in TOKEN.findall(clean(text))]


def split_tokens(texts: pa.Array, lines: bool = False) -> Tokens:
    # No token spans a space, so native code splits on spaces, and the full rules see each chunk once.
    texts = _cleaned(texts, NEEDS_CLEANING_ACROSS_SPACES, clean_across_spaces)
    if lines:
        texts = pc.replace_substring(texts, "\n", f" {_LINE_BREAK} ")
    chunked = pc.ascii_split_whitespace(texts)
    chunks = pc.dictionary_encode(chunked.values)
    distinct = chunks.dictionary.to_pylist()
    spellings, chunk_starts, ids = _tokenise_chunks(distinct)

    chunk_ids = to_numpy(chunks.indices)
    by_chunk = pa.Array.from_buffers(
        pa.list_(pa.int32()), len(distinct), [None, pa.py_buffer(chunk_starts)], children=[ids]
    ).take(chunks.indices)
    first_tokens = to_numpy(by_chunk.offsets)
    line_starts = first_tokens[:0]
    if lines and _LINE_BREAK in distinct:
        line_starts = first_tokens[:-1][chunk_ids == distinct.index(_LINE_BREAK)]
    return Tokens(spellings, to_numpy(by_chunk.values), first_tokens[to_numpy(chunked.offsets)], line_starts)


def locate_tokens(texts: pa.Array) -> tuple[list[str], Ints]:
    """For display: the cleaned texts, and where each token of `split_tokens` starts and ends in its text."""
    cleaned = [clean(text) for text in texts.to_pylist()]
    edges = (edge for text in cleaned for match in TOKEN.finditer(text) for edge in match.span())
    return cleaned, np.fromiter(edges, np.int32).reshape(-1, 2)


def _cleaned(texts: pa.Array, needs_it: str, rule: Callable[[str], str]) -> pa.Array:
    """Native code finds the few texts that a cleaning rule could change."""
    flagged = pc.match_substring_regex(texts, needs_it)
    if not flagged.true_count:
        return texts
    cleaned = strings([rule(text) for text in texts.filter(flagged).to_pylist()])
    return pc.replace_with_mask(texts, flagged, cleaned.cast(texts.type))


def _tokenise_chunks(chunks: list[str]) -> tuple[list[str], Ints, pa.Array]:
    """The distinct spellings, where each chunk's tokens start, and each token's place among the spellings."""
    spelled = list(map(_spelled_chunks.get, chunks))
    if None in spelled:
        places = [place for place, known in enumerate(spelled) if known is None]
        for place, new in zip(places, _spell_out([chunks[place] for place in places]), strict=True):
            spelled[place] = new
    # The sign comes first too, so that it gets the id 0.
    joined = strings(
        [_END_OF_CHUNK.join(["", *cast(list[str], spelled), ""] if chunks else ["", ""]).strip(" ")]
    )
    tokens = pc.dictionary_encode(pc.ascii_split_whitespace(joined).values)
    ids = to_numpy(tokens.indices)
    ends = np.flatnonzero(ids == 0)
    starts = (ends - np.arange(len(ends))).astype(np.int32)
    return tokens.dictionary[1:].to_pylist(), starts, to_arrow(ids[ids != 0] - 1)


def _spell_out(chunks: list[str]) -> list[str]:
    """Each chunk's spellings, with spaces between them. One pass serves them all, a line each."""
    cleaned = _cleaned(strings(chunks), NEEDS_CLEANING_WITHIN_WORDS, clean_within_words)
    spelled = " ".join(_spellings.each(_TOKEN_OR_LINE_END.findall("\n".join(cleaned.to_pylist())))).split(
        "\n"
    )
    if len(_spelled_chunks) > _MOST_REMEMBERED:
        _spelled_chunks.clear()
    _spelled_chunks.update(
        pair for pair in zip(chunks, spelled, strict=True) if len(pair[0]) <= _LONGEST_REMEMBERED
    )
    return spelled
