"""Split a batch of texts into tokens, held as integers."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Ints
from reviewclust.arrow import strings, to_numpy
from reviewclust.text.cleaning import (
    NEEDS_CLEANING_ACROSS_SPACES,
    clean,
    clean_across_spaces,
    clean_within_words,
)
from reviewclust.text.tokens import TOKEN, spell

_LONGEST_REMEMBERED = 40
# Signs that no token is spelled with. The second survives a split on white space, in a line break's place.
_END_OF_CHUNK, _LINE_BREAK = "|", "\x01"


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
    texts = _clean_across_spaces(texts)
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


def _clean_across_spaces(texts: pa.Array) -> pa.Array:
    flagged = pc.match_substring_regex(texts, NEEDS_CLEANING_ACROSS_SPACES)
    if not flagged.true_count:
        return texts
    cleaned = strings([clean_across_spaces(text) for text in texts.filter(flagged).to_pylist()])
    return pc.replace_with_mask(texts, flagged, cleaned.cast(texts.type))


def _tokenise_chunks(chunks: list[str]) -> tuple[list[str], Ints, pa.Array]:
    """The distinct spellings, where each chunk's tokens start, and each token's place among the spellings."""
    spelled = [
        _remembered(chunk) if len(chunk) <= _LONGEST_REMEMBERED else _spell_out(chunk) for chunk in chunks
    ]
    # The sign comes first too, so that it gets the id 0.
    tokens = pc.dictionary_encode(
        pc.ascii_split_whitespace(strings([_END_OF_CHUNK + "".join(spelled)])).values
    )
    ids = to_numpy(tokens.indices)
    ends = np.flatnonzero(ids == 0)
    starts = (ends - np.arange(len(ends))).astype(np.int32)
    ids = ids[ids != 0] - 1
    return (
        tokens.dictionary[1:].to_pylist(),
        starts,
        pa.Array.from_buffers(pa.int32(), len(ids), [None, pa.py_buffer(ids)]),
    )


def _spell_out(chunk: str) -> str:
    return " ".join(["", *map(_spelling, TOKEN.findall(clean_within_words(chunk))), _END_OF_CHUNK])


_remembered = lru_cache(maxsize=1 << 18)(_spell_out)
_spelling = lru_cache(maxsize=1 << 16)(spell)
