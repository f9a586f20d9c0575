"""Draw the sample that insights are read from, and fetch single rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Floats, Ints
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


def draw_sample(
    corpus: Corpus, vocabulary: Vocabulary, settings: TextSettings, languages: list[str]
) -> Sample:
    """Rated reviews come first; unrated ones fill the room that is left."""
    totals, unrated = corpus.totals, corpus.unrated.texts
    parts = corpus.parts.map(_some_rows, corpus.dataset.blocks, SAMPLE_BYTES / totals.text_bytes).gather()
    share = (SAMPLE_BYTES - totals.text_bytes) / (unrated.nbytes + 1)
    unrated = unrated.filter(to_arrow(even_sample(np.arange(len(unrated)), share)))
    parts.append((unrated, np.full((len(unrated), totals.n_tasks), np.nan)))
    texts, ratings = _joined(parts)
    matches = Vectorizer(vocabulary, settings).read(texts, lines=True)
    return Sample(texts, ratings, matches, languages, corpus.names)


def fetch_rows(corpus: Corpus, rows: Ints, like: Sample, vectorizer: Vectorizer) -> Sample:
    """Another sample, of these rows. They are numbered through all partitions, and in order."""
    texts, ratings = _joined(corpus.parts.map(_these_rows, corpus.dataset.blocks, rows).gather())
    return replace(like, texts=texts, ratings=ratings, matches=vectorizer.read(texts, lines=True))


def sampled_rows(block: Block, share: float) -> Bools:
    """By row of the block: whether it is in an even sample of the whole corpus."""
    return even_sample(block.first_row + np.arange(len(block.subfolds)), share)


def _some_rows(part: RatedTexts, block: Block, share: float) -> tuple[Texts, Floats]:
    kept = sampled_rows(block, share) & block.is_original
    return part.texts.filter(to_arrow(kept)), part.ratings[kept]


def _these_rows(part: RatedTexts, block: Block, rows: Ints) -> tuple[Texts, Floats]:
    kept = np.isin(block.first_row + np.arange(len(part.texts)), rows)
    return part.texts.filter(to_arrow(kept)), part.ratings[kept]


def _joined(parts: list[tuple[Texts, Floats]]) -> tuple[pa.Array, Floats]:
    texts = pa.concat_arrays([as_one_array(texts).cast(TEXT) for texts, _ in parts])
    return texts, np.concatenate([ratings for _, ratings in parts])
