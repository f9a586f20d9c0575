"""Which tasks are alike, and the terms that set them apart."""

from dataclasses import dataclass

import numpy as np

from reviewclust.model.findings import Findings
from reviewclust.model.rating_model import RatingModel
from reviewclust.report.digest.terms import Term, TermLists

CLUSTER_TERMS = 10


@dataclass(frozen=True)
class Cluster:
    tasks: list[str]
    task: int  # the place of the largest, whose figures the terms lead to
    lower: list[Term]  # than in the other clusters
    higher: list[Term]


def clusters(model: RatingModel, findings: Findings) -> list[Cluster]:
    """Empty if all tasks form one."""
    labels = np.array([task.cluster for task in model.tasks])
    if len(set(labels)) == 1:
        return []
    steady = np.any([task.is_steady for task in model.tasks], axis=0)
    steady[model.rating_spellers] = False
    terms = np.flatnonzero(steady)
    weights = np.array([task.weights[terms] for task in model.tasks])
    reviews = np.array([task.trust.reviews[terms] for task in model.tasks], float)
    found = []
    for label in np.unique(labels):
        inside = labels == label
        # As in a two-sample test, a gap counts as far as both sides have seen the term.
        here, there = reviews[inside].sum(axis=0), reviews[~inside].sum(axis=0)
        support = np.sqrt(here * there / np.maximum(here + there, 1))
        gaps = (weights[inside].mean(axis=0) - weights[~inside].mean(axis=0)) * support
        members = np.flatnonzero(inside).tolist()
        largest = max(members, key=lambda place: model.tasks[place].n_reviews or 0)
        lists = TermLists(model, model.tasks[largest], findings.synonyms[largest])
        lower, higher = (
            lists.leading(terms[np.argsort(side, kind="stable")[: (side < 0).sum()]], CLUSTER_TERMS)
            for side in (gaps, -gaps)
        )
        found.append(Cluster([model.tasks[place].name for place in members], largest, lower, higher))
    return found
