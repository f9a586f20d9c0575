"""Draw the sample that insights are read from, and fetch single rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Floats
from reviewclust.arrow import TEXT, as_one_array, to_arrow
from reviewclust.insights.sample import Sample
from reviewclust.selection.dataset import Block
from reviewclust.text.settings import TextSettings
from reviewclust.text.texts import Texts
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.text.vocabulary import Vocabulary
from reviewclust.training.corpus import Corpus, even_sample
from reviewclust.training.sources import RatedTexts

SAMPLE_BYTES = 8_000_000


@dataclass(frozen=True)
class _Rows:
    texts: Texts
    ratings: Floats
    weights: Floats


def draw_sample(
    corpus: Corpus, vocabulary: Vocabulary, settings: TextSettings, languages: list[str]
) -> Sample:
    """Rated reviews come first; unrated ones fill the room that is left."""
    census, unrated = corpus.census, corpus.unrated.texts
    parts = corpus.parts.map(_some_rows, corpus.dataset.blocks, SAMPLE_BYTES / census.text_bytes).gather()
    share = (SAMPLE_BYTES - census.text_bytes) / (unrated.nbytes + 1)
    unrated = unrated.filter(to_arrow(even_sample(np.arange(len(unrated)), share)))
    parts.append(_Rows(unrated, np.full((len(unrated), census.n_tasks), np.nan), np.ones(len(unrated))))
    texts = pa.concat_arrays([as_one_array(part.texts).cast(TEXT) for part in parts])
    return Sample(
        texts,
        np.concatenate([part.ratings for part in parts]),
        np.concatenate([part.weights for part in parts]),
        Vectorizer(vocabulary, settings).read(texts, lines=True),
        languages,
    )


def fetch_texts(corpus: Corpus, rows: list[int]) -> dict[int, str]:
    """By row, numbered through all partitions."""
    return dict(corpus.parts.total(_texts_of_rows, corpus.dataset.blocks, rows))


def _some_rows(part: RatedTexts, block: Block, share: float) -> _Rows:
    kept = even_sample(block.first_row + np.arange(len(part.texts)), share) & block.is_original
    return _Rows(part.texts.filter(to_arrow(kept)), part.ratings[kept], block.rows.weight[kept])


def _texts_of_rows(part: RatedTexts, block: Block, rows: list[int]) -> list[tuple[int, str]]:
    own = [row for row in rows if 0 <= row - block.first_row < len(part.texts)]
    return [(row, part.texts[row - block.first_row].as_py()) for row in own]
