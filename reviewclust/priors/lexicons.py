"""Weights that others have given to terms: the starter lexicon, an earlier model, or the user's own list."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.errors import InputError
from reviewclust.model.fingerprints import Fingerprints
from reviewclust.model.format import is_model_file, load_model, model_file
from reviewclust.model.rating_model import RatingModel
from reviewclust.tables import read_lines
from reviewclust.text.key_table import pair_keys
from reviewclust.text.languages import starter_lexicon
from reviewclust.text.roles import Role, role_of
from reviewclust.text.settings import TextSettings
from reviewclust.text.splitting import tokenise
from reviewclust.text.stream import NEGATION_PREFIX, excluded_phrases, word_finder
from reviewclust.text.tokens import PUNCTUATION
from reviewclust.text.vocabulary import NO_WORD, Vocabulary

# By Zipf's law, about this share of reviews, over its rank, hold a word of the starter lexicon.
ZIPF_SHARE, ZIPF_OFFSET = 0.3, 20
SHARE_OF_USES_NEGATED = 0.07
UNKNOWN_SHARE = 3e-4

Phrase = tuple[bool, tuple[str, ...]]  # whether it is negated, and its words


class Entry(NamedTuple):
    negated: bool
    spellings: Sequence[str]
    weight: float
    share: float  # of reviews that may be expected to hold the term
    column: str = ""  # the text column in which it has this weight; blank for any


@dataclass(frozen=True)
class UserPrior:
    """An earlier model or a lexicon, as the user gave it."""

    entries: list[Entry]
    learned_from: Fingerprints = field(default_factory=Fingerprints)
    borrowed: bool = False  # from the starter lexicon
    may_hold_names: bool = False  # as the models of formats 1 and 2 do, which also lack fingerprints

    @classmethod
    def of(cls, model: RatingModel) -> UserPrior:
        rows = model.learned_from
        return cls(_model_entries(model), rows, model.credit is not None, may_hold_names=not rows.complete)

    @classmethod
    def read(cls, path: Path) -> UserPrior:
        if path.is_dir() or is_model_file(model_file(path)):
            return cls.of(load_model(path)[0])
        return cls(_read_entries(path))

    def by_column(self, settings: TextSettings) -> list[TermWeights]:
        """For each text column, or for the one text. A column that the prior lacks gets the mean of its others."""
        names = settings.columns or [None]
        own = ([entry for entry in self.entries if entry.column == name] for name in names)
        return [TermWeights.of(entries or self.entries, settings) for entries in own]


@dataclass(frozen=True)
class TermWeights:
    vocabulary: Vocabulary
    weights: Floats
    shares: Floats

    @classmethod
    def of(cls, entries: Iterable[Entry], settings: TextSettings) -> TermWeights:
        """Terms that these settings cannot form are left out, and those that they merge are averaged by use."""
        banned = _banned(settings)
        places: dict[str, int] = {}
        spellings: dict[str, str] = {}
        rows = []
        for entry in entries:
            words = tuple(word_finder(settings.stem)(spelling) for spelling in entry.spellings)
            if not 0 < len(words) <= 1 + settings.pairs or (entry.negated and not settings.negation):
                continue
            if banned and banned & _parts(entry, words):
                continue
            first, *second = (places.setdefault(word, len(places)) for word in words)
            spellings.update(zip(words, entry.spellings, strict=True))
            rows.append((first, second[0] if second else NO_WORD, entry.negated, entry.weight, entry.share))
        table = np.array(rows, float).reshape(-1, 5).T
        (firsts, seconds, negated), (weights, shares) = table[:3].astype(np.int32), table[3:]
        keys = pair_keys(2 * firsts + negated, seconds + 1)
        _, kept, terms = np.unique(keys, return_index=True, return_inverse=True)
        structure = firsts[kept], seconds[kept], negated[kept] == 1
        vocabulary = Vocabulary(list(spellings), list(spellings.values()), *structure, bool(settings.stem))
        totals = np.bincount(terms, shares).astype(float)
        return cls(vocabulary, np.bincount(terms, weights * (shares / totals[terms])).astype(float), totals)

    def aligned(self, vocabulary: Vocabulary) -> TermWeights:
        """Over another vocabulary, with 0 for the terms that this lacks."""
        places = self.vocabulary.find(vocabulary)
        return TermWeights(vocabulary, np.append(self.weights, 0)[places], np.append(self.shares, 0)[places])


def _banned(settings: TextSettings) -> set[Phrase]:
    """What the settings leave uncounted. A phrase without NEGATION_PREFIX is banned either way."""
    marks = [] if settings.punctuation else [(False, [mark]) for mark in PUNCTUATION]
    return {
        (negated, tuple(words))
        for only_negated, words in excluded_phrases(settings) + marks
        for negated in (True, only_negated)
    }


def _parts(entry: Entry, words: tuple[str, ...]) -> set[Phrase]:
    """The term, and each word of a pair. The second is negated if the first is, or is itself a negator."""
    if len(words) == 1:
        return {(entry.negated, words)}
    second_negated = entry.negated or role_of(entry.spellings[0]) == Role.NEGATOR
    return {(entry.negated, words), (entry.negated, words[:1]), (second_negated, words[1:])}


def starter_entries(language: str) -> list[Entry]:
    """Each polar word, plain and negated. How far each kind counts, and which way, is left to the ratings."""
    polarities = starter_lexicon().get(language, {}).get("polarities", {})
    # The labelling model is mildly wrong about many words, and seldom strongly so. Commoner words come first.
    return [
        Entry(negated, [word], polarity * abs(polarity), part * ZIPF_SHARE / (rank + ZIPF_OFFSET))
        for negated, part in ((False, 1), (True, SHARE_OF_USES_NEGATED))
        for rank, (word, polarity) in enumerate(polarities.items())
    ]


def _read_entries(path: Path) -> list[Entry]:
    """From lines of a term, a tab and a weight."""
    entries, takes = [], "`prior` takes a model, or lines of a term, a tab and a number"
    for number, line in enumerate(read_lines(path)):
        term, figure, column, *_ = *map(str.strip, line.split("\t")), "", ""
        try:
            weight = float(figure.replace(",", ".").replace("−", "-"))
        except ValueError:
            weight = math.nan
        if math.isfinite(weight):
            spellings = tokenise(term.removeprefix(NEGATION_PREFIX))
            entries.append(Entry(term.startswith(NEGATION_PREFIX), spellings, weight, UNKNOWN_SHARE, column))
        elif number > 0:  # the first line may be a header
            raise InputError(f"{takes}, but {path} has {line[:60]!r}.")
    if not entries:
        raise InputError(f"{takes}, but {path} has none.")
    return entries


def _model_entries(model: RatingModel) -> list[Entry]:
    """The weighted terms, averaged over the tasks."""
    vocabulary, weights = model.vocabulary, np.mean([task.weights for task in model.tasks], axis=0)
    n_reviews = max(sum(task.n_reviews or 0 for task in model.tasks), model.reviews.max(), 1)
    shares, columns = np.maximum(model.reviews, 0.1) / n_reviews, model.column_names.to_pylist()
    entries = []
    for term in np.flatnonzero(weights):
        words = vocabulary.first[term], vocabulary.second[term]
        spellings = [vocabulary.spellings[word] for word in words if word != NO_WORD]
        negated = bool(vocabulary.negated[term])
        entries.append(Entry(negated, spellings, float(weights[term]), float(shares[term]), columns[term]))
    return entries
