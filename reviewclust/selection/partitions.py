"""Data in parts that stay where they are. Training is written once, over this, for one machine or many."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Generic, TypeVar

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.rows import Moments, Rows

Part = TypeVar("Part")
Mapped = TypeVar("Mapped")


class Partitions(ABC, Generic[Part]):
    @abstractmethod
    def map(self, function: Callable[..., Mapped], *arguments: Any) -> Partitions[Mapped]:
        """Call function(part, *arguments) where each part is, and leave the results there.

        An argument that is itself partitioned gives each call its matching part, or its only one.
        """

    @abstractmethod
    def merge(self, combine: Callable[[Sequence[Part]], Part]) -> Partitions[Part]:
        """Combine the parts, in order, into one. `combine` may be given its own results."""

    @abstractmethod
    def gather(self) -> list[Part]:
        """Bring the parts here."""

    def total(self, function: Callable[..., Mapped], *arguments: Any) -> Mapped:
        """The sum of the function's results."""
        return self.map(function, *arguments).merge(add_up).gather()[0]


def add_up(parts: Sequence[Any]) -> Any:
    return reduce(operator.add, parts)


@dataclass(frozen=True)
class InMemory(Partitions[Part]):
    parts: list[Part]

    def map(self, function: Callable[..., Mapped], *arguments: Any) -> InMemory[Mapped]:
        calls: Iterator[list[Any]] = (
            [
                each.parts[index % len(each.parts)] if isinstance(each, InMemory) else each
                for each in (self, *arguments)
            ]
            for index in range(len(self.parts))
        )
        return InMemory([function(*call) for call in calls])

    def merge(self, combine: Callable[[Sequence[Part]], Part]) -> InMemory[Part]:
        return self if len(self.parts) == 1 else InMemory([combine(self.parts)])

    def gather(self) -> list[Part]:
        return self.parts


@dataclass(frozen=True)
class PartitionedRows:
    """`Rows` summed over partitions. `view` gives a part's rows, if the part is not `Rows` itself."""

    parts: Partitions
    view: Callable[[Any], Rows] | None = None

    def moments(self) -> Moments:
        return self.parts.total(_call, self.view, "moments")

    def gram_product(self, vector: Floats) -> Floats:
        return self.parts.total(_call, self.view, "gram_product", vector)

    def group_gram(self, labels: Ints, n_groups: int) -> Floats:
        return self.parts.total(_call, self.view, "group_gram", labels, n_groups)

    def restrict(self, columns: Ints) -> PartitionedRows:
        return PartitionedRows(self.parts.map(_call, self.view, "restrict", columns))


def _call(part: Any, view: Callable[[Any], Rows] | None, method: str, *arguments: Any) -> Any:
    return getattr(part if view is None else view(part), method)(*arguments)
