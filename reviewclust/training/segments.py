"""Divide the reviews into segments by a column, and break the themes and complaints down by them.

Most runs have no such column, so the code for it is imported only where it is used.
"""

import numpy as np
import pyarrow as pa

from reviewclust.insights.segments.records import COMPLAINT, THEME, Breakdown, Division
from reviewclust.tables import as_text
from reviewclust.training.corpus import Corpus
from reviewclust.training.sources import RatedTexts
from reviewclust.training.topics import Costed


def divide(corpus: Corpus, column: str) -> Division:
    """Its rows are numbered through all partitions."""
    from reviewclust.insights.segments.division import divide_column

    return divide_column(column, pa.chunked_array(corpus.parts.map(_cells, column).gather()))


def find_breakdowns(
    corpus: Corpus, divisions: list[Division], themes: Costed, complaints: Costed
) -> list[Breakdown]:
    if not divisions:
        return []
    from reviewclust.insights.segments.breakdowns import TaskTopics, break_down

    tasks, theme_names = [], {place: theme.name for place, theme in enumerate(themes.topics)}
    for of_themes, (tagged, costing) in zip(themes.by_task, complaints.by_task, strict=True):
        # What costs a task nothing is not among its complaints.
        listed = np.flatnonzero(costing.costs < 0)
        names = {place: complaints.topics[place].name for place in listed.tolist()}
        own = TaskTopics(COMPLAINT, names, tagged.of_topics(listed), costing.of_topics(listed))
        tasks.append((own, TaskTopics(THEME, theme_names, *of_themes)))
    weights = np.concatenate(corpus.parts.map(getattr, "row_weights").gather())
    return break_down(divisions, tasks, weights / weights.mean())  # on the scale of the tagged reviews'


def _cells(part: RatedTexts, column: str) -> pa.Array:
    return as_text(part.columns[column])
