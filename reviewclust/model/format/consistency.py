"""What the types of a model's fields cannot say: that the parts of a model fit each other."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.model.findings import Findings
from reviewclust.model.intervals import COVERAGES
from reviewclust.model.rating_model import ORIGINS, Intensity, RatingModel, Task
from reviewclust.model.readability import N_BANDS
from reviewclust.text.stemming import check_language
from reviewclust.text.vocabulary import NO_WORD


def check_consistency(model: RatingModel, findings: Findings) -> None:
    """Raise a ValueError that says what is wrong."""
    vocabulary, columns, n_columns = model.vocabulary, model.vocabulary.text_columns, len(model.text.columns)
    n_terms, n_words = len(vocabulary), len(vocabulary.words)
    _require(n_terms > 0 and bool(model.tasks), "it has no weights")
    _require(len(vocabulary.spellings) == n_words and all(vocabulary.words), "words are missing")
    _shaped((n_terms,), vocabulary.first, vocabulary.second, vocabulary.negated, model.origins)
    _within(vocabulary.first, n_words)
    _within(vocabulary.second, n_words, NO_WORD)
    _require((columns is None) == (n_columns == 0), "columns are missing")
    _require(len(model.column_lengths) == n_columns, "columns are missing")
    if columns is not None:
        _shaped((n_terms,), columns)
        _within(columns, n_columns)
    _within(model.origins, len(ORIGINS))
    _within(model.rating_spellers, n_terms)
    _rising(np.array(model.scale))
    _require(model.learned_from.is_whole, "its fingerprints are cut short")
    _shaped((N_BANDS,), model.readability.known_shares)
    _require(all(map(all, astuple(model.text.notices))), "a notice has no wording")
    if model.text.stem is not None:
        check_language(model.text.stem)
    _check_score(model.intensity, n_terms)
    _shaped((n_terms,), model.intensity.steadiness)
    for task in model.tasks:
        _check_task(task, n_terms)
    _require(len(findings.synonyms) == len(model.tasks), "synonym sets are missing")
    for synonyms in findings.synonyms:
        _within([term for each in synonyms.sets for term in each.terms], n_terms)
        _within([phrase.term for phrase in synonyms.phrases], n_terms)
        _within([term for word in synonyms.words for term in word.terms], n_terms)
        _require(all(word.terms for word in synonyms.words), "a word has no terms")
    for topic in findings.themes + findings.complaints:
        _require(len(topic.impacts) == len(model.tasks), "a topic lacks its figures")


def _check_task(task: Task, n_terms: int) -> None:
    trust, surface, errors = task.trust, task.surface, task.errors
    _check_score(task, n_terms)
    _shaped((n_terms,), trust.reviews, trust.sign_steadiness, trust.group_steadiness, trust.evidence)
    _shaped(task.levels.shape, trust.spreads)
    _require(len(surface.intensities) >= 1 and len(surface.scores) >= 2, "numbers are missing")
    _shaped((len(surface.intensities), len(surface.scores)), surface.ratings)
    _shaped((len(errors.borders) + 1, len(COVERAGES)), errors.quantiles)
    _rising(surface.scores, surface.intensities, *surface.ratings, errors.borders)


def _check_score(score: Task | Intensity, n_terms: int) -> None:
    _rising(score.levels)
    _shaped((n_terms,), score.groups)
    _within(score.groups, len(score.levels) + 1)


def _shaped(shape: tuple[int, ...], *arrays: np.ndarray) -> None:
    _require(all(array.shape == shape for array in arrays), "numbers are missing")


def _within(places: Ints | Sequence[int], end: int, low: int = 0) -> None:
    places = np.asarray(places)
    _require(bool(((low <= places) & (places < end)).all()), "it refers to a word or group that it lacks")


def _rising(*lists: Floats) -> None:
    _require(all(each.ndim == 1 and (np.diff(each) >= 0).all() for each in lists), "numbers are out of order")


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
