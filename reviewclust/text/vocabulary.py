"""Terms, by their structure: one word or two, negated or not, and perhaps in one text column."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import strings, to_arrow
from reviewclust.text.key_table import KeyTable, pair_keys
from reviewclust.text.roles import Role, role_of
from reviewclust.text.stream import NEGATION_PREFIX
from reviewclust.text.tokens import PUNCTUATION, is_unspaced, token_pattern

NO_WORD = -1


@dataclass(frozen=True)
class Vocabulary:
    """Term j is `words[first[j]]`, negated or not, and then `words[second[j]]` unless that is NO_WORD."""

    words: list[str]  # folded, and stemmed if `stemmed`: what a token is matched against
    spellings: list[str]  # each word as it was most often written
    first: Ints
    second: Ints
    negated: Bools
    stemmed: bool = False
    # By term, the text column in which it counts; the same words may then stand once for each.
    text_columns: Ints | None = None

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def word_places(self) -> dict[str, int]:
        """Each word's place. An upgraded model may hold a word in two spellings; the first then counts."""
        return dict(zip(reversed(self.words), range(len(self.words) - 1, -1, -1), strict=True))

    @cached_property
    def is_pair(self) -> Bools:
        return self.second != NO_WORD

    @cached_property
    def is_unspaced(self) -> Bools:
        """By term: whether it is wholly of a script without spaces, where a pair is about one word."""
        return self.all_words(np.array([is_unspaced(word) for word in self.words], bool))

    @cached_property
    def holds_word(self) -> Bools:
        """By term: false for punctuation alone, which reviews in any language share."""
        return ~self.all_words(np.array([word in PUNCTUATION for word in self.words], bool))

    @cached_property
    def roles(self) -> Ints:
        """By word."""
        return np.array([role_of(spelling) for spelling in self.spellings], int)

    def all_words(self, by_word: Bools) -> Bools:
        """By term: whether something is true of each of its words."""
        return by_word[self.first] & np.append(by_word, True)[self.second]

    def sum_by_word(self, by_term: Floats) -> Floats:
        """Over the terms that are the word alone, negated or not."""
        singles = ~self.is_pair
        return np.bincount(self.first[singles], by_term[singles], len(self.words)).astype(float)

    @cached_property
    def wordings(self) -> Ints:
        """By term, a number from 0 that it shares with the same words in other text columns."""
        return np.unique(self.term_keys, return_inverse=True)[1]

    @property
    def term_keys(self) -> Ints:
        """By term: `pair_keys` of its head, which is twice the first word's place plus 1 if negated, and its tail."""
        return pair_keys(2 * self.first + self.negated, self.second + 1)

    def in_each_column(self, n_columns: int) -> Vocabulary:
        """Each term once for every text column."""
        terms, columns = np.divmod(np.arange(len(self) * n_columns), n_columns)
        return replace(self.take(terms), text_columns=columns)

    def singles_like(self, words: Ints, negated: Bools) -> Ints:
        """For each term, given a word: the term that is that word alone in the same text column, or -1."""
        columns = np.zeros(len(self), int) if self.text_columns is None else self.text_columns
        singles = np.flatnonzero(~self.is_pair)
        places = np.full((len(self.words) + 1, 2, columns.max(initial=0) + 1), -1)
        places[self.first[singles], self.negated[singles].astype(int), columns[singles]] = singles
        return places[words, negated.astype(int), columns]

    def singles_within(self) -> Ints:
        """Terms × 2: for each word of a pair, the term that it is alone in that place, or -1."""
        # The second word is negated if the first is, or is itself a negator.
        second_negated = self.negated | (self.roles[self.first] == Role.NEGATOR)
        singles = self.singles_like(self.first, self.negated), self.singles_like(self.second, second_negated)
        return np.where(self.is_pair[:, None], np.column_stack(singles), -1)

    def find(self, other: Vocabulary) -> Ints:
        """For each term of another vocabulary, its place in this one, or -1. Text columns make no difference."""
        unknown = len(self.words)
        words = np.array([*(self.word_places.get(word, unknown) for word in other.words), NO_WORD], np.int64)
        table = KeyTable(self.term_keys, np.arange(len(self)))
        return table.find(pair_keys(2 * words[other.first] + other.negated, words[other.second] + 1))

    @cached_property
    def labels(self) -> pa.Array:
        """Each term as people write it, such as "NOT_very good"."""
        return self._join(self.spellings)

    @cached_property
    def names(self) -> pa.Array:
        """Each term as the tables name it: its label, or its stems if there are any."""
        return self._join(self.words) if self.stemmed else self.labels

    def labels_of(self, places: Ints | Sequence[int]) -> list[str]:
        return self.labels.take(to_arrow(np.asarray(places, np.int64))).to_pylist()

    def text_of(self, term: int) -> str:
        """The term's words as people write them, whether it is negated or not."""
        words = [self.spellings[word] for word in (self.first[term], self.second[term]) if word != NO_WORD]
        return ("" if all(map(is_unspaced, words)) else " ").join(words)

    def take(self, places: Ints) -> Vocabulary:
        """These terms, with only the words that they use."""
        first, second = self.first[places], self.second[places]
        used = np.zeros(len(self.words) + 1, bool)
        used[first] = used[second] = True
        kept = np.flatnonzero(used[:-1]).tolist()
        new_places = np.append(np.cumsum(used[:-1]) - 1, NO_WORD).astype(np.int32)
        return replace(
            self,
            words=[self.words[word] for word in kept],
            spellings=[self.spellings[word] for word in kept],
            first=new_places[first],
            second=new_places[second],
            negated=self.negated[places],
            text_columns=None if self.text_columns is None else self.text_columns[places],
        )

    def _join(self, words: list[str]) -> pa.Array:
        heads = strings([*words, *(NEGATION_PREFIX + word for word in words)])
        tails = strings(["", *words])
        spaces = strings(["", " "]).take(to_arrow((self.is_pair & ~self.is_unspaced).astype(np.int8)))
        return pc.binary_join_element_wise(
            heads.take(to_arrow(self.first + len(words) * self.negated)),
            tails.take(to_arrow(self.second + 1)),
            spaces,
        )


def parse_name(name: str) -> tuple[bool, list[str]]:
    """Whether a term that comes from outside as text is negated, and its words as they are written there."""
    text = name.removeprefix(NEGATION_PREFIX)
    is_one_run = " " not in text and is_unspaced(text)
    return text != name, token_pattern().findall(text) if is_one_run else text.split(" ")
