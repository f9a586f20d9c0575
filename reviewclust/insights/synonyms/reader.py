"""What is known of words and terms whatever the task: which say something, and how each is worded."""

from functools import cache

import numpy as np

from reviewclust.insights.sample import Sample
from reviewclust.insights.synonyms.forms import Endings
from reviewclust.insights.synonyms.phrases import Wording, commonest_wording
from reviewclust.insights.synonyms.prose import Prose
from reviewclust.model.rating_model import RatingModel
from reviewclust.text.languages import function_words, starter_lexicon, stop_words
from reviewclust.text.roles import Role, role_of
from reviewclust.text.tokens import fold, is_unspaced

WORDS_FOR_ENDINGS = 3000


class Reader:
    def __init__(self, model: RatingModel, sample: Sample) -> None:
        vocabulary = model.vocabulary
        spellings = vocabulary.spellings
        is_idle = function_words(vocabulary, sample.languages)
        is_idle |= np.array([word[0].isdigit() or is_negator(word) for word in spellings], bool)
        # A syllable is judged by the word that it stands in.
        is_syllable = np.array([is_unspaced(word) for word in spellings], bool)
        is_idle[vocabulary.second[[term for term in model.rating_spellers if vocabulary.is_pair[term]]]] = (
            True
        )
        self._idle = {spellings[word] for word in np.flatnonzero(is_idle).tolist()}
        # By term: whether it may stand in a set.
        self.is_eligible = model.is_weighted & ~vocabulary.all_words(is_idle & ~is_syllable)
        self.is_eligible[model.rating_spellers] = False

        self._stop_words = stop_words(sample.languages)
        self._polarities = [
            starter_lexicon()[language]["polarities"]
            for language in sample.languages
            if language in starter_lexicon()
        ]
        self.prose = Prose(sample, self.is_eligible)
        commonest = self.prose.neighbours.commonest[:WORDS_FOR_ENDINGS].tolist()
        self.endings = Endings([self.prose.spellings[word] for word in commonest])
        self.uses = dict(zip(self.prose.spellings, self.prose.neighbours.uses.tolist(), strict=True))
        self.wording = cache(self._wording)

    def is_idle(self, word: str) -> bool:
        """Whether the word says nothing alone: punctuation, "the", "not", a number, or the "stars" of a rating."""
        return word in self._idle or (is_unspaced(word) and len(word) > 1 and word in self._stop_words)

    def is_vague(self, word: str) -> bool:
        """Whether the word says little alone, as "however" does. Stop lists hold "best" too, which says much."""
        is_polar = any(word in polarities for polarities in self._polarities)
        return self.is_idle(word) or (word in self._stop_words and not is_polar)

    def _wording(self, term: int) -> Wording | None:
        return commonest_wording(self.prose, term, self.is_idle)


def is_negator(word: str) -> bool:
    return role_of(fold(word)) == Role.NEGATOR
