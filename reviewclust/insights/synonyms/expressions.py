"""Gather the terms that a reader would call one word: its forms, its fragments, and pairs that repeat it."""

from dataclasses import dataclass, field

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.synonyms.forms import Families
from reviewclust.insights.synonyms.phrases import LEAST_REVIEWS
from reviewclust.insights.synonyms.reader import Reader, is_negator
from reviewclust.insights.word_vectors import Spans
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.text.tokens import is_unspaced

# For each sign: how many expressions to find, and how many terms to look at.
MOST_EXPRESSIONS, MOST_WORDS, MOST_PHRASES, MOST_FRAGMENTS = 350, 900, 80, 300
# A pair only repeats a word that has this share of its weight.
ECHO_SHARE = 0.5
# Words in context are many and mostly accidents, so they need more proof than a word alone.
LEAST_STEADINESS_OF_PHRASE = 0.75
LEAST_SHARE_OF_FRAGMENT = 0.3
VAGUE_WORTH = 0.35
REVIEWS_POWER = 0.4


@dataclass(frozen=True)
class Member:
    """A term that is more than an echo of another."""

    term: int
    text: str  # as a reader would write it
    words: tuple[str, ...]
    uses: Spans
    worth: float  # of a reader's attention
    steady: bool


@dataclass
class Expression:
    members: list[Member] = field(default_factory=list)  # the most telling first
    echoes: list[int] = field(default_factory=list)


def worth_of_terms(model: RatingModel, task: Task) -> Floats:
    """Strength counts for more than frequency, or the commonest mild words would lead."""
    return np.abs(task.weights) * task.trust.reviews**REVIEWS_POWER * task.trust.sign_steadiness


def find_expressions(
    model: RatingModel, task: Task, sign: int, reader: Reader, leanings: Floats
) -> list[Expression]:
    """Those of one sign, the most telling first. `leanings` are the sample's ratings, less their mean."""
    vocabulary, worth = model.vocabulary, worth_of_terms(model, task)
    strengths = np.where(reader.is_eligible & (task.trust.reviews >= LEAST_REVIEWS), sign * task.weights, 0)
    terms = np.flatnonzero(strengths > 0)
    terms = terms[np.argsort(-worth[terms], kind="stable")]
    hosts = _hosts(model, terms, strengths)

    own = terms[hosts < 0]
    is_fragment = vocabulary.is_unspaced[own]
    is_word = ~is_fragment & ~vocabulary.is_pair[own] & ~vocabulary.negated[own]
    is_phrase = ~is_fragment & ~is_word & (task.trust.sign_steadiness[own] >= LEAST_STEADINESS_OF_PHRASE)
    members = []
    for term in own[is_word][:MOST_WORDS].tolist():
        word = vocabulary.spellings[vocabulary.first[term]]
        members.append(_member(task, reader, term, word, (word,), reader.prose.uses(term), worth[term]))
    for term in [*own[is_phrase][:MOST_PHRASES].tolist(), *own[is_fragment][:MOST_FRAGMENTS].tolist()]:
        wording = reader.wording(term)
        if wording is None or all(map(reader.is_idle, wording.words)):
            continue
        share = wording.share if vocabulary.is_unspaced[term] else 1
        # The commonest wording need not be the one that earned the term its weight.
        agrees = sign * leanings[reader.prose.rows[wording.uses.first]].sum() >= 0
        if agrees and share >= LEAST_SHARE_OF_FRAGMENT:
            members.append(
                _member(task, reader, term, wording.text, wording.words, wording.uses, worth[term] * share)
            )

    expressions = _by_family(sorted(members, key=by_worth), reader)[:MOST_EXPRESSIONS]
    homes = {member.term: expression for expression in expressions for member in expression.members}
    for term, host in zip(terms[hosts >= 0].tolist(), hosts[hosts >= 0].tolist(), strict=True):
        if host in homes:
            homes[host].echoes.append(term)
    return expressions


def by_worth(member: Member) -> tuple[bool, float]:
    return not member.steady, -member.worth


def _member(
    task: Task, reader: Reader, term: int, text: str, words: tuple[str, ...], uses: Spans, worth: float
) -> Member:
    if all(map(reader.is_vague, words)):
        worth *= VAGUE_WORTH
    return Member(term, text, words, uses, float(worth), bool(task.is_steady[term]))


def _hosts(model: RatingModel, terms: Ints, strengths: Floats) -> Ints:
    """For each of the terms, the single word that it only repeats, or -1."""
    vocabulary = model.vocabulary
    plain, negated = vocabulary.single_terms(), vocabulary.single_terms(negated=True)
    first, second, is_negated = vocabulary.first[terms], vocabulary.second[terms], vocabulary.negated[terms]
    negates = is_negated | np.array([is_negator(vocabulary.spellings[word]) for word in first.tolist()], bool)
    one = np.where(is_negated, negated[first], plain[first])
    other = np.where(negates, negated[second], plain[second])
    strengths = np.append(strengths, 0)  # the last entry answers for a word that is no term
    hosts = np.where(strengths[one] >= strengths[other], one, other)
    is_echo = vocabulary.is_pair[terms] & ~vocabulary.is_unspaced[terms]
    return np.where(is_echo & (strengths[hosts] >= ECHO_SHARE * strengths[terms]), hosts, -1)


def _by_family(members: list[Member], reader: Reader) -> list[Expression]:
    """A member of several words goes with the one that matters most alone, or else with the rarest."""
    alone: dict[tuple[str, bool], float] = {}
    keys = [_telling_words(member.words, reader) for member in members]
    for member, words in zip(members, keys, strict=True):
        if len(words) == 1:
            alone.setdefault(words[0], member.worth)
    families = Families(reader.endings)
    expressions: dict[int, Expression] = {}
    for member, words in zip(members, keys, strict=True):
        word, negated = max(words, key=lambda key: (alone.get(key, 0), -reader.uses.get(key[0], 0)))
        expressions.setdefault(families.add(word, negated), Expression()).members.append(member)
    return list(expressions.values())


def _telling_words(words: tuple[str, ...], reader: Reader) -> list[tuple[str, bool]]:
    """Those that are not idle, and whether each is negated."""
    return [
        (word, any(map(is_negator, words[:place])))
        for place, word in enumerate(words)
        if not reader.is_idle(word)
    ]
