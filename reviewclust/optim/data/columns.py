"""Pass between all features and some of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.rows import Moments, Rows

# A copy of fewer columns makes products faster, but each thread would hold one.
MOST_ENTRIES_COPIED = 10_000_000


def spread(values: Any, columns: Ints, width: int, fill: float = 0) -> Any:
    """A vector of this width that holds the values at these columns."""
    wide = np.full(width, fill, values.dtype)
    wide[columns] = values
    return wide


@dataclass(frozen=True)
class ColumnView:
    """Some of the columns of wider rows, without a copy, so that every fold shares one matrix."""

    rows: Rows
    columns: Ints
    width: int
    sizes: Floats | None = None  # by column, about how many entries it has, if that is known

    def moments(self) -> Moments:
        return self.rows.moments().take(self.columns)

    def gram_product(self, vector: Floats) -> Floats:
        return self.rows.gram_product(spread(vector, self.columns, self.width))[self.columns]

    def group_gram(self, labels: Ints, n_groups: int) -> Floats:
        return self.rows.group_gram(spread(labels, self.columns, self.width, fill=-1), n_groups)

    def restrict(self, columns: Ints) -> Rows:
        if self.sizes is not None and self.sizes[columns].sum() > MOST_ENTRIES_COPIED:
            return ColumnView(self.rows, self.columns[columns], self.width, self.sizes[columns])
        return self.rows.restrict(self.columns[columns])
