"""Count terms, and turn the counts into features."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.text.settings import TextSettings
from reviewclust.text.terms import Occurrences, find_terms
from reviewclust.text.words import split_words

# These keep a batch's working arrays near the cache, and a term's key and row within 63 bits.
BATCH_BYTES = 6_500_000
BATCH_ROWS = 1 << 15

Texts: TypeAlias = pa.Array | pa.ChunkedArray


@dataclass(frozen=True)
class TermCounts:
    """How often each text of a batch holds each term found in the batch."""

    terms: pa.Array
    counts: sparse.csc_array
    lengths: Ints
    fingerprints: Ints  # equal for texts that the model cannot tell apart
    spellings: Counter[str]  # of words, before stemming; empty without it

    def features(
        self, vocabulary: pa.Array, settings: TextSettings, dtype: type = np.float64
    ) -> sparse.csr_array:
        places = pc.index_in(vocabulary, value_set=self.terms).fill_null(-1).to_numpy()
        found = self.counts[:, places[places >= 0]]
        starts = found.indptr[np.concatenate([[0], np.cumsum(places >= 0)])]
        X = sparse.csc_array(
            (found.data, found.indices, starts), (len(self.lengths), len(vocabulary))
        ).tocsr()
        X.data = feature_values(X.data, np.repeat(self.lengths, np.diff(X.indptr)), settings).astype(
            dtype, copy=False
        )
        return X


def feature_values(counts: Ints, lengths: Ints, settings: TextSettings) -> Floats:
    """What a term's weight is multiplied by, given its count in a text and the text's length in tokens."""
    values = 1 + np.log(counts) if settings.damping else counts.astype(np.float64)
    return values / np.sqrt(lengths) if settings.length_scaling else values


def count_terms(texts: pa.Array, settings: TextSettings) -> TermCounts:
    """Count one of `batches`."""
    words = split_words(texts)
    found = find_terms(words, settings)
    rows = words.rows[found.last]
    # One sort of (term, row) brings repeats together, in the order of compressed columns.
    entries = np.sort(found.keys * BATCH_ROWS + rows)
    firsts = np.flatnonzero(np.diff(entries, prepend=-1))
    counts = np.diff(firsts, append=len(entries)).astype(np.int32)
    entries = entries[firsts]
    keys = entries // BATCH_ROWS
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    layout = (
        counts,
        (entries & (BATCH_ROWS - 1)).astype(np.int32),
        np.append(starts, len(keys)).astype(np.int32),
    )
    matrix = sparse.csc_array(layout, (len(texts), len(starts)))
    totals = np.bincount(words.ids).tolist() if settings.stem else []
    return TermCounts(
        found.names(keys[starts]),
        matrix,
        np.bincount(rows[: found.n_single], minlength=len(texts)),
        matrix @ _hash_keys(found, keys[starts]),
        Counter(dict(zip(words.spellings, totals, strict=False))),
    )


def _hash_keys(found: Occurrences, keys: Ints) -> Ints:
    """64 bits for each term that depend on its spelling alone, on any machine and in any batch."""
    words = np.array([1, *(zlib.crc32(word.encode()) for word in found.stems)], np.uint64)
    heads, tails = np.divmod(keys, max(len(found.stems), 1))
    return scramble((words[heads // 2] << 32 | words[tails + 1]) + (heads & 1).astype(np.uint64)).view(
        np.int64
    )


def scramble(values: Ints) -> Ints:
    """SplitMix64's finaliser: nearby integers go to unrelated ones."""
    mixed = values.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> shift) * np.uint64(factor)
    return mixed ^ mixed >> 31


def as_texts(texts: Texts | Iterable[object]) -> Texts:
    """Any sequence of strings, with missing ones as blanks."""
    if isinstance(texts, Texts):
        return texts.cast(pa.large_string()).fill_null("")
    # Arrow refuses lone surrogates, which Python strings may hold.
    encoded = [text.encode(errors="ignore") if isinstance(text, str) else text for text in texts]
    return pa.array(encoded, pa.large_string(), from_pandas=True).fill_null("")


def is_filled(texts: Texts) -> Bools:
    return pc.match_substring_regex(texts, r"[^\s\pZ]").to_numpy(zero_copy_only=False)


def batches(texts: Texts) -> Iterator[pa.Array]:
    """Consecutive slices of a size that `count_terms` takes; at least one."""
    sizes = np.cumsum(pc.binary_length(texts).to_numpy() + BATCH_BYTES // BATCH_ROWS + 2)
    total = int(sizes.max(initial=0))
    even_size = total // (total // BATCH_BYTES + 1) + 1
    bounds = np.flatnonzero(np.diff(sizes // even_size, prepend=-1))
    for start, end in pairwise([0, *bounds[1:], len(texts)]):
        batch = texts[start:end]
        yield batch.combine_chunks() if isinstance(batch, pa.ChunkedArray) else batch
