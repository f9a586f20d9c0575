"""The worst-predicted reviews, cut into coloured stretches."""

from dataclasses import dataclass

from reviewclust.model.explanation import explain
from reviewclust.model.rating_model import RatingModel
from reviewclust.report.groups import tones
from reviewclust.training.examples import Miss

SHOWN_CHARACTERS = 2500


@dataclass(frozen=True)
class ColouredReview:
    task: str
    rating: float
    prediction: float
    pieces: list[tuple[str, str, int]]  # text, tone and group
    is_cut: bool


def colour(model: RatingModel, miss: Miss) -> ColouredReview:
    task = model.tasks[miss.task]
    tone, pieces, room = tones(task, faintest=2), [], SHOWN_CHARACTERS
    for piece in explain(model, miss.text, task).pieces if miss.text.strip() else []:
        if room > 0:
            pieces.append((piece.text[:room], tone[piece.group or 0], piece.group or 0))
        room -= len(piece.text)
    return ColouredReview(task.name, miss.rating, miss.prediction, pieces, room < 0)
