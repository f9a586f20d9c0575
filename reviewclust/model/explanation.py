"""Why a text gets its rating."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reviewclust.arrow import JOINT, MASK, strings
from reviewclust.errors import InputError
from reviewclust.model.prediction import count_known_terms, is_readable
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.text.splitting import locate_tokens
from reviewclust.text.vectorizer import NO_TERM, Matches
from reviewclust.wording import listed


@dataclass(frozen=True)
class Contribution:
    term: str
    spelling: str
    column: str  # the text column in which it counts; blank if it counts in all
    group: int
    weight: float
    count: int
    contribution: float
    intensity: float  # its weight in the intensity score
    intensity_contribution: float


@dataclass(frozen=True)
class Piece:
    """A stretch of the text, with the group of the strongest known term that covers it, if any."""

    text: str
    group: int | None = None
    term: str | None = None


@dataclass(frozen=True)
class Explanation:
    """Each intercept and its contributions sum to a score, and the model's surface takes the two to the rating."""

    task: str
    rating: float
    score: float
    intercept: float
    intensity_score: float  # 0 for a model of one score
    intensity_intercept: float
    tokens: int
    column_tokens: dict[str, int]  # the length that scales the terms of each text column, if they differ
    readable: bool  # false if the model knows so few of the words that `predict` gives no rating
    contributions: list[Contribution]  # strongest first
    pieces: list[Piece]  # together, the cleaned text


def explain(model: RatingModel, cells: Sequence[str], task: Task) -> Explanation:
    """`cells` has a text for each of the model's text columns, or one bare text."""
    if not any(map(str.strip, cells)):
        raise InputError("The text is blank. Give the review to explain, in quotes.")
    if len(cells) not in (1, len(model.text_columns)):
        raise InputError(
            f"Give the review in quotes, as one text, or one for each of {listed(model.text_columns)}."
        )
    text = JOINT.join(cell.replace(JOINT, MASK) for cell in cells) if len(cells) > 1 else cells[0]
    texts, vocabulary = model.text.notices.drop(strings([text])), model.vocabulary
    matches = model.vectorizer.read(texts)
    features, intensity = matches.features(), model.intensity_of(task)
    contributions = [
        Contribution(
            vocabulary.names[term].as_py(),
            vocabulary.labels[term].as_py(),
            model.column_names[term].as_py(),
            int(task.groups[term]),
            float(task.weights[term]),
            int(count),
            float(task.weights[term] * value),
            float(intensity.weights[term]),
            float(intensity.weights[term] * value),
        )
        for term, count, value in zip(
            features.columns.tolist(), features.counts, features.values, strict=True
        )
    ]
    contributions.sort(key=lambda each: -abs(each.contribution))
    score = task.intercept + float(features.scores(task.weights)[0])
    intensity_score = float(intensity.scores(features)[0])
    return Explanation(
        task=task.name,
        rating=float(task.surface(score, intensity_score)),
        score=score,
        intercept=task.intercept,
        intensity_score=intensity_score,
        intensity_intercept=intensity.intercept,
        tokens=int(matches.stream.lengths[0]),
        column_tokens=dict(zip(model.text.columns, matches.stream.column_lengths[0].tolist(), strict=False)),
        readable=bool(is_readable(model, matches, count_known_terms(model, features))[0]),
        contributions=contributions,
        pieces=_pieces(texts, matches, task),
    )


def _pieces(texts: pa.Array, matches: Matches, task: Task) -> list[Piece]:
    (cleaned,), spans = locate_tokens(texts)
    tokens = np.arange(len(spans))
    terms = np.concatenate([matches.singles, matches.pairs])
    first, last = np.tile(tokens, 2), np.concatenate([tokens, matches.stream.at_partner(tokens)])
    strongest: dict[int, int] = {}
    for use in np.argsort(np.abs(task.weights[terms]), kind="stable"):
        if terms[use] != NO_TERM:
            strongest[first[use]] = strongest[last[use]] = terms[use]
    pieces, done = [], 0
    for token, term in sorted(strongest.items()):
        start, end = spans[token]
        label = matches.vocabulary.labels[term].as_py()
        pieces += [Piece(cleaned[done:start]), Piece(cleaned[start:end], int(task.groups[term]), label)]
        done = end
    return [piece for piece in [*pieces, Piece(cleaned[done:])] if piece.text]
