"""Choose the terms of one sign that are worth a place in a set, and gather those that are one word to a reader."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.insights.synonyms.classes import is_negator
from reviewclust.insights.synonyms.concordance import LEAST_SHARE, Collocation, Concordance
from reviewclust.insights.words.forms import Endings, outline
from reviewclust.insights.words.kinds import LEAST_REVIEWS
from reviewclust.insights.words.vectors import Spans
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


class Candidate(NamedTuple):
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
        self._concordance, self._classes, self._task = concordance, concordance.classes, task
        self._vocabulary, self._sign, self._z_ratings = concordance.model.vocabulary, sign, sign * z_ratings
        vocabulary, trust = self._vocabulary, task.trust
        is_eligible = concordance.is_eligible & (trust.reviews >= LEAST_REVIEWS)
        strengths = np.where(is_eligible, sign * task.weights, 0)
        self._worth = strengths * trust.reviews**REVIEWS_POWER * trust.sign_steadiness
        terms = np.flatnonzero(strengths > 0)
        terms = terms[np.argsort(-self._worth[terms], kind="stable")]
        leading = strengths[terms[:N_LEADING_TERMS]].mean() if len(terms) else 1
        self._strengths = strengths = np.append(strengths / leading, 0)  # the last answers for no term

        one, other = vocabulary.singles_within()[terms].T
        hosts = np.where(strengths[one] >= strengths[other], one, other)
        is_echo = (strengths[hosts] >= ECHO_SHARE * strengths[terms]) & ~concordance.is_fragment[terms]
        reads_well = vocabulary.all_words(~self._classes.function_words) & ~vocabulary.negated
        echoes = np.flatnonzero(is_echo)[np.argsort(~reads_well[terms[is_echo]], kind="stable")]
        # Each pair that only repeats a word, and that word's term. Those that read as a phrase come first.
        self.echoes = dict(zip(terms[echoes].tolist(), hosts[echoes].tolist(), strict=True))
        self._terms = terms[~is_echo]

    def lexemes(self) -> list[Lexeme]:
        """The other terms, gathered by the word that they turn on. The most telling come first."""
        is_vague = self._classes.is_vague
        telling = [each for each in self._find() if each.may_lead or not all(map(is_vague, each.words))]
        candidates = sorted(telling, key=by_worth)
        firsts = same_words(self._heads(candidates), self._concordance.words.endings)
        lexemes: dict[int, Lexeme] = {}
        for candidate, first in zip(candidates, firsts, strict=True):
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
            max(each, key=lambda head: (alone.get(head, 0), -classes.counts.get(head[0], 0)))
            for each in choices
        ]

    def _find(self) -> Iterator[Candidate]:
        """Single words, then phrases, then the terms that hold syllables."""
        concordance, vocabulary, terms = self._concordance, self._vocabulary, self._terms
        is_fragment = concordance.is_fragment[terms]
        is_word = ~is_fragment & ~vocabulary.is_pair[terms] & ~vocabulary.negated[terms]
        is_proven = ~is_word & (self._task.trust.sign_steadiness[terms] >= LEAST_STEADINESS_OF_PHRASE)
        for term in terms[is_word][:MOST_WORDS].tolist():
            word = vocabulary.spellings[vocabulary.first[term]]
            yield self._candidate(term, word, Collocation((word,), concordance.uses(term), 1))
        for term in terms[is_proven & ~is_fragment][:MOST_PHRASES].tolist():
            if (usual := self._usual(term)) and self._reads_as_phrase(term, usual):
                yield self._candidate(term, joined(usual.words), usual)
        for term in terms[is_proven & is_fragment][:MOST_FRAGMENTS].tolist():
            if (usual := self._usual(term)) and usual.share >= LEAST_SHARE:
                yield self._fragment(term, usual)

    def _usual(self, term: int) -> Collocation | None:
        usual = self._concordance.collocation(term)
        if usual is None or all(map(self._classes.is_function_word, usual.words)):
            return None
        # The commonest wording need not be the one that earned the term its weight.
        rows = self._concordance.words.whole.rows[usual.uses.first]
        return usual if self._z_ratings[rows].sum() >= 0 else None

    def _reads_as_phrase(self, term: int, usual: Collocation) -> bool:
        classes, last = self._classes, usual.words[-1]
        breaks_off = classes.is_function_word(last) and last in classes.modifiers  # as "took a"
        # "Not… my" has no usual phrase to explain it.
        is_unexplained = usual.share < LEAST_SHARE and classes.is_vague(self._vocabulary.text_of(term))
        # A word and a mark would pass for the word alone.
        return len(usual.words) > 1 and not breaks_off and not is_unexplained

    def _fragment(self, term: int, usual: Collocation) -> Candidate:
        """Two syllables may straddle two words by chance, as the end of one and the particle after it do."""
        classes, words = self._classes, usual.words
        while classes.is_particle(words[-1]) and not all(map(classes.is_function_word, words[:-1])):
            words = words[:-1]
        is_whole = len(usual.words) == 1 or (words == usual.words and bool(self._task.is_steady[term]))
        text = joined(words)
        if len(words) == 1 and len(classes.core(text)) > 1:  # one syllable left may be half of a word
            text = classes.core(text)
        return self._candidate(term, text, usual._replace(words=words), is_whole)

    def _candidate(self, term: int, text: str, usual: Collocation, is_whole: bool = True) -> Candidate:
        classes, (words, uses, share) = self._classes, usual
        strength, steady = float(self._strengths[term]), bool(self._task.is_steady[term])
        if all(map(classes.is_vague, words)):
            is_strong = words[-1] not in classes.modifiers and strength >= LEAST_STRENGTH_IF_VAGUE
        else:
            is_strong = steady or strength >= LEAST_STRENGTH
        polarity = self._sign * classes.polarity(text)
        dangles = polarity <= 0 and text in classes.modifiers
        # A syllable counts only as far as it stands in this word.
        part = share if self._concordance.is_fragment[term] else 1
        worth = self._worth[term] * part * (DANGLING_WORTH if dangles else 1)
        reviews = self._task.trust.reviews[term] * part
        # After another negator, as in "n'ai toujours pas", the same words are another term. So they need a count.
        differs = text != self._vocabulary.text_of(term) or any(map(is_negator, words))
        phrase, may_lead = text if differs and share >= LEAST_SHARE else "", is_whole and is_strong
        return Candidate(term, text, phrase, words, uses, worth, reviews, steady, dangles, polarity, may_lead)


def same_words(words: list[tuple[str, bool]], endings: Endings) -> list[int]:
    """As `first_forms`, for words that may be negated. "Not flattering" is a form of "unflattering"."""
    prefixed = {
        outline(word[cut:]): (word, False)
        for word, negated in reversed(words)
        for cut in NEGATING_PREFIXES
        if not negated and len(word) - cut >= SHORTEST_ROOT
    }
    words = [(negated and prefixed.get(outline(word))) or (word, negated) for word, negated in words]
    firsts = endings.first_forms([word for word, _ in words])
    places: dict[tuple[int, bool], int] = {}
    return [places.setdefault((firsts[place], negated), place) for place, (_, negated) in enumerate(words)]
