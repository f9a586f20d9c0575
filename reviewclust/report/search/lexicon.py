"""Every term with its figures, in columns that can be cut to fit a page."""

import base64
from collections.abc import Iterable
from itertools import compress
from typing import Any

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import bytes_of, strings
from reviewclust.model.rating_model import RatingModel
from reviewclust.text.stream import excluded_phrases

# Beyond the terms that have a weight, which are always worth their bytes, a page takes no more than this.
MOST_NEUTRAL_TERMS = 100_000
LEAST_NEUTRAL_PAIRS = 20_000  # for which passages make way


class TermTable:
    """Terms with a weight come first, then single words, then pairs; among each, the commonest."""

    def __init__(self, model: RatingModel, stems: dict[str, str], baseline_groups: dict[str, Ints]) -> None:
        """`stems` are by spelling. `baseline_groups` are further columns by term."""
        vocabulary, self.n_weighted = model.vocabulary, int(model.is_scored.sum())
        self.model, self.words, self.spellings = model, vocabulary.words, vocabulary.spellings
        self.forms = {spelling: vocabulary.word_places[word] for spelling, word in stems.items()}
        # The vocabulary has its commonest terms first.
        rank = np.where(model.is_scored, 0, 1 + vocabulary.is_pair).astype(np.int8)
        order = np.argsort(rank, kind="stable")[: self.n_weighted + MOST_NEUTRAL_TERMS]
        self.first, self.second = vocabulary.first[order], vocabulary.second[order]
        columns = {"negated": vocabulary.negated, "origin": model.origins, **baseline_groups}
        if vocabulary.text_columns is not None:
            # In a bare text, words count in the column where most reviews hold them.
            ranked = np.argsort(-model.reviews, kind="stable")
            leaders = ranked[np.unique(vocabulary.wordings[ranked], return_index=True)[1]]
            columns["textColumn"] = vocabulary.text_columns
            columns["inBareText"] = np.bincount(leaders, minlength=len(ranked))
        columns["intensities"] = model.intensity.groups
        for place, task in enumerate(model.tasks):
            columns[f"groups{place}"] = task.groups
            columns[f"reviews{place}"] = task.trust.reviews
            columns[f"steadiness{place}"] = np.rint(100 * task.trust.sign_steadiness)
        self.columns = {name: column[order].astype(np.int32) for name, column in columns.items()}

        # A word takes room for itself, for its spelling if that is another, and for its forms.
        self._word_bytes = json_bytes(self.words)
        owners = list(self.forms.values())
        np.add.at(self._word_bytes, owners, json_bytes(self.forms) + self._word_bytes[owners])
        self._respelled = [word for word, text in enumerate(self.words) if text != self.spellings[word]]
        self._word_bytes[self._respelled] += json_bytes(self.spellings[word] for word in self._respelled) + 12

    def least_room(self) -> int:
        """What `packed` needs for the single words, the weighted terms, and the commonest other pairs."""
        count = min(len(self.first), self.n_weighted + len(self.words) + LEAST_NEUTRAL_PAIRS)
        return self._size(count) * 10 // 9 + 10

    def packed(self, room: int) -> dict[str, Any]:
        """As JSON of at most `room` bytes, with as many terms as that allows. A tenth is for excluded phrases."""
        phrases = excluded_phrases(self.model.text)
        sizes = np.cumsum(json_bytes('"'.join(words) for _, words in phrases) + 12)
        excluded = phrases[: np.searchsorted(sizes, room // 10)]
        count = len(self.first)
        while count and self._size(count) > room - room // 10:
            count = count * 19 // 20
        used = self._used_words(count)
        places = np.append(np.cumsum(used), 0)  # counted from 1, which leaves 0 for no word
        columns = self.columns | {"first": places[self.first], "second": places[self.second]}
        return {
            "words": list(compress(self.words, used.tolist())),
            "spellings": {int(places[word]): self.spellings[word] for word in self._respelled if used[word]},
            "forms": {form: self.words[word] for form, word in self.forms.items() if used[word]},
            "excluded": excluded,
            "columns": {name: _encode(column[:count]) for name, column in columns.items()},
            "termsLeftOut": len(self.model.vocabulary) - count,
            "weightedLeftOut": max(self.n_weighted - count, 0),
            "excludedLeftOut": len(phrases) - len(excluded),
        }

    def _size(self, count: int) -> int:
        widths = sum(_narrowest(column[:count]).itemsize for column in self.columns.values())
        widths += 2 * _narrowest(np.array([len(self.words)])).itemsize
        keys = 40 * (len(self.columns) + 10)
        return count * widths * 4 // 3 + int(self._word_bytes[self._used_words(count)].sum()) + keys

    def _used_words(self, count: int) -> Bools:
        used = np.zeros(len(self.words) + 1, bool)  # the last entry answers for a single word's second, -1
        used[self.first[:count]] = used[self.second[:count]] = True
        return used[:-1]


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
