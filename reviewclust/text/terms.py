"""Form terms from a stream of words: stems, negated words and pairs, less what is excluded."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.text.negation import PREFIX, negated
from reviewclust.text.settings import TextSettings
from reviewclust.text.stemming import stem
from reviewclust.text.tokens import PUNCTUATION, is_unspaced, tokenise
from reviewclust.text.words import Words


@dataclass(frozen=True)
class Occurrences:
    """Every term in a stream of words, as an integer key: head × len(stems) + the last word's stem.

    A head is 2 × (1 + the stem of a pair's first word, or 0 for a single word), plus 1 if the term
    starts negated. Single words come first; `first` and `last` are the places of a term's words.
    """

    stems: list[str]
    keys: Ints
    first: Ints
    last: Ints
    n_single: int

    def names(self, keys: Ints) -> pa.Array:
        heads, tails = np.divmod(keys, max(len(self.stems), 1))
        unspaced = np.array([is_unspaced(word) for word in self.stems], bool)
        joined = (heads < 2) | (unspaced[heads // 2 - 1] & unspaced[tails])
        return pc.binary_join_element_wise(
            pa.array([prefix + word for word in ["", *self.stems] for prefix in ("", PREFIX)]).take(heads),
            pa.array(self.stems, pa.string()).take(tails),
            pa.array([" ", ""]).take(joined.view(np.int8)),
        )


def find_terms(words: Words, settings: TextSettings) -> Occurrences:
    stems, ids = words.spellings, words.ids
    if settings.stem:
        known: dict[str, int] = {}
        ids = np.array([known.setdefault(stem(word, settings.stem), len(known)) for word in stems], np.int32)[
            ids
        ]
        stems = list(known)
    places = np.arange(len(ids), dtype=np.int32)
    if not settings.punctuation:
        places = places[np.array([word not in PUNCTUATION for word in stems], bool)[ids]]
    # A pair bridges dropped punctuation, but not an excluded phrase.
    first, last = (places[:-1], places[1:]) if settings.pairs else (places[:0], places[:0])
    paired = words.rows[first] == words.rows[last]
    marked = negated(words) if settings.negation else np.zeros(len(ids), bool)
    if settings.exclude:
        allowed = ~_excluded(stems, ids, words.rows, marked, settings)
        places, paired = places[allowed[places]], paired & allowed[first] & allowed[last]
    first, last = first[paired], last[paired]
    heads = np.concatenate([marked[places], 2 * (ids[first] + 1) + marked[first]], dtype=np.int64)
    first, last = np.concatenate([places, first]), np.concatenate([places, last])
    return Occurrences(stems, heads * len(stems) + ids[last], first, last, len(places))


def _excluded(stems: list[str], ids: Ints, rows: Ints, marked: Bools, settings: TextSettings) -> Bools:
    """True for each word that is part of an excluded word or phrase."""
    index = {word: place for place, word in enumerate(stems)}
    order = np.argsort(ids, kind="stable")
    bounds = np.searchsorted(ids[order], np.arange(len(stems) + 1))
    excluded = np.zeros(len(ids), bool)
    for entry in settings.exclude:
        phrase = [index.get(stem(word, settings.stem), -1) for word in tokenise(entry.removeprefix(PREFIX))]
        if not phrase or -1 in phrase:
            continue
        starts = order[bounds[phrase[0]] : bounds[phrase[0] + 1]]
        starts = starts[
            (starts + len(phrase) <= len(ids)) & (marked[starts] | (not entry.startswith(PREFIX)))
        ]
        runs = starts[:, None] + np.arange(len(phrase))
        excluded[runs[(ids[runs] == phrase).all(axis=1) & (rows[starts] == rows[runs[:, -1]])]] = True
    return excluded


def holds_word(terms: pa.Array) -> Bools:
    """False for terms of punctuation alone, which reviews in any language share."""
    return pc.match_substring_regex(terms, r'[^!?.,:()" ]').to_numpy(zero_copy_only=False)


def is_pair(terms: pa.Array) -> Bools:
    """True for two words. Two syllables of an unspaced script are about one word, and do not count."""
    return pc.match_substring(terms, " ").to_numpy(zero_copy_only=False)
