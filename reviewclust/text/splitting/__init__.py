"""Split a batch of texts into tokens, held as integers.

Texts are first cut into chunks that no token spans, so the rules need to see each distinct chunk only once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Ints
from reviewclust.arrow import bytes_of
from reviewclust.text.cleaning import clean
from reviewclust.text.splitting.chunk_memory import ChunkMemory
from reviewclust.text.splitting.chunks import Chunks
from reviewclust.text.splitting.screening import cleaned_across_spaces
from reviewclust.text.splitting.spacing import spaced_out
from reviewclust.text.splitting.spellings import Spellings
from reviewclust.text.tokens import spell, token_pattern

_memory = ChunkMemory()


@dataclass(frozen=True)
class Tokens:
    """Token i reads `spellings[ids[i]]`. Text r holds those from `starts[r]` up to `starts[r + 1]`."""

    numbers: Ints  # by token, its spelling's among all that are `known`
    starts: Ints
    line_starts: Ints  # the tokens that follow a line break, if those were asked for
    known: Spellings

    @cached_property
    def spellings(self) -> list[str]:
        """Those of this batch."""
        return list(map(self.known.texts.__getitem__, self._used.tolist()))

    @cached_property
    def ids(self) -> Ints:
        places = np.empty(self._used.max(initial=0) + 1, np.int32)
        places[self._used] = np.arange(len(self._used))
        return places.take(self.numbers)

    @cached_property
    def _used(self) -> Ints:
        return np.flatnonzero(np.bincount(self.numbers) > 0)

    def apply(self, function: Callable[[str], int]) -> Ints:
        """By token. Give the same function each time, and it is called once for a spelling in all batches."""
        return self.known.apply(function, self.numbers)


def tokenise(text: str) -> list[str]:
    return [spell(token) for token in token_pattern().findall(clean(text))]


def split_tokens(texts: pa.Array, lines: bool = False) -> Tokens:
    global _memory
    texts = spaced_out(cleaned_across_spaces(texts))
    chunks = Chunks.of(texts)
    if _memory.is_full():
        _memory = ChunkMemory()
    memory = _memory  # another thread may replace it meanwhile
    numbers, first_tokens = memory.tokens_of(chunks)
    line_breaks = np.flatnonzero(bytes_of(texts)[0] == ord("\n")) if lines else np.zeros(0, int)
    after_breaks = np.searchsorted(chunks.bounds, line_breaks.astype(np.int32))
    return Tokens(numbers, first_tokens[chunks.text_starts], first_tokens[after_breaks], memory.spellings)


def locate_tokens(texts: pa.Array) -> tuple[list[str], Ints]:
    """For display: the cleaned texts, and where each token of `split_tokens` starts and ends in its text."""
    cleaned = [clean(text) for text in texts.to_pylist()]
    edges = (edge for text in cleaned for match in token_pattern().finditer(text) for edge in match.span())
    return cleaned, np.fromiter(edges, np.int32).reshape(-1, 2)
