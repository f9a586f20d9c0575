"""The clause table: texts cut into clauses, each with its score. Themes, complaints and passages all read it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.jit import jit_if_worthwhile
from reviewclust.model.rating_model import RatingModel
from reviewclust.text.roles import Role
from reviewclust.text.stream import NEGATION_SCOPE, Stream
from reviewclust.text.vectorizer import Matches, Uses, length_factor

BLAME, NEITHER, PRAISE = -1, 0, 1
# A clause takes a side if it would move a typical review's score by this many standard deviations of the ratings.
LEAST_TONE = 0.03


@dataclass(frozen=True)
class Clauses:
    """Arrays are by clause. A full stop, a line break or a "but" parts sentences, and commas part their clauses."""

    matches: Matches
    bounds: Ints  # clause c holds the tokens from bounds[c] up to bounds[c + 1]
    rows: Ints
    columns: Ints  # of text
    sentences: Ints
    of_tokens: Ints  # by token: its clause
    uses: Uses  # of the terms that have a weight
    by_use: Floats  # what each adds to its review's score
    scores: Floats  # a review's add up to its score, less the intercept
    tones: Floats  # the score in a review of typical length, in standard deviations of the ratings

    @classmethod
    def of(
        cls, model: RatingModel, matches: Matches, choices: Ints, weights: Floats | None = None
    ) -> Clauses:
        """Each text is scored by the row of `weights` that `choices` gives; by default, those of the tasks.

        `matches` must have been read with their lines.
        """
        stream = matches.stream
        weights = np.stack([task.weights for task in model.tasks]) if weights is None else weights
        of_tokens, bounds, sentences = cut_clauses(stream)
        firsts = bounds[:-1]
        rows = np.repeat(np.arange(stream.n_texts), np.diff(np.searchsorted(firsts, stream.tokens.starts)))

        uses = matches.uses(np.count_nonzero(weights, axis=0) > 0)
        by_use, scores = np.empty(len(uses.terms)), np.zeros(len(firsts))
        _score(uses.terms, uses.tokens, uses.values, of_tokens, choices.take(rows), weights, by_use, scores)
        columns = stream.columns()[firsts]
        typical = length_factor(np.array([model.typical_length]), model.text)
        return cls(
            matches=matches,
            bounds=bounds,
            rows=rows,
            columns=columns,
            sentences=sentences,
            of_tokens=of_tokens,
            uses=uses,
            by_use=by_use,
            scores=scores,
            tones=scores / matches.length_factors(rows, columns) * typical / _spread_of_ratings(model),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def sides(self, column_sides: Sequence[int] = ()) -> Ints:
        """BLAME, NEITHER or PRAISE. A clause that says little, such as "The soup,", goes with its sentence.

        `column_sides` says by text column whether it is one of cons or of pros, which settles it.
        """
        tones = np.where(np.abs(self.tones) >= LEAST_TONE, self.tones, self._sentence_tones)
        sides = np.where(np.abs(tones) >= LEAST_TONE, np.sign(tones), NEITHER).astype(np.int8)
        settled = self.side_of_columns(column_sides)
        return np.where(settled == NEITHER, sides, settled)

    def side_of_columns(self, column_sides: Sequence[int]) -> Ints:
        return np.array([*column_sides, NEITHER], np.int8).take(self.columns, mode="clip")

    @cached_property
    def is_negated(self) -> Bools:
        """By token: whether a negator stands shortly before it in its clause, even if the model ignores negation."""
        negators = np.flatnonzero(self.matches.stream.roles == Role.NEGATOR)
        after = negators[:, None] + np.arange(1, NEGATION_SCOPE + 1)
        negated = np.zeros(len(self.of_tokens), bool)
        negated[after[after < self.bounds[self.of_tokens[negators] + 1, None]]] = True
        return negated

    def deny(self, tokens: Ints, column_sides: Sequence[int]) -> Bools:
        """Whether a complaint there is denied, as in "not itchy". In a column of cons, "no training" is one too."""
        return self.is_negated[tokens] & (self.side_of_columns(column_sides)[self.of_tokens[tokens]] != BLAME)

    def sentence_bounds(self, clauses: Ints) -> tuple[Ints, Ints]:
        """The first token of each clause's sentence, and the one after its last."""
        own = self.sentences[clauses]
        first, end = (self.bounds[np.searchsorted(self.sentences, own, side)] for side in ("left", "right"))
        return first, end

    @cached_property
    def _sentence_tones(self) -> Floats:
        return np.bincount(self.sentences, self.tones).astype(float)[self.sentences]


def cut_clauses(stream: Stream) -> tuple[Ints, Ints, Ints]:
    """The table's `of_tokens`, `bounds` and `sentences`, which need no model."""
    opens_line = stream.tokens.opens_line()
    of_tokens, bounds, sentences = np.empty((3, len(opens_line)), np.int32)
    count = _cut(stream.roles, stream.tokens.apply(_is_comma), opens_line, of_tokens, bounds, sentences)
    return of_tokens[:-1], bounds[: count + 1].copy(), sentences[:count].copy()


_CONTRAST, _FULL_STOP = int(Role.CONTRAST), int(Role.FULL_STOP)


@jit_if_worthwhile
def _cut(
    roles: Ints, is_comma: Ints, opens_line: Bools, of_tokens: Ints, bounds: Ints, sentences: Ints
) -> int:
    """Gives the number of clauses. Noting every token as a bound, and counting only true ones, is quickest."""
    count, sentence, after_stop, after_comma = 0, -1, False, False
    for token in range(len(roles)):
        opens_sentence = opens_line[token] | after_stop | (roles[token] == _CONTRAST)
        sentence += int(opens_sentence)
        bounds[count], sentences[count] = token, sentence
        count += int(opens_sentence | after_comma)
        of_tokens[token] = count - 1
        after_stop, after_comma = roles[token] >= _FULL_STOP, is_comma[token] > 0
    bounds[count] = len(roles)
    return count


@jit_if_worthwhile
def _score(
    terms: Ints,
    tokens: Ints,
    values: Floats,
    of_tokens: Ints,
    choices: Ints,
    weights: Floats,
    by_use: Floats,
    scores: Floats,
) -> None:
    for use in range(len(terms)):
        clause = of_tokens[tokens[use]]
        by_use[use] = values[use] * weights[choices[clause], terms[use]]
        scores[clause] += by_use[use]


def _is_comma(spelling: str) -> int:
    return spelling == ","


def _spread_of_ratings(model: RatingModel) -> float:
    variances = [task.held_out.mse_of_mean for task in model.tasks if task.held_out]
    return float(np.sqrt(np.mean(variances))) if any(variances) else 1.0
