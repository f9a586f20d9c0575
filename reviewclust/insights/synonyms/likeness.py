"""How alike expressions are: in the company that they keep, in spelling, and in strength of feeling."""

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.insights.synonyms.expressions import Expression
from reviewclust.insights.synonyms.reader import Reader
from reviewclust.insights.synonyms.word_vectors import Spans
from reviewclust.optim.data.rows import membership
from reviewclust.priors.similarity import letter_grams

# Company and feeling count for half when they were seen so often.
HALF_TRUSTED_USES = 1
LEAST_SHARED_SPELLING = 0.5
# What it costs to stand in reviews whose ratings differ by a standard deviation: "okay" is not "awful".
FEELING_COST = 0.15
COMMON_REVIEWS, COMMON_COST = 1000, 0.15
POLARITY_SHARE = 0.05
FULL_POLARITY = 0.9  # the quantile from which a word is a plain verdict


def measure_likeness(expressions: list[Expression], reader: Reader, leanings: Floats) -> Floats:
    """Expressions × expressions, about as a cosine. `leanings` are the sample's ratings, standardised."""
    leads = [expression[0] for expression in expressions]
    uses = np.array([len(lead.uses) for lead in leads])
    vectors = _vectors(expressions, reader) * np.sqrt(uses / (uses + HALF_TRUSTED_USES))[:, None]
    likeness = (vectors @ vectors.T).astype(np.float32)

    # Chance blurs a rare word's company, so the same cosine means less between two common ones.
    commonness = np.sqrt(
        np.minimum([lead.reviews for lead in leads], COMMON_REVIEWS) / COMMON_REVIEWS, dtype=np.float32
    )
    likeness -= COMMON_COST * np.outer(commonness, commonness)

    words = [max(lead.words, key=len) for lead in leads]
    grams, initials = letter_grams(words), np.array([ord(word[0]) for word in words])
    spelling = (grams @ grams.T).tocoo()
    # A misspelling keeps its first letter, where "light" and "delight" only rhyme.
    is_close = (spelling.data >= LEAST_SHARED_SPELLING) & (initials[spelling.row] == initials[spelling.col])
    shared = spelling.data * is_close
    likeness[spelling.coords] += shared * (1 - likeness[spelling.coords])

    totals = np.array([leanings[reader.prose.rows[lead.uses.first]].sum() for lead in leads])
    likeness -= FEELING_COST * _differences(totals / (uses + HALF_TRUSTED_USES))

    # Plain verdicts, such as "awful" and "pathetic", are like each other and unlike words that describe.
    polarities = np.array([lead.polarity for lead in leads], np.float32)
    if polarities.any():
        polarities = np.minimum(polarities / np.quantile(polarities[polarities > 0], FULL_POLARITY), 1)
    return likeness + POLARITY_SHARE * (np.minimum.outer(polarities, polarities) - _differences(polarities))


def _vectors(expressions: list[Expression], reader: Reader) -> Floats:
    """Forms of a word keep different company, so an expression's is mostly that of its most telling one."""
    members = [member for expression in expressions for member in expression]
    uses = [member.uses for member in members]
    spans = Spans(np.concatenate([each.first for each in uses]), np.concatenate([each.last for each in uses]))
    users = np.repeat(np.arange(len(members)), [len(each) for each in uses])
    by_member = reader.prose.neighbours.vectors(spans, users, len(members))

    owners = np.repeat(np.arange(len(expressions)), [len(expression) for expression in expressions])
    worth = np.array([member.worth for member in members])
    vectors = membership(owners, len(expressions)).T @ (by_member * worth[:, None] ** 2)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def _differences(values: Floats) -> Floats:
    values = values.astype(np.float32)
    return np.abs(np.subtract.outer(values, values))
