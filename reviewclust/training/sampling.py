"""Draw the sample that insights are read from, and fetch single rows."""

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import TEXT, as_one_array, to_arrow
from reviewclust.insights.sample import Sample, SampledTexts, are_first_copies
from reviewclust.insights.words.kinds import Words
from reviewclust.selection.dataset import Block
from reviewclust.selection.folds import NOTHING
from reviewclust.text.settings import TextSettings
from reviewclust.text.stream import read_stream
from reviewclust.text.texts import Texts
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.training.corpus import Corpus, even_sample
from reviewclust.training.sources import RatedTexts

SAMPLE_BYTES = 8_000_000

Rows = tuple[Texts, Floats]  # and their ratings


def read_words(corpus: Corpus, settings: TextSettings) -> Words:
    """The sample, and all that can be known of its words without a fitted model.

    Rated reviews come first; unrated ones fill the room that is left.
    """
    totals, unrated = corpus.totals, corpus.unrated.texts
    parts = corpus.parts.map(_some_rows, corpus.dataset.blocks, SAMPLE_BYTES / totals.text_bytes).gather()
    share = (SAMPLE_BYTES - totals.text_bytes) / (unrated.nbytes + 1)
    unrated = unrated.filter(to_arrow(even_sample(np.arange(len(unrated)), share)))
    parts.append((unrated, np.full((len(unrated), totals.n_tasks), np.nan)))
    languages = corpus.dataset.languages(corpus.dataset.support(NOTHING))
    return Words(_read(parts, corpus, settings, languages))


def fetch_rows(corpus: Corpus, rows: Ints, like: Sample, vectorizer: Vectorizer) -> Sample:
    """Another sample, of these rows. They are numbered through all partitions, and in order."""
    parts = corpus.parts.map(_these_rows, corpus.dataset.blocks, rows).gather()
    return _read(parts, corpus, vectorizer.settings, like.languages).matched(vectorizer)


def _some_rows(part: RatedTexts, block: Block, share: float) -> Rows:
    kept = even_sample(block.first_row + np.arange(len(part.texts)), share) & block.is_original
    return part.texts.filter(to_arrow(kept)), part.ratings[kept]


def _these_rows(part: RatedTexts, block: Block, rows: Ints) -> Rows:
    kept = np.isin(block.first_row + np.arange(len(part.texts)), rows)
    return part.texts.filter(to_arrow(kept)), part.ratings[kept]


def _read(parts: list[Rows], corpus: Corpus, settings: TextSettings, languages: list[str]) -> SampledTexts:
    texts = pa.concat_arrays([as_one_array(texts).cast(TEXT) for texts, _ in parts])
    ratings = np.concatenate([ratings for _, ratings in parts])
    stream = read_stream(texts, settings, lines=True)
    return SampledTexts(texts, ratings, are_first_copies(texts), stream, languages, corpus.names)
