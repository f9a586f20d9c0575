"""Pick the worst-predicted reviews, for the report to show."""

from dataclasses import dataclass

import numpy as np

from reviewclust.arrow import strings
from reviewclust.selection.options import OURS
from reviewclust.selection.results import Comparison
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.training.corpus import Corpus
from reviewclust.training.sampling import fetch_texts

WORST_SHOWN = 8


@dataclass(frozen=True)
class Miss:
    """A review with its contact details and names masked, and what a model that had not seen it predicted."""

    task: int
    text: str
    rating: float
    prediction: float


def worst_predicted(corpus: Corpus, comparison: Comparison, vectorizer: Vectorizer) -> list[Miss]:
    """The largest errors, in different texts."""
    candidates = []
    predictions = comparison.results[OURS].predictions
    for task, (held_out, predicted) in enumerate(zip(comparison.held_out, predictions, strict=True)):
        for place in np.argsort(-np.abs(predicted - held_out.ratings), kind="stable")[: 10 * WORST_SHOWN]:
            candidates.append(
                (task, int(held_out.rows[place]), float(held_out.ratings[place]), float(predicted[place]))
            )
    texts = fetch_texts(corpus, [row for _, row, _, _ in candidates])
    misses: dict[str, Miss] = {}
    for task, row, rating, prediction in sorted(candidates, key=lambda each: -abs(each[2] - each[3])):
        if len(misses) < WORST_SHOWN and texts[row] not in misses:
            (shown,) = corpus.names.mask(strings([texts[row]]), vectorizer).to_pylist()
            misses[texts[row]] = Miss(task, shown, rating, prediction)
    return list(misses.values())
