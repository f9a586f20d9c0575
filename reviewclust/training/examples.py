"""Pick the few reviews that a report shows."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Floats, Ints
from reviewclust.model.lexicon import ladder
from reviewclust.model.rating_model import RatingModel
from reviewclust.selection.comparison import Comparison
from reviewclust.selection.dataset import Block, Dataset
from reviewclust.selection.options import OURS
from reviewclust.selection.partitions import Partitions
from reviewclust.training.sources import RatedTexts

WORST_SHOWN = 8
SAMPLE_BYTES = 500_000
MAX_CHARACTERS = 6000
SEARCHED_ENTRIES = 5_000_000


@dataclass(frozen=True)
class Miss:
    """A review, and what a model that had not seen it predicted."""

    task: int
    text: str
    rating: float
    prediction: float


def worst_predicted(parts: Partitions, dataset: Dataset, comparison: Comparison) -> list[Miss]:
    """The largest errors, in different texts."""
    candidates = []
    for task, (ratings, predictions) in enumerate(
        zip(comparison.ratings, comparison.results[OURS].predictions, strict=True)
    ):
        rows = np.concatenate([dataset.row_numbers(task, cell) for cell in comparison.cell_order])
        for place in np.argsort(-np.abs(predictions - ratings), kind="stable")[: 10 * WORST_SHOWN]:
            candidates.append((task, int(rows[place]), float(ratings[place]), float(predictions[place])))
    texts = dict(parts.total(_texts_of_rows, dataset.blocks, [row for _, row, _, _ in candidates]))
    misses: dict[str, Miss] = {}
    for task, row, rating, prediction in sorted(candidates, key=lambda each: -abs(each[2] - each[3])):
        misses.setdefault(texts[row], Miss(task, texts[row], rating, prediction))
    return list(misses.values())[:WORST_SHOWN]


def sample_texts(parts: Partitions, dataset: Dataset, model: RatingModel, columns: Ints) -> list[str]:
    """About SAMPLE_BYTES of reviews, chosen to hold the leading terms of every group."""
    ranks = np.full(dataset.n_features, np.inf)
    for task in model.tasks:
        for group in ladder(model, task):
            if group.weight:
                members = columns[group.members]
                ranks[members] = np.minimum(ranks[members], np.arange(len(members)))
    return list(
        dict.fromkeys(parts.total(_texts_holding, dataset.blocks, ranks, SAMPLE_BYTES / dataset.n_rows))
    )


def _texts_of_rows(part: RatedTexts, block: Block, rows: list[int]) -> list[tuple[int, str]]:
    own = [row for row in rows if 0 <= row - block.first_row < len(part.texts)]
    return [(row, part.texts[row - block.first_row].as_py()[:MAX_CHARACTERS]) for row in own]


def _texts_holding(part: RatedTexts, block: Block, ranks: Floats, bytes_per_row: float) -> list[str]:
    entries = block.rows.columns[:SEARCHED_ENTRIES]
    rows = np.repeat(
        np.arange(len(part.texts), dtype=np.int32),
        np.diff(block.rows.starts.astype(np.int64).clip(max=len(entries))),
    )
    # A row ranks as the best term that it is the first or the last to hold.
    priority = np.full(len(part.texts) + 1, np.inf)
    for step in (1, -1):
        holders = np.full(len(ranks), -1)
        holders[entries[::step]] = rows[::step]
        np.minimum.at(priority, holders, ranks)
    order = np.argsort(priority[:-1], kind="stable")
    sizes = np.minimum(pc.binary_length(part.texts).to_numpy()[order], MAX_CHARACTERS)
    chosen = order[np.cumsum(sizes) <= bytes_per_row * len(order)]
    return [part.texts[row].as_py()[:MAX_CHARACTERS] for row in chosen]
