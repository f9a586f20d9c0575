"""How terms are put to a reader: one by one, and as the short lists that stand for a synonym set or a group."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import strings, to_numpy
from reviewclust.model.findings import Synonyms, SynonymSet
from reviewclust.model.lexicon import Group
from reviewclust.model.rating_model import NEUTRAL_GROUP, RatingModel, Task
from reviewclust.text.roles import Role
from reviewclust.text.tokens import is_unspaced

NEGATED = "not… "
CANDIDATES_A_PLACE = 4  # some terms only repeat others, so a list looks at more than it has room for


@dataclass(frozen=True)
class Wording:
    term: int  # for a whole word of several terms, the one that stands for it
    text: str
    negated: bool  # the text stands shortly after some negator
    column: str  # the text column in which it counts; empty if in all
    reviews: int | None  # that hold these very words; None if they were not counted
    steady: bool
    effect: float | None = None  # of a whole word with all its terms, where that is not its group's

    def __str__(self) -> str:
        return NEGATED * self.negated + self.text + (f" [{self.column}]" if self.column else "")


class Wordings:
    """Of one task's terms."""

    def __init__(self, model: RatingModel, task: Task, synonyms: Synonyms) -> None:
        self.model, self.task, self.synonyms = model, task, synonyms
        self._phrases = {phrase.term: phrase for phrase in synonyms.phrases}

    def of_term(self, term: int) -> Wording:
        """The term's usual phrase, or else its own words. No two weighted terms read alike."""
        vocabulary, phrase = self.model.vocabulary, self._phrases.get(term)
        steady = bool(self.task.groups[term] == NEUTRAL_GROUP or self.task.is_steady[term])
        column = self._column(term)
        if phrase and self._owners[term] == term:
            return Wording(term, phrase.text, False, column, phrase.reviews, steady)
        reviews = int(self.task.trust.reviews[term])
        return Wording(
            term, vocabulary.text_of(term), bool(vocabulary.negated[term]), column, reviews, steady
        )

    def of_member(self, term: int) -> Wording:
        """In a set, the words matter and not the term. So a phrase that is another term's stands as that one."""
        own, phrase = self.of_term(term), self._phrases.get(term)
        if phrase is None or self.task.weights[self._owners[term]] * self.task.weights[term] < 0:
            return own
        other = self.of_term(self._owners[term])
        reviews = other.reviews if phrase.reviews is None else phrase.reviews
        return replace(own, term=other.term, text=phrase.text, negated=False, reviews=reviews)

    def of_set(self, found: SynonymSet, count: int) -> list[Wording]:
        """Its name, and then other members. Of a steady set, only the steady ones."""
        terms = [term for term in found.terms if self.task.is_steady[term] or not found.steady]
        return self._distinct(map(self.of_member, self._held(terms)), count) or [
            self.of_member(found.terms[0])
        ]

    def name(self, terms: list[int]) -> str:
        """Of a set. It tells of a text column only if all the terms count there."""
        first = self.of_member(terms[0])
        return str(first if len(set(map(self._column, terms))) == 1 else replace(first, column=""))

    def of_group(self, group: Group, count: int) -> list[Wording]:
        """Its leading terms. Where terms are syllables, whole words stand in their place."""
        members, vocabulary = group.members, self.model.vocabulary
        if group.number == NEUTRAL_GROUP:
            # Evidence of an effect is no way to choose examples of having none, so these are the commonest words.
            is_word = (vocabulary.is_pair == vocabulary.is_unspaced)[members]
            members = np.sort(members[is_word] if is_word.any() else members)
        if not self.synonyms.words:
            return self.leading(members, count)
        words = self._words_by_group.get(group.number, [])
        others = self._distinct(self._of_first(members[self._is_spelled_out[members]], count), count)
        merged = heapq.merge(
            words, others, key=lambda each: (not each.steady, -self.task.trust.reviews[each.term])
        )
        return list(islice(merged, count))

    def leading(self, ranked: Ints | Sequence[int], count: int) -> list[Wording]:
        """The first terms that the task's reviews hold and that add something to the list."""
        wordings = self._of_first(ranked, count)
        return self._distinct(wordings, count) or wordings[:count]

    def _column(self, term: int) -> str:
        columns = self.model.vocabulary.text_columns
        return "" if columns is None else self.model.text.columns[columns[term]]

    def _of_first(self, ranked: Ints | Sequence[int], count: int) -> list[Wording]:
        return list(map(self.of_term, self._held(ranked)[: CANDIDATES_A_PLACE * count]))

    def _held(self, terms: Ints | Sequence[int]) -> list[int]:
        terms = np.asarray(terms, np.int64)
        return terms[self.task.trust.reviews[terms] > 0].tolist()

    def _distinct(self, wordings: Iterable[Wording], count: int) -> list[Wording]:
        listed: list[Wording] = []
        for each in wordings:
            if len(listed) == count:
                break
            shows_mark = self._holds_mark[each.term] and each.text == self.model.vocabulary.text_of(each.term)
            if not shows_mark and not any(self._repeats(each, earlier) for earlier in listed):
                listed.append(each)
        return listed

    def _repeats(self, later: Wording, earlier: Wording) -> bool:
        """As "very flattering" repeats "flattering", and 圾 repeats 垃圾."""
        if earlier.term == later.term or (earlier.term in self._singles_within[later.term]):
            return True
        if later.negated != earlier.negated:
            return False
        if is_unspaced(later.text):
            return later.text in earlier.text or (len(earlier.text) > 1 and earlier.text in later.text)
        return f" {earlier.text} " in f" {later.text} "

    @cached_property
    def _owners(self) -> dict[int, int]:
        """For each term with a phrase: the term that has those very words, or else the first with that phrase."""
        vocabulary, labels = self.model.vocabulary, self.model.vocabulary.labels
        texts = strings([phrase.text for phrase in self._phrases.values()]).cast(labels.type)
        # A pair without a weight is in no list, so its words are free.
        is_twin = to_numpy(pc.is_in(labels, texts)) & ((self.task.weights != 0) | ~vocabulary.is_pair)
        taken = {
            (vocabulary.text_of(term), self._column(term)): term for term in np.flatnonzero(is_twin).tolist()
        }
        return {
            term: taken.setdefault((phrase.text, self._column(term)), term)
            for term, phrase in self._phrases.items()
        }

    @cached_property
    def _words_by_group(self) -> dict[int, list[Wording]]:
        """Each whole word goes to the group whose weight is nearest to that of its terms together."""
        task, words = self.task, self.synonyms.words
        weights = np.array([task.weights[word.terms].sum() for word in words])
        effects = self.model.effects(replace(task, levels=weights))
        levels = np.append(0, task.levels)  # by group number
        by_group: dict[int, list[Wording]] = {}
        for word, weight, effect in zip(words, weights, effects.tolist(), strict=True):
            gaps = np.where(np.sign(levels) == np.sign(weight), np.abs(levels - weight), np.inf)
            number = int(gaps.argmin())
            bears_out = task.is_steady[word.terms] & (task.weights[word.terms] * weight > 0)
            steady, first = number == NEUTRAL_GROUP or bool(bears_out.any()), word.terms[0]
            wording = Wording(
                first, word.text, False, self._column(first), None, steady, effect if number else None
            )
            by_group.setdefault(number, []).append(wording)
        return {number: sorted(each, key=lambda word: not word.steady) for number, each in by_group.items()}

    @cached_property
    def _is_spelled_out(self) -> Bools:
        """By term: whether it is made of whole words, with no syllable, lone letter or number."""
        vocabulary = self.model.vocabulary
        is_whole = [
            len(word) > 1 and not (is_unspaced(word) or word[0].isdigit()) for word in vocabulary.words
        ]
        return vocabulary.all_words(np.array(is_whole, bool))

    @cached_property
    def _holds_mark(self) -> Bools:
        return ~self.model.vocabulary.all_words(self.model.vocabulary.roles < Role.PAUSE)

    @cached_property
    def _singles_within(self) -> Ints:
        return self.model.vocabulary.singles_within()
