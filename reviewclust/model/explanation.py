"""Why a text gets its rating."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Ints
from reviewclust.errors import InputError
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.text.counts import as_texts, feature_values
from reviewclust.text.terms import Occurrences, find_terms
from reviewclust.text.words import locate_words


@dataclass(frozen=True)
class Contribution:
    term: str
    spelling: str
    group: int
    weight: float
    count: int
    contribution: float


@dataclass(frozen=True)
class Piece:
    """A stretch of the text, with the group of the strongest known term that covers it, if any."""

    text: str
    group: int | None = None
    term: str | None = None


@dataclass(frozen=True)
class Explanation:
    """The intercept and the contributions sum to the score, and the model's curve takes that to the rating."""

    task: str
    rating: float
    score: float
    intercept: float
    tokens: int
    contributions: list[Contribution]  # strongest first
    pieces: list[Piece]  # together, the cleaned text


def explain(model: RatingModel, text: str, task: Task) -> Explanation:
    if not text.strip():
        raise InputError("The text is blank. Give the review to explain, in quotes.")
    words, (cleaned,), spans = locate_words(as_texts([text]))
    found = find_terms(words, model.text)
    places = term_places(model, found)
    terms, counts = np.unique(places[places >= 0], return_counts=True)
    values = task.weights[terms] * feature_values(counts, np.array([found.n_single]), model.text)
    contributions = [
        Contribution(
            model.terms[term].as_py(),
            model.spellings[term].as_py(),
            int(task.groups[term]),
            float(task.weights[term]),
            int(count),
            float(value),
        )
        for term, count, value in zip(terms, counts, values, strict=True)
    ]
    contributions.sort(key=lambda each: -abs(each.contribution))

    known = np.flatnonzero(places >= 0)
    strongest: dict[int, int] = {}
    for occurrence in known[np.argsort(np.abs(task.weights[places[known]]), kind="stable")]:
        strongest[found.first[occurrence]] = strongest[found.last[occurrence]] = places[occurrence]
    pieces, done = [], 0
    for word, term in sorted(strongest.items()):
        start, end = spans[word]
        pieces += [
            Piece(cleaned[done:start]),
            Piece(cleaned[start:end], int(task.groups[term]), model.spellings[term].as_py()),
        ]
        done = end
    pieces = [piece for piece in [*pieces, Piece(cleaned[done:])] if piece.text]
    score = task.intercept + float(values.sum())
    return Explanation(
        task.name, float(task.curve(score)), score, task.intercept, found.n_single, contributions, pieces
    )


def term_places(model: RatingModel, found: Occurrences) -> Ints:
    """Each occurrence's place in the model's vocabulary, or -1."""
    keys, inverse = np.unique(found.keys, return_inverse=True)
    # The few found terms make the cheaper hash table.
    matches = pc.index_in(model.terms, value_set=found.names(keys)).fill_null(-1).to_numpy()
    places = np.full(len(keys), -1)
    places[matches[matches >= 0]] = np.flatnonzero(matches >= 0)
    return places[inverse]
