"""Tell the things that reviews talk about from qualities, verdicts and idle words, by their neighbours."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools
from reviewclust.insights.themes.common_words import CommonWords
from reviewclust.text.languages import Cues, function_words, stop_words
from reviewclust.text.vocabulary import Vocabulary

# Shares of a word's uses.
LEAST_AS_THING, LEAST_AS_QUALITY, LEAST_AS_SUBJECT = 0.2, 0.08, 0.05
# Stop lists hold "room", "length" and "bill". Such a word must show itself a thing more plainly.
NEARLY_ALWAYS, LEAST_BEFORE_PREDICATE = 0.8, 0.08
# What is being reviewed is "this hotel" at least this often for each "the hotel".
LEAST_POINTED_AT, MOST_POINTINGS_BY_CHANCE = 0.18, 3.5


@dataclass(frozen=True)
class WordKinds:
    """Arrays are by word."""

    is_telling: Bools  # false for marks and function words
    is_topical: Bools  # false also for verdicts, idle words, names, and what is reviewed: "dress", "hotel"
    is_thing: Bools  # of the topical words, those such as "fabric", but not "itchy" or "shrank"
    is_quality: Bools
    may_name: Bools  # topical, and a thing at least now and then

    @classmethod
    def of(cls, common: CommonWords, cues: Cues, languages: list[str], proper_names: set[str]) -> WordKinds:
        def among(words: tuple[str, ...]) -> Bools:
            return common.among(words, any_form=True)

        articles, pointers, degrees = among(cues.articles), among(cues.pointers), among(cues.degrees)
        is_telling = common.is_content & ~(_are_function_words(common, languages) | articles | pointers)
        is_verdict = among(cues.verdicts)
        is_quality = is_telling & (is_verdict | (common.rate(common.follows(degrees)) > LEAST_AS_QUALITY))

        after_article = common.follows(articles)
        before_predicate = common.follows(among(cues.predicates), -1)
        with_article, with_predicate = common.rate(after_article), common.rate(before_predicate)
        pointed_at = common.rate(common.follows(pointers))
        may_be_thing = is_telling & ~is_quality
        seems_thing = may_be_thing & (with_article + with_predicate + pointed_at >= LEAST_AS_THING)
        # "The usual size" and "great service" end in a thing, which "the main course" does not begin with.
        after_adjective = np.roll(after_article, 1) & common.follows(is_telling & ~seems_thing)
        ends_phrase = after_article | after_adjective | common.follows(is_quality)
        ends_phrase &= ~common.follows(seems_thing, -1)
        as_thing = may_be_thing * common.rate(ends_phrase | before_predicate)
        is_thing = as_thing >= LEAST_AS_THING

        is_plainly_thing = (with_article >= NEARLY_ALWAYS) | (
            (with_article >= LEAST_AS_THING) & (with_predicate >= LEAST_BEFORE_PREDICATE)
        )
        is_idle = common.among(stop_words(languages)) & ~(is_thing & is_plainly_thing) & ~is_quality
        is_subject = (pointed_at > LEAST_AS_SUBJECT) & (pointed_at > LEAST_POINTED_AT * with_article)
        is_subject &= pointed_at * common.uses > MOST_POINTINGS_BY_CHANCE
        is_possessive = np.array([bool(forms) and forms[0].endswith("'s") for forms in common.forms])
        is_other = degrees | is_possessive | among(cues.vague) | common.among(proper_names)
        is_topical = is_telling & ~(is_verdict | is_idle | is_subject | is_other)
        may_name = is_topical & (as_thing >= LEAST_AS_THING / 2)
        return cls(is_telling, is_topical, is_topical & is_thing, is_quality, may_name)


def _are_function_words(common: CommonWords, languages: list[str]) -> Bools:
    # They are among the commonest, which come first.
    spellings = [forms[0] for forms in common.forms[1:1000]]
    no_terms = np.zeros(0, int)
    found = function_words(Vocabulary(spellings, spellings, no_terms, no_terms, no_terms > 0), languages)
    return np.pad(found, (1, len(common.forms) - 1 - len(found)))
