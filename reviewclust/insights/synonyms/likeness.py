"""How alike expressions are: in the company that they keep, in spelling, and in strength of feeling."""

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.insights.synonyms.expressions import Expression
from reviewclust.insights.synonyms.prose import Prose
from reviewclust.insights.word_vectors import Spans
from reviewclust.priors.shape import letter_grams

# Company counts for half when it was seen this many times.
HALF_TRUSTED_USES = 2.0
LEAST_SHARED_SPELLING = 0.35
# What it costs to stand in reviews whose ratings differ by a standard deviation: "okay" is not "awful".
FEELING_COST = 0.2


def measure_likeness(expressions: list[Expression], prose: Prose, leanings: Floats) -> Floats:
    """Expressions × expressions, at most 1. `leanings` are the sample's ratings, standardised."""
    uses = [_uses(expression) for expression in expressions]
    counts = np.array([len(each) for each in uses])
    owners = np.repeat(np.arange(len(uses)), counts)
    spans = _joined(uses)
    vectors = prose.neighbours.vectors(spans, owners, len(uses))
    vectors *= np.sqrt(counts / (counts + HALF_TRUSTED_USES))[:, None]
    likeness = vectors @ vectors.T

    grams = letter_grams([max(expression.members[0].words, key=len) for expression in expressions])
    spelling = (grams @ grams.T).toarray()
    likeness += np.where(spelling >= LEAST_SHARED_SPELLING, spelling, 0) * (1 - likeness)

    feelings = np.bincount(owners, leanings[prose.rows[spans.first]], len(uses)) / (counts + 3)
    return likeness - FEELING_COST * np.abs(feelings[:, None] - feelings)


def _uses(expression: Expression) -> Spans:
    """Of each wording once, though several fragments may lead to it."""
    wordings = {member.text: member.uses for member in reversed(expression.members)}
    return _joined(list(wordings.values()))


def _joined(spans: list[Spans]) -> Spans:
    return Spans(
        np.concatenate([each.first for each in spans]), np.concatenate([each.last for each in spans])
    )
