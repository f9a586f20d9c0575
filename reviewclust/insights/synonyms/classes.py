"""Which of the sample's words say something, and which only serve others."""

from functools import lru_cache

import numpy as np

from reviewclust.arrays import Bools
from reviewclust.insights.words.kinds import Words
from reviewclust.model.rating_model import RatingModel
from reviewclust.text.languages import function_words, starter_lexicon, stop_words, telling_stop_words
from reviewclust.text.roles import Role, role_of
from reviewclust.text.tokens import is_unspaced

MODIFIER_CLOSINGS = 0.3  # how often a modifier may end a clause, over how often any word does


@lru_cache(maxsize=1 << 14)
def is_negator(word: str) -> bool:
    return role_of(word) == Role.NEGATOR


class WordClasses:
    """Unlike the kinds of `Words`, these go by spelling, and let the weights overrule a stop list."""

    def __init__(self, model: RatingModel, words: Words, is_barrier: Bools) -> None:
        vocabulary, whole, languages = model.vocabulary, words.whole, words.sample.languages
        weights = np.array([task.weights for task in model.tasks])
        reviews = np.sum([task.trust.reviews for task in model.tasks], axis=0)
        telling = telling_stop_words(vocabulary, languages, weights, reviews)
        is_empty = function_words(vocabulary, languages, telling) | (vocabulary.roles == Role.NEGATOR)
        is_empty |= np.array([word[0].isdigit() for word in vocabulary.spellings], bool)
        for part in (vocabulary.first[model.rating_spellers], vocabulary.second[model.rating_spellers]):
            is_empty[part[part >= 0]] = True
        self.function_words = is_empty  # by word of the vocabulary
        self._stop_words = stop_words(languages) - telling
        self._function_words = {
            *(vocabulary.spellings[word] for word in np.flatnonzero(is_empty).tolist()),
            *vocabulary.labels_of(model.rating_spellers),  # a term such as 五星 reads as one word
            *(word for word in self._stop_words if is_unspaced(word) and len(word) > 1),
        }
        lexicons = filter(None, map(starter_lexicon().get, languages))
        self._polarities = [lexicon["polarities"] for lexicon in lexicons]
        self.counts = dict(zip(whole.spellings, whole.counts.tolist(), strict=True))

        # A modifier always needs another word after it, as "very" does, so it seldom ends a clause.
        closes = np.roll(is_barrier, -1) | (np.diff(whole.rows, append=-1) != 0)
        # The extra closing spares words that were seen too seldom to tell.
        closings = np.bincount(whole.ids.compress(closes), minlength=len(whole.counts)) + 1
        expected = whole.counts * closes.sum() / max(len(closes), 1)
        modifiers = np.flatnonzero(closings < MODIFIER_CLOSINGS * expected)
        self.modifiers = {whole.spellings[word] for word in modifiers.tolist()}

    def is_function_word(self, word: str) -> bool:
        """Whether the word says nothing alone: punctuation, "the", "not", a number, or the "stars" of a rating."""
        return word in self._function_words

    def is_vague(self, word: str) -> bool:
        """Whether the word says little alone, as "however" does. Stop lists hold "best" too, which says much."""
        is_listed = self.core(word) in self._stop_words
        return word in self._function_words or (is_listed and not self.polarity(word))

    def is_particle(self, word: str) -> bool:
        return word in self._function_words or word in self.modifiers

    def polarity(self, word: str) -> float:
        """By the starter lexicon; 0 for a word that it lacks."""
        return next((polarities[word] for polarities in self._polarities if word in polarities), 0)

    def core(self, word: str) -> str:
        """The word without the particles that stick to it where there are no spaces: 差 for 很差 and 差的."""
        if not is_unspaced(word) or len(word) == 1:
            return word
        for particle, rest in ((word[0], word[1:]), (word[-1], word[:-1])):
            is_listed = particle in self._stop_words and not is_negator(particle)
            # Both parts must also be met on their own.
            comes_apart = self.counts.get(particle, 0) > self.counts.get(word, 0) and rest in self.counts
            if is_listed and comes_apart and self.is_particle(particle) and not self.is_function_word(rest):
                return self.core(rest)
        return word
