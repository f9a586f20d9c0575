"""A sample's common words, and their kinds: things, qualities, verdicts and filler are told by their neighbours."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.indexing import Index
from reviewclust.insights.sample import SampledTexts
from reviewclust.insights.words.forms import Endings
from reviewclust.insights.words.vectors import Company
from reviewclust.insights.words.whole_words import WholeWords
from reviewclust.jit import jit
from reviewclust.model.clauses import cut_clauses
from reviewclust.text.languages import cues_of, function_words, lists_faults, stop_words
from reviewclust.text.stream import word_finder
from reviewclust.text.tokens import fold
from reviewclust.text.vocabulary import Vocabulary

MOST_SPELLINGS = 8000
LEAST_REVIEWS = 3  # what only a review or two say is never shown, nor saved with the model
LEAST_REVIEWS_IN_THEME = 5
MOSTLY = 0.6  # a share of a word's uses
# A stop list that covers less of a text than the first share is not of its language. The commonest words, up to
# the second share, then pass for function words.
LEAST_SHARE_LISTED, SHARE_OF_FUNCTION_WORDS = 0.15, 0.4
# Shares of a word's uses: as in "the X", "very X", "this X" and "X was".
LEAST_AS_THING, LEAST_AS_QUALITY, LEAST_AS_SUBJECT, LEAST_BEFORE_PREDICATE = 0.2, 0.08, 0.05, 0.08
NEARLY_ALWAYS = 0.8
# What is being reviewed is "this hotel" at least this often for each "the hotel".
LEAST_POINTED_AT, MOST_POINTINGS_BY_CHANCE = 0.18, 3.5


class Words:
    """A word and its plural count as one. The commonest come first, after word 0, which stands for all rare ones.

    Arrays named `at` or `_at` are by place in the sample's `whole` words, and the others by word.
    """

    def __init__(self, sample: SampledTexts) -> None:
        self.sample, self.cues = sample, cues_of(sample.languages)
        self.are_faults_listed = lists_faults(sample.languages)
        self.n_reviews = int(sample.is_first_copy.sum())
        self.whole = whole = WholeWords(sample.stream, self.cues.particles, sample.is_first_copy)
        self.endings = Endings([whole.spellings[each] for each in whole.commonest.tolist()])
        self.forms, self.at = self._gather_forms()  # a word's forms are its spellings, the commonest first
        self._numbers = {fold(form): word for word, forms in enumerate(self.forms) for form in forms}
        self.clause_at = cut_clauses(sample.stream)[0].take(whole.tokens).astype(np.intp)
        self.uses = np.bincount(self.at, minlength=len(self))
        self.reviews = self._count_reviews(self.at, len(self))
        self._sort_into_kinds()

        # Themes are made of the `topical` words, by their `vectors`.
        self.company = Company(self.at, self.clause_at, self.is_content)
        is_common = (self.reviews >= LEAST_REVIEWS_IN_THEME) & (self.company.numbers >= 0)
        self.topical = np.flatnonzero(self.is_topical & is_common)
        each = self.topical, np.arange(len(self.topical))
        self.vectors = self.company.vectors(self.company.contexts_of_words(*each, len(self.topical)), *each)

    def __len__(self) -> int:
        return len(self.forms)

    def among(self, spellings: Iterable[str]) -> Bools:
        """Whether any of a word's forms is one of these folded ones."""
        found = np.zeros(len(self), bool)
        found[[self._numbers[spelling] for spelling in spellings if spelling in self._numbers]] = True
        return found

    def of_tokens(self, tokens: Ints) -> Ints:
        return self.at[self.whole.places.take(tokens, mode="clip")]

    def _count_reviews(self, numbers_at: Ints, count: int) -> Ints:
        reviews = np.zeros(count, int)
        _count_different_rows(numbers_at, self.whole.rows, self.sample.is_first_copy, reviews)
        return reviews

    def _gather_forms(self) -> tuple[list[list[str]], Ints]:
        whole, meaning = self.whole, word_finder(self.sample.stream.language)
        reviews = self._count_reviews(whole.ids, len(whole.spellings))
        commonest = np.argsort(-reviews, kind="stable")[:MOST_SPELLINGS]
        common = commonest[reviews[commonest] >= LEAST_REVIEWS]
        spellings = [whole.spellings[each] for each in common.tolist()]
        singulars = self.endings.singulars(list(map(meaning, spellings)))
        forms = {"": [""]}
        for singular, spelling in zip(singulars, spellings, strict=True):
            forms.setdefault(singular, []).append(spelling)
        numbers, of_spellings = {each: word for word, each in enumerate(forms)}, np.zeros(len(reviews), int)
        of_spellings[common] = [numbers[each] for each in singulars]
        return list(forms.values()), of_spellings.take(whole.ids)

    def _sort_into_kinds(self) -> None:
        cues, among = self.cues, self.among
        articles, pointers, predicates = map(among, (cues.articles, cues.pointers, cues.predicates))
        self.is_degree = among(cues.degrees + cues.excess)
        self.is_verdict = among(cues.verdicts + cues.sequels)
        self.is_fault, self.is_on_scale = among(chain(*cues.faults)), among(chain(*chain(*cues.opposites)))
        is_listed, opens_phrase = self.is_fault | self.is_on_scale, articles | pointers | self.is_degree
        as_content = self.uses - np.bincount(self.at.compress(~self.whole.is_content), minlength=len(self))
        self.is_filler = self._are_function_words(self.uses * (as_content > 0)) | opens_phrase | predicates
        # In a script without spaces, a lone syllable is a word only if the language file knows it.
        self.is_content = ((2 * as_content > self.uses) & ~self.is_filler | is_listed) & ~opens_phrase
        self.is_content[0] = False

        places = np.flatnonzero((self.is_content | self.is_verdict).take(self.at))
        two_before, before, own, after = (self.at.take(places + step, mode="clip") for step in (-2, -1, 0, 1))
        self.places = Index(own, places, len(self))  # of the verdicts and the words of content

        def share(uses: Bools) -> Floats:
            return np.bincount(own.compress(uses), minlength=len(self)) / np.maximum(self.uses, 1)

        is_graded = share(self.is_degree[before]) > LEAST_AS_QUALITY
        self.is_quality = self.is_content & (is_graded | self.is_on_scale | among(cues.verdicts))
        with_article, pointed_at = share(articles[before]), share(pointers[before])
        with_predicate, may_be_thing = share(predicates[after]), self.is_content & ~self.is_quality
        seems_thing = may_be_thing & (with_article + with_predicate + pointed_at >= LEAST_AS_THING)
        # "The usual size" and "great service" end in a thing, which "the main course" does not begin with.
        after_adjective = articles[two_before] & (self.is_content & ~seems_thing)[before]
        ends_phrase = ((articles | self.is_quality)[before] | after_adjective) & ~seems_thing[after]
        as_thing = may_be_thing * share(ends_phrase | predicates[after])
        self.is_thing, self.may_be_thing = as_thing >= LEAST_AS_THING, as_thing >= LEAST_AS_THING / 2
        # What is reviewed, such as "dress" or "hotel".
        least = np.maximum(LEAST_POINTED_AT * with_article, LEAST_AS_SUBJECT)
        self.is_subject = self.is_thing & (pointed_at > least)
        self.is_subject &= pointed_at * self.uses > MOST_POINTINGS_BY_CHANCE

        is_possessive = np.array([forms[0].endswith("'s") for forms in self.forms])
        self.is_vague = among(chain(cues.vague, *cues.months, *cues.weekdays, *cues.numbers)) | is_possessive
        is_idle = (self.is_vague | among(self.sample.names.proper)) & ~is_listed
        # Stop lists hold "room", "length" and "bill". Such a word must show itself a thing more plainly.
        is_plainly_thing = (with_article >= LEAST_AS_THING) & (with_predicate >= LEAST_BEFORE_PREDICATE)
        is_plainly_thing |= with_article >= NEARLY_ALWAYS
        is_stop_word = among(stop_words(self.sample.languages)) & ~(self.is_thing & is_plainly_thing)
        # These may be part of a complaint, and the next of a theme.
        self.is_telling = self.is_content & ~self.is_verdict & ~is_idle
        self.is_topical = self.is_telling & (self.is_quality | ~is_stop_word) & ~self.is_subject

    def _are_function_words(self, uses: Ints) -> Bools:
        spellings, no_terms = [forms[0] for forms in self.forms[1:1000]], np.zeros(0, int)  # the commonest
        vocabulary = Vocabulary(spellings, spellings, no_terms, no_terms, no_terms > 0)
        found = np.pad(function_words(vocabulary, self.sample.languages), (1, len(self) - 1 - len(spellings)))
        uses[0] = 0
        if self.are_faults_listed or uses[found].sum() > LEAST_SHARE_LISTED * uses.sum():
            return found
        return found | (np.cumsum(uses) < SHARE_OF_FUNCTION_WORDS * uses.sum())


@jit
def _count_different_rows(numbers: Ints, rows: Ints, is_counted: Bools, counts: Ints) -> None:
    last_rows = np.full(len(counts), -1)
    for place in range(len(numbers)):
        counts[numbers[place]] += is_counted[rows[place]] and last_rows[numbers[place]] != rows[place]
        last_rows[numbers[place]] = rows[place]
