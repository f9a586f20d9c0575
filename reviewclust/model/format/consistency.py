"""What a schema cannot say: that the parts of a model fit each other."""

from collections.abc import Sequence

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.model.findings import Findings
from reviewclust.model.intervals import COVERAGES
from reviewclust.model.rating_model import ORIGINS, RatingModel, Task
from reviewclust.model.readability import N_BANDS
from reviewclust.text.stemming import check_language
from reviewclust.text.vocabulary import NO_WORD


def check_consistency(model: RatingModel, findings: Findings) -> None:
    """Raise a ValueError that says what is wrong."""
    vocabulary = model.vocabulary
    n_terms, n_words = len(vocabulary), len(vocabulary.words)
    _require(n_terms > 0 and bool(model.tasks), "it has no weights")
    _require(len(vocabulary.spellings) == n_words and all(vocabulary.words), "words are missing")
    _same_length(n_terms, vocabulary.second, vocabulary.negated, model.origins)
    _within(vocabulary.first, 0, n_words)
    _within(vocabulary.second, NO_WORD, n_words)
    columns, n_columns = vocabulary.text_columns, len(model.text.columns)
    _require(
        (columns is None) == (n_columns == 0) and len(model.column_lengths) == n_columns,
        "columns are missing",
    )
    if columns is not None:
        _same_length(n_terms, columns)
        _within(columns, 0, n_columns)
    _within(model.origins, 0, len(ORIGINS))
    _within(model.rating_spellers, 0, n_terms)
    _rising(np.array(model.scale))
    _require(model.learned_from.is_whole, "its fingerprints are cut short")
    _same_length(N_BANDS, model.readability.known_shares)
    if model.text.stem is not None:
        check_language(model.text.stem)
    _same_length(n_terms, model.intensity.groups, model.intensity.steadiness)
    _within(model.intensity.groups, 0, len(model.intensity.levels) + 1)
    _rising(model.intensity.levels)
    for task in model.tasks:
        _check_task(task, n_terms)
    _require(len(findings.synonyms) == len(model.tasks), "synonym sets are missing")
    for synonyms in findings.synonyms:
        _within([term for each in synonyms.sets for term in each.terms], 0, n_terms)
        _within([phrase.term for phrase in synonyms.phrases], 0, n_terms)
        _within([term for word in synonyms.words for term in word.terms], 0, n_terms)
        _require(all(word.terms for word in synonyms.words), "a word has no terms")
    for topic in findings.themes + findings.complaints:
        _require(len(topic.impacts) == len(model.tasks), "a topic lacks its figures")


def _check_task(task: Task, n_terms: int) -> None:
    trust, surface, errors = task.trust, task.surface, task.errors
    _same_length(
        n_terms, task.groups, trust.reviews, trust.sign_steadiness, trust.group_steadiness, trust.evidence
    )
    _same_length(len(task.levels), trust.spreads)
    shape = (max(len(surface.intensities), 1), max(len(surface.scores), 2))
    _require(
        surface.ratings.shape == shape == (len(surface.intensities), len(surface.scores)),
        "numbers are missing",
    )
    _require(errors.quantiles.shape == (len(errors.borders) + 1, len(COVERAGES)), "intervals are missing")
    _within(task.groups, 0, len(task.levels) + 1)
    for numbers in (task.levels, surface.scores, surface.intensities, surface.ratings, errors.borders):
        _rising(numbers)


def _same_length(length: int, *arrays: np.ndarray) -> None:
    _require(all(len(array) == length for array in arrays), "numbers are missing")


def _within(places: Ints | Sequence[int], low: int, end: int) -> None:
    places = np.asarray(places)
    _require(bool(((low <= places) & (places < end)).all()), "it refers to a word or group that it lacks")


def _rising(numbers: Floats) -> None:
    _require(bool((np.diff(numbers) >= 0).all()), "numbers are out of order")


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
