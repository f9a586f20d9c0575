"""Choose the passages that show a complaint, or one side of a theme."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.excerpts.quoting import Passage, Quoter
from reviewclust.model.clauses import LEAST_TONE, Clauses
from reviewclust.model.topics import MOST_TOKENS_AROUND, Tags
from reviewclust.text.phrases import PhraseFinder
from reviewclust.text.roles import Role

PASSAGES = 10  # of one list
CANDIDATES_A_PASSAGE = 6
CLEAR_TONE = 5 * LEAST_TONE
READABLE_TOKENS = (7, 32)

Key = TypeVar("Key", bound=Hashable)


class Evidence:
    """The mentions of some topics in one task's reviews, each with its passage. Arrays are by mention."""

    def __init__(
        self,
        quoter: Quoter,
        clauses: Clauses,
        tags: Tags,
        ratings: Floats,
        mean: float,
        phrases_take_sides: bool,
    ) -> None:
        """`ratings` are by review, NaN for those of other tasks. `mean` is that of the whole corpus.

        A complaint's phrases take a side themselves, while a theme's only name a thing.
        """
        tags = tags.take((~np.isnan(ratings) & quoter.sample.is_first_copy)[tags.rows] & (tags.sides != 0))
        self._quoter, self._clauses, self._tags, self._ratings = quoter, clauses, tags, ratings[tags.rows]

        # The passage is the sentence, but only the clause if the rest takes the other side.
        sentences = clauses.sentences[tags.clauses]
        praises, blames = (
            np.bincount(clauses.sentences, sign * clauses.tones >= LEAST_TONE)[sentences] > 0
            for sign in (1, -1)
        )
        is_mixed = np.where(tags.sides < 0, praises, blames)
        own = clauses.bounds[tags.clauses], clauses.bounds[tags.clauses + 1]
        first, end = np.where(is_mixed, own, clauses.sentence_bounds(tags.clauses))
        # Of a long one, the whole clauses that are near, or else the words that are.
        earliest, latest = tags.first - MOST_TOKENS_AROUND, tags.end + MOST_TOKENS_AROUND
        near_first = clauses.bounds[np.searchsorted(clauses.bounds, earliest)]
        near_end = clauses.bounds[np.searchsorted(clauses.bounds, latest, "right") - 1]
        self._first = np.maximum(first, np.where(near_first <= tags.first, near_first, earliest))
        self._end = np.clip(end, tags.end, np.where(near_end >= tags.end, near_end, latest))

        tones, lengths = tags.sides * clauses.tones[tags.clauses], self._end - self._first
        leanings = tags.sides * (self._ratings - mean)
        # A doubt puts a mention behind all the others, and a flaw only behind those in the same words.
        doubts = (tones < LEAST_TONE).astype(int) + (leanings < 0)
        flaws = (
            2 * ((lengths < READABLE_TOKENS[0]) | (lengths > READABLE_TOKENS[1]))
            + (leanings < np.nanstd(ratings) / 2 if len(leanings) else 0)
            + 3 * is_mixed
            + (np.bincount(tags.clauses)[tags.clauses] > 1)  # the tone may be another topic's
            + quoter.holds_mask(self._first, self._end - 1)
        )
        if phrases_take_sides:
            # In "a huge disappointment", the blame is not that anything is huge.
            tokens, sizes = clauses.uses.tokens, np.abs(clauses.by_use)
            before = np.append(0, np.cumsum(np.bincount(tokens, sizes, len(clauses.of_tokens))))
            clarity = (before[tags.end] - before[tags.first]) / (before[own[1]] - before[own[0]] + 1e-9)
            negators = np.flatnonzero(quoter.stream.roles == Role.NEGATOR)
            doubts += np.searchsorted(negators, own[0]) < np.searchsorted(negators, tags.first)
        else:
            doubts += tones < CLEAR_TONE
            # In a short clause, the tone is likeliest to be about the topic.
            clarity = tones / np.maximum(own[1] - own[0], READABLE_TOKENS[0])
        lists = 3 * tags.topics + tags.sides
        order = np.lexsort((_turns(quoter, tags, lists, (-clarity, flaws, doubts)), doubts, lists))
        starts = np.flatnonzero(np.diff(lists[order], prepend=-2))
        self._ranked: dict[tuple[int, int], Ints] = {
            (int(tags.topics[each[0]]), int(tags.sides[each[0]])): each
            for each in np.split(order, starts)[1:]
        }

    def mentions(self, topic: int, side: int, rows: Ints | None = None) -> Ints:
        """The clearest first; in any review, or only in these."""
        ranked = self._ranked.get((topic, side), np.zeros(0, int))
        return ranked if rows is None else ranked[np.isin(self._tags.rows[ranked], rows)]

    def clauses_with(self, words: Sequence[str]) -> dict[str, Ints]:
        """By word, the clauses that say it and do not deny it."""
        finder = PhraseFinder(words, self._quoter.sample.matches.settings)
        found = finder.find(self._quoter.stream)
        found = found.take(~self._clauses.are_negated(found.first))
        clauses = self._clauses.of_tokens[found.first]
        return {
            word: clauses[found.phrases == each] for word, each in zip(words, finder.numbers, strict=True)
        }

    def are_in(self, mentions: Ints, clauses: Ints) -> Bools:
        return np.isin(self._tags.clauses[mentions], clauses, kind="table")

    def passages(self, lists: Mapping[Key, Ints], count: int = PASSAGES) -> dict[Key, list[Passage]]:
        """For each list of mentions, those of `count` different reviews, if it has so many."""
        chosen = {key: self._varied(mentions, count) for key, mentions in lists.items()}
        every = np.array([mention for mentions in chosen.values() for mention in mentions], int)
        texts = iter(self._quoter.quote(self._first[every], self._end[every]))
        return {
            key: [self._passage(each, next(texts)) for each in mentions] for key, mentions in chosen.items()
        }

    def _varied(self, mentions: Ints, count: int) -> list[int]:
        """The first that are unlike those before them, and then if need be the others."""
        _, firsts = np.unique(self._tags.rows[mentions[: count**3]], return_index=True)
        candidates = mentions[np.sort(firsts)[: CANDIDATES_A_PASSAGE * count]].tolist()
        chosen: dict[int, set[int]] = {}
        for mention in candidates:
            if len(chosen) == count:
                break
            words = set(self._quoter.stream.tokens.ids[self._first[mention] : self._end[mention]].tolist())
            if all(2 * len(words & other) <= len(words | other) for other in chosen.values()):
                chosen[mention] = words
        return list(dict.fromkeys([*chosen, *candidates]))[:count]

    def _passage(self, mention: int, text: str) -> Passage:
        tags = self._tags
        phrase = " ".join(self._quoter.spellings(slice(tags.first[mention], tags.end[mention])))
        return Passage(
            text, float(self._ratings[mention]), int(self._clauses.columns[tags.clauses[mention]]), [phrase]
        )


def _turns(quoter: Quoter, tags: Tags, lists: Ints, ranking: tuple[Floats, Ints, Ints]) -> Floats:
    """By mention, when its turn comes. A list's wordings take turns, and a common one gets more of them."""
    ids = quoter.stream.tokens.ids
    keys = (lists.astype(np.int64) << 44) + (ids[tags.first].astype(np.int64) << 22) + ids[tags.end - 1]
    order = np.lexsort((*ranking, keys))
    firsts, ends = (np.searchsorted(keys[order], keys[order], side) for side in ("left", "right"))
    turns = np.empty(len(order))
    turns[order] = (np.arange(len(order)) - firsts + 1) / (ends - firsts) ** 0.7
    return turns
