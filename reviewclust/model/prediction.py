"""Predict ratings for texts."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.model.rating_model import RatingModel
from reviewclust.text.counts import Texts, is_filled

STRONGEST_TERMS = 5


@dataclass(frozen=True)
class Predictions:
    """Arrays are rows × outputs: one output for each rating column. A blank text has NaN."""

    ratings: Floats
    bounds: tuple[Floats, Floats] | None
    known_terms: Ints
    strongest_terms: list[list[str | None]] | None  # by output, then by row


def predict(
    model: RatingModel,
    texts: Texts,
    tasks: Texts | None = None,
    coverage: float | None = None,
    explain: bool = False,
) -> Predictions:
    """`tasks` names each row's task, for a model with a `task_column`. An unknown task has NaN."""
    X = model.features(texts)
    filled = is_filled(texts)
    n_outputs = 1 if model.task_column else len(model.tasks)
    ratings, half_widths = np.full((2, len(texts), n_outputs), np.nan)
    strongest = np.full((n_outputs, len(texts)), None)
    for place, task in enumerate(model.tasks):
        rows, output = filled, place
        if model.task_column:
            rows, output = (
                filled & pc.equal(pc.utf8_trim_whitespace(tasks), task.name).to_numpy(zero_copy_only=False),
                0,
            )
        part = X if rows.all() else X[rows]
        ratings[rows, output] = predicted = task.curve(part @ task.weights + task.intercept)
        if coverage is not None:
            half_widths[rows, output] = task.errors.half_widths(predicted, coverage)
        if explain:
            strongest[output, rows] = _strongest_terms(model, part, task.weights)
    low, high = (np.clip(ratings + side * half_widths, *model.scale) for side in (-1, 1))
    known = np.diff(np.concatenate([[0], np.cumsum(model.is_word[X.indices])])[X.indptr])
    return Predictions(
        ratings, None if coverage is None else (low, high), known, strongest.tolist() if explain else None
    )


def _strongest_terms(model: RatingModel, X: sparse.csr_array, weights: Floats) -> list[str]:
    """For each row, its largest contributions to the score, as "superb (+0.31); too slow (-0.12)"."""
    contributions = X.data * weights[X.indices]
    rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    order = np.lexsort((-np.abs(contributions), rows))
    order = order[(np.arange(len(order)) - X.indptr[rows] < STRONGEST_TERMS) & (contributions[order] != 0)]
    listed: list[list[str]] = [[] for _ in range(X.shape[0])]
    terms = model.spellings.take(pa.array(X.indices[order])).to_pylist()
    for row, term, contribution in zip(
        rows[order].tolist(), terms, contributions[order].tolist(), strict=True
    ):
        listed[row].append(f"{term} ({contribution:+.2g})")
    return ["; ".join(each) for each in listed]
