"""Cut passages out of reviews, and mask them. All that a report quotes passes through here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import JOINT, MASK, strings
from reviewclust.insights.sample import Sample
from reviewclust.text.cleaning import cleaned_within_words
from reviewclust.text.roles import Role
from reviewclust.text.splitting import locate_tokens
from reviewclust.text.tokens import spell

MOST_CHARACTERS = 400


@dataclass(frozen=True)
class Passage:
    text: str
    rating: float  # of the review that it comes from
    column: int  # of text
    marked: list[str]  # the phrases to mark, each as its tokens' spellings with spaces between


class Quoter:
    """A stretch of a sample's tokens goes from `first` up to `end`, within one review."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.stream = sample, sample.matches.stream
        is_name = sample.names.find(sample.matches)
        self._names = np.flatnonzero(is_name)
        self._masked = np.flatnonzero(is_name | (self.stream.roles == Role.BREAK))

    @cached_property
    def opens_sentence(self) -> Bools:
        """By token, and for one past the last. Unlike in the clause table, "but" opens none."""
        tokens, roles = self.stream.tokens, self.stream.roles
        opens = np.append(False, roles == Role.FULL_STOP)
        joints = np.flatnonzero(tokens.apply(JOINT.__eq__))
        opens[joints] = opens[joints + 1] = True
        opens[tokens.starts] = opens[tokens.line_starts] = True
        return opens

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
        rows = self.rows_of(first)
        texts = cleaned_within_words(self.stream.tokens.cut_out(first, end)).to_pylist()
        # Names are found in the whole review: a passage may begin after the "Mr." that gives one away.
        bounds, names = np.searchsorted(self._names, self.stream.tokens.starts), self.spellings(self._names)
        for place in np.flatnonzero(bounds[rows] < bounds[rows + 1]).tolist():
            texts[place] = _without(texts[place], set(names[bounds[rows[place]] : bounds[rows[place] + 1]]))
        edges = zip(self.opens_sentence[first].tolist(), self.opens_sentence[end].tolist(), strict=True)
        return [_tidied(text, *edge, most) for text, edge in zip(texts, edges, strict=True)]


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
