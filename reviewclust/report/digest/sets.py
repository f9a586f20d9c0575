"""A task's synonym sets."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reviewclust.report.digest.terms import Term, TermLists
from reviewclust.report.templating import rounded

TERMS_A_SET = 6


@dataclass(frozen=True)
class SetRow:
    number: int  # its place among the task's sets
    name: str
    effect: float
    reviews: int  # that hold any of its `size` terms, shown or not
    size: int
    terms: list[Term]  # the steady ones only


def leading_sets(lists: TermLists, sign: int, count: int) -> list[SetRow]:
    """The most telling sets that are findings."""
    rows: list[SetRow] = []
    for number, each in enumerate(lists.synonyms.sets):
        if len(rows) == count:
            break
        if sign * each.effect > 0 and each.steady:
            terms = lists.terms(lists.wordings.of_set(each, TERMS_A_SET))
            rows.append(SetRow(number, each.name, each.effect, each.reviews, len(each.terms), terms))
    return rows


def every_set(lists: TermLists, room: int) -> list[dict[str, Any]]:
    """For the page's script: the first sets that fit in about `room` bytes."""
    sets = lists.synonyms.sets
    labels = lists.model.labels_of([term for each in sets for term in each.terms])
    ends = np.cumsum([len(each.terms) for each in sets]).tolist()
    listed = []
    for each, end in zip(sets, ends, strict=True):
        terms = labels[end - len(each.terms) : end]
        room -= len('",_"'.join([each.name, *terms]).encode()) + 80
        if room < 0:
            break
        figures = {"effect": rounded(each.effect), "reviews": each.reviews, "steady": each.steady}
        listed.append({"name": each.name, "terms": terms, **figures})
    return listed
