"""A prediction is that of a text with no terms, plus each theme's points, plus a remainder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.model.curve import Curve
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.theme_scores.passages import Passages, distinct_pairs, find_mentions
from reviewclust.model.themes import Theme
from reviewclust.text.roles import Role
from reviewclust.text.vectorizer import Matches, damp, length_factor

_TINY_STEP = 1e-9


@dataclass(frozen=True)
class Uses:
    """Every use of a term that has a weight, in order of term and then of token."""

    terms: Ints
    rows: Ints
    tokens: Ints  # where the use counts
    values: Floats  # the term's feature value in its text, shared equally among its uses there

    @classmethod
    def of(cls, model: RatingModel, matches: Matches) -> Uses:
        stream, is_weighted = matches.stream, np.append(model.is_weighted, False)
        singles = np.flatnonzero(is_weighted.take(matches.singles))
        pairs = np.flatnonzero(is_weighted.take(matches.pairs))
        keys = np.concatenate([matches.singles.take(singles), matches.pairs.take(pairs)]).astype(np.int64)
        keys <<= 32
        keys[: len(singles)] += singles
        # A pair such as ". awful" counts where its word stands.
        keys[len(singles) :] += pairs + (stream.roles.take(pairs) >= Role.PAUSE)
        keys.sort()
        terms, tokens = keys >> 32, keys & 0xFFFFFFFF
        rows = stream.rows().take(tokens)
        is_new = np.ones(len(keys) + 1, bool)
        is_new[1:-1] = (terms[1:] != terms[:-1]) | (rows[1:] != rows[:-1])
        counts = np.diff(np.flatnonzero(is_new))
        possible = np.arange(1, counts.max(initial=1) + 1)
        values = np.repeat((damp(possible, model.text) / possible).take(counts - 1), counts)
        values *= length_factor(stream.lengths, model.text).take(rows)
        return cls(terms, rows, tokens, values)


@dataclass(frozen=True)
class Shares:
    """One output of a batch of texts, shared out. All figures are in rating points."""

    passages: Passages
    uses: Uses
    by_use: Floats
    by_theme: Floats  # rows × themes

    @classmethod
    def of(cls, model: RatingModel, topics: Sequence[Theme], matches: Matches, tasks: Ints) -> list[Shares]:
        """By output. `tasks` is rows × outputs; a row whose task is -1 gets no points."""
        passages, uses = Passages.of(model, topics, matches.stream), Uses.of(model, matches)
        n_rows, n_themes = len(tasks), len(topics)
        passage_of_use = passages.of_tokens.take(uses.tokens)
        cells = passages.rows[passages.passages] * n_themes + passages.themes
        shares = []
        for output in tasks.T:
            by_use = _points(model, uses, output)
            by_passage = np.bincount(passage_of_use, by_use, len(passages.rows))
            by_theme = np.bincount(cells, by_passage[passages.passages] * passages.parts, n_rows * n_themes)
            shares.append(cls(passages, uses, by_use, by_theme.astype(float).reshape(n_rows, n_themes)))
        return shares

    def holders(self) -> Bools:
        """Rows × themes: whether the row mentions the theme."""
        holds = np.zeros(self.by_theme.shape, bool)
        holds[self.passages.rows[self.passages.passages], self.passages.themes] = True
        return holds


def score_themes(model: RatingModel, topics: Sequence[Theme], matches: Matches, tasks: Ints) -> Floats:
    """Rows × outputs × themes, in rating points. `matches` must have been read with their lines."""
    return np.stack([shares.by_theme for shares in Shares.of(model, topics, matches, tasks)], axis=1)


def theme_clauses(model: RatingModel, topics: Sequence[Theme], matches: Matches) -> tuple[Ints, Ints]:
    """Pairs of a clause, as `Stream.clauses` numbers them, and a theme that it is about."""
    tokens, themes = find_mentions(model, topics, matches.stream)
    return distinct_pairs(matches.stream.clauses()[tokens], themes)


def _points(model: RatingModel, uses: Uses, tasks: Ints) -> Floats:
    """By use: its part of the score, stretched so that a row's parts add up to what the curve makes of them."""
    present = np.unique(tasks).tolist()
    if len(present) == 1:
        weights = model.tasks[present[0]].weights.take(uses.terms)
    else:
        weights = np.stack([task.weights for task in model.tasks])[tasks[uses.rows], uses.terms]
    parts = weights * uses.values
    totals, slopes = np.bincount(uses.rows, parts, len(tasks)), np.zeros(len(tasks))
    for place in set(present) - {-1}:
        task, own = model.tasks[place], tasks == place
        slopes[own] = _mean_slopes(task.curve, task.intercept, totals[own])
    return parts * slopes.take(uses.rows)


def _mean_slopes(curve: Curve, start: float, steps: Floats) -> Floats:
    # Praise and blame may cancel exactly, and each still has its points.
    steps = np.where(np.abs(steps) < _TINY_STEP, _TINY_STEP, steps)
    return (curve(start + steps) - curve(start)) / steps
