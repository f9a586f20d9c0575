"""Divide the reviews into segments by a column."""

import pyarrow as pa

from reviewclust.insights.segments.division import Division, divide_column
from reviewclust.tables import as_text
from reviewclust.training.corpus import Corpus
from reviewclust.training.sources import RatedTexts


def divide(corpus: Corpus, column: str) -> Division:
    """Its rows are numbered through all partitions."""
    return divide_column(column, pa.chunked_array(corpus.parts.map(_cells, column).gather()))


def _cells(part: RatedTexts, column: str) -> pa.Array:
    return as_text(part.columns[column])
