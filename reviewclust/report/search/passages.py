"""The passages that the page's script shows, cut to fit a page."""

from functools import cache
from typing import Any

import numpy as np

from reviewclust.insights.excerpts.topic_passages import PASSAGES
from reviewclust.report.search.lexicon import json_bytes
from reviewclust.training.records import Run

MOST_SENTENCE_BYTES = 2_400_000
_FIGURES = 24  # the bytes beside a passage's text, at most


def packed_passages(run: Run, room: int, kept_free: int) -> tuple[dict[str, Any] | None, int]:
    """And the bytes that they take. The topics' lists may have a third of the room, and the sentences the rest."""
    if run.excerpts is None:
        return None, 0
    brief = cache(lambda rating: int(rating) if rating.is_integer() else float(f"{rating:.6g}"))
    segments = {}
    for task in range(len(run.model.tasks)):
        for place, breakdown in enumerate(each for each in run.breakdowns if each.task == task):
            for segment in breakdown.segments:
                segments[task, breakdown.division.column, segment.name] = f"{place}/{segment.number}"
    lists = {}
    for each, passages in run.excerpts.passages.items():
        which = segments.get((each.task, each.column, each.segment), each.word)
        address = f"{each.task}/{each.kind}/{each.topic}/{each.side}/{which}"
        lists[address] = [[one.text, brief(one.rating), one.column, *one.marked] for one in passages]
    lists, size = _shortened(lists, room // 3)

    sentences = [(each.text, brief(each.rating), each.task, each.column) for each in run.excerpts.sentences]
    figures = np.array([len(f"[{each[1]},99,99],") for each in sentences], int)
    sizes = json_bytes(each[0] for each in sentences) + figures
    count = np.searchsorted(np.cumsum(sizes), min(room - size - kept_free, MOST_SENTENCE_BYTES), "right")
    packed = {"lists": lists, "sentences": sentences[:count], "filler": run.excerpts.filler}
    return packed, size + int(sizes[:count].sum())


def _shortened(lists: dict[str, list[Any]], room: int) -> tuple[dict[str, list[Any]], int]:
    """All of them alike, if they must be; and the bytes that they take."""
    every = [(rank, each) for passages in lists.values() for rank, each in enumerate(passages, 1)]
    sizes = json_bytes('"'.join([text, *marked]) for _, (text, _, _, *marked) in every) + _FIGURES
    by_rank = np.bincount(np.array([rank for rank, _ in every], int), sizes, PASSAGES + 1)
    totals = np.cumsum(by_rank) + (json_bytes(lists) + 3).sum()
    count = int(np.searchsorted(totals, room)) - 1
    if count <= 0:
        return {}, 0
    return {address: passages[:count] for address, passages in lists.items()}, int(totals[count])
