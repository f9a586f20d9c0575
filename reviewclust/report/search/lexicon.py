"""Every term with its figures, in columns that can be cut to fit a page."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.arrow import bytes_of, strings
from reviewclust.model.rating_model import RatingModel
from reviewclust.text.stream import excluded_phrases

# Beyond the terms that have a weight, which are always worth their bytes, a page takes no more than this.
MOST_NEUTRAL_TERMS = 100_000
LEAST_NEUTRAL_PAIRS = 20_000  # for which passages make way


@dataclass(frozen=True)
class TermTable:
    """Terms with a weight come first, then single words, then pairs; among each, the commonest."""

    words: list[str]
    spellings: list[str]
    forms: dict[str, int]  # with stems: the place among `words` of each other spelling that was seen
    excluded: list[tuple[bool, list[str]]]  # phrases, and whether only their negated uses are left out
    first: Ints
    second: Ints  # -1 for a single word
    columns: dict[str, Ints]  # by term, each figure that the script shows
    n_terms: int  # in the model
    n_weighted: int

    def least_room(self) -> int:
        """What `packed` needs for the single words, the weighted terms, and the commonest other pairs."""
        count = min(len(self.first), self.n_weighted + len(self.words) + LEAST_NEUTRAL_PAIRS)
        return self._size(count) * 10 // 9 + 10

    def packed(self, room: int) -> dict[str, Any]:
        """As JSON of at most `room` bytes, with as many terms as that allows."""
        excluded = self._excluded_within(room // 10)
        count = len(self.first)
        while count and self._size(count) > room - room // 10:
            count = count * 19 // 20
        used = self._used_words(count)
        places = np.append(np.cumsum(used), 0)  # counted from 1, which leaves 0 for no word
        kept = np.flatnonzero(used).tolist()
        columns = {name: column[:count] for name, column in self.columns.items()}
        columns |= {"first": places[self.first[:count]], "second": places[self.second[:count]]}
        return {
            "words": [self.words[word] for word in kept],
            "spellings": {
                place: self.spellings[word]
                for place, word in enumerate(kept, 1)
                if self.spellings[word] != self.words[word]
            },
            "forms": {form: self.words[word] for form, word in self.forms.items() if used[word]},
            "excluded": excluded,
            "columns": {name: _encode(column) for name, column in columns.items()},
            "termsLeftOut": self.n_terms - count,
            "weightedLeftOut": max(self.n_weighted - count, 0),
            "excludedLeftOut": len(self.excluded) - len(excluded),
        }

    def _size(self, count: int) -> int:
        widths = sum(_narrowest(column[:count]).itemsize for column in self.columns.values())
        widths += 2 * _narrowest(np.array([len(self.words)])).itemsize
        keys = 40 * (len(self.columns) + 10)
        return count * widths * 4 // 3 + int(self._word_bytes[self._used_words(count)].sum()) + keys

    def _used_words(self, count: int) -> np.ndarray:
        used = np.zeros(len(self.words) + 1, bool)
        used[self.first[:count]] = used[self.second[:count]] = True
        return used[:-1]

    @cached_property
    def _word_bytes(self) -> Ints:
        sizes = json_bytes(self.words)
        is_spelled = np.fromiter(map(str.__ne__, self.words, self.spellings), bool)
        owners = np.fromiter(self.forms.values(), int)
        forms = np.bincount(owners, json_bytes(self.forms) + sizes[owners], len(sizes)).astype(int)
        return sizes + is_spelled * (json_bytes(self.spellings) + 12) + forms

    def _excluded_within(self, room: int) -> list[tuple[bool, list[str]]]:
        sizes = np.cumsum(json_bytes('"'.join(words) for _, words in self.excluded) + 12)
        return self.excluded[: np.searchsorted(sizes, room)]


def term_table(model: RatingModel, stems: dict[str, str], baseline_groups: dict[str, Ints]) -> TermTable:
    """`baseline_groups` are further columns by term, under the names by which the page links to them."""
    vocabulary, n_weighted = model.vocabulary, int(model.is_scored.sum())
    # The vocabulary has its commonest terms first.
    rank = np.where(model.is_scored, 0, 1 + vocabulary.is_pair).astype(np.int8)
    order = np.argsort(rank, kind="stable")[: n_weighted + MOST_NEUTRAL_TERMS]
    columns = {"negated": vocabulary.negated, "origin": model.origins, **baseline_groups}
    if vocabulary.text_columns is not None:
        # In a bare text, words count in the column where most reviews hold them.
        ranked = np.argsort(-model.reviews, kind="stable")
        leaders = ranked[np.unique(vocabulary.wordings[ranked], return_index=True)[1]]
        columns |= {
            "textColumn": vocabulary.text_columns,
            "inBareText": np.bincount(leaders, minlength=len(ranked)),
        }
    columns["intensities"] = model.intensity.groups
    for place, task in enumerate(model.tasks):
        columns[f"groups{place}"] = task.groups
        columns[f"reviews{place}"] = task.trust.reviews
        columns[f"steadiness{place}"] = np.rint(100 * task.trust.sign_steadiness)
    places = vocabulary.word_places
    return TermTable(
        words=vocabulary.words,
        spellings=vocabulary.spellings,
        forms={spelling: places[word] for spelling, word in stems.items()},
        excluded=excluded_phrases(model.text),
        first=vocabulary.first[order],
        second=vocabulary.second[order],
        columns={name: column[order].astype(np.int32) for name, column in columns.items()},
        n_terms=len(vocabulary),
        n_weighted=n_weighted,
    )


def json_bytes(texts: Iterable[str]) -> Ints:
    """Of each, at most. Within a page, JSON spells these signs in six bytes."""
    codes, offsets = bytes_of(strings(list(texts)))
    escaped = np.flatnonzero(np.isin(codes, list(b"\"'<>&\\"), kind="table") | (codes < ord(" ")))
    return np.diff(offsets) + 5 * np.diff(np.searchsorted(escaped, offsets)) + len('"",')


def _narrowest(column: Ints) -> np.dtype:
    return np.min_scalar_type(int(column.max(initial=0))).newbyteorder("<")


def _encode(column: Ints) -> tuple[int, str]:
    """The bytes that each number takes, and the numbers in Base64."""
    kind = _narrowest(column)
    return kind.itemsize, base64.b64encode(column.astype(kind).tobytes()).decode()
