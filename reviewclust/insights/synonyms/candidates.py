"""Choose the terms of one sign that are worth a place in a set, and gather those that are one word to a reader."""

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.synonyms.concordance import (
    LEAST_REVIEWS,
    LEAST_SHARE,
    Collocation,
    Concordance,
    is_negator,
)
from reviewclust.insights.words.forms import first_forms, outline
from reviewclust.insights.words.whole_words import Spans
from reviewclust.model.rating_model import Task
from reviewclust.text.tokens import joined

# These bound the work: how many terms of each kind are looked at, and how many lexemes are kept.
MOST_WORDS, MOST_PHRASES, MOST_FRAGMENTS, MOST_LEXEMES = 900, 80, 300, 400
# Strength counts for more than frequency, or the commonest mild words would lead.
REVIEWS_POWER = 0.4
DANGLING_WORTH = 0.5  # or "made" and "looked" would stand among the first sets
# A pair only repeats a word that has this share of its weight.
ECHO_SHARE = 0.5
# As shares of the weight of the leading terms: what a word needs unless it is steady, and what a vague one needs.
N_LEADING_TERMS, LEAST_STRENGTH, LEAST_STRENGTH_IF_VAGUE = 30, 0.15, 0.6
# Words in context are many and mostly accidents, so they need more proof than a word alone.
LEAST_STEADINESS_OF_PHRASE = 0.75
NEGATING_PREFIXES, SHORTEST_ROOT = (2, 3), 5  # in letters, as in "un|happy" and "dis|pleased"


@dataclass(frozen=True)
class Candidate:
    term: int
    text: str  # its commonest wording
    phrase: str  # the same, if that is to be shown in place of the term; or else empty
    words: tuple[str, ...]  # those that decide what it is a form of
    uses: Spans
    worth: float  # of a reader's attention
    reviews: float
    steady: bool
    dangles: bool  # as "looked" or "very", it has its weight from whatever tends to follow it
    polarity: float  # how far the starter lexicon bears its sign out
    may_lead: bool  # if not, it is kept only as a form of some other candidate


Lexeme = list[Candidate]  # a word's forms, and phrases that turn on it; the most telling first


def by_worth(candidate: Candidate) -> tuple[bool, bool, float]:
    return not candidate.may_lead, not candidate.steady, -candidate.worth


class Candidates:
    """The terms that move a task's rating one way. `z_ratings` are the sample's ratings, standardised."""

    def __init__(self, concordance: Concordance, task: Task, sign: int, z_ratings: Floats) -> None:
        self._concordance, self._classes = concordance, concordance.classes
        self._vocabulary, self._task = concordance.vocabulary, task
        self._sign, self._z_ratings = sign, sign * z_ratings
        is_eligible = concordance.is_eligible & (task.trust.reviews >= LEAST_REVIEWS)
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
        reads_well = self._vocabulary.all_words(~self._classes.function_words) & ~self._vocabulary.negated
        order = np.argsort(~reads_well[pairs], kind="stable")
        return dict(zip(pairs[order].tolist(), hosts[order].tolist(), strict=True))

    def lexemes(self) -> list[Lexeme]:
        """The other terms, gathered by the word that they turn on. The most telling come first."""
        candidates = self._candidates()
        heads = self._heads(candidates)
        lexemes: dict[int, Lexeme] = {}
        for candidate, first in zip(
            candidates, same_words(heads, self._concordance.words.commonest_spellings), strict=True
        ):
            if first in lexemes or (candidate.may_lead and len(lexemes) < MOST_LEXEMES):
                lexemes.setdefault(first, []).append(candidate)
        return list(lexemes.values())

    def _heads(self, candidates: list[Candidate]) -> list[tuple[str, bool]]:
        """For each, the word that it turns on, and whether that is negated."""
        classes = self._classes
        choices = [
            [
                (classes.core(word), any(map(is_negator, each.words[:place])))
                for place, word in enumerate(each.words)
                if not classes.is_function_word(word)
            ]
            for each in candidates
        ]
        alone: dict[tuple[str, bool], float] = {}
        for candidate, words in zip(candidates, choices, strict=True):
            if len(words) == 1 and candidate.may_lead:
                alone.setdefault(words[0], candidate.worth)
        # Several words go with the one that matters most alone, or else with the rarest.
        return [
            max(words, key=lambda head: (alone.get(head, 0), -classes.counts.get(head[0], 0)))
            for words in choices
        ]

    def _candidates(self) -> list[Candidate]:
        vocabulary, terms = self._vocabulary, self._terms[self._hosts < 0]
        is_fragment = self._concordance.is_fragment[terms]
        is_word = ~is_fragment & ~vocabulary.is_pair[terms] & ~vocabulary.negated[terms]
        is_phrase = ~is_fragment & ~is_word & self._is_proven(terms)
        in_context = [
            *terms[is_phrase][:MOST_PHRASES].tolist(),
            *terms[is_fragment & self._is_proven(terms)][:MOST_FRAGMENTS].tolist(),
        ]
        found = [*map(self._word, terms[is_word][:MOST_WORDS].tolist()), *map(self._phrase, in_context)]
        return sorted(filter(self._says_something, filter(None, found)), key=by_worth)

    def _says_something(self, candidate: Candidate) -> bool:
        return candidate.may_lead or not all(map(self._classes.is_vague, candidate.words))

    def _word(self, term: int) -> Candidate:
        word = self._vocabulary.spellings[self._vocabulary.first[term]]
        return self._candidate(
            term, word, (word,), self._concordance.uses(term), self._is_strong(term, (word,)), 1
        )

    def _phrase(self, term: int) -> Candidate | None:
        classes, usual = self._classes, self._concordance.collocation(term)
        if usual is None or all(map(classes.is_function_word, usual.words)):
            return None
        # The commonest wording need not be the one that earned the term its weight.
        if self._z_ratings[self._concordance.words.rows[usual.uses.first]].sum() < 0:
            return None
        if self._concordance.is_fragment[term]:
            return self._fragment(term, usual) if usual.share >= LEAST_SHARE else None
        if classes.is_function_word(usual.words[-1]) and classes.is_modifier(usual.words[-1]):
            return None  # as "took a": it breaks off, and no one ending is common
        if len(usual.words) == 1:
            return None  # a word and a mark, which would pass for the word alone
        if usual.share < LEAST_SHARE and classes.is_vague(self._vocabulary.text_of(term)):
            return None  # as "not… my", which has no usual phrase to explain it
        may_lead = self._is_strong(term, usual.words)
        return self._candidate(term, joined(usual.words), usual.words, usual.uses, may_lead, usual.share)

    def _fragment(self, term: int, usual: Collocation) -> Candidate:
        """Two syllables may straddle two words by chance, as the end of one and the particle after it do."""
        classes, words = self._classes, usual.words
        while (
            len(words) > 1
            and classes.is_particle(words[-1])
            and not all(map(classes.is_function_word, words[:-1]))
        ):
            words = words[:-1]
        is_whole = len(usual.words) == 1 or (words == usual.words and self._task.is_steady[term])
        may_lead = bool(is_whole and self._is_strong(term, words))
        text = joined(words)
        if len(words) == 1 and len(classes.core(text)) > 1:  # one syllable left may be half of a word
            text = classes.core(text)
        return self._candidate(term, text, words, usual.uses, may_lead, usual.share)

    def _candidate(
        self, term: int, text: str, words: tuple[str, ...], uses: Spans, may_lead: bool, share: float
    ) -> Candidate:
        polarity = self._sign * self._classes.polarity(text)
        dangles = polarity <= 0 and self._classes.is_modifier(text)
        # A syllable counts only as far as it stands in this word.
        part = share if self._concordance.is_fragment[term] else 1
        worth = self._worth[term] * part * (DANGLING_WORTH if dangles else 1)
        reviews, steady = self._task.trust.reviews[term] * part, bool(self._task.is_steady[term])
        # After another negator, as in "n'ai toujours pas", the same words are another term. So they need a count.
        differs = text != self._vocabulary.text_of(term) or any(map(is_negator, words))
        phrase = text if differs and share >= LEAST_SHARE else ""
        return Candidate(term, text, phrase, words, uses, worth, reviews, steady, dangles, polarity, may_lead)

    def _is_proven(self, terms: Ints | int) -> Bools:
        return self._task.trust.sign_steadiness[terms] >= LEAST_STEADINESS_OF_PHRASE

    def _is_strong(self, term: int, words: tuple[str, ...]) -> bool:
        if all(map(self._classes.is_vague, words)):
            is_complete = not self._classes.is_modifier(words[-1])
            return is_complete and bool(self._strengths[term] >= LEAST_STRENGTH_IF_VAGUE)
        return bool(self._task.is_steady[term] or self._strengths[term] >= LEAST_STRENGTH)

    def _find_hosts(self) -> Ints:
        """For each term, the single word that it only repeats, or -1."""
        vocabulary, terms = self._vocabulary, self._terms
        one, other = vocabulary.singles_within()[terms].T
        strengths = np.append(self._strengths, 0)  # the last entry answers for a word that is no term
        hosts = np.where(strengths[one] >= strengths[other], one, other)
        is_echo = vocabulary.is_pair[terms] & ~self._concordance.is_fragment[terms]
        return np.where(is_echo & (strengths[hosts] >= ECHO_SHARE * strengths[terms]), hosts, -1)


def same_words(words: list[tuple[str, bool]], language: list[str]) -> list[int]:
    """As `first_forms`, for words that may be negated. "Not flattering" is a form of "unflattering"."""
    prefixed = {
        outline(word[cut:]): word
        for word, negated in reversed(words)
        for cut in NEGATING_PREFIXES
        if not negated and len(word) - cut >= SHORTEST_ROOT
    }
    words = [
        (prefixed[outline(word)], False) if negated and outline(word) in prefixed else (word, negated)
        for word, negated in words
    ]
    firsts = first_forms([word for word, _ in words], language)
    places: dict[tuple[int, bool], int] = {}
    return [places.setdefault((firsts[place], negated), place) for place, (_, negated) in enumerate(words)]
