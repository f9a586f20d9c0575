"""Read dates as exports write them. The time of day and its zone are ignored."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow.compute as pc

from reviewclust.arrays import Floats
from reviewclust.arrow import strings
from reviewclust.errors import InputError
from reviewclust.insights.segments.division import distinct_cells, mostly

_MONTH_NAMES = (
    "january jan janvier janv januar jänner enero ene gennaio gen janeiro januari",
    "february feb février fevrier févr fév februar febrero febbraio fevereiro fev februari",
    "march mar mars märz mär mrz marzo março maart mrt",
    "april apr avril avr abril abr aprile",
    "may mai mayo maggio mag maio mei",
    "june jun juin juni junio giugno giu junho",
    "july jul juillet juil juli julio luglio lug julho",
    "august aug août aout agosto ago augustus",
    "september sep sept septembre septiembre settembre set setembro",
    "october oct octobre oktober okt octubre ottobre ott outubro out",
    "november nov novembre noviembre novembro",
    "december dec décembre decembre déc dezember dez diciembre dic dicembre dezembro",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_LONGEST, _CELLS_GLANCED_AT = 100, 500
# In the syntax of Arrow's regular expressions.
_TIME = r"T?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s?(?:[AaPp][Mm])?\s?(?:Z|(?:GMT|UTC)?[+-]\d\d:?\d*)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
# A weekday, a zone or a label may stand around a date that has all its three numbers.
_YEAR_FIRST = re.compile(rf"\D*{_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)\D*")
_YEAR_LAST = re.compile(r"\D*(\d\d?)([-/. ]) ?(\d\d?)\2 ?((?:19|20)?\d\d)\D*")
_UNAMBIGUOUS = [
    _YEAR_FIRST,
    re.compile(rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)"),
    re.compile(rf"{_YEAR}[-/年](?P<month>\d\d?)月?"),
    re.compile(rf"(?P<month>\d\d?)[-/]{_YEAR}"),
    re.compile(rf"{_YEAR}[- ]?[Qq](?P<quarter>[1-4])"),
    re.compile(rf"[Qq](?P<quarter>[1-4])[- /]{_YEAR}"),
    re.compile(rf"{_YEAR}-?W(?P<week>\d\d)"),
]
# A bare number is a date only under a heading that says so.
_DATE_HEADING = re.compile(
    r"date|time|datum|fecha|year|month|jahr|année|created|posted|日期|时间|年", re.IGNORECASE
)
_BIRTH_HEADING = re.compile(r"birth|born|naissance|geburt|出生", re.IGNORECASE)
_BARE_NUMBER = re.compile(r"(?:\d{4,6}|\d{9,13})(?:\.\d+)?")
_UNIX_EPOCH, _SPREADSHEET_EPOCH = date(1970, 1, 1).toordinal(), date(1899, 12, 30).toordinal()


@dataclass(frozen=True)
class DateReader:
    day_first: bool
    bare_numbers: bool  # whether 2024, 202403, 45356 and 1709640000 are dates

    @classmethod
    def fitting(cls, column: str, cells: Counter[str]) -> DateReader | None:
        """The way to read these cells; None unless they are dates."""
        bare_numbers = bool(_DATE_HEADING.search(column)) and not _BIRTH_HEADING.search(column)
        readers = cls(True, bare_numbers), cls(False, bare_numbers)
        texts = list(cells)
        if all(np.isnan(reader(texts[:_CELLS_GLANCED_AT])).all() for reader in readers):
            return None
        day_first, month_first = (reader(texts) for reader in readers)
        if not mostly(~np.isnan(day_first) | ~np.isnan(month_first), cells):
            return None
        only_day_first = np.flatnonzero(np.isnan(month_first) & ~np.isnan(day_first))
        only_month_first = np.flatnonzero(np.isnan(day_first) & ~np.isnan(month_first))
        remedy = "Write its dates with the year first, as 2024-03-31, or leave it out of `by`."
        if len(only_day_first) and len(only_month_first):
            first, second = (min(texts[each] for each in some) for some in (only_day_first, only_month_first))
            raise InputError(
                f"Column {column!r} has the day first in {first!r}, but the month first in {second!r}. {remedy}"
            )
        if len(only_day_first) or len(only_month_first):
            return readers[len(only_day_first) == 0]
        for reader, days in zip(readers, (day_first, month_first), strict=True):
            if _are_whole_months(days):
                return reader
        # Nobody puts the month first between points.
        doubtful = [texts[each] for each in np.flatnonzero(np.abs(day_first - month_first) > 0)]
        if doubtful := [cell for cell in doubtful if not re.search(r"\d\. ?\d\d?\.", cell)]:
            raise InputError(
                f"In column {column!r}, nothing shows whether {min(doubtful)!r} has the day or the month first. "
                + remedy
            )
        return readers[0]

    def __call__(self, cells: list[str]) -> Floats:
        """Each cell's day, as `date.toordinal` counts; NaN if it is no date. A month stands for its first."""
        days, of_cells = distinct_cells(pc.replace_substring_regex(strings(cells), _TIME, " "))
        return np.array([_day(day, self) if len(day) <= _LONGEST else np.nan for day in days], float)[
            of_cells
        ]


def _are_whole_months(days: Floats) -> bool:
    """Firsts of months in several years are no reviews from the first twelve days of each January."""
    dates = [date.fromordinal(int(day)) for day in np.unique(days[~np.isnan(days)])]
    return all(each.day == 1 for each in dates) and len({each.year for each in dates}) > 1


def _day(cell: str, reader: DateReader) -> float:
    try:
        return _read(cell, reader).toordinal()
    except ValueError:
        return np.nan


def _read(cell: str, reader: DateReader) -> date:
    if reader.bare_numbers and _BARE_NUMBER.fullmatch(cell):
        return _from_number(int(float(cell)))
    for form in _UNAMBIGUOUS:
        if match := form.fullmatch(cell):
            parts = {name: int(digits) for name, digits in match.groupdict().items()}
            if "week" in parts:
                return date.fromisocalendar(parts["year"], parts["week"], 1)
            month = 3 * parts["quarter"] - 2 if "quarter" in parts else parts["month"]
            return date(parts["year"], month, parts.get("day", 1))
    if match := _YEAR_LAST.fullmatch(cell):
        day, month = map(int, match.group(1, 3) if reader.day_first else match.group(3, 1))
        return date(_full_year(match[4]), month, day)
    return _with_month_name(cell)


def _from_number(number: int) -> date:
    if 1900 <= number < 2100:
        return date(number, 1, 1)
    if 190_000 <= number < 210_000:
        return date(*divmod(number, 100), 1)
    if 30_000 <= number < 60_000:
        return date.fromordinal(_SPREADSHEET_EPOCH + number)
    for seconds in (number, number // 1000):
        if 5e8 <= seconds < 4e9:
            return date.fromordinal(_UNIX_EPOCH + seconds // 86_400)
    raise ValueError(number)


def _with_month_name(cell: str) -> date:
    """Such as "March 5, 2024", "le 5 mars 2024", "05-Mar-24" and "Mar 2024"."""
    months = [_MONTHS[word] for word in re.findall(r"[^\W\d_]+", cell.lower()) if word in _MONTHS]
    numbers = re.findall(r"\d+", cell)
    if len(numbers) == 2 and len(numbers[0]) == 4:
        numbers.reverse()
    # "March 24" is more likely a day than a year, but spreadsheets write a month as "Mar-24".
    if not months or not (len(numbers) == 2 or (len(numbers) == 1 and re.search(r"\d{4}|-\d\d$", cell))):
        raise ValueError(cell)
    return date(_full_year(numbers[-1]), months[-1], int(numbers[0][:3]) if len(numbers) == 2 else 1)


def _full_year(digits: str) -> int:
    if len(digits) == 2:
        return int(digits) + (2000 if int(digits) < 69 else 1900)
    if len(digits) != 4 or digits[:2] not in ("19", "20"):
        raise ValueError(digits)
    return int(digits)
