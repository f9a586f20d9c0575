"""Choose the terms of one sign that are worth a place in a set, and word each as a reader would."""

from dataclasses import dataclass, replace

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.synonyms.phrases import LEAST_REVIEWS, Wording
from reviewclust.insights.synonyms.reader import Reader
from reviewclust.insights.synonyms.word_vectors import Spans
from reviewclust.model.rating_model import RatingModel, Task

# How many terms of each kind to look at.
MOST_WORDS, MOST_PHRASES, MOST_FRAGMENTS = 900, 80, 300
# Strength counts for more than frequency, or the commonest mild words would lead.
REVIEWS_POWER = 0.4
DANGLING_WORTH = 0.5
# A pair only repeats a word that has this share of its weight.
ECHO_SHARE = 0.5
# As shares of the weight of the leading terms: what a word needs unless it is steady, and what a vague one needs.
N_LEADING_TERMS, LEAST_STRENGTH, LEAST_STRENGTH_IF_VAGUE = 30, 0.15, 0.6
# Words in context are many and mostly accidents, so they need more proof than a word alone.
LEAST_STEADINESS_OF_PHRASE = 0.75
# A syllable stands for a word that holds this share of its uses.
LEAST_SHARE_OF_FRAGMENT = 0.3


@dataclass(frozen=True)
class Member:
    term: int
    text: str  # as a reader would write it
    words: tuple[str, ...]  # those that decide what it is a form of
    uses: Spans
    worth: float  # of a reader's attention
    reviews: int
    steady: bool
    polarity: float  # how far the starter lexicon bears its sign out; 0 if not at all
    may_lead: bool  # if not, it is kept only as a form of some other member


def by_worth(member: Member) -> tuple[bool, bool, float]:
    return not member.may_lead, not member.steady, -member.worth


class Side:
    """The terms that move a task's rating one way. `leanings` are the sample's ratings, less their mean."""

    def __init__(self, model: RatingModel, task: Task, sign: int, reader: Reader, leanings: Floats) -> None:
        self._vocabulary, self._task, self._reader = model.vocabulary, task, reader
        self._sign, self._leanings = sign, sign * leanings
        is_eligible = reader.is_eligible & (task.trust.reviews >= LEAST_REVIEWS)
        self._strengths = np.where(is_eligible, sign * task.weights, 0)
        self._worth = self._strengths * task.trust.reviews**REVIEWS_POWER * task.trust.sign_steadiness
        terms = np.flatnonzero(self._strengths > 0)
        self._terms = terms[np.argsort(-self._worth[terms], kind="stable")]
        if len(terms):
            self._strengths /= self._strengths[self._terms[:N_LEADING_TERMS]].mean()
        self._hosts = self._find_hosts()

    def echoes(self) -> dict[int, int]:
        """Each pair that only repeats a word, and that word's term. Those that read as a phrase come first."""
        pairs, hosts = self._terms[self._hosts >= 0], self._hosts[self._hosts >= 0]
        order = np.argsort(~self._reader.reads_well[pairs], kind="stable")
        return dict(zip(pairs[order].tolist(), hosts[order].tolist(), strict=True))

    def members(self) -> list[Member]:
        """The other terms, the most telling first."""
        vocabulary, terms = self._vocabulary, self._terms[self._hosts < 0]
        is_fragment = self._reader.is_fragment[terms]
        is_word = ~is_fragment & ~vocabulary.is_pair[terms] & ~vocabulary.negated[terms]
        is_phrase = ~is_fragment & ~is_word & self._is_proven(terms)
        in_context = [
            *terms[is_phrase][:MOST_PHRASES].tolist(),
            *terms[is_fragment][:MOST_FRAGMENTS].tolist(),
        ]
        members = [*map(self._word, terms[is_word][:MOST_WORDS].tolist()), *map(self._phrase, in_context)]
        return sorted(filter(self._says_something, filter(None, members)), key=by_worth)

    def _says_something(self, member: Member) -> bool:
        return member.may_lead or not all(map(self._reader.is_vague, member.words))

    def _word(self, term: int) -> Member:
        reader, word = self._reader, self._vocabulary.spellings[self._vocabulary.first[term]]
        may_lead = self._is_strong(term, (word,))
        wording = reader.wording(term) if may_lead and self._task.is_steady[term] else None
        text = wording.text if wording and len(wording.words) > 1 else word
        return self._member(term, text, (word,), reader.prose.uses(term), may_lead)

    def _phrase(self, term: int) -> Member | None:
        reader, wording = self._reader, self._reader.wording(term)
        if wording is None or all(map(reader.is_idle, wording.words)):
            return None
        # The commonest wording need not be the one that earned the term its weight.
        if self._leanings[reader.prose.rows[wording.uses.first]].sum() < 0:
            return None
        if reader.is_fragment[term]:
            return self._fragment(term, wording) if wording.share >= LEAST_SHARE_OF_FRAGMENT else None
        if reader.is_idle(wording.words[-1]) and reader.is_modifier(wording.words[-1]):
            return None  # as "took a": it breaks off, and no one ending is common
        return self._member(
            term, wording.text, wording.words, wording.uses, self._is_strong(term, wording.words)
        )

    def _fragment(self, term: int, wording: Wording) -> Member:
        """Two syllables may straddle two words by chance, as the end of one and the particle after it do."""
        reader, words = self._reader, wording.words
        while len(words) > 1 and reader.is_particle(words[-1]) and not all(map(reader.is_idle, words[:-1])):
            words = words[:-1]
        is_whole = len(wording.words) == 1 or (words == wording.words and self._task.is_steady[term])
        may_lead = bool(is_whole and self._is_proven(term) and self._is_strong(term, words))
        text = replace(wording, words=words).text
        if len(words) == 1 and len(reader.core(text)) > 1:  # one syllable left may be half of a word
            text = reader.core(text)
        return self._member(term, text, words, wording.uses, may_lead, wording.share)

    def _member(
        self, term: int, text: str, words: tuple[str, ...], uses: Spans, may_lead: bool, share: float = 1
    ) -> Member:
        polarity = max(self._sign * self._reader.polarity(text), 0)
        # A word such as "looked" or "very" has its weight from whatever tends to follow it.
        is_dangling = not polarity and self._reader.is_modifier(text)
        worth = self._worth[term] * share * (DANGLING_WORTH if is_dangling else 1)
        reviews, steady = int(self._task.trust.reviews[term]), bool(self._task.is_steady[term])
        return Member(term, text, words, uses, worth, reviews, steady, polarity, may_lead)

    def _is_proven(self, terms: Ints | int) -> np.ndarray:
        return self._task.trust.sign_steadiness[terms] >= LEAST_STEADINESS_OF_PHRASE

    def _is_strong(self, term: int, words: tuple[str, ...]) -> bool:
        if all(map(self._reader.is_vague, words)):
            is_complete = not self._reader.is_modifier(words[-1])
            return is_complete and bool(self._strengths[term] >= LEAST_STRENGTH_IF_VAGUE)
        return bool(self._task.is_steady[term] or self._strengths[term] >= LEAST_STRENGTH)

    def _find_hosts(self) -> Ints:
        """For each term, the single word that it only repeats, or -1."""
        vocabulary, terms = self._vocabulary, self._terms
        one, other = vocabulary.singles_within()[terms].T
        strengths = np.append(self._strengths, 0)  # the last entry answers for a word that is no term
        hosts = np.where(strengths[one] >= strengths[other], one, other)
        is_echo = vocabulary.is_pair[terms] & ~self._reader.is_fragment[terms]
        return np.where(is_echo & (strengths[hosts] >= ECHO_SHARE * strengths[terms]), hosts, -1)
