"""A sample's common words, and their kinds: things, qualities, verdicts and filler are told by their neighbours."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.sample import Sample
from reviewclust.insights.words.forms import singulars
from reviewclust.model.clauses import Clauses
from reviewclust.model.topics import distinct_pairs
from reviewclust.text.languages import cues_of, function_words, lists_faults, stop_words
from reviewclust.text.tokens import fold
from reviewclust.text.vocabulary import Vocabulary

MOST_SPELLINGS = 8000
LEAST_REVIEWS = 3  # what only a review or two say is never shown
MOSTLY = 0.6  # a share of a word's uses
# A stop list that covers less of a text than the first share is not of its language. The commonest words, up to
# the second share, then pass for function words.
LEAST_SHARE_LISTED, SHARE_OF_FUNCTION_WORDS = 0.15, 0.4

# Shares of a word's uses.
LEAST_AS_THING, LEAST_AS_QUALITY, LEAST_AS_SUBJECT = 0.2, 0.08, 0.05
# Stop lists hold "room", "length" and "bill". Such a word must show itself a thing more plainly.
LEAST_BEFORE_PREDICATE = 0.08
# What is being reviewed is "this hotel" at least this often for each "the hotel".
LEAST_POINTED_AT, MOST_POINTINGS_BY_CHANCE = 0.18, 3.5


class Words:
    """The sample as a row of whole words. A word and its plural count as one, and word 0 stands for all rare ones.

    Arrays named `is_` or `may_` are by word.
    """

    def __init__(self, sample: Sample, clauses: Clauses) -> None:
        self.sample, self.clauses, self.cues = sample, clauses, cues_of(sample.languages)
        self.are_faults_listed = lists_faults(sample.languages)
        self.row = row = sample.words
        self.clause_at = clauses.of_tokens.take(row.tokens)  # this and `at` are by place in the row
        self.is_evidence = sample.is_first_copy.take(clauses.rows)  # by clause
        self.forms, of_spellings = self._gather_forms()  # by word: its spellings, the commonest first
        self.at: Ints = of_spellings.take(row.ids)
        self.uses = np.bincount(self.at, minlength=len(self.forms))
        self.reviews = self._count_reviews(self.at, len(self.forms))
        self._places = {fold(form): word for word, forms in enumerate(self.forms) for form in forms}
        self._sort_into_kinds()

    def __len__(self) -> int:
        return len(self.forms)

    def among(self, spellings: Iterable[str]) -> Bools:
        """By word: whether any of its forms is one of these folded ones."""
        found = np.zeros(len(self), bool)
        found[[self._places[spelling] for spelling in spellings if spelling in self._places]] = True
        return found

    def rate(self, places: Bools | Floats) -> Floats:
        """By word: the share of its uses that stand at these places."""
        return np.bincount(self.at, places, len(self)) / np.maximum(self.uses, 1)

    def follows(self, kind: Bools, distance: int = 1) -> Bools:
        """By place: whether a word of this kind stands so far before it; or after it, if that is negative."""
        return np.roll(kind.take(self.at), distance)

    @cached_property
    def n_reviews(self) -> int:
        return int(self.sample.is_first_copy.sum())

    @cached_property
    def points(self) -> Floats:
        """By place: what the terms that start in the word add to their review's score."""
        clauses = self.clauses
        by_token = np.bincount(clauses.uses.tokens, clauses.by_use, len(clauses.of_tokens)).astype(float)
        return np.add.reduceat(by_token, self.row.tokens) if len(self.at) else by_token

    def _count_reviews(self, kinds: Ints, n_kinds: int) -> Ints:
        """Given a number for each place, how many different reviews hold each."""
        kept = self.is_evidence.take(self.clause_at)
        _, held = distinct_pairs(self.clauses.rows.take(self.clause_at[kept]), kinds[kept])
        return np.bincount(held, minlength=n_kinds)

    def _gather_forms(self) -> tuple[list[list[str]], Ints]:
        row = self.row
        reviews = self._count_reviews(row.ids, len(row.spellings))
        commonest = np.argsort(-reviews, kind="stable")[:MOST_SPELLINGS]
        common = commonest[reviews[commonest] >= LEAST_REVIEWS].tolist()
        bases = singulars([row.meanings[each] for each in common], row.commonest_spellings)
        forms: dict[str, list[str]] = {"": [""]}
        numbers, of_spellings = {"": 0}, np.zeros(len(row.spellings), np.int32)
        for each, singular in zip(common, bases, strict=True):
            of_spellings[each] = numbers.setdefault(singular, len(numbers))
            forms.setdefault(singular, []).append(row.spellings[each])
        return list(forms.values()), of_spellings

    def _sort_into_kinds(self) -> None:
        cues, among, languages = self.cues, self.among, self.sample.languages
        articles, pointers = among(cues.articles), among(cues.pointers)
        degrees = among(cues.degrees + cues.excess)
        self.is_fault = among(wording for wordings in cues.faults for wording in wordings)
        self.is_on_scale = is_on_scale = among(
            word for sides in cues.opposites for side in sides for word in side
        )
        # In a script without spaces, a lone syllable is a word only if the language file knows it.
        self.is_filler = self._are_function_words() | articles | pointers | degrees | among(cues.predicates)
        is_content = (self.rate(self.row.is_content) > 0.5) & ~self.is_filler
        self.is_content = (is_content | self.is_fault | is_on_scale) & ~(articles | pointers | degrees)
        self.is_content[0] = False
        self.is_verdict = among(cues.verdicts + cues.sequels)
        is_graded = self.rate(self.follows(degrees)) > LEAST_AS_QUALITY
        self.is_quality = self.is_content & (is_graded | is_on_scale | among(cues.verdicts))

        after_article, before_predicate = self.follows(articles), self.follows(among(cues.predicates), -1)
        with_article, with_predicate = self.rate(after_article), self.rate(before_predicate)
        pointed_at = self.rate(self.follows(pointers))
        may_be_thing = self.is_content & ~self.is_quality
        seems_thing = may_be_thing & (with_article + with_predicate + pointed_at >= LEAST_AS_THING)
        # "The usual size" and "great service" end in a thing, which "the main course" does not begin with.
        after_adjective = np.roll(after_article, 1) & self.follows(self.is_content & ~seems_thing)
        ends_phrase = after_article | after_adjective | self.follows(self.is_quality)
        ends_phrase &= ~self.follows(seems_thing, -1)
        as_thing = may_be_thing * self.rate(ends_phrase | before_predicate)
        self.is_thing, self.may_be_thing = as_thing >= LEAST_AS_THING, as_thing >= LEAST_AS_THING / 2

        # What is reviewed, such as "dress" or "hotel".
        self.is_subject = (pointed_at > LEAST_AS_SUBJECT) & (pointed_at > LEAST_POINTED_AT * with_article)
        self.is_subject &= self.is_thing & (pointed_at * self.uses > MOST_POINTINGS_BY_CHANCE)

        is_plainly_thing = (with_article >= LEAST_AS_THING) & (with_predicate >= LEAST_BEFORE_PREDICATE)
        is_stop_word = among(stop_words(languages)) & ~(self.is_thing & is_plainly_thing) & ~self.is_quality
        dates = [form for forms in cues.months + cues.weekdays + cues.numbers for form in forms]
        self.is_vague = among([*cues.vague, *dates]) | np.array(
            [forms[0].endswith("'s") for forms in self.forms]
        )
        is_idle = (self.is_vague | among(self.sample.names.proper)) & ~(self.is_fault | is_on_scale)
        # These may be part of a complaint, and the next of a theme.
        self.is_telling = self.is_content & ~self.is_verdict & ~is_idle
        self.is_topical = self.is_telling & ~is_stop_word & ~self.is_subject

    def _are_function_words(self) -> Bools:
        # They are among the commonest, which come first.
        spellings = [forms[0] for forms in self.forms[1:1000]]
        no_terms = np.zeros(0, int)
        vocabulary = Vocabulary(spellings, spellings, no_terms, no_terms, no_terms > 0)
        found = function_words(vocabulary, self.sample.languages)
        found, uses = (
            np.pad(found, (1, len(self) - 1 - len(found))),
            self.uses * (self.rate(self.row.is_content) > 0),
        )
        uses[0] = 0
        if self.are_faults_listed or uses[found].sum() > LEAST_SHARE_LISTED * uses.sum():
            return found
        return found | (np.cumsum(uses) < SHARE_OF_FUNCTION_WORDS * uses.sum())
