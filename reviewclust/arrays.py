"""The array types that pass between packages."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


class ParallelArrays:
    """The base of a dataclass whose fields are arrays of one length, like the columns of a table."""

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def take(self, places: Ints | Bools | slice) -> Self:
        return type(self)(*(values[places] for values in vars(self).values()))
