"""The sample as a fitted model reads it: which clauses blame, and what each word adds."""

from collections.abc import Sequence

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.insights.words.kinds import Words
from reviewclust.model.clauses import BLAME, NEITHER, PRAISE, Clauses
from reviewclust.model.rating_model import RatingModel
from reviewclust.tables.infer.names import side_of_part
from reviewclust.text.vectorizer import Matches

# Those who write more cons rate lower, and those who write more pros higher: in standard deviations of both.
LEAST_COLUMN_EFFECT, LEAST_STANDARD_ERRORS = 0.1, 3


class ScoredSample:
    def __init__(self, model: RatingModel, words: Words, matches: Matches) -> None:
        # A review of several ratings is read by the weights of the first, and an unrated one by the first task's.
        tasks = words.sample.first_tasks
        self.words, self.ratings = words, words.sample.ratings_in(tasks)
        self.clauses = clauses = Clauses.of(model, matches, tasks)
        self.column_sides = _sides_of_columns(model.text.columns, clauses, self.ratings)
        self.sides = clauses.sides(self.column_sides)  # this and the next are by clause
        self.is_evidence = words.sample.is_first_copy[clauses.rows]
        # What the terms that start in a word add to their review's score: by place, and on average by word.
        self.points_at = np.bincount(words.whole.places[clauses.uses.tokens], clauses.by_use, len(words.at))
        self.points = np.bincount(words.at, self.points_at, len(words)) / np.maximum(words.uses, 1)


def _sides_of_columns(names: Sequence[str], clauses: Clauses, ratings: Floats) -> list[int]:
    """By text column: BLAME for one of cons and PRAISE for one of pros, by its name or else by the ratings."""
    if not names:  # the text is read as one
        return [NEITHER]
    if any(by_name := [side_of_part(name) for name in names]):
        return by_name
    sizes = np.zeros((len(ratings), len(names)))
    np.add.at(sizes, (clauses.rows, clauses.columns), np.diff(clauses.bounds))
    table = np.column_stack([np.log1p(sizes), ratings])[~np.isnan(ratings)]
    table = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-9)
    effects = np.linalg.lstsq(table[:, :-1], table[:, -1])[0]
    least = max(LEAST_COLUMN_EFFECT, LEAST_STANDARD_ERRORS / np.sqrt(len(table)))
    sides = np.where(np.abs(effects) >= least, np.sign(effects), NEITHER).astype(int).tolist()
    # Long reviews are often the angry ones, so a column is one of cons only beside one of pros.
    return sides if BLAME in sides and PRAISE in sides else [NEITHER] * len(names)
