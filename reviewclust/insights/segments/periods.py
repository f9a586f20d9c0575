"""Divide a column of dates into days, weeks, months, quarters or years."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from reviewclust.insights.segments.dates import DateReader
from reviewclust.insights.segments.division import PERIODS, Division, Ranges, distinct_cells, join_small
from reviewclust.text.texts import Texts

MOST_PERIODS = 24
# A trend needs larger segments than a comparison does, to be more than a jagged line.
LEAST_TYPICAL_REVIEWS = 60
# A thin stretch at either end does not decide the unit.
OUTLYING_SHARE = 0.02


@dataclass(frozen=True)
class _Unit:
    start: Callable[[date], date]
    name: Callable[[date], str]


_UNITS = (
    _Unit(lambda day: day, date.isoformat),
    _Unit(lambda day: day - timedelta(day.weekday()), lambda day: f"{day:%G-W%V}"),
    _Unit(lambda day: day.replace(day=1), lambda day: f"{day:%Y-%m}"),
    _Unit(
        lambda day: date(day.year, day.month - (day.month - 1) % 3, 1),
        lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    ),
    _Unit(lambda day: date(day.year, 1, 1), lambda day: str(day.year)),
)


def count_days(column: Texts, reader: DateReader) -> Counter[int]:
    cells, of_rows = distinct_cells(column)
    days = reader(cells)[of_rows]
    days, counts = np.unique(days[~np.isnan(days)].astype(int), return_counts=True)
    return Counter(dict(zip(days.tolist(), counts.tolist(), strict=True)))


def into_periods(column: str, reader: DateReader, days: Counter[int]) -> Division:
    """Periods with few reviews join their neighbours."""
    dated = {date.fromordinal(day): count for day, count in sorted(days.items())}
    unit = _choose_unit(dated)
    sizes = _sizes(dated, unit)
    starts, firsts = list(sizes), join_small(np.array(list(sizes.values()))).tolist()
    names = [
        " to ".join(dict.fromkeys([unit.name(starts[first]), unit.name(starts[end - 1])]))
        for first, end in zip(firsts, [*firsts[1:], len(starts)], strict=True)
    ]
    borders = np.array([starts[first].toordinal() for first in firsts[1:]], float)
    return Division(column, PERIODS, names, Ranges(reader, borders))


def _choose_unit(dated: dict[date, int]) -> _Unit:
    """The finest that gives a few periods of a fair size."""
    # Dates that all stand at the start of a month or a year say nothing finer.
    finest = max(place for place, unit in enumerate(_UNITS) if all(unit.start(day) == day for day in dated))
    for unit, coarser in zip(_UNITS[finest:], _UNITS[finest + 1 :], strict=False):
        sizes = np.array(list(_sizes(dated, unit).values()))
        up_to = np.cumsum(sizes) / sizes.sum()
        central = sizes[(up_to > OUTLYING_SHARE) & (up_to - sizes / sizes.sum() < 1 - OUTLYING_SHARE)]
        suits = len(central) <= MOST_PERIODS and central.mean() >= LEAST_TYPICAL_REVIEWS
        if suits or len(_sizes(dated, coarser)) == 1:
            return unit
    return _UNITS[-1]


def _sizes(dated: dict[date, int], unit: _Unit) -> Counter[date]:
    sizes: Counter[date] = Counter()
    for day, count in dated.items():
        sizes[unit.start(day)] += count
    return sizes
