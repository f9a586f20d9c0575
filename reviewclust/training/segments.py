"""Divide the reviews into segments by a column."""

from collections import Counter

from reviewclust.arrow import to_arrow
from reviewclust.insights.segments.bands import into_bands
from reviewclust.insights.segments.dates import DateReader
from reviewclust.insights.segments.division import Division, count_cells, into_categories
from reviewclust.insights.segments.periods import count_days, into_periods
from reviewclust.selection.dataset import Block
from reviewclust.training.corpus import Corpus
from reviewclust.training.sampling import sampled_rows
from reviewclust.training.sources import RatedTexts

# This many of a column's cells decide how it is divided.
MOST_CELLS_SURVEYED = 250_000


def divide(corpus: Corpus, column: str) -> Division:
    """Into periods if the column holds dates, into bands if it holds quantities, or else by its values."""
    share = MOST_CELLS_SURVEYED / corpus.totals.n_rows
    cells = corpus.parts.total(_count_some_cells, corpus.dataset.blocks, column, share)
    if reader := DateReader.fitting(column, cells):
        return into_periods(column, reader, corpus.parts.total(_count_days, column, reader))
    return into_bands(column, cells) or into_categories(column, cells)


def _count_some_cells(part: RatedTexts, block: Block, column: str, share: float) -> Counter[str]:
    return count_cells(part.columns[column].filter(to_arrow(sampled_rows(block, share))))


def _count_days(part: RatedTexts, column: str, reader: DateReader) -> Counter[int]:
    return count_days(part.columns[column], reader)
