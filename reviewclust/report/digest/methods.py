"""The comparison of methods."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.wording import CANDIDATES_A_PLACE
from reviewclust.report.digest.terms import Term, TermLists, largest_first
from reviewclust.selection.options import OURS
from reviewclust.training.run import Run

LEADING_TERMS = 8
_METHODS = {
    OURS: ("This model", "terms share a few weights"),
    "ls": ("LS", "ridge regression: a weight for each term"),
    "lsk": ("LSK", "LS, with its weights then rounded to a few"),
    "oscar": ("OSCAR", "a penalty that ties similar weights together"),
    "pg": ("PG", "groups found by projected gradient"),
    "cg": ("CG", "groups found by conditional gradient"),
    "cgpg": ("CGPG", "CG, then PG"),
    "iht": ("IHT", "a few terms, each with its own weight"),
    "pooled": ("Pooled", "one LS model for all tasks"),
    "mean": ("Guessing", "always the average rating"),
}


@dataclass(frozen=True)
class MethodRow:
    name: str
    description: str
    figures: dict[str, Any]  # its row of comparison.csv
    lowest: list[Term]  # in the first task
    highest: list[Term]


def method_name(method: str) -> str:
    return _METHODS[method][0]


def method_rows(run: Run, comparison: list[dict[str, Any]]) -> list[MethodRow]:
    lists, rows = TermLists(run.model, run.model.tasks[0], run.findings.synonyms[0]), []
    for figures in comparison:
        fit = run.comparison.results[figures["method"]].fit
        ends = [_heaviest(lists, sign * fit.weights[0]) if fit else [] for sign in (-1, 1)]
        rows.append(MethodRow(*_METHODS[figures["method"]], figures, *ends))
    return rows


def _heaviest(lists: TermLists, weights: Floats) -> list[Term]:
    """What the method itself puts first; among equal weights, the commonest terms."""
    terms = np.flatnonzero((weights > 0) & (lists.task.trust.reviews > 0))
    return lists.leading(largest_first(terms, weights, CANDIDATES_A_PLACE * LEADING_TERMS), LEADING_TERMS)
