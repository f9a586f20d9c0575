"""Turn a batch of texts into one stream of integer ids."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Ints
from reviewclust.text.tokens import TOKEN, clean, fold, strip_tags


@dataclass(frozen=True)
class Words:
    """Token i reads `spellings[ids[i]]` and belongs to the text `rows[i]`."""

    spellings: list[str]
    ids: Ints
    rows: Ints


def split_words(texts: pa.Array) -> Words:
    # No token spans a space, so native code splits on spaces and the full rules see each chunk once.
    chunked = pc.ascii_split_whitespace(strip_tags(texts))
    chunks = pc.dictionary_encode(chunked.flatten())
    found = TOKEN.findall("\n".join([*map(clean, chunks.dictionary.to_pylist()), ""]))
    spellings, ids = _encode(found)
    ends = np.flatnonzero(ids < 0)
    sizes = (np.diff(ends, prepend=-1) - 1).astype(np.int32)

    chunk_ids = chunks.indices.to_numpy()
    counts = sizes[chunk_ids]
    positions = np.repeat(ends[chunk_ids] - np.cumsum(counts), counts) + np.arange(counts.sum())
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), pc.list_value_length(chunked).to_numpy())
    return Words(spellings, ids[positions], np.repeat(rows, counts))


def locate_words(texts: pa.Array) -> tuple[Words, list[str], Ints]:
    """`split_words` for display: also the cleaned texts, and each token's start and end in its text."""
    cleaned = [" ".join(clean(text).split()) for text in strip_tags(texts).to_pylist()]
    matches = [list(TOKEN.finditer(text)) for text in cleaned]
    spellings, ids = _encode([match[0] for found in matches for match in found])
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), [len(found) for found in matches])
    spans = np.fromiter((edge for found in matches for match in found for edge in match.span()), np.int32)
    return Words(spellings, ids, rows), cleaned, spans.reshape(-1, 2)


def _encode(tokens: list[str]) -> tuple[list[str], Ints]:
    """The distinct folded spellings, and each token's place among them; -1 for a line end."""
    encoded = pc.dictionary_encode(pa.array(tokens, pa.string()))
    known: dict[str, int] = {}
    ids = [
        -1 if token == "\n" else known.setdefault(fold(token), len(known))
        for token in encoded.dictionary.to_pylist()
    ]
    return list(known), np.array(ids, np.int32)[encoded.indices.to_numpy()]
