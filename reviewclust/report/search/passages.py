"""The passages that the page's script shows, cut to fit a page."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reviewclust.insights.excerpts.topic_passages import PASSAGES
from reviewclust.report.search.lexicon import json_bytes
from reviewclust.training.records import Run

MOST_SENTENCE_BYTES = 2_400_000
_FIGURES = 24  # the bytes beside a passage's text, at most


@dataclass(frozen=True)
class Passages:
    lists: dict[
        str, list[list[Any]]
    ]  # by "task/kind/topic/side/…": a text, a rating, a column, and phrases to mark
    sentences: list[tuple[str, float, int, int]]  # for search: a text, a rating, its task and its column
    filler: list[str]

    @classmethod
    def of(cls, run: Run) -> "Passages | None":
        if run.excerpts is None:
            return None
        segments = {}
        for task in range(len(run.model.tasks)):
            for place, breakdown in enumerate(each for each in run.breakdowns if each.task == task):
                for number, segment in enumerate(breakdown.segments):
                    segments[task, breakdown.division.column, segment.name] = f"{place}/{number}"
        lists = {}
        for each, passages in run.excerpts.passages.items():
            which = segments.get((each.task, each.column, each.segment), each.word)
            address = f"{each.task}/{each.kind}/{each.topic}/{each.side}/{which}"
            lists[address] = [[one.text, _brief(one.rating), one.column, *one.marked] for one in passages]
        sentences = [
            (each.text, _brief(each.rating), each.task, each.column) for each in run.excerpts.sentences
        ]
        return cls(lists, sentences, run.excerpts.filler)

    def lists_within(self, room: int) -> tuple[dict[str, list[list[Any]]], int]:
        """All of them shortened alike, if they must be; and the bytes that they take."""
        every = [(rank, each) for passages in self.lists.values() for rank, each in enumerate(passages, 1)]
        sizes = json_bytes('"'.join([text, *marked]) for _, (text, _, _, *marked) in every) + _FIGURES
        by_rank = np.bincount(np.array([rank for rank, _ in every], int), sizes, PASSAGES + 1)
        totals = np.cumsum(by_rank) + (json_bytes(self.lists) + 3).sum()
        count = int(np.searchsorted(totals, room)) - 1
        if count <= 0:
            return {}, 0
        return {address: passages[:count] for address, passages in self.lists.items()}, int(totals[count])

    def sentences_within(self, room: int) -> tuple[list[tuple[str, float, int, int]], int]:
        """The first that fit, and the bytes that they take."""
        figures = np.array([len(f"[{each[1]},99,99],") for each in self.sentences], int)
        sizes = np.append(0, np.cumsum(json_bytes(each[0] for each in self.sentences) + figures))
        count = int(np.searchsorted(sizes, min(room, MOST_SENTENCE_BYTES), "right")) - 1
        return self.sentences[: max(count, 0)], int(sizes[max(count, 0)])


def _brief(rating: float) -> float:
    return int(rating) if rating.is_integer() else float(f"{rating:.6g}")
