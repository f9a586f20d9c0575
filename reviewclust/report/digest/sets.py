"""A task's synonym sets."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reviewclust.model.findings import SynonymSet
from reviewclust.report.digest.terms import Term, TermLists
from reviewclust.report.templating import rounded

TERMS_A_SET = 6


@dataclass(frozen=True)
class SetRow:
    number: int  # its place among the task's sets
    name: str
    effect: float
    reviews: int
    size: int
    terms: list[Term]  # the steady ones only


def leading_sets(lists: TermLists, sign: int, count: int) -> list[SetRow]:
    """The most telling sets that are findings."""
    rows: list[SetRow] = []
    for number, each in enumerate(lists.synonyms.sets):
        if len(rows) == count:
            break
        if sign * each.effect > 0 and is_finding(lists, each):
            steady = [term for term in each.terms if _is_steady_term(lists, term)]
            terms = lists.leading(steady, TERMS_A_SET)
            rows.append(SetRow(number, each.name, each.effect, each.reviews, len(each.terms), terms))
    return rows


def is_finding(lists: TermLists, synonyms: SynonymSet) -> bool:
    """Not if it may be an accident, nor if it merely spells the rating."""
    return (
        synonyms.steady
        and synonyms.terms[0] not in lists.model.rating_spellers
        and any(_is_steady_term(lists, term) for term in synonyms.terms)
    )


def every_set(lists: TermLists, room: int) -> list[dict[str, Any]]:
    """For the page's script: the first sets that fit in about `room` bytes."""
    sets = lists.synonyms.sets
    labels = lists.model.vocabulary.labels_of([term for each in sets for term in each.terms])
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


def _is_steady_term(lists: TermLists, term: int) -> bool:
    task = lists.task
    return bool(task.is_steady[term] and task.trust.reviews[term]) and term not in lists.model.rating_spellers
