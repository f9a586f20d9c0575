"""Short lists of the terms at either end: of the model, of each method, and of each cluster of tasks."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.model.rating_model import RatingModel

HEADLINE_TERMS = 15
METHOD_TERMS = 8
CLUSTER_TERMS = 10


@dataclass(frozen=True)
class Ends:
    lower: list[str]
    higher: list[str]


@dataclass(frozen=True)
class Cluster:
    number: int
    tasks: list[str]
    ends: Ends | None  # None if there is no other cluster to differ from


def plain_words(model: RatingModel) -> Bools:
    """False for terms such as "awful ." that would only repeat a word in a short list."""
    marked = pc.match_substring_regex(model.vocabulary.labels, r'(?:^| )[!?.,:()"]+(?: |$)')
    return ~marked.to_numpy(zero_copy_only=False)


def headline_ends(model: RatingModel, eligible: Bools) -> Ends:
    """A term must be strong and well supported; the root keeps common, mild words from leading."""
    scores = np.sum([task.weights * task.trust.evidence.clip(min=0) ** 0.5 for task in model.tasks], axis=0)
    return _ends(model, scores * eligible, HEADLINE_TERMS)


def method_ends(model: RatingModel, weights: Floats) -> Ends:
    """By weight alone, averaged over the tasks: what the method itself puts first."""
    return _ends(model, weights.mean(axis=0) * model.vocabulary.holds_word, METHOD_TERMS)


def clusters(model: RatingModel, eligible: Bools) -> list[Cluster]:
    labels = np.array([task.cluster for task in model.tasks])
    weights = np.array([task.weights for task in model.tasks])
    reviews = np.array([task.trust.reviews for task in model.tasks])
    found = []
    for number in np.unique(labels).tolist():
        inside, ends = labels == number, None
        if not inside.all():
            gap = weights[inside].mean(axis=0) - weights[~inside].mean(axis=0)
            # As in a two-sample test, a gap counts as far as both sides have seen the term.
            here, there = reviews[inside].sum(axis=0), reviews[~inside].sum(axis=0)
            support = np.sqrt(here * there / np.maximum(here + there, 1))
            ends = _ends(model, gap * support * eligible, CLUSTER_TERMS)
        found.append(Cluster(number, [task.name for task in model.tasks if task.cluster == number], ends))
    return found


def _ends(model: RatingModel, scores: Floats, count: int) -> Ends:
    reviews = np.sum([task.trust.reviews for task in model.tasks], axis=0)
    lower, higher = (
        model.vocabulary.labels.take(_top(side, reviews, count)).to_pylist() for side in (-scores, scores)
    )
    return Ends(lower, higher)


def _top(scores: Floats, reviews: Ints, count: int) -> Ints:
    """The places of the largest positive scores; among equals, the commonest terms."""
    cut = np.sort(scores)[-count:][0]
    places = np.flatnonzero((scores >= cut) & (scores > 0))
    return places[np.lexsort((-reviews[places], -scores[places]))[:count]]
