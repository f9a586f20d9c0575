"""What is known of words and terms whatever the task: which say something, and how each is worded."""

from functools import cache

import numpy as np

from reviewclust.insights.sample import Sample
from reviewclust.insights.synonyms.forms import Endings
from reviewclust.insights.synonyms.phrases import Wording, commonest_wording, is_negator
from reviewclust.insights.synonyms.prose import Prose
from reviewclust.model.rating_model import RatingModel
from reviewclust.text.languages import function_words, starter_lexicon, stop_words
from reviewclust.text.roles import Role
from reviewclust.text.tokens import is_unspaced

WORDS_FOR_ENDINGS = 3000
LEAST_SHARE_FREE = 0.25  # the uses of a word without its particle, over those with it
# A longer phrase is shown if it holds this share of a term's uses. A plain word mostly makes sense without.
SHARE_FOR_CONTEXT, SHARE_FOR_CONTEXT_OF_WORD = 0.4, 0.65


class Reader:
    def __init__(self, model: RatingModel, sample: Sample) -> None:
        self._vocabulary = vocabulary = model.vocabulary
        spellings = vocabulary.spellings
        self.negators = vocabulary.roles == Role.NEGATOR  # by word
        is_syllable = np.array([is_unspaced(word) for word in spellings], bool)
        is_idle = function_words(vocabulary, sample.languages) | self.negators
        is_idle |= np.array([word[0].isdigit() for word in spellings], bool)
        for term in model.rating_spellers:
            is_idle[vocabulary.first[term]] = True
            if vocabulary.is_pair[term]:
                is_idle[vocabulary.second[term]] = True
        self._idle = {spellings[word] for word in np.flatnonzero(is_idle).tolist()}
        # A term such as 五星 reads as one word.
        self._idle.update(vocabulary.labels_of(model.rating_spellers))
        self._stop_words = stop_words(sample.languages)
        lexicons = [starter_lexicon().get(language) for language in sample.languages]
        self._polarities = [lexicon["polarities"] for lexicon in lexicons if lexicon]

        # By term. One that holds a syllable is judged later, by the words that it stands in.
        self.is_fragment = ~vocabulary.all_words(~is_syllable)
        self.is_eligible = model.is_weighted & (self.is_fragment | ~vocabulary.all_words(is_idle))
        self.reads_well = vocabulary.all_words(~is_idle) & ~vocabulary.negated
        self.is_eligible[model.rating_spellers] = False

        self.prose = Prose(sample, self.is_eligible)
        commonest = self.prose.neighbours.commonest[:WORDS_FOR_ENDINGS].tolist()
        self.endings = Endings([self.prose.spellings[word] for word in commonest])
        self.uses = dict(zip(self.prose.spellings, self.prose.neighbours.uses.tolist(), strict=True))
        self._modifiers = {self.prose.spellings[word] for word in self.prose.find_modifiers().tolist()}
        self.wording = cache(self._wording)

    def is_idle(self, word: str) -> bool:
        """Whether the word says nothing alone: punctuation, "the", "not", a number, or the "stars" of a rating."""
        return word in self._idle or (is_unspaced(word) and len(word) > 1 and word in self._stop_words)

    def is_vague(self, word: str) -> bool:
        """Whether the word says little alone, as "however" does. Stop lists hold "best" too, which says much."""
        return self.is_idle(word) or (self.core(word) in self._stop_words and not self.polarity(word))

    def polarity(self, word: str) -> float:
        """By the starter lexicon; 0 for a word that it lacks."""
        return next((polarities[word] for polarities in self._polarities if word in polarities), 0)

    def is_modifier(self, word: str) -> bool:
        """Whether the word always needs another after it, as "very" does."""
        return word in self._modifiers

    def is_particle(self, word: str) -> bool:
        return self.is_idle(word) or self.is_modifier(word)

    def core(self, word: str) -> str:
        """The word without the particles that stick to it where there are no spaces: 差 for 很差 and 差的."""
        if not is_unspaced(word) or len(word) == 1:
            return word
        uses = self.uses.get(word, 0)
        for particle, rest in ((word[0], word[1:]), (word[-1], word[:-1])):
            is_listed = particle in self._stop_words and not is_negator(particle)
            # Both parts must also be met on their own.
            comes_apart = (
                self.uses.get(particle, 0) > uses and self.uses.get(rest, 0) > LEAST_SHARE_FREE * uses
            )
            if is_listed and comes_apart and self.is_particle(particle) and not self.is_idle(rest):
                return self.core(rest)
        return word

    def _wording(self, term: int) -> Wording | None:
        is_word = not self._vocabulary.is_pair[term] and not self._vocabulary.negated[term]
        share = SHARE_FOR_CONTEXT_OF_WORD if is_word else SHARE_FOR_CONTEXT
        return commonest_wording(self.prose, term, share, self.is_idle)
