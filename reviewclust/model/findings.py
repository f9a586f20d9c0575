"""What training read from a fitted model and its corpus. None of it changes a prediction."""

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Ints
from reviewclust.model.themes import Theme


@dataclass(frozen=True)
class SynonymSet:
    """Terms of one sign that mean the same for a task. A term with no synonym may form a set alone."""

    name: str
    terms: list[int]  # places in the vocabulary, the most telling first
    reviews: int  # that hold any of the terms
    effect: float  # rating points that one use adds to a typical review, averaged over the uses
    steady: bool  # whether it is sure enough to stand in a headline


@dataclass(frozen=True)
class Phrase:
    """A term's commonest context, for a term that makes no sense alone: "wanted to love" for "to love"."""

    term: int
    text: str


@dataclass(frozen=True)
class Synonyms:
    """Of one task."""

    sets: list[SynonymSet]  # the most telling first
    phrases: list[Phrase]

    def set_of_terms(self, n_terms: int) -> Ints:
        """By term: its place in `sets`, or -1."""
        places = np.full(n_terms, -1, np.int32)
        for number, each in enumerate(self.sets):
            places[each.terms] = number
        return places


@dataclass(frozen=True)
class Findings:
    """They are made after the model, and saved beside it."""

    synonyms: list[Synonyms]  # by task
    themes: list[Theme]
