"""The data behind the search box, cut to a number of bytes of JSON."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Ints
from reviewclust.model.explanation import term_places
from reviewclust.model.rating_model import RatingModel
from reviewclust.report.groups import Ladder
from reviewclust.report.templating import figure, shorten
from reviewclust.text.counts import as_texts
from reviewclust.text.terms import find_terms
from reviewclust.text.words import locate_words

PASSAGES_A_TERM = 3
# Of the bytes; the terms get the rest. Finding terms in the texts is also the slowest part of the report.
TEXT_SHARE, SPAN_SHARE = 0.11, 0.15
_ESCAPED = r"""[\x00-\x1f"\\<>&']"""  # JSON in a page spends up to six bytes on each


def describe_tasks(ladders: list[Ladder]) -> list[dict[str, Any]]:
    return [
        {
            "name": shorten(each.task, 60),
            "last": max(rung.number for rung in each.rungs),
            "groups": {
                rung.number: [rung.tone, figure(rung.effect, each.effect_decimals, signed=True)]
                for rung in each.rungs
            },
        }
        for each in ladders
    ]


def search_index(model: RatingModel, texts: list[str], folds: int, budget: int) -> dict[str, Any]:
    """Terms, best first, with their figures by task and their passages. Keys and brackets are not budgeted."""
    order = _best_first(model)
    texts, spans = _passages(model, texts, order, budget)
    budget -= int(_text_bytes(as_texts(texts)).sum() + _number_bytes(spans[:, 1:]).sum())

    # Even a term of one letter takes this much, so the others need not be looked at.
    order = order[: budget // (6 + 8 * len(model.tasks))]
    terms = model.spellings.take(order)
    figures = np.array(
        [
            [
                task.groups[order],
                task.trust.reviews[order],
                np.rint(task.trust.sign_steadiness[order] * folds),
                np.rint(task.trust.group_steadiness[order] * folds),
            ]
            for task in model.tasks
        ],
        np.int64,
    )
    kept = _fitting(_text_bytes(terms) + _number_bytes(figures).sum(axis=(0, 1)) + len("0,"), budget)
    spans = spans[spans[:, 0] < kept]
    return {
        "terms": terms[:kept].to_pylist(),
        "figures": figures[:, :, :kept].tolist(),
        "passageCounts": np.bincount(spans[:, 0], minlength=kept).tolist(),
        "spans": spans[:, 1:].ravel().tolist(),
        "texts": texts,
    }


def _best_first(model: RatingModel) -> Ints:
    """By the better of a term's two ranks, in evidence and in support; the leaders of each group come first."""
    ranks = np.full(len(model.terms), len(model.terms))
    places = np.arange(len(ranks))
    for task in model.tasks:
        by_group = np.lexsort((-task.trust.evidence, task.groups))
        groups = task.groups[by_group]
        within = (places - np.searchsorted(groups, groups)) * (len(task.levels) + 1)
        ranks[by_group] = np.minimum(ranks[by_group], within)
    evidence = np.max([task.trust.evidence for task in model.tasks], axis=0)
    reviews = np.sum([task.trust.reviews for task in model.tasks], axis=0)
    for merit in (evidence, reviews):
        order = np.argsort(-merit, kind="stable")
        ranks[order] = np.minimum(ranks[order], places)
    return np.argsort(ranks, kind="stable")


def _passages(model: RatingModel, texts: list[str], order: Ints, budget: int) -> tuple[list[str], Ints]:
    """Cleaned texts, and rows of a term's place in `order`, a text, a start and a length, sorted by term."""
    texts = texts[: _fitting(_text_bytes(as_texts(texts)), TEXT_SHARE * budget)]
    if not texts:
        return [], np.zeros((0, 4), np.int64)
    words, cleaned, edges = locate_words(as_texts(texts))
    # Cleaning can lengthen a text.
    cleaned = cleaned[: _fitting(_text_bytes(as_texts(cleaned)), TEXT_SHARE * budget)]
    found = find_terms(words, model.text)
    places, rows = term_places(model, found), words.rows[found.first]
    known = np.flatnonzero((places >= 0) & (rows < len(cleaned)))
    ranks = np.argsort(order)[places[known]]

    # One passage a text. The best terms get all of theirs before the last get their first.
    _, firsts = np.unique(ranks * len(texts) + rows[known], return_index=True)
    known, ranks = known[firsts], ranks[firsts]
    nth = np.arange(len(ranks)) - np.searchsorted(ranks, ranks)
    starts = edges[found.first[known], 0]
    spans = np.column_stack([ranks, rows[known], starts, edges[found.last[known], 1] - starts])
    spans, nth = spans[nth < PASSAGES_A_TERM], nth[nth < PASSAGES_A_TERM]
    wanted = np.argsort(spans[:, 0] * 4**nth, kind="stable")
    kept = _fitting(_number_bytes(spans[wanted, 1:]).sum(axis=1), SPAN_SHARE * budget)
    return cleaned, spans[np.sort(wanted[:kept])]


def _fitting(costs: Ints, budget: float) -> int:
    return int(np.searchsorted(np.cumsum(costs), budget, side="right"))


def _text_bytes(texts: pa.Array) -> Ints:
    escapes = pc.count_substring_regex(texts, _ESCAPED).to_numpy()
    return pc.binary_length(texts).to_numpy() + 5 * escapes + len('"",')


def _number_bytes(numbers: Ints) -> Ints:
    return np.searchsorted(10 ** np.arange(1, 19), numbers, side="right") + len("0,")
