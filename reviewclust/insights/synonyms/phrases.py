"""Find the commonest wording around a term: "wanted to love" for "to love", and 垃圾 for 圾."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.insights.synonyms.prose import Prose
from reviewclust.insights.word_vectors import Spans
from reviewclust.text.tokens import is_unspaced

LEAST_REVIEWS = 3  # a wording is saved with the model, so it must be no one reviewer's own
MOST_WORDS = 4
LEAST_SHARE_TO_GROW = 0.4


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    uses: Spans
    share: float  # of the term's uses, those that are worded so, before any context was added

    @property
    def text(self) -> str:
        text = self.words[0]
        for word in self.words[1:]:
            is_attached = text.endswith("'") or is_unspaced(text[-1]) or is_unspaced(word)
            text += word if is_attached else " " + word
        return text


def commonest_wording(prose: Prose, term: int, is_idle: Callable[[str], bool]) -> Wording | None:
    """The term in whole words, with the context that many of its uses share. None if too few reviews agree."""
    all_uses = prose.uses(term)
    # Punctuation at either end of a pair is no part of its wording.
    trimmed = Spans(
        all_uses.first + prose.is_barrier[all_uses.first], all_uses.last - prose.is_barrier[all_uses.last]
    )
    uses = _commonest_run(prose, trimmed.take(trimmed.first <= trimmed.last))
    if uses is None:
        return None
    share, least = len(uses) / len(all_uses), LEAST_SHARE_TO_GROW * len(uses)
    best = uses
    # A fragment is explained once its word is whole.
    is_whole_word = len(_words(prose, uses)) == 1 and is_unspaced(_words(prose, uses)[0])
    while not is_whole_word and len(_words(prose, uses)) < MOST_WORDS:
        options = [each for each in _longer_runs(prose, uses) if len(each) >= least]
        if not options:
            break
        shorter, uses = uses, max(options, key=len)
        at_start = _words(prose, uses)[1:] == _words(prose, shorter)
        # An idle word is worth adding only on the way to one that says something.
        if not is_idle(_words(prose, uses)[0 if at_start else -1]):
            best = uses
    return Wording(_words(prose, best), best, share)


def _words(prose: Prose, uses: Spans) -> tuple[str, ...]:
    return tuple(prose.spellings[word] for word in prose.ids[uses.first[0] : uses.last[0] + 1].tolist())


def _longer_runs(prose: Prose, uses: Spans) -> list[Spans]:
    """The commonest run with one more word before, and that with one more after."""
    runs = []
    for longer in (Spans(uses.first - 1, uses.last), Spans(uses.first, uses.last + 1)):
        longer = longer.take((longer.first >= 0) & (longer.last < len(prose.ids)))
        runs.append(_commonest_run(prose, longer.take(prose.rows[longer.first] == prose.rows[longer.last])))
    return [run for run in runs if run is not None]


def _commonest_run(prose: Prose, spans: Spans) -> Spans | None:
    """Those of the spans that have the commonest wording, if enough reviews hold it."""
    if len(spans) < LEAST_REVIEWS:
        return None
    lengths = spans.last - spans.first + 1
    places = np.minimum(spans.first[:, None] + np.arange(lengths.max()), spans.last[:, None])
    is_whole = ~prose.is_barrier[places].any(axis=1)
    if not is_whole.any():
        return None
    # Overflow is harmless in a hash.
    keys = (prose.ids[places[is_whole]] * 1_000_003 ** np.arange(1, places.shape[1] + 1)).sum(axis=1)
    run = spans.take(is_whole).take(_is_commonest(keys + lengths[is_whole]))
    n_reviews = 1 + np.count_nonzero(np.diff(prose.rows[run.first]))
    return run if n_reviews >= LEAST_REVIEWS else None


def _is_commonest(keys: Ints) -> Bools:
    distinct, counts = np.unique(keys, return_counts=True)
    return keys == distinct[counts.argmax()]
