"""Merge the terms of many batches into one vocabulary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.text.counts import TermCounts
from reviewclust.text.negation import PREFIX
from reviewclust.text.stemming import stem


@dataclass(frozen=True)
class Frequencies:
    """In how many texts each term stands, and how often each word was spelled each way."""

    table: pa.Table
    spellings: Counter[str]

    @classmethod
    def of(cls, counts: TermCounts) -> Frequencies:
        return cls(
            pa.table({"term": counts.terms, "texts": np.diff(counts.counts.indptr).astype(np.int64)}),
            counts.spellings,
        )

    @classmethod
    def merge(cls, parts: Sequence[Frequencies]) -> Frequencies:
        if len(parts) == 1:
            return parts[0]
        table = pa.concat_tables(part.table for part in parts)
        encoded = pc.dictionary_encode(table["term"].cast(pa.large_string()).combine_chunks())
        totals = np.bincount(encoded.indices.to_numpy(), table["texts"].to_numpy()).astype(np.int64)
        spellings: Counter[str] = Counter()
        for part in parts:
            spellings.update(part.spellings)
        return cls(pa.table({"term": encoded.dictionary.cast(pa.string()), "texts": totals}), spellings)

    def vocabulary(self, min_texts: int, language: str | None) -> tuple[pa.Array, pa.Array]:
        """The terms of `min_texts` texts or more, sorted, and each with its stems' commonest spellings."""
        terms = (
            self.table["term"]
            .filter(pc.greater_equal(self.table["texts"], min_texts))
            .combine_chunks()
            .sort()
        )
        if language is None:
            return terms, terms
        rarest_first = sorted(self.spellings, key=lambda word: (self.spellings[word], word))
        commonest = {stem(word, language): word for word in rarest_first}
        commonest |= {PREFIX + root: PREFIX + word for root, word in commonest.items()}
        spelled = [
            " ".join(commonest.get(root, root) for root in term.split(" ")) for term in terms.to_pylist()
        ]
        return terms, pa.array(spelled, pa.string())
