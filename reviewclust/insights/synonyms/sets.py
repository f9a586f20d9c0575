"""Join expressions that are used alike into named sets."""

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.insights.synonyms.expressions import Expression, find_expressions
from reviewclust.insights.synonyms.likeness import measure_likeness
from reviewclust.insights.synonyms.linkage import link
from reviewclust.insights.synonyms.members import Member, Side, by_worth
from reviewclust.insights.synonyms.reader import Reader
from reviewclust.model.findings import Phrase, SynonymSet
from reviewclust.model.rating_model import RatingModel, Task

LEAST_LIKENESS = 0.365
MOST_EXPRESSIONS, MOST_TERMS = 12, 30


def find_sets(
    model: RatingModel, task: Task, reader: Reader, ratings: Floats
) -> tuple[list[SynonymSet], list[Phrase]]:
    """The sets, most telling first, with their `reviews` left at 0. `ratings` are the task's in the sample."""
    leanings = _standardised(ratings)
    # Opposites keep the same company, so only their sign holds them apart.
    sides = [Side(model, task, sign, reader, leanings) for sign in (-1, 1)]
    lowering, raising = (find_expressions(side.members(), reader) for side in sides)
    clusters = sorted(_clusters(lowering, raising, reader, leanings), key=_rank)
    memberships = [_members(cluster)[:MOST_TERMS] for cluster in clusters]
    terms = [[member.term for member in members] for members in memberships]
    homes = {term: each for each in terms for term in each}
    for side in sides:
        for echo, host in side.echoes().items():
            if host in homes and len(homes[host]) < MOST_TERMS:
                homes[host].append(echo)

    effects = np.append(0.0, model.effects(task))[task.groups] * task.trust.reviews
    sets, shown = [], []
    for members, places in zip(memberships, terms, strict=True):
        if len(places) > 1 or members[0].steady:
            effect = effects[places].sum() / _count_mentions(members)
            sets.append(SynonymSet(members[0].text, places, 0, float(f"{effect:.3g}"), members[0].steady))
            shown += members
    labels = model.vocabulary.labels_of([member.term for member in shown])
    pairs = zip(shown, labels, strict=True)
    return sets, [Phrase(member.term, member.text) for member, label in pairs if member.text != label]


def _clusters(
    lowering: list[Expression], raising: list[Expression], reader: Reader, leanings: Floats
) -> list[list[Expression]]:
    expressions = lowering + raising
    if not expressions:
        return []
    likeness = measure_likeness(expressions, reader, leanings)
    # A word must above all be like those that will name its set.
    weights = np.sqrt([expression[0].worth + 1e-9 for expression in expressions])
    return [
        [expressions[side.start + place] for place in places]
        for side in (slice(0, len(lowering)), slice(len(lowering), None))
        for places in link(likeness[side, side], LEAST_LIKENESS, MOST_EXPRESSIONS, weights[side])
    ]


def _standardised(ratings: Floats) -> Floats:
    """With 0 for a missing rating."""
    known = ratings[~np.isnan(ratings)]
    if len(known) == 0:
        return np.zeros(len(ratings))
    return np.nan_to_num((ratings - known.mean()) / (known.std() or 1))


def _rank(cluster: list[Expression]) -> tuple[bool, float]:
    """Synonyms add to a set's worth, but many weak words do not make up for a strong one."""
    leads = [expression[0] for expression in cluster]
    return not any(lead.steady for lead in leads), -sum(lead.worth**2 for lead in leads)


def _members(cluster: list[Expression]) -> list[Member]:
    """Different words before further forms, so that the first few show what the set means."""
    leads = sorted((expression[0] for expression in cluster), key=by_worth)
    return leads + sorted((member for each in cluster for member in each[1:]), key=by_worth)


def _count_mentions(members: list[Member]) -> int:
    """Terms with one wording are met together, as echoes are met with their word, and their effects add up."""
    mentions: dict[str, int] = {}
    for member in members:
        mentions[member.text] = max(mentions.get(member.text, 0), member.reviews)
    return sum(mentions.values())
