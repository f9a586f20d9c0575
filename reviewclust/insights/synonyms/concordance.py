"""Where each term stands in the sample, and its usual phrase: "wanted to love" for "to love", and 垃圾 for 圾."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import islice, pairwise

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import strings
from reviewclust.insights.sample import Sample, TermUses
from reviewclust.insights.words.vectors import ENOUGH_USES
from reviewclust.insights.words.whole_words import LEAST_USES, Spans
from reviewclust.model.findings import Word
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.text.languages import (
    cues_of,
    function_words,
    starter_lexicon,
    stop_words,
    telling_stop_words,
)
from reviewclust.text.roles import Role, role_of
from reviewclust.text.stream import NEGATION_SCOPE
from reviewclust.text.tokens import is_unspaced
from reviewclust.text.vectorizer import NO_TERM

LEAST_REVIEWS = 3  # a phrase is saved with the model, so it must be no one reviewer's own
MOST_WORDS = 4
# A phrase stands for a term, and a word for a syllable, only if it has this share of the uses.
LEAST_SHARE = 0.3
MODIFIER_CLOSINGS = 0.3  # how often a modifier may end a clause, over how often any word does
# A concession stands this much more often shortly before a "but" than shortly after one, and early in its text.
NEAR_CONTRAST, LEAST_SURPLUS, LATEST_PLACE = 20, 0.1, 0.42
MOST_WHOLE_WORDS = 600


@dataclass(frozen=True)
class Collocation:
    words: tuple[str, ...]
    uses: Spans
    share: float  # of the term's uses, those that are worded so


@lru_cache(maxsize=1 << 14)
def is_negator(word: str) -> bool:
    return role_of(word) == Role.NEGATOR


class WordClasses:
    """Which of the sample's words say something, and which only serve others."""

    def __init__(self, model: RatingModel, sample: Sample, is_barrier: Bools) -> None:
        vocabulary, words = model.vocabulary, sample.words
        weights = np.array([task.weights for task in model.tasks])
        reviews = np.sum([task.trust.reviews for task in model.tasks], axis=0)
        telling = telling_stop_words(vocabulary, sample.languages, weights, reviews)
        is_empty = function_words(vocabulary, sample.languages, telling) | (vocabulary.roles == Role.NEGATOR)
        is_empty |= np.array([word[0].isdigit() for word in vocabulary.spellings], bool)
        for term in model.rating_spellers:
            is_empty[vocabulary.first[term]] = True
            if vocabulary.is_pair[term]:
                is_empty[vocabulary.second[term]] = True
        self.function_words = is_empty  # by word of the vocabulary
        self._function_words = {vocabulary.spellings[word] for word in np.flatnonzero(is_empty).tolist()}
        # A term such as 五星 reads as one word.
        self._function_words.update(vocabulary.labels_of(model.rating_spellers))
        self._stop_words = stop_words(sample.languages) - telling
        lexicons = [starter_lexicon().get(language) for language in sample.languages]
        self._polarities = [lexicon["polarities"] for lexicon in lexicons if lexicon]
        self.opposites = cues_of(sample.languages).opposites
        self.counts = dict(zip(words.spellings, words.counts.tolist(), strict=True))

        closes = np.ones(len(words.ids), bool)
        closes[:-1] = is_barrier[1:] | (words.rows[1:] != words.rows[:-1])
        closings = np.bincount(words.ids[closes], minlength=len(words.spellings))
        expected = words.counts * closes.sum() / max(len(closes), 1)
        # The extra closing spares words that were seen too seldom to tell.
        modifiers = np.flatnonzero(closings + 1 < MODIFIER_CLOSINGS * expected)
        self._modifiers = {words.spellings[word] for word in modifiers.tolist()}

    def is_function_word(self, word: str) -> bool:
        """Whether the word says nothing alone: punctuation, "the", "not", a number, or the "stars" of a rating."""
        return word in self._function_words or (
            is_unspaced(word) and len(word) > 1 and word in self._stop_words
        )

    def is_vague(self, word: str) -> bool:
        """Whether the word says little alone, as "however" does. Stop lists hold "best" too, which says much."""
        return self.is_function_word(word) or (
            self.core(word) in self._stop_words and not self.polarity(word)
        )

    def is_modifier(self, word: str) -> bool:
        """Whether the word always needs another after it, as "very" does: it seldom ends a clause."""
        return word in self._modifiers

    def is_particle(self, word: str) -> bool:
        return self.is_function_word(word) or self.is_modifier(word)

    def polarity(self, word: str) -> float:
        """By the starter lexicon; 0 for a word that it lacks."""
        return next((polarities[word] for polarities in self._polarities if word in polarities), 0)

    def core(self, word: str) -> str:
        """The word without the particles that stick to it where there are no spaces: 差 for 很差 and 差的."""
        if not is_unspaced(word) or len(word) == 1:
            return word
        uses = self.counts.get(word, 0)
        for particle, rest in ((word[0], word[1:]), (word[-1], word[:-1])):
            is_listed = particle in self._stop_words and not is_negator(particle)
            # Both parts must also be met on their own.
            comes_apart = self.counts.get(particle, 0) > uses and self.counts.get(rest, 0) > 0
            if is_listed and comes_apart and self.is_particle(particle) and not self.is_function_word(rest):
                return self.core(rest)
        return word


class Concordance:
    """The uses of the weighted terms that say something. None of it depends on the task."""

    def __init__(self, model: RatingModel, sample: Sample) -> None:
        self.vocabulary = vocabulary = model.vocabulary
        self._model, self._spellers = model, set(model.rating_spellers)
        self.words, self._stream = sample.words, sample.matches.stream
        self._is_evidence = sample.is_first_copy[self._stream.rows()]  # by token
        # By word. No phrase holds a mark, an excluded word or a person's name.
        self._is_barrier = (self._stream.roles >= Role.PAUSE) | ~self._stream.counted
        if len(self.words.tokens) < len(self._is_barrier):
            self._is_barrier = np.logical_or.reduceat(self._is_barrier, self.words.tokens)
        self._is_barrier |= np.array([word in sample.names.people for word in self.words.spellings], bool)[
            self.words.ids
        ]
        self.classes = WordClasses(model, sample, self._is_barrier)

        # By term. One that holds a syllable is judged later, by the words that it stands in.
        is_syllable = np.array([is_unspaced(word) for word in vocabulary.spellings], bool)
        self.is_fragment = ~vocabulary.all_words(~is_syllable)
        says_nothing = vocabulary.all_words(self.classes.function_words)
        self.is_eligible = model.is_weighted & (self.is_fragment | ~says_nothing)
        self.is_eligible[model.rating_spellers] = False
        self._uses = TermUses(sample.matches, self.is_eligible)
        self.collocation = cache(self._collocation)

    def uses(self, term: int) -> Spans:
        """The whole words that hold the term, from its negator if it has one. Only some, if there are many."""
        stream, tokens = self._stream, self._uses[term]
        tokens = tokens[self._is_evidence[tokens]]
        first = last = tokens[:: len(tokens) // ENOUGH_USES + 1]
        if self.vocabulary.is_pair[term]:
            last = first + 1 if stream.partners is None else stream.partners[first]
        if self.vocabulary.negated[term]:
            earlier = np.maximum(first[:, None] - np.arange(1, NEGATION_SCOPE + 1), 0)
            first = first - 1 - (stream.roles[earlier] == Role.NEGATOR).argmax(axis=1)
        return Spans(self.words.at(first), self.words.at(last))

    def are_concessions(self, uses: list[Spans]) -> Bools:
        """For each word, whether it stands where a critical review grants something: "I was so excited, but"."""
        tokens = self.words.tokens[Spans.joined(uses).first]
        owners = np.repeat(np.arange(len(uses)), [len(each) for each in uses])
        cell = np.searchsorted(self._cell_starts, tokens, side="right")
        start, end = self._cell_starts[cell - 1], self._cell_starts[cell]

        def has_contrast(first: Ints, stop: Ints) -> Bools:
            return np.searchsorted(self._contrasts, first) < np.searchsorted(self._contrasts, stop)

        def mean(values: Floats | Bools) -> Floats:
            return np.bincount(owners, values, len(uses)) / np.maximum(
                np.bincount(owners, minlength=len(uses)), 1
            )

        follows = mean(has_contrast(tokens + 1, np.minimum(tokens + NEAR_CONTRAST, end)))
        precedes = mean(has_contrast(np.maximum(tokens - NEAR_CONTRAST, start), tokens))
        return (follows - precedes >= LEAST_SURPLUS) & (
            mean((tokens - start) / (end - start)) <= LATEST_PLACE
        )

    def whole_words(self, task: Task, phrases: list[str]) -> list[Word]:
        """The commonest words of scripts without spaces, and those of the phrases that negate one."""
        negations = [text for text in phrases if is_unspaced(text) and any(map(is_negator, text))]
        texts = list(dict.fromkeys(self._unspaced_words + negations))
        if not texts:
            return []
        matches, words = self._model.vectorizer.read(strings(texts)), []
        for text, (start, end) in zip(texts, pairwise(matches.stream.tokens.starts.tolist()), strict=True):
            terms = [*matches.pairs[start:end].tolist(), *matches.singles[start:end].tolist()]
            terms = [term for term in terms if term != NO_TERM]
            # A word of one syllable or two is itself a term, and that stands first already.
            first = int(end - start <= 2)
            terms[first:] = sorted(terms[first:], key=lambda term: -abs(task.weights[term]))
            if terms and task.trust.reviews[terms].all() and self._spellers.isdisjoint(terms):
                words.append(Word(text, terms))
        return words

    @cached_property
    def _unspaced_words(self) -> list[str]:
        words, classes, tokens = self.words, self.classes, self._stream.tokens
        if not (self.is_fragment & self.is_eligible).any():
            return []
        is_evidence = self._is_evidence[words.tokens] & ~self._is_barrier
        uses = np.bincount(words.ids[is_evidence], minlength=len(words.spellings))
        syllables = np.bincount(tokens.ids[self._is_evidence], minlength=len(tokens.spellings))
        as_syllable = dict(zip(tokens.spellings, syllables.tolist(), strict=True))
        common = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses >= LEAST_USES)].tolist()
        found = (
            word
            for word, count in ((words.spellings[each], uses[each]) for each in common)
            # A syllable that mostly stands within words is left over, where it stands alone, from a rare one.
            if is_unspaced(word) and count >= LEAST_SHARE * as_syllable.get(word, 0)
            if classes.core(word) == word and not classes.is_vague(word)
        )
        return list(islice(found, MOST_WHOLE_WORDS))

    @cached_property
    def _contrasts(self) -> Ints:
        return np.flatnonzero(self._stream.roles == Role.CONTRAST)

    @cached_property
    def _cell_starts(self) -> Ints:
        """The first token of each text and of each text column within one, and then the end."""
        return np.union1d(self._stream.tokens.starts, 1 + np.flatnonzero(np.diff(self._stream.columns())))

    def _collocation(self, term: int) -> Collocation | None:
        """The term in whole words, with the context that most of its uses have. None if too few agree."""
        all_uses = self.uses(term)
        # Punctuation at either end of a pair is no part of its wording.
        first, last = all_uses.first, all_uses.last
        trimmed = Spans(first + self._is_barrier[first], last - self._is_barrier[last])
        lengths = trimmed.last - trimmed.first + 1
        uses = self._commonest(trimmed.take((lengths > 0) & (lengths <= MOST_WORDS + 1)))
        if uses is None:
            return None
        # A fragment is explained once its words are whole.
        if not all(map(is_unspaced, self._read(uses))):
            uses = self._with_context(uses, LEAST_SHARE * len(all_uses))
        return Collocation(self._read(uses), uses, len(uses) / len(all_uses))

    def _with_context(self, uses: Spans, least: float) -> Spans:
        """Grow a word at a time. A function word is worth adding only on the way to one that says something."""
        grown = uses
        while len(self._read(grown)) < MOST_WORDS:
            options = [each for each in self._one_word_longer(grown) if len(each) >= least]
            if not options:
                break
            grown = max(options, key=len)
        telling = self._telling_places(grown)
        if len(telling) <= len(self._telling_places(uses)):
            return uses
        # The term's own first word stays, as the "ne" of "ne recommande pas" must.
        own_start = uses.first[np.searchsorted(uses.first, grown.first[0])] - grown.first[0]
        return Spans(grown.first + min(telling[0], own_start), grown.first + telling[-1])

    def _telling_places(self, uses: Spans) -> list[int]:
        words = enumerate(self._read(uses))
        return [place for place, word in words if is_negator(word) or not self.classes.is_function_word(word)]

    def _read(self, uses: Spans) -> tuple[str, ...]:
        """The words of the first."""
        ids = self.words.ids[uses.first[0] : uses.last[0] + 1]
        return tuple(self.words.spellings[word] for word in ids.tolist())

    def _one_word_longer(self, uses: Spans) -> list[Spans]:
        """The commonest phrase with one more word before, and that with one more after."""
        rows, found = self.words.rows, []
        for longer in (Spans(uses.first - 1, uses.last), Spans(uses.first, uses.last + 1)):
            longer = longer.take((longer.first >= 0) & (longer.last < len(rows)))
            found.append(self._commonest(longer.take(rows[longer.first] == rows[longer.last])))
        return [each for each in found if each is not None]

    def _commonest(self, spans: Spans) -> Spans | None:
        """Those of the spans that have the commonest wording, if enough reviews hold it."""
        if len(spans) < LEAST_REVIEWS:
            return None
        lengths = spans.last - spans.first + 1
        # Words × spans. A shorter span repeats its last word.
        places = np.minimum(spans.first + np.arange(lengths.max())[:, None], spans.last)
        whole = np.flatnonzero(~self._is_barrier[places].any(axis=0))
        if len(whole) == 0:
            return None
        # Overflow is harmless in a hash.
        keys = (1_000_003 ** np.arange(1, len(places) + 1) @ self.words.ids[places] + lengths)[whole]
        commonest = spans.take(whole[keys == Counter(keys.tolist()).most_common(1)[0][0]])
        return commonest if len(set(self.words.rows[commonest.first].tolist())) >= LEAST_REVIEWS else None
