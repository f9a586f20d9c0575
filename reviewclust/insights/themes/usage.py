"""How a sample uses its common words: which name things, which are verdicts, and what company they keep."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.sample import Sample
from reviewclust.insights.themes.grammar import cue_words
from reviewclust.insights.themes.wording import Wording
from reviewclust.model.theme_scores.passages import comma_pieces, distinct_pairs
from reviewclust.text.languages import stop_words, starter_lexicon, _function_words

MOST_WORDS = 1500
LEAST_REVIEWS = 5


@dataclass(frozen=True)
class Usage:
    forms: list[list[str]]
    reviews: Ints
    pieces: sparse.csr_array
    is_thing: Bools
    is_subject: Bools
    is_idle: Bools
    is_quality: Bools
    piece_of_token: Ints

    @classmethod
    def of(cls, sample: Sample) -> Usage:
        stream, cues = sample.matches.stream, cue_words(tuple(sample.languages))
        W = Wording.of(stream, cues["particles"])
        function = W.among(frozenset().union(*map(_function_words, sample.languages)))
        article = W.among(cues["articles"], True)
        pointer = W.among(cues["pointers"], True)
        function |= article | pointer
        stop = W.among(stop_words(sample.languages))
        vague = W.among(cues["vague"], True)
        after_article = W.follows(article)
        before_pred = W.follows(W.among(cues["predicates"], True), -1)
        a, pred = W.rate(after_article), W.rate(before_pred)
        quality = W.rate(W.follows(W.among(cues["degrees"], True))) > 0.08
        point = W.rate(W.follows(pointer))
        sure = W.is_content & ~function & (a + pred + point >= 0.25) & ~quality
        modifies = W.follows(sure, -1)
        adj = W.is_content & ~function & ~sure
        second = np.roll(after_article, 1) & W.follows(adj)
        thingness = W.rate(((after_article | second) & ~modifies) | before_pred)
        thing = (thingness >= 0.22) & ~quality & (~stop | (a >= 0.8) | ((a >= 0.2) & (pred >= 0.08)))
        subject = (point > 0.1) & (point > 0.3 * a)
        idle = vague | (stop & ~thing & ~quality)
        thing &= ~vague

        words = np.flatnonzero(W.is_content & ~function)
        words = words[np.argsort(-W.uses[words], kind="stable")[:MOST_WORDS]]
        place = np.full(len(W.forms), -1, np.int32)
        place[words] = np.arange(len(words))
        found = place.take(W.words)
        tokens = W.tokens[found >= 0]
        found = found[found >= 0]
        piece_of_token = comma_pieces(stream, stream.clauses())
        pieces, held = distinct_pairs(piece_of_token[tokens], found)
        matrix = sparse.csr_array((np.ones(len(held), np.float32), (pieces, held)), (piece_of_token.max(initial=0) + 1, len(words)))
        reviews = np.bincount(distinct_pairs(stream.rows()[tokens], found)[1], minlength=len(words))
        return cls([W.forms[w] for w in words], reviews, matrix, thing[words], subject[words], idle[words], quality[words], piece_of_token)

    def company(self, words: Ints) -> Floats:
        P = self.pieces
        together = (P[:, words].T @ P).toarray()
        together[np.arange(len(words)), words] = 0
        by_context = P.T @ (P.sum(axis=1) - 1)
        expected = np.outer(together.sum(axis=1), by_context / max(by_context.sum(), 1))
        v = np.maximum(np.log((together + K) / (expected + K)), 0)
        v[np.arange(len(words)), words] = v.max(axis=1, initial=0)
        return v / (np.linalg.norm(v, axis=1, keepdims=True) + 1e-9)
import os
K=float(os.environ.get("K",2))
