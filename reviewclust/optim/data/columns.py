"""Pass between all features and some of them."""

from __future__ import annotations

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


@dataclass
class ColumnView:
    """Some of the columns of wider rows, without a copy, so that every fold shares one matrix."""

    rows: Rows
    columns: Ints
    width: int
    sizes: Floats | None = None  # by column, about how many entries it has, if that is known
    to_copy: bool = False  # at the first product, which may never come

    def moments(self) -> Moments:
        return self.rows.moments().take(self.columns)

    def gram_product(self, vector: Floats) -> Floats:
        self._copy_if_due()
        return self.rows.gram_product(spread(vector, self.columns, self.width))[self.columns]

    def group_gram(self, labels: Ints, n_groups: int) -> Floats:
        self._copy_if_due()
        return self.rows.group_gram(spread(labels, self.columns, self.width, fill=-1), n_groups)

    def restrict(self, columns: Ints) -> ColumnView:
        sizes = None if self.sizes is None else self.sizes[columns]
        to_copy = sizes is None or sizes.sum() <= MOST_ENTRIES_COPIED
        return ColumnView(self.rows, self.columns[columns], self.width, sizes, to_copy)

    def _copy_if_due(self) -> None:
        if self.to_copy:
            self.rows, self.width = self.rows.restrict(self.columns), len(self.columns)
            self.columns, self.to_copy = np.arange(self.width), False
