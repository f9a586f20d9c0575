"""Cut passages out of reviews, and mask them. All that a report quotes passes through here."""

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import JOINT, MASK, strings
from reviewclust.insights.sample import Sample
from reviewclust.text.cleaning import cleaned_within_words
from reviewclust.text.roles import Role
from reviewclust.text.splitting import locate_tokens
from reviewclust.text.tokens import spell

MOST_CHARACTERS = 400


class Quoter:
    """A stretch of a sample's tokens goes from `first` up to `end`, within one review."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.stream = sample, sample.stream
        names = np.flatnonzero(sample.names.find(sample.matches))
        breaks = np.flatnonzero(self.stream.roles == Role.BREAK)
        self._masked = np.sort(np.append(names, breaks))
        # Names are found in the whole review: a passage may begin after the "Mr." that gives one away.
        self._names: dict[int, set[str]] = {}
        for row, name in zip(self.rows_of(names).tolist(), self.spellings(names), strict=True):
            self._names.setdefault(row, set()).add(name)
        # By token, and for one past the last. Unlike in the clause table, "but" opens no sentence.
        self.opens_sentence = np.append(False, self.stream.roles == Role.FULL_STOP)
        joints = breaks[[spelling == JOINT for spelling in self.spellings(breaks)]]
        for tokens in (joints, joints + 1, self.stream.tokens.starts, self.stream.tokens.line_starts):
            self.opens_sentence[tokens] = True

    def rows_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.stream.tokens.starts, tokens, side="right") - 1

    def holds_mask(self, first: Ints, end: Ints) -> Bools:
        return np.searchsorted(self._masked, first) < np.searchsorted(self._masked, end)

    def spellings(self, tokens: Ints | slice) -> list[str]:
        return list(map(self.stream.tokens.spellings.__getitem__, self.stream.tokens.ids[tokens].tolist()))

    def quote(self, first: Ints, end: Ints, most: int = MOST_CHARACTERS) -> list[str]:
        """With an ellipsis wherever a sentence is cut."""
        if len(first) == 0:
            return []
        texts = cleaned_within_words(self.stream.tokens.cut_out(first, end)).to_pylist()
        for place, row in enumerate(self.rows_of(first).tolist()):
            if row in self._names:
                texts[place] = _without(texts[place], self._names[row])
        edges = zip(self.opens_sentence[first].tolist(), self.opens_sentence[end].tolist(), strict=True)
        return [_tidied(text, *edge, most) for text, edge in zip(texts, edges, strict=True)]

    def opening(self, row: int, most: int) -> list[str]:
        """Of each of a review's text columns; of `most` characters together."""
        start, end = self.stream.tokens.starts[row : row + 2]
        columns, n_columns = self.stream.columns()[start:end], self.stream.n_columns
        cells = [start + np.flatnonzero(columns == column) for column in range(n_columns)]
        return [self.quote(own[:1], own[-1:] + 1, most // n_columns)[0] if len(own) else "" for own in cells]


def _without(text: str, names: set[str]) -> str:
    if not any(map(spell(f" {text}").__contains__, names)):
        return text
    (text,), spans = locate_tokens(strings([text]))
    for start, end in reversed(spans.tolist()):
        if spell(text[start:end]) in names:
            text = text[:start] + MASK + text[end:]
    return text


def _tidied(text: str, opens: bool, closes: bool, most: int) -> str:
    text = " ".join(text.split()).lstrip(".,;)!? ")
    if not closes or len(text) > most:
        text = text[:most].rstrip(",; ") + "…"
    return text if opens else "…" + text
