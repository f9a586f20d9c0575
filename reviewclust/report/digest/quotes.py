"""Review text as the page shows it."""

from dataclasses import dataclass

from reviewclust.insights.excerpts.quoting import Passage, quote_opening
from reviewclust.model.rating_model import RatingModel
from reviewclust.report.digest.terms import tones
from reviewclust.training.misses import Miss


@dataclass(frozen=True)
class Quote:
    rating: float
    pieces: list[tuple[str, str]]  # stretches of text, each with its tone or none


@dataclass(frozen=True)
class MissRow:
    task: str
    prediction: float
    quote: Quote


def toned(passage: Passage, by_group: list[str]) -> Quote:
    return Quote(passage.rating, [(text, by_group[group]) for text, group in passage.pieces])


def miss_row(model: RatingModel, miss: Miss) -> MissRow:
    task = model.tasks[miss.task]
    opening = Passage(miss.rating, quote_opening(model, task, miss.text))
    return MissRow(task.name, miss.prediction, toned(opening, tones(task)))
