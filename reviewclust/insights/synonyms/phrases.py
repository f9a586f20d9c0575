"""Find the commonest wording around a term: "wanted to love" for "to love", and 垃圾 for 圾."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.insights.synonyms.prose import Prose
from reviewclust.insights.synonyms.word_vectors import Spans
from reviewclust.text.roles import Role, role_of
from reviewclust.text.tokens import is_unspaced

LEAST_REVIEWS = 3  # a wording is saved with the model, so it must be no one reviewer's own
MOST_WORDS = 4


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


def is_negator(word: str) -> bool:
    return role_of(word) == Role.NEGATOR


def commonest_wording(
    prose: Prose, term: int, least_share: float, is_idle: Callable[[str], bool]
) -> Wording | None:
    """The term in whole words, with the context that this share of its uses have. None if too few agree."""
    all_uses = prose.uses(term)
    # Punctuation at either end of a pair is no part of its wording.
    first, last = all_uses.first, all_uses.last
    trimmed = Spans(first + prose.is_barrier[first], last - prose.is_barrier[last])
    lengths = trimmed.last - trimmed.first + 1
    uses = _commonest_run(prose, trimmed.take((lengths > 0) & (lengths <= MOST_WORDS + 1)))
    if uses is None:
        return None
    words, share = _words(prose, uses), len(uses) / len(all_uses)
    # A fragment is explained once its words are whole.
    if not all(map(is_unspaced, words)):
        uses = _with_context(prose, uses, least_share * len(uses), is_idle)
    return Wording(_words(prose, uses), uses, share)


def _with_context(prose: Prose, uses: Spans, least: float, is_idle: Callable[[str], bool]) -> Spans:
    """Grow a word at a time. An idle word is worth adding only on the way to one that says something."""
    grown = uses
    while len(_words(prose, grown)) < MOST_WORDS:
        options = [each for each in _longer_runs(prose, grown) if len(each) >= least]
        if not options:
            break
        grown = max(options, key=len)
    words, own = _words(prose, grown), _words(prose, uses)
    telling = [place for place, word in enumerate(words) if is_negator(word) or not is_idle(word)]
    if len(telling) <= sum(is_negator(word) or not is_idle(word) for word in own):
        return uses
    # The term's own first word stays, as the "ne" of "ne recommande pas" must.
    own_start = uses.first[np.searchsorted(uses.first, grown.first[0])] - grown.first[0]
    return Spans(grown.first + min(telling[0], own_start), grown.first + telling[-1])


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
    is_whole = prose.is_barrier[places].sum(axis=1) == 0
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
