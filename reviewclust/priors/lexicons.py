"""Weights that others have given to terms: the starter lexicon, an earlier model, or the user's own list."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.errors import InputError
from reviewclust.model.format import is_model_file, load_model, model_file
from reviewclust.model.rating_model import RatingModel
from reviewclust.tables import read_lines
from reviewclust.text.languages import starter_lexicon
from reviewclust.text.settings import TextSettings
from reviewclust.text.splitting import tokenise
from reviewclust.text.stream import NEGATION_PREFIX, word_of, words_of
from reviewclust.text.vocabulary import NO_WORD, Vocabulary

# Whether a term is negated, the spellings of its words, and its weight.
Entry = tuple[bool, Sequence[str], float]


@dataclass(frozen=True)
class Lexicon:
    vocabulary: Vocabulary
    weights: Floats

    @classmethod
    def of(cls, entries: Iterable[Entry], settings: TextSettings) -> Lexicon:
        """Terms that these settings cannot form are left out, and those that they merge are averaged."""
        banned = {tuple(words_of(phrase, settings)) for phrase in settings.exclude}
        places: dict[str, int] = {}
        spellings: dict[str, str] = {}
        weights: dict[tuple[int, int, bool], list[float]] = {}
        for negated, spelled, weight in entries:
            words = tuple(word_of(spelling, settings.stem) for spelling in spelled)
            if not 0 < len(words) <= 1 + settings.pairs or (negated and not settings.negation):
                continue
            if banned and banned & {words, words[:1], words[1:]}:
                continue
            first, *second = (places.setdefault(word, len(places)) for word in words)
            spellings.update(zip(words, spelled, strict=True))
            weights.setdefault((first, second[0] if second else NO_WORD, negated), []).append(weight)
        firsts, seconds, negations = np.array(list(weights), np.int32).reshape(-1, 3).T
        vocabulary = Vocabulary(
            list(places),
            [spellings[word] for word in places],
            firsts,
            seconds,
            negations == 1,
            bool(settings.stem),
        )
        return cls(vocabulary, np.array([sum(each) / len(each) for each in weights.values()]))

    def weights_for(self, vocabulary: Vocabulary) -> Floats:
        """By term of another vocabulary, with 0 for those that this lacks."""
        places: Ints = self.vocabulary.find(vocabulary)
        return np.append(self.weights, 0)[places]


def starter_entries(language: str) -> list[Entry]:
    """Each polar word, plain and negated. How far each kind counts, and which way, is left to the ratings."""
    polarities = starter_lexicon().get(language, {}).get("polarities", {})
    # The labelling model is mildly wrong about many words, and seldom strongly so.
    return [
        (negated, [word], polarity * abs(polarity))
        for negated in (False, True)
        for word, polarity in polarities.items()
    ]


def read_entries(path: Path) -> list[Entry]:
    """From a saved model, or from lines of a term, a tab and a weight."""
    if path.is_dir() or is_model_file(model_file(path)):
        return model_entries(load_model(path))
    entries = []
    for number, line in enumerate(read_lines(path)):
        term, weight, *_ = *line.split("\t"), ""
        try:
            entries.append(_entry(term.strip(), float(weight.replace(",", ".").replace("−", "-"))))
        except ValueError:
            if number > 0:  # the first line may be a header
                raise InputError(
                    f"`prior` takes a model, or lines of a term, a tab and a number, but {path} has {line[:60]!r}."
                ) from None
    if not entries:
        raise InputError(
            f"`prior` takes a model, or lines of a term, a tab and a number, but {path} has none."
        )
    return entries


def model_entries(model: RatingModel) -> list[Entry]:
    """The weighted terms, averaged over the tasks."""
    vocabulary, weights = model.vocabulary, np.mean([task.weights for task in model.tasks], axis=0)
    return [
        (
            bool(vocabulary.negated[term]),
            [
                vocabulary.spellings[word]
                for word in (vocabulary.first[term], vocabulary.second[term])
                if word >= 0
            ],
            float(weights[term]),
        )
        for term in np.flatnonzero(weights)
    ]


def _entry(term: str, weight: float) -> Entry:
    if not math.isfinite(weight):
        raise ValueError("not a weight")
    return term.startswith(NEGATION_PREFIX), tokenise(term.removeprefix(NEGATION_PREFIX)), weight
