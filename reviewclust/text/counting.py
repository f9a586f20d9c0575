"""Count the terms of a corpus: how often each is used, to choose a vocabulary; and then its matrix of features."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np
from scipy import sparse

from reviewclust.arrays import Ints
from reviewclust.text.key_table import pair_keys
from reviewclust.text.settings import TextSettings
from reviewclust.text.splitting import PackedTokens, split_tokens
from reviewclust.text.stream import Stream, stream_of, word_finder
from reviewclust.text.texts import Texts, batches
from reviewclust.text.tokens import PUNCTUATION
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.text.vocabulary import Vocabulary
from reviewclust.threads import map_in_threads

Found = TypeVar("Found")


@dataclass(frozen=True)
class Streams:
    """Texts as a stream of tokens for each batch. They are split once, and only their packed tokens are held."""

    texts: Texts
    settings: TextSettings
    jobs: int
    packed: list[PackedTokens]

    @classmethod
    def read(cls, texts: Texts, settings: TextSettings, jobs: int) -> Streams:
        packed = map_in_threads(lambda batch: split_tokens(batch, lines=True).packed(), batches(texts), jobs)
        return cls(texts, settings, jobs, list(packed))

    def map(self, function: Callable[[Stream], Found], ahead: int = 1) -> Iterator[Found]:
        """The function of each batch's stream, in order. There is at least one."""
        return self.map_with_rows(lambda stream, _: function(stream), ahead)

    def map_with_rows(self, function: Callable[[Stream, Ints], Found], ahead: int = 1) -> Iterator[Found]:
        """As `map`, also giving the function the numbers of the batch's texts."""
        bounds = np.cumsum([0, *(len(each.starts) - 1 for each in self.packed)])

        def call(batch: int) -> Found:
            stream = stream_of(self.packed[batch].unpacked(), self.settings)
            return function(stream, np.arange(bounds[batch], bounds[batch + 1]))

        return map_in_threads(call, range(len(self.packed)), self.jobs, ahead)

    def features(self, vectorizer: Vectorizer) -> sparse.csr_array:
        # Each token gives at most a word and a pair. Pages past the entries used are never touched.
        room = 2 * sum(len(each.ids) for each in self.packed)
        columns, values = np.empty(room, np.int32), np.empty(room, np.float32)
        starts: list[Ints] = [np.zeros(1, np.int64)]
        end = 0
        for batch in self.map(partial(_as_matrix, vectorizer)):
            used = slice(end, end + batch.nnz)
            columns[used], values[used] = batch.indices, batch.data
            starts.append(end + batch.indptr[1:].astype(np.int64))
            end = used.stop
        # Filling in an empty matrix spares the copies that the constructor would make.
        matrix = sparse.csr_array((len(self.texts), len(vectorizer.vocabulary)), dtype=np.float32)
        matrix.data, matrix.indices = values[:end], columns[:end]
        matrix.indptr = np.concatenate(starts).astype(np.int32 if end < 2**31 else np.int64)
        return matrix


def _as_matrix(vectorizer: Vectorizer, stream: Stream) -> sparse.csr_array:
    found = vectorizer.match(stream).features()
    rows = found.values.astype(np.float32), found.columns, found.starts.astype(np.int32)
    # Going by way of columns is the quickest way to put each row in order, which speeds up every product.
    return sparse.csr_array(rows, (stream.n_texts, len(vectorizer.vocabulary))).tocsc().tocsr()


@dataclass(frozen=True)
class Frequencies:
    """How often each term is used. A key's second word counts from 1 here, and is 0 for a single word."""

    words: list[str]
    keys: Ints
    uses: Ints
    spellings: Counter[str]

    @classmethod
    def of(cls, stream: Stream) -> Frequencies:
        ids = stream.tokens.ids
        heads = 2 * ids + stream.negated
        by_head = np.bincount(heads[stream.counted])
        singles = np.flatnonzero(by_head)
        pairs, uses = np.unique(
            pair_keys(heads, stream.at_partner(ids) + 1)[stream.paired], return_counts=True
        )
        spellings = Counter(dict(zip(stream.tokens.spellings, np.bincount(ids).tolist(), strict=True)))
        keys = np.concatenate([pair_keys(singles, np.zeros_like(singles)), pairs])
        return cls(stream.words, keys, np.concatenate([by_head[singles], uses]).astype(np.int32), spellings)

    @classmethod
    def granting(cls, vocabulary: Vocabulary, uses: int) -> Frequencies:
        """As if each of these terms had been used that often, so that they join a vocabulary."""
        spellings = Counter(dict.fromkeys(vocabulary.spellings, 0))
        return cls(
            vocabulary.words, vocabulary.term_keys, np.full(len(vocabulary), uses, np.int32), spellings
        )

    @classmethod
    def merge(cls, parts: Sequence[Frequencies]) -> Frequencies:
        """Words come out distinct and sorted, whatever the batches were."""
        words = sorted(set().union(*(part.words for part in parts)))
        places = dict(zip(words, range(len(words)), strict=True))
        spellings: Counter[str] = Counter()
        heads, seconds = [], []
        for part in parts:
            spellings.update(part.spellings)
            new_places = np.fromiter(map(places.__getitem__, part.words), np.int32, len(part.words))
            old = part.keys >> 32
            heads.append(2 * new_places[old >> 1] + (old & 1).astype(np.int32))
            seconds.append(np.append(np.int32(0), new_places + 1)[part.keys & 0xFFFFFFFF])
        # A sparse matrix of first words by second ones adds up the repeats, sooner than a sort of all the keys.
        entries = (
            np.concatenate([part.uses for part in parts], dtype=np.int64),
            tuple(map(np.concatenate, (heads, seconds))),
        )
        table = sparse.csr_array(entries, (2 * len(words), len(words) + 1)).tocoo()
        return cls(words, pair_keys(table.row, table.col), table.data, spellings)

    def common(self, min_uses: int) -> Frequencies:
        """Once all batches are merged, the rare terms can go."""
        kept = self.uses >= min_uses
        return replace(self, keys=self.keys[kept], uses=self.uses[kept])

    def has_words(self) -> bool:
        """Whether any term is more than punctuation."""
        singles = self.keys[self.keys & 0xFFFFFFFF == 0] >> 33
        return any(self.words[word] not in PUNCTUATION for word in singles)

    def vocabulary(self, min_uses: int, language: str | None) -> Vocabulary:
        """After `merge`. The commonest terms come first, so that their weights share the processor's cache."""
        kept = np.flatnonzero(self.uses >= min_uses)
        kept = kept[np.lexsort((self.keys[kept], -self.uses[kept]))]
        heads, seconds = np.divmod(self.keys[kept], 1 << 32)
        rarest_first = sorted(sorted(self.spellings), key=self.spellings.__getitem__)
        commonest = {word_finder(language)(spelling): spelling for spelling in rarest_first}
        spellings = [commonest.get(word, word) for word in self.words]
        everything = Vocabulary(
            self.words, spellings, heads >> 1, seconds - 1, heads & 1 == 1, bool(language)
        )
        return everything.take(np.arange(len(kept)))
