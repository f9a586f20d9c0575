"""Passages that show how a term is used."""

from collections.abc import Sequence

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.excerpts.quoting import Passage, Quoter
from reviewclust.insights.sample import Sample, TermUses
from reviewclust.model.rating_model import RatingModel
from reviewclust.text.roles import Role

PASSAGES_A_TERM = 2
LOCATED_CHARACTERS = 70_000
CONTEXT_TOKENS = 11


def term_passages(
    model: RatingModel, sample: Sample, wanted: Sequence[Sequence[int]]
) -> list[dict[int, list[Passage]]]:
    """By task and term. `wanted` lists each task's terms, first those that most need a passage."""
    quoter = Quoter(sample.texts, sample.matches, sample.names.find(sample.matches), LOCATED_CHARACTERS)
    is_wanted = np.isin(np.arange(len(model.vocabulary)), [term for terms in wanted for term in terms])
    uses = TermUses(sample.matches, is_wanted)
    found: list[dict[int, list[Passage]]] = [{} for _ in wanted]
    # The tasks take turns, so that the first does not use up the quoter's allowance.
    turns = sorted((rank, task, term) for task, terms in enumerate(wanted) for rank, term in enumerate(terms))
    for _, task, term in turns:
        group = int(model.tasks[task].groups[term])
        if passages := _passages(quoter, term, group, uses[term], sample.ratings[:, task]):
            found[task][term] = passages
    return found


def _passages(quoter: Quoter, term: int, group: int, tokens: Ints, ratings: Floats) -> list[Passage]:
    """From reviews whose rating is usual for the term: picking the extremes would overstate its effect."""
    rows = quoter.rows_of(tokens)
    is_rated = ~np.isnan(ratings[rows])
    tokens, rows = tokens[is_rated], rows[is_rated]
    if len(rows) == 0:
        return []
    distances = np.abs(ratings[rows] - ratings[rows].mean())
    order = np.flatnonzero(quoter.can_quote(rows))
    order = order[np.argsort(distances[order], kind="stable")[: 5 * PASSAGES_A_TERM]]
    passages: dict[int, Passage] = {}
    for token, row in zip(tokens[order].tolist(), rows[order].tolist(), strict=True):
        if row in passages:
            continue
        last = quoter.last_token(token, term)
        pieces = quoter.quote(row, _context(quoter, row, term, token, last), {token: group, last: group})
        if any(marked == group for _, marked in pieces):
            passages[row] = Passage(float(ratings[row]), pieces)
        if len(passages) == PASSAGES_A_TERM:
            break
    return list(passages.values())


def _context(quoter: Quoter, row: int, term: int, first: int, last: int) -> range:
    """The sentence around a use, or as much of it as is near."""
    roles = quoter.matches.stream.roles
    reach = CONTEXT_TOKENS * (2 if quoter.matches.vocabulary.is_unspaced[term] else 1)
    earliest, latest = max(first - reach, quoter.starts[row]), min(last + reach, quoter.starts[row + 1] - 1)
    while first > earliest and int(roles[first - 1]) < Role.FULL_STOP:
        first -= 1
    while last < latest and int(roles[last]) < Role.FULL_STOP:
        last += 1
    return range(first, last + 1)
