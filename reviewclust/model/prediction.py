"""Predict ratings for texts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints, ParallelArrays
from reviewclust.arrow import places_in
from reviewclust.errors import InputError
from reviewclust.model.clauses import Clauses
from reviewclust.model.findings import Findings, Topic
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topics import Tags, list_complaints, passages, share_out
from reviewclust.text.texts import Texts, batches
from reviewclust.text.vectorizer import Features, Matches
from reviewclust.threads import delaying_forks
from reviewclust.wording import listed

STRONGEST_TERMS = 5
_TINY_STEP = 1e-9


@dataclass(frozen=True)
class Predictions(ParallelArrays):
    """Arrays are by row, or rows × outputs: one output for each rating column.

    A row that is not `readable`, or whose task is unknown, has NaN.
    """

    ratings: Floats
    low: Floats  # these two are NaN unless a coverage was asked for
    high: Floats
    tasks: Ints  # the place among the model's tasks of each output's; -1 if unknown
    readable: Bools  # false for a blank text too
    known_terms: Ints
    strongest_terms: np.ndarray  # of text; None unless asked for
    themes: Floats  # rows × outputs × themes, in rating points; with no themes unless asked for
    complaints: np.ndarray  # these two are of text; None unless asked for
    complaint_passages: np.ndarray


@delaying_forks()
def predict(
    model: RatingModel,
    texts: Texts,
    task_names: Texts | None = None,
    coverage: float | None = None,
    explain: bool = False,
    themes: Sequence[Topic] = (),
    complaints: Findings | None = None,
) -> Predictions:
    """`task_names` names each row's task, for a model with a `task_column`."""
    found = predict_batches(model, texts, task_names, coverage, explain, themes, complaints)
    return Predictions.join([predictions for _, predictions in found])


def predict_batches(
    model: RatingModel,
    texts: Texts,
    task_names: Texts | None,
    coverage: float | None,
    explain: bool,
    themes: Sequence[Topic],
    complaints: Findings | None,
) -> Iterator[tuple[Matches, Predictions]]:
    """As `predict`, a batch at a time, and with the terms that were found in each."""
    tasks = _output_tasks(model, len(texts), task_names)
    for batch in batches(model.text.notices.drop(texts)):
        matches = model.vectorizer.read(batch, lines=bool(themes or complaints))
        found, intensities = _rate(model, matches, tasks[: len(batch)], coverage, explain, len(themes))
        if themes or complaints:
            _fill_topics(found, model, matches, intensities, themes, complaints)
        yield matches, found
        tasks = tasks[len(batch) :]


def _output_tasks(model: RatingModel, n_rows: int, task_names: Texts | None) -> Ints:
    """Rows × outputs: the place of the task that fills each output, or -1."""
    if not model.task_column:
        return np.broadcast_to(np.arange(len(model.tasks)), (n_rows, len(model.tasks)))
    assert task_names is not None
    return places_in(task_names, [task.name for task in model.tasks])[:, None]


def _rate(
    model: RatingModel, matches: Matches, tasks: Ints, coverage: float | None, explain: bool, n_themes: int
) -> tuple[Predictions, Floats]:
    """The predictions, with their topics still blank; and each text's intensity score."""
    features = matches.features()
    known_terms = count_known_terms(model, features)
    readable = is_readable(model, matches, known_terms)
    ratings, half_widths = np.full((2, *tasks.shape), np.nan)
    strongest, made, quoted = np.full((3, *tasks.shape), None)
    intensities = model.intensity.scores(features)
    for place, task in enumerate(model.tasks):
        rows, outputs = np.nonzero((tasks == place) & readable[:, None])
        if len(rows) == 0:
            continue
        predicted = task.surface(features.scores(task.weights)[rows] + task.intercept, intensities[rows])
        ratings[rows, outputs] = predicted
        if coverage is not None:
            half_widths[rows, outputs] = task.errors.half_widths(predicted, coverage)
        if explain:
            strongest[rows, outputs] = _strongest_terms(model, features.take(rows), task.weights)
    low = np.maximum(ratings - half_widths, model.scale[0])
    high = np.minimum(ratings + half_widths, model.scale[1])
    by_theme = np.zeros((*tasks.shape, n_themes))
    found = Predictions(ratings, low, high, tasks, readable, known_terms, strongest, by_theme, made, quoted)
    return found, intensities


def _fill_topics(
    found: Predictions,
    model: RatingModel,
    matches: Matches,
    intensities: Floats,
    themes: Sequence[Topic],
    complaints: Findings | None,
) -> None:
    if complaints and complaints.need_columns and matches.stream.lengths[matches.stream.is_bare].any():
        raise InputError(
            "This model tells a complaint from praise by its column. "
            f"To tag complaints, give each of {listed(model.text_columns)}, even if blank."
        )
    for output, tasks in enumerate(np.where(np.isnan(found.ratings), -1, found.tasks).T):
        clauses = Clauses.of(model, matches, np.maximum(tasks, 0))
        if themes:
            shares = share_out(Tags.of_themes(themes, clauses), clauses, len(themes))
            found.themes[:, output] = shares * _points_per_score(model, clauses, tasks, intensities)[:, None]
        if complaints:
            found.complaints[:, output], evidence = list_complaints(complaints, clauses, tasks)
            shown = model.names.mask(passages(clauses, evidence), model.vectorizer)
            found.complaint_passages[evidence.rows, output] = shown.to_pylist()


def _points_per_score(model: RatingModel, clauses: Clauses, tasks: Ints, intensities: Floats) -> Floats:
    """By text: what makes its clauses' scores add up to its rating, less that of a text as intense with no weights."""
    scores = np.bincount(clauses.rows, clauses.scores, len(tasks))
    # Praise and blame may cancel exactly, and each still has its points.
    scores = np.where(np.abs(scores) < _TINY_STEP, _TINY_STEP, scores)
    rises = np.full(len(tasks), np.nan)
    for place, task in enumerate(model.tasks):
        own = tasks == place
        with_them, without = (
            task.surface(task.intercept + each, intensities[own]) for each in (scores[own], 0.0)
        )
        rises[own] = with_them - without
    return rises / scores


def count_known_terms(model: RatingModel, features: Features) -> Ints:
    return features.count(model.vocabulary.holds_word)


def is_readable(model: RatingModel, matches: Matches, known_terms: Ints) -> Bools:
    return (known_terms > 0) & model.readability.accepts(matches)


def _strongest_terms(model: RatingModel, features: Features, weights: Floats) -> list[str]:
    """For each row, its largest contributions, as "superb (+0.31); too slow (-0.12)". No row may be empty."""
    contributions = features.values * weights.take(features.columns)
    sizes, starts = np.abs(contributions), features.starts[:-1]
    shown: list[list[str]] = [[] for _ in starts]
    # Taking each row's largest a few times over is quicker than sorting all its terms.
    for _ in range(STRONGEST_TERMS):
        largest = np.maximum.reduceat(sizes, starts)
        rows = np.flatnonzero(largest)
        ties = np.flatnonzero(sizes == np.repeat(largest, np.diff(features.starts)))
        entries = ties[np.searchsorted(ties, starts[rows])]
        sizes[entries] = 0
        labels = model.labels_of(features.columns[entries])
        for row, label, value in zip(rows.tolist(), labels, contributions[entries].tolist(), strict=True):
            shown[row].append(f"{label} ({value:+.2g})")
    return ["; ".join(each) for each in shown]
