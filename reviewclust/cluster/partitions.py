"""`Partitions` whose parts are futures on Dask workers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from dask.sizeof import sizeof
from distributed import Client, Future

from reviewclust.optim.data.rows import SparseRows
from reviewclust.selection.dataset import Block
from reviewclust.selection.partitions import InMemory, Partitions
from reviewclust.tables.reviews import Reviews
from reviewclust.text.copies import Sketches
from reviewclust.text.counting import Frequencies, Streams
from reviewclust.text.splitting import PackedTokens
from reviewclust.training.corpus import FirstPass
from reviewclust.training.rows import RowKeys
from reviewclust.training.sources import RatedTexts

MERGE_WIDTH = 8
SHARED_BYTES = 100_000


@dataclass(frozen=True)
class OnWorkers(Partitions):
    """Everything is a task and nothing is scattered, so Dask can rebuild whatever a lost worker held."""

    client: Client
    futures: list[Future]
    homes: list[str | None]  # the worker that each part's tasks should go to

    def map(self, function: Callable[..., Any], *arguments: Any) -> OnWorkers:
        columns = [self._by_part(argument) for argument in (self, *arguments)]
        futures = [
            submit(self.client, home, function, *(column[index % len(column)] for column in columns))
            for index, home in enumerate(self.homes)
        ]
        return OnWorkers(self.client, futures, self.homes)

    def merge(self, combine: Callable[[Sequence[Any]], Any]) -> OnWorkers:
        futures = self.futures
        while len(futures) > 1:
            starts = range(0, len(futures), MERGE_WIDTH)
            futures = [
                submit(self.client, None, combine, futures[start : start + MERGE_WIDTH]) for start in starts
            ]
        return OnWorkers(self.client, futures, [None])

    def gather(self) -> list[Any]:
        return self.client.gather(self.futures)

    def _by_part(self, argument: Any) -> Sequence[Any]:
        if isinstance(argument, OnWorkers):
            return argument.futures
        if isinstance(argument, InMemory):
            return argument.parts
        if isinstance(argument, np.ndarray) and argument.nbytes > SHARED_BYTES:
            # Sent once; the workers pass it on among themselves.
            return [submit(self.client, None, np.asarray, argument)]
        return [argument]


def submit(client: Client, home: str | None, function: Callable[..., Any], *arguments: Any) -> Future:
    placement = {"workers": [home], "allow_other_workers": True} if home else {}
    return client.submit(_run, function, *arguments, pure=False, **placement)


def _run(function: Callable[..., Any], *arguments: Any) -> Any:
    """Going through here makes each worker import this module, and so learn the sizes below."""
    return function(*arguments)


# Dask would take these for a few bytes, and think them free to move between workers.
for _kind in (
    Reviews,
    RatedTexts,
    Streams,
    PackedTokens,
    FirstPass,
    Frequencies,
    RowKeys,
    Sketches,
    Block,
    SparseRows,
):
    sizeof.register(_kind, lambda part: sum(map(sizeof, vars(part).values())))
