"""Find topics in reviews: which clauses speak of each, on which side, and for how many rating points."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Floats, Ints, ParallelArrays
from reviewclust.model.clauses import BLAME, PRAISE, Clauses
from reviewclust.model.findings import Findings, Topic
from reviewclust.text.key_table import pair_keys
from reviewclust.text.phrases import PhraseFinder
from reviewclust.text.settings import TextSettings

MOST_TOKENS_AROUND, LONGEST_LIST = 20, 3
BETWEEN_COMPLAINTS = "; "


@dataclass(frozen=True)
class Tags(ParallelArrays):
    """Arrays are by use of a topic's phrase, in the order of the text."""

    topics: Ints
    clauses: Ints
    rows: Ints
    first: Ints  # the phrase holds the tokens from `first` up to `end`
    end: Ints
    sides: Ints

    @classmethod
    def of_themes(cls, themes: Sequence[Topic], clauses: Clauses, column_sides: Sequence[int] = ()) -> Tags:
        finder, is_in_topic = _finder(tuple(tuple(each.phrases) for each in themes), clauses.matches.settings)
        mentions = finder.find(clauses.matches.stream)
        places, topics = np.divmod(
            np.flatnonzero(is_in_topic.take(mentions.phrases, axis=0)), max(len(themes), 1)
        )
        first, end = mentions.first[places], mentions.end[places]
        own = clauses.of_tokens[first]
        return cls(topics, own, clauses.rows[own], first, end, clauses.sides(column_sides)[own])

    @classmethod
    def of_complaints(
        cls, complaints: Sequence[Topic], clauses: Clauses, column_sides: Sequence[int] = ()
    ) -> Tags:
        """Only those that are made: not in a clause of praise, and not denied as in "not itchy"."""
        exceptions = Topic("", sorted({phrase for each in complaints for phrase in each.exceptions}), [], [])
        tags = cls.of_themes([*complaints, exceptions], clauses, column_sides)
        excepted = tags.take(tags.topics == len(complaints))
        is_excepted = np.zeros(len(clauses.of_tokens), bool)
        is_excepted[excepted.first] = is_excepted[excepted.end - 1] = True
        tags = tags.take(~is_excepted[tags.first] & ~is_excepted[tags.end - 1])
        is_denied = clauses.deny(tags.first, column_sides)
        # A denial runs on through a list: "not thin or cheap or itchy".
        follows = (np.diff(tags.clauses) == 0) & (tags.first[1:] - tags.end[:-1] <= 1)
        for _ in range(LONGEST_LIST - 1):
            is_denied[1:] |= is_denied[:-1] & follows
        is_made = (tags.sides != PRAISE) & ~is_denied & ~tags._within_another()
        return replace(tags, sides=np.full(len(is_made), BLAME)).take(is_made)

    def _within_another(self) -> Bools:
        """Whether a longer phrase holds it, as "thin walls" holds "thin". The longer says more."""
        order = np.lexsort((-self.end, self.first))
        end, within = self.end[order], np.zeros(len(order), bool)
        within[order[1:]] = np.maximum.accumulate(end)[:-1] >= end[1:]
        return within


def share_out(tags: Tags, clauses: Clauses, n_topics: int) -> Floats:
    """Texts × topics: the part of the score that each topic has.

    The topics of a clause share it equally. A clause that names none goes with the one before it in its sentence
    that does, or else with the one after. So in "the soup was good, the wait was long" each gets its own words.
    """
    mentioned, topics = distinct_pairs(tags.clauses, tags.topics)
    named, places, sizes = np.unique(mentioned, return_inverse=True, return_counts=True)
    sentences = np.append(clauses.sentences[named], -1)
    after = np.searchsorted(named, np.arange(len(clauses)), side="right")
    owners = np.where(sentences[after - 1] == clauses.sentences, after - 1, after)
    owned = sentences[owners] == clauses.sentences
    scores = np.bincount(owners[owned], clauses.scores[owned], len(named))
    n_texts = clauses.matches.stream.n_texts
    cells = clauses.rows[mentioned] * n_topics + topics
    shares = np.bincount(cells, scores[places] / sizes[places], n_texts * n_topics)
    return shares.astype(float).reshape(n_texts, n_topics)


def list_complaints(findings: Findings, clauses: Clauses, tasks: Ints) -> tuple[list[str], Tags]:
    """By text, the names of its complaints, the costliest first; and the mention of the first, where there is one.

    `tasks` has each text's task, or -1 for a text to pass over.
    """
    names, n_tasks = [each.name for each in findings.complaints], len(findings.synonyms)
    # The extra row answers for the task -1.
    costs = np.zeros((n_tasks + 1, len(names)))
    for place, complaint in enumerate(findings.complaints):
        costs[:-1, place] = [impact.cost for impact in complaint.impacts]
    tags = Tags.of_complaints(findings.complaints, clauses, findings.column_sides)
    tags = tags.take(costs[tasks[tags.rows], tags.topics] < 0)
    # Of several mentions of one complaint, the harshest is the best evidence.
    tags = tags.take(
        np.lexsort((clauses.tones[tags.clauses], costs[tasks[tags.rows], tags.topics], tags.rows))
    )
    listed: list[dict[str, None]] = [{} for _ in tasks]
    for row, topic in zip(tags.rows.tolist(), tags.topics.tolist(), strict=True):
        listed[row][names[topic]] = None
    return [BETWEEN_COMPLAINTS.join(each) for each in listed], tags.take(np.diff(tags.rows, prepend=-1) > 0)


def passages(clauses: Clauses, tags: Tags) -> pa.Array:
    """The sentence of each mention, or of a long one the part around it. Nothing is masked yet."""
    first, end = clauses.sentence_bounds(tags.clauses)
    first = np.maximum(first, tags.first - MOST_TOKENS_AROUND)
    end = np.minimum(end, tags.end + MOST_TOKENS_AROUND)
    return clauses.matches.stream.tokens.cut_out(first, end)


def distinct_pairs(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """Each pair once, in order."""
    keys = np.sort(pair_keys(first, second))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return keys >> 32, keys & 0xFFFFFFFF


@lru_cache(maxsize=4)
def _finder(by_topic: tuple[tuple[str, ...], ...], settings: TextSettings) -> tuple[PhraseFinder, Bools]:
    """And phrases × topics: whether the topic has the phrase."""
    finder = PhraseFinder([phrase for phrases in by_topic for phrase in phrases], settings)
    is_in_topic = np.zeros((len(finder.numbers), len(by_topic)), bool)
    is_in_topic[finder.numbers, np.repeat(np.arange(len(by_topic)), list(map(len, by_topic)))] = True
    return finder, is_in_topic
