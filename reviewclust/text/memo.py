"""Remember what a function gave for each word."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Value = TypeVar("Value")


class Memo(dict[str, Value]):
    """It forgets everything when full. That keeps no order, so it is several times faster than `lru_cache`."""

    def __init__(self, function: Callable[[str], Value], capacity: int = 1 << 17) -> None:
        self.function, self.capacity = function, capacity

    def __missing__(self, key: str) -> Value:
        if len(self) >= self.capacity:
            self.clear()
        self[key] = value = self.function(key)
        return value

    def each(self, keys: Iterable[str]) -> list[Value]:
        return list(map(self.__getitem__, keys))
