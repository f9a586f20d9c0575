"""The first pass over a partition's texts: what its rows are, and which terms they use."""

from __future__ import annotations

from dataclasses import dataclass

from reviewclust.text.frequencies import Frequencies
from reviewclust.training.allotment import Identities
from reviewclust.training.copies import Sketches
from reviewclust.training.sources import RatedTexts
from reviewclust.training.streams import Streams

# Merging as the batches come keeps the memory in line with the distinct terms, not with the texts.
BATCHES_MERGED_AT_ONCE = 24


@dataclass(frozen=True)
class Survey:
    identities: Identities
    frequencies: Frequencies
    n_tokens: int

    @classmethod
    def of(cls, part: RatedTexts, streams: Streams) -> Survey:
        sketches, n_tokens = [], 0
        frequencies: list[Frequencies] = []
        # The other threads go on counting while this one merges.
        for sketch, counted, size in streams.map(
            lambda each: (Sketches.of(each), Frequencies.of(each), len(each.roles)), BATCHES_MERGED_AT_ONCE
        ):
            if len(frequencies) == BATCHES_MERGED_AT_ONCE:
                frequencies = [Frequencies.merge(frequencies)]
            frequencies.append(counted)
            sketches.append(sketch)
            n_tokens += size
        return cls(Identities.of(part, Sketches.join(sketches)), Frequencies.merge(frequencies), n_tokens)
