"""Passages that show what a theme's complaints and praise sound like."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import to_arrow, to_numpy
from reviewclust.insights.excerpts.quoting import Passage, Quoter
from reviewclust.insights.sample import Sample
from reviewclust.model.findings import Findings, Synonyms
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.model.theme_scores import theme_clauses

SEARCHED_BYTES = 600_000
LOCATED_CHARACTERS, LOCATED_IN_ALL = 70_000, 300_000  # for one task, and for all together
FEWEST_TOKENS, MOST_TOKENS = 4, 32
CANDIDATES = 20


@dataclass(frozen=True)
class ThemePassages:
    lowering: list[Passage]
    raising: list[Passage]


@dataclass(frozen=True)
class _Clauses:
    """Arrays are by clause. Scores, ratings and sets are those of one task."""

    edges: Ints  # clause c holds the tokens from edges[c] up to edges[c + 1]
    rows: Ints
    n_themes: Ints
    scores: Floats
    ratings: Floats
    token_sets: Ints  # by token: the synonym set of a term that starts there, or -1


def theme_passages(
    model: RatingModel, findings: Findings, sample: Sample, count: int
) -> list[list[ThemePassages]]:
    """By task and theme, up to `count` passages of each sign."""
    rows = _searched_rows(sample)
    texts = sample.texts.take(to_arrow(rows))
    matches = model.vectorizer.read(texts, lines=True)
    clauses, themes = theme_clauses(model, findings.themes, matches)
    edges = np.append(0, np.cumsum(np.bincount(matches.stream.clauses())))
    sizes = np.diff(edges)[clauses]
    reads_well = (sizes >= FEWEST_TOKENS) & (sizes <= MOST_TOKENS)
    by_theme = [clauses[reads_well & (themes == theme)] for theme in range(len(findings.themes))]
    n_themes = np.bincount(clauses, minlength=len(edges) - 1)

    allowance = min(LOCATED_CHARACTERS, LOCATED_IN_ALL // len(model.tasks))
    found = []
    for place, task in enumerate(model.tasks):
        quoter = Quoter(texts, matches, allowance)
        scored = _score(quoter, task, findings.synonyms[place], edges, n_themes, sample.ratings[rows, place])
        found.append(
            [
                ThemePassages(
                    _choose(quoter, task, scored, own, -1, theme.impacts[place].lowering_sets, count),
                    _choose(quoter, task, scored, own, +1, theme.impacts[place].raising_sets, count),
                )
                for theme, own in zip(findings.themes, by_theme, strict=True)
            ]
        )
    return found


def _searched_rows(sample: Sample) -> Ints:
    """Rated reviews, evenly spread, since files are often sorted."""
    rated = np.flatnonzero(~np.isnan(sample.ratings).all(axis=1))
    size = int(to_numpy(pc.binary_length(sample.texts))[rated].sum())
    return rated[:: size // SEARCHED_BYTES + 1]


def _score(
    quoter: Quoter, task: Task, synonyms: Synonyms, edges: Ints, n_themes: Ints, ratings: Floats
) -> _Clauses:
    singles, pairs = quoter.matches.singles, quoter.matches.pairs
    # The last entry of these two answers for NO_TERM.
    weights, sets = np.append(task.weights, 0), np.append(synonyms.set_of_terms(len(task.groups)), -1)
    scores = np.diff(np.append(0, np.cumsum(weights[singles] + weights[pairs]))[edges])
    rows = quoter.rows_of(edges[:-1])
    token_sets = np.where(sets[singles] >= 0, sets[singles], sets[pairs])
    return _Clauses(edges, rows, n_themes, scores, ratings[rows], token_sets)


def _choose(
    quoter: Quoter, task: Task, clauses: _Clauses, own: Ints, sign: int, driving_sets: list[int], count: int
) -> list[Passage]:
    """Clear cases, each of another driving set if that can be had."""
    agrees = (sign * clauses.scores[own] > 0) & (sign * (clauses.ratings[own] - task.rating_mean) > 0)
    own = own[agrees & quoter.can_quote(clauses.rows[own])]
    sizes = clauses.edges[own + 1] - clauses.edges[own]
    # A long clause, or one about several themes, may owe its score to something else.
    clarity = sign * clauses.scores[own] / np.sqrt(sizes) / clauses.n_themes[own] ** 2
    clearest = own[np.argsort(-clarity, kind="stable")[:CANDIDATES]].tolist()
    tokens = {clause: range(*clauses.edges[clause : clause + 2].tolist()) for clause in clearest}
    sets = {
        clause: set(clauses.token_sets[each.start : each.stop].tolist()) for clause, each in tokens.items()
    }
    examples = [
        next((clause for clause in clearest if wanted in sets[clause]), None) for wanted in driving_sets
    ]

    passages: dict[int, Passage] = {}
    for clause in [*(each for each in examples if each is not None), *clearest]:
        row = int(clauses.rows[clause])
        if len(passages) < count and row not in passages:
            marks = quoter.strongest_terms(task, tokens[clause], sign)
            passages[row] = Passage(float(clauses.ratings[clause]), quoter.quote(row, tokens[clause], marks))
    return list(passages.values())
