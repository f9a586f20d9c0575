"""The data behind the search box, cut to a number of bytes of JSON."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Ints
from reviewclust.model.rating_model import RatingModel
from reviewclust.report.groups import Ladder
from reviewclust.report.templating import figure, shorten
from reviewclust.text.texts import as_texts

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
    terms = model.vocabulary.labels.take(order)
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
    ranks = np.full(len(model.vocabulary), len(model.vocabulary))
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
    return [], np.zeros((0, 4), np.int64)


def _fitting(costs: Ints, budget: float) -> int:
    return int(np.searchsorted(np.cumsum(costs), budget, side="right"))


def _text_bytes(texts: pa.Array) -> Ints:
    escapes = pc.count_substring_regex(texts, _ESCAPED).to_numpy()
    return pc.binary_length(texts).to_numpy() + 5 * escapes + len('"",')


def _number_bytes(numbers: Ints) -> Ints:
    return np.searchsorted(10 ** np.arange(1, 19), numbers, side="right") + len("0,")
