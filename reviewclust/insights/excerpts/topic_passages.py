"""Choose the passages that show a complaint, or one side of a theme."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.excerpts.quoting import Quoter
from reviewclust.insights.segments.records import COMPLAINT, THEME
from reviewclust.model.clauses import LEAST_TONE, Clauses
from reviewclust.model.findings import Findings
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topics import MOST_TOKENS_AROUND, Tags
from reviewclust.text.phrases import PhraseFinder
from reviewclust.text.roles import Role

PASSAGES, PASSAGES_A_WORD = 10, 5  # of one subject
CANDIDATES_A_PASSAGE = 6
CLEAR_TONE = 5 * LEAST_TONE
READABLE_TOKENS = (7, 32)


class Subject(NamedTuple):
    """What a list of passages shows: a topic on one side, perhaps only with some word or in some segment."""

    task: int
    kind: str  # COMPLAINT or THEME
    topic: int  # its place in the findings
    side: int
    word: str = ""  # one that drives the theme
    column: str = ""
    segment: str = ""


class Passage(NamedTuple):
    text: str
    rating: float  # of the review that it comes from
    column: int  # of text
    marked: list[str]  # the phrases to mark, each as its tokens' spellings with spaces between


def topic_passages(
    model: RatingModel, findings: Findings, quoter: Quoter, subjects: Mapping[Subject, Ints | None]
) -> dict[Subject, list[Passage]]:
    """Of each subject: from the rows of the quoter's sample that are given with it, or else from any."""
    sample, sides = quoter.sample, findings.column_sides
    passages: dict[Subject, list[Passage]] = {subject: [] for subject in subjects}
    # With a `task_column` a row has one task, and one table of clauses serves them all.
    tasks = sorted({subject.task for subject in subjects})
    for together in [tasks] if model.task_column and tasks else [[task] for task in tasks]:
        by_row = sample.first_tasks if model.task_column else np.full(len(sample.texts), together[0])
        clauses = Clauses.of(model, sample.matches, by_row)
        for kind, tags in (
            (COMPLAINT, Tags.of_complaints(findings.complaints, clauses, sides)),
            (THEME, Tags.of_themes(findings.themes, clauses, sides)),
        ):
            own = {
                each: rows for each, rows in subjects.items() if each.task in together and each.kind == kind
            }
            passages |= _Mentions(model, quoter, clauses, kind, tags, by_row).passages(own)
    return passages


class _Mentions:
    """Those of one kind of topic that take a side, each with its passage. Arrays are by mention."""

    def __init__(
        self, model: RatingModel, quoter: Quoter, clauses: Clauses, kind: str, tags: Tags, tasks: Ints
    ) -> None:
        """`tasks` says by row whose rating counts."""
        ratings = quoter.sample.ratings_in(tasks)
        tags = tags.take((~np.isnan(ratings) & quoter.sample.is_first_copy)[tags.rows] & (tags.sides != 0))
        self.quoter, self.clauses, self.tags = quoter, clauses, tags
        self.ratings, self.tasks = ratings[tags.rows], tasks[tags.rows]

        # The passage is the sentence, but only the clause if the rest takes the other side.
        sentences = clauses.sentences[tags.clauses]
        praises = np.isin(sentences, clauses.sentences[clauses.tones >= LEAST_TONE], kind="table")
        blames = np.isin(sentences, clauses.sentences[clauses.tones <= -LEAST_TONE], kind="table")
        self.is_mixed = np.where(tags.sides < 0, praises, blames)
        own = clauses.bounds[tags.clauses], clauses.bounds[tags.clauses + 1]
        first, end = np.where(self.is_mixed, own, clauses.sentence_bounds(tags.clauses))
        # Of a long one, the whole clauses that are near, or else the words that are.
        earliest, latest = tags.first - MOST_TOKENS_AROUND, tags.end + MOST_TOKENS_AROUND
        near_first = clauses.bounds[np.searchsorted(clauses.bounds, earliest)]
        near_end = clauses.bounds[np.searchsorted(clauses.bounds, latest, "right") - 1]
        self.first = np.maximum(first, np.where(near_first <= tags.first, near_first, earliest))
        self.end = np.clip(end, tags.end, np.where(near_end >= tags.end, near_end, latest))
        self.ranked = self._ranked(model, kind)

    def _ranked(self, model: RatingModel, kind: str) -> dict[tuple[int, int, int], Ints]:
        """By task, topic and side: the mentions, the clearest first."""
        quoter, clauses, tags = self.quoter, self.clauses, self.tags
        opening, closing = clauses.bounds[tags.clauses], clauses.bounds[tags.clauses + 1]
        tones, lengths = tags.sides * clauses.tones[tags.clauses], self.end - self.first
        means = np.array([task.rating_mean for task in model.tasks])
        spreads = np.zeros(len(means))
        for task in set(self.tasks.tolist()):
            spreads[task] = np.nanstd(quoter.sample.ratings[:, task])
        leanings = tags.sides * (self.ratings - means[self.tasks])
        # A doubt puts a mention behind all the others, and a flaw only behind those in the same words.
        doubts = (tones < LEAST_TONE).astype(int) + (leanings < 0)
        flaws = (
            2 * ((lengths < READABLE_TOKENS[0]) | (lengths > READABLE_TOKENS[1]))
            + (leanings < spreads[self.tasks] / 2)
            + 3 * self.is_mixed
            + (np.bincount(tags.clauses)[tags.clauses] > 1)  # the tone may be another topic's
            + quoter.holds_mask(self.first, self.end - 1)
        )
        if kind == COMPLAINT:
            # Its phrases take a side themselves. In "a huge disappointment", the blame is not that anything is huge.
            tokens, sizes = clauses.uses.tokens, np.abs(clauses.by_use)
            before = np.append(0, np.cumsum(np.bincount(tokens, sizes, len(clauses.of_tokens))))
            clarity = (before[tags.end] - before[tags.first]) / (before[closing] - before[opening] + 1e-9)
            negators = np.flatnonzero(quoter.stream.roles == Role.NEGATOR)
            doubts += np.searchsorted(negators, opening) < np.searchsorted(negators, tags.first)
        else:
            doubts += tones < CLEAR_TONE
            # In a short clause, the tone is likeliest to be about the theme.
            clarity = tones / np.maximum(closing - opening, READABLE_TOKENS[0])
        lists = 3 * (tags.topics * len(means) + self.tasks) + tags.sides
        order = np.lexsort((self._turns(lists, -clarity, flaws, doubts), doubts, lists))
        starts = np.flatnonzero(np.diff(lists[order], prepend=-2))
        return {
            (self.tasks[each[0]], tags.topics[each[0]], tags.sides[each[0]]): each
            for each in np.split(order, starts)[1:]
        }

    def _turns(self, lists: Ints, *ranking: Floats | Ints) -> Floats:
        """When each one's turn comes. A list's wordings take turns, and a common one gets more of them."""
        ids, tags = self.quoter.stream.tokens.ids, self.tags
        first_and_last = ids[tags.first].astype(np.int64) << 32 | ids[tags.end - 1]
        wordings = np.unique(first_and_last, return_inverse=True)[1]
        keys = lists.astype(np.int64) << 32 | wordings
        order = np.lexsort((*ranking, keys))
        firsts, ends = (np.searchsorted(keys[order], keys[order], side) for side in ("left", "right"))
        turns = np.empty(len(order))
        turns[order] = (np.arange(len(order)) - firsts + 1) / (ends - firsts) ** 0.7
        return turns

    def passages(self, subjects: Mapping[Subject, Ints | None]) -> dict[Subject, list[Passage]]:
        saying = self._clauses_with(sorted({each.word for each in subjects if each.word}))
        chosen = {}
        for each, rows in subjects.items():
            mentions = self.ranked.get((each.task, each.topic, each.side), np.zeros(0, int))
            if rows is not None:
                mentions = mentions[np.isin(self.tags.rows[mentions], rows)]
            if each.word:
                mentions = mentions[np.isin(self.tags.clauses[mentions], saying[each.word], kind="table")]
            chosen[each] = self._varied(mentions, PASSAGES_A_WORD if each.word else PASSAGES)
        every = sorted({mention for own in chosen.values() for mention in own})
        texts = dict(zip(every, self.quoter.quote(self.first[every], self.end[every]), strict=True))
        return {
            each: [self._passage(one, texts[one], each.word) for one in own] for each, own in chosen.items()
        }

    def _clauses_with(self, words: list[str]) -> dict[str, Ints]:
        """By word, the clauses that say it and do not deny it."""
        if not words:
            return {}
        finder = PhraseFinder(words, self.clauses.matches.settings)
        found = finder.find(self.quoter.stream)
        found = found.take(~self.clauses.is_negated[found.first])
        clauses = self.clauses.of_tokens[found.first]
        return {
            word: clauses[found.phrases == each] for word, each in zip(words, finder.numbers, strict=True)
        }

    def _varied(self, mentions: Ints, count: int) -> list[int]:
        """Of different reviews: the first that are unlike those before them, and then if need be the others."""
        _, firsts = np.unique(self.tags.rows[mentions[: count**3]], return_index=True)
        candidates = mentions[np.sort(firsts)[: CANDIDATES_A_PASSAGE * count]].tolist()
        chosen: dict[int, set[int]] = {}
        for mention in candidates:
            if len(chosen) == count:
                break
            words = set(self.quoter.stream.tokens.ids[self.first[mention] : self.end[mention]].tolist())
            # No more than half of the words of two passages may be in both.
            if all(3 * len(words & other) <= len(words) + len(other) for other in chosen.values()):
                chosen[mention] = words
        return list(dict.fromkeys([*chosen, *candidates]))[:count]

    def _passage(self, mention: int, text: str, word: str) -> Passage:
        phrase = " ".join(self.quoter.spellings(slice(self.tags.first[mention], self.tags.end[mention])))
        column = int(self.clauses.columns[self.tags.clauses[mention]])
        return Passage(text, float(self.ratings[mention]), column, [phrase, word] if word else [phrase])
