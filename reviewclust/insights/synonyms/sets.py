"""Join expressions that are used alike into named sets."""

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.insights.synonyms.expressions import (
    Expression,
    Member,
    by_worth,
    find_expressions,
    worth_of_terms,
)
from reviewclust.insights.synonyms.likeness import measure_likeness
from reviewclust.insights.synonyms.linkage import link
from reviewclust.insights.synonyms.reader import Reader
from reviewclust.model.findings import Phrase, SynonymSet
from reviewclust.model.rating_model import RatingModel, Task

LEAST_LIKENESS = 0.42
MOST_EXPRESSIONS, MOST_TERMS = 12, 30


def find_sets(
    model: RatingModel, task: Task, reader: Reader, ratings: Floats
) -> tuple[list[SynonymSet], list[Phrase]]:
    """The sets, most telling first, with their `reviews` left at 0. `ratings` are the task's in the sample."""
    leanings = _standardised(ratings)
    # Opposites keep the same company, so only their sign holds them apart.
    sides = [find_expressions(model, task, sign, reader, leanings) for sign in (-1, 1)]
    expressions = sides[0] + sides[1]
    if not expressions:
        return [], []
    likeness = measure_likeness(expressions, reader.prose, leanings)
    clusters = []
    for side in (slice(0, len(sides[0])), slice(len(sides[0]), None)):
        for places in link(likeness[side, side], LEAST_LIKENESS, MOST_EXPRESSIONS):
            clusters.append([expressions[side][place] for place in places])

    effects, worth = np.append(0.0, model.effects(task))[task.groups], worth_of_terms(model, task)
    sets, shown = [], []
    for cluster in sorted(clusters, key=_rank):
        members = _members(cluster)[:MOST_TERMS]
        echoes = sorted((term for each in cluster for term in each.echoes), key=lambda term: -worth[term])
        terms = [*(member.term for member in members), *echoes][:MOST_TERMS]
        if len(terms) > 1 or members[0].steady:
            effect = effects[terms] @ task.trust.reviews[terms] / _count_mentions(members, task)
            sets.append(SynonymSet(members[0].text, terms, 0, float(f"{effect:.3g}"), members[0].steady))
            shown += members
    labels = model.vocabulary.labels_of([member.term for member in shown])
    phrases = [
        Phrase(each.term, each.text) for each, label in zip(shown, labels, strict=True) if each.text != label
    ]
    return sets, phrases


def _standardised(ratings: Floats) -> Floats:
    """With 0 for a missing rating."""
    known = ratings[~np.isnan(ratings)]
    if len(known) == 0:
        return np.zeros(len(ratings))
    return np.nan_to_num((ratings - known.mean()) / (known.std() or 1))


def _rank(cluster: list[Expression]) -> tuple[bool, float]:
    """Synonyms add to a set's worth, but many weak words do not make up for a strong one."""
    leads = [expression.members[0] for expression in cluster]
    return not any(lead.steady for lead in leads), -sum(lead.worth**2 for lead in leads)


def _members(cluster: list[Expression]) -> list[Member]:
    """Different words before further forms, so that the first few show what the set means."""
    leads = sorted((expression.members[0] for expression in cluster), key=by_worth)
    return leads + sorted((member for each in cluster for member in each.members[1:]), key=by_worth)


def _count_mentions(members: list[Member], task: Task) -> int:
    """Terms with one wording are met together, as echoes are met with their word, and their effects add up."""
    mentions: dict[str, int] = {}
    for member in members:
        mentions[member.text] = max(mentions.get(member.text, 0), int(task.trust.reviews[member.term]))
    return sum(mentions.values())
