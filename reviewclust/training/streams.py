"""A partition's texts as streams of tokens, and from those its matrix of features."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np
from scipy import sparse

from reviewclust.arrays import Ints
from reviewclust.text.settings import TextSettings
from reviewclust.text.stream import Stream, read_stream
from reviewclust.text.texts import Texts, batches
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.threads import map_in_threads

# Beyond this, reading the texts again is cheaper than holding their tokens while the model is fitted.
MOST_BYTES_HELD = 50_000_000

Found = TypeVar("Found")


@dataclass(frozen=True)
class Streams:
    texts: Texts
    settings: TextSettings
    jobs: int
    held: list[Stream] | None = None

    @classmethod
    def read(cls, texts: Texts, settings: TextSettings, jobs: int) -> Streams:
        unread = cls(texts, settings, jobs)
        if texts.nbytes > MOST_BYTES_HELD:
            return unread
        return replace(unread, held=list(unread.map(lambda stream: stream)))

    def map(self, function: Callable[[Stream], Found], ahead: int = 1) -> Iterator[Found]:
        """The function of each batch's stream, in order. There is at least one."""
        if self.held is not None:
            return map_in_threads(function, self.held, self.jobs, ahead)
        return map_in_threads(
            lambda batch: function(read_stream(batch, self.settings, lines=True)),
            batches(self.texts),
            self.jobs,
            ahead,
        )

    def features(self, vectorizer: Vectorizer, n_tokens: int | None = None) -> sparse.csr_array:
        # Each token gives at most a word and a pair. Pages past the entries used are never touched.
        room = 2 * (sum(self.map(lambda stream: len(stream.roles))) if n_tokens is None else n_tokens)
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
