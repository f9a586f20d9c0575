"""How a column's cells fall into segments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import to_numpy
from reviewclust.tables import as_text
from reviewclust.text.texts import Texts

CATEGORIES, BANDS, PERIODS = "categories", "bands", "periods"
OTHER, BLANK = "(other)", "(blank)"
LEAST_REVIEWS, MOST_CATEGORIES = 30, 200
# Numbers and dates may have this share of stray cells, such as "unknown", among them.
MOST_STRAYS = 0.1


@dataclass(frozen=True)
class Division:
    column: str
    kind: str
    own_names: list[str]
    place: Callable[[list[str]], Ints]  # each cell's place in `own_names`, or -1

    @property
    def names(self) -> list[str]:
        return [*self.own_names, OTHER, BLANK]

    def segments(self, column: Texts) -> Ints:
        """Each cell's place in `names`."""
        cells, of_rows = distinct_cells(column)
        places = self.place(cells)
        places[places < 0] = len(self.own_names)
        places[np.array([not cell for cell in cells], bool)] = len(self.own_names) + 1
        return places[of_rows]


def distinct_cells(column: Texts) -> tuple[list[str], Ints]:
    """The different cells, trimmed, and each row's place among them."""
    encoded: pa.DictionaryArray = pc.dictionary_encode(pc.utf8_trim_whitespace(as_text(column)))
    return encoded.dictionary.to_pylist(), to_numpy(encoded.indices)


def count_cells(column: Texts) -> Counter[str]:
    """Of those that are not blank."""
    cells, of_rows = distinct_cells(column)
    counts = zip(cells, np.bincount(of_rows).tolist(), strict=True)
    return Counter({cell: count for cell, count in counts if cell})


def mostly(fits: np.ndarray, cells: Counter[str]) -> bool:
    """Whether all but a few stray rows fit, given whether each different cell does."""
    return bool(fits.any() and np.average(~fits, weights=list(cells.values())) <= MOST_STRAYS)


def into_categories(column: str, cells: Counter[str]) -> Division:
    """The largest first. Capitals make no difference."""
    sizes: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for cell, count in sorted(cells.items(), key=lambda each: (-each[1], each[0])):
        if cell not in (OTHER, BLANK):
            sizes[cell.casefold()] += count
            spellings.setdefault(cell.casefold(), cell)
    kept = [key for key, size in sizes.most_common(MOST_CATEGORIES) if size >= LEAST_REVIEWS]
    places = {key: place for place, key in enumerate(kept)}
    return Division(column, CATEGORIES, [spellings[key] for key in kept], _Lookup(places))


def join_small(sizes: Floats | Ints) -> Ints:
    """Of segments in order, the first of each run that is large enough. A small last run joins the one before."""
    firsts, size = [0], 0
    for place, more in enumerate(sizes.tolist()):
        size += more
        if size >= LEAST_REVIEWS:
            firsts.append(place + 1)
            size = 0
    return np.array(firsts[:-1] or [0])


@dataclass(frozen=True)
class Ranges:
    """Places cells by the number that `read` makes of them, which is NaN for a stray."""

    read: Callable[[list[str]], Floats]
    borders: Floats  # where each segment but the first begins

    def __call__(self, cells: list[str]) -> Ints:
        values = self.read(cells)
        return np.where(np.isnan(values), -1, np.searchsorted(self.borders, values, side="right"))


@dataclass(frozen=True)
class _Lookup:
    places: dict[str, int]

    def __call__(self, cells: list[str]) -> Ints:
        return np.array([self.places.get(cell.casefold(), -1) for cell in cells], int)
