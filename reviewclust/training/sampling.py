"""Draw the sample that insights are read from, and fetch single rows."""

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Floats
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
    texts = pa.concat_arrays([as_one_array(texts).cast(TEXT) for texts, _ in parts])
    ratings = np.concatenate([ratings for _, ratings in parts])
    matches = Vectorizer(vocabulary, settings).read(texts, lines=True)
    return Sample(texts, ratings, matches, languages, corpus.names)


def fetch_texts(corpus: Corpus, rows: list[int]) -> dict[int, str]:
    """By row, numbered through all partitions."""
    return dict(corpus.parts.total(_texts_of_rows, corpus.dataset.blocks, rows))


def sampled_rows(block: Block, share: float) -> Bools:
    """By row of the block: whether it is in an even sample of the whole corpus."""
    return even_sample(block.first_row + np.arange(len(block.subfolds)), share)


def _some_rows(part: RatedTexts, block: Block, share: float) -> tuple[Texts, Floats]:
    kept = sampled_rows(block, share) & block.is_original
    return part.texts.filter(to_arrow(kept)), part.ratings[kept]


def _texts_of_rows(part: RatedTexts, block: Block, rows: list[int]) -> list[tuple[int, str]]:
    own = [row for row in rows if 0 <= row - block.first_row < len(part.texts)]
    return [(row, part.texts[row - block.first_row].as_py()) for row in own]
