"""Divide a column of numbers into bands with round borders."""

import math
import re
from collections import Counter
from functools import partial

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.segments.division import BANDS, Division, Ranges, join_small, mostly

N_BANDS = 6
MOST_SINGLE_VALUES = 12
_NUMBER = re.compile(r"[$€£¥₹]?\s?([+-]?(?:\d[\d.,\s']{0,24}|\.\d+)(?:[eE][+-]?\d\d?)?)[$€£¥₹%]?")
_SURE_DECIMAL_COMMA = re.compile(r",(?:\d{1,2}|\d{4,})(?![\d.,])|\.\d{3},|(?<!\d)0,")
# Numbers are names if they stand under such a heading, have a zero in front, or are very long.
_IDENTIFIER = re.compile(
    r"(?:^|[\W_])(?i:id|code|sku|ean|upc|zip|zipcode|postcode|no|nr|number|ref|store|shop|branch|product|item"
    r"|hotel)\W*$|[^A-Z](?:ID|Id)$|^(?i:id)[\W_]|[号码]$"
)
_CODE = re.compile(r"0\d{2,}|\d{11,}")


def into_bands(column: str, cells: Counter[str]) -> Division | None:
    """None unless the cells are quantities."""
    if _IDENTIFIER.search(column) or any(map(_CODE.fullmatch, cells)):
        return None
    read = partial(
        read_numbers, decimal_comma=any(map(_SURE_DECIMAL_COMMA.search, filter(_NUMBER.fullmatch, cells)))
    )
    numbers = read(list(cells))
    is_number = ~np.isnan(numbers)
    if not mostly(is_number, cells):
        return None
    values, places = np.unique(numbers[is_number], return_inverse=True)
    sizes = np.bincount(places, np.array(list(cells.values()))[is_number])
    are_few = len(values) <= MOST_SINGLE_VALUES
    borders = values[1:] if are_few else _round_borders(values, sizes)
    by_band = np.bincount(np.searchsorted(borders, values, side="right"), sizes)
    borders = borders[join_small(by_band)[1:] - 1]
    if are_few or len(borders) == 0:
        names = [_span(run[0], run[-1]) for run in np.split(values, np.searchsorted(values, borders))]
    else:
        names = _band_names(values, borders)
    return Division(column, BANDS, names, Ranges(read, borders))


def read_numbers(cells: list[str], decimal_comma: bool) -> Floats:
    """Amounts as people write them, such as "$1,200.50" or "12,5 %". NaN for anything else."""
    marks = str.maketrans({".": None, ",": "."} if decimal_comma else {",": None})
    numbers = np.full(len(cells), np.nan)
    for place, cell in enumerate(cells):
        if match := _NUMBER.fullmatch(cell):
            digits = re.sub(r"[\s']", "", match[1])
            digits = (
                digits.translate(marks) if "," in digits or _is_grouped(digits, decimal_comma) else digits
            )
            if digits.count(".") <= 1:
                numbers[place] = float(digits)
    return numbers


def _is_grouped(digits: str, decimal_comma: bool) -> bool:
    """Whether the points in a number without a comma part its thousands."""
    return decimal_comma and re.fullmatch(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+", digits) is not None


def _round_borders(values: Floats, sizes: Ints) -> Floats:
    """For bands of roughly equal size: the roundest number near each border."""
    below = np.cumsum(sizes) / sizes.sum()
    borders = set()
    for band in range(1, N_BANDS):
        low, high = np.searchsorted(below, [(band - 0.5) / N_BANDS, (band + 0.5) / N_BANDS])
        # A value that fills the whole stretch, as 0 often does, ends its band.
        high = min(max(high, low + 1), len(values) - 1)
        if low < high:
            borders.add(_roundest(values[low], values[high], whole=_are_whole(values)))
    return np.array(sorted(borders))


def _roundest(above: float, up_to: float, whole: bool) -> float:
    step = 10.0 ** math.ceil(math.log10(max(abs(above), abs(up_to))))
    while True:
        for size in (step, step / 2) if step > 1 or not whole else (step,):
            candidate = float(f"{round((above + up_to) / 2 / size + 1e-9) * size:.15g}")
            if above < candidate <= up_to:
                return candidate
        if step < (up_to - above) / 100:
            return up_to
        step /= 10


def _band_names(values: Floats, borders: Floats) -> list[str]:
    starts, ends = borders[:-1].tolist(), borders[1:].tolist()
    if _are_whole(values):
        middle = [_span(start, end - 1) for start, end in zip(starts, ends, strict=True)]
    else:
        middle = [f"{_spell(start)} to under {_spell(end)}" for start, end in zip(starts, ends, strict=True)]
    first = _spell(values[0]) if values[1] >= borders[0] else f"under {_spell(borders[0])}"
    return [first, *middle, f"{_spell(borders[-1])} and over"]


def _are_whole(values: Floats) -> bool:
    return bool((values == values.round()).all())


def _span(first: float, last: float) -> str:
    return _spell(first) if first == last else f"{_spell(first)} to {_spell(last)}"


def _spell(number: float) -> str:
    return f"{number:,.15g}" if abs(number) >= 10_000 else f"{number:.15g}"
