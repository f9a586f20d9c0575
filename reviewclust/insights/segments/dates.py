"""Read a column of dates as exports write them. The time of day and its zone are ignored."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cache
from itertools import compress

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.errors import InputError
from reviewclust.insights.segments.cells import MOST_STRAYS, DistinctCells

# "2 weeks ago" is counted back from this day, never from the day of the run. It ends a week, a month and a year.
TODAY = date(2000, 12, 31)
_LANGUAGES = (
    "en fr de es it pt nl sv da nb fi pl cs sk hr sl hu ro bg ru uk el tr "
    "ar he fa hi id ms th vi zh zh-Hant ja ko"
)
_LONGEST, _CELLS_GLANCED_AT, _MOST_WORDINGS = 100, 500, 1000

# In the syntax of Arrow's regular expressions.
_TIME = (
    r"(?:GMT|UTC) ?[+-]\d\d?(?::?\d\d)?|T\d{6}(?:\.\d+)?(?:Z|[+-]\d+)?|\(\D+ Time\)"
    r"|T?\d\d?[:h时時시] ?\d\d[分분]?(?::?\d\d(?:[.,:]\d+)?秒?)?\s?(?i:[ap]\.? ?m\b\.?)?\s?(?:Z|[+-]\d\d:?\d*)?"
)
_AFTER_DATE = (
    r"^(\D*\d{1,4}[-/.]\d\d?[-/.]\d{2,4})[ ,T]\D*\d\d?(?:\.\d\d)*\D*$"  # a time such as 8PM or 20.24
)
_YEAR_AND_MONTH = r"^(?:19|20)\d\d(?:0[1-9]|1[0-2])"
_RUN_TOGETHER = r"^(\d\d)(\d\d)((?:19|20)?\d\d)$"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_UNAMBIGUOUS = [
    re.compile(form)
    for form in (
        # A weekday, a zone or a label may stand around a date that has all its three numbers.
        rf"\D*{_YEAR}[-/._ 年년] ?(?P<month>\d\d?)[-/._ 月월] ?(?P<day>\d\d?)\D*",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{6}})?",
        rf"{_YEAR}(?:[-/M年년] ?|\.(?=\d\d))(?P<month>\d\d?)[月월]?",
        rf"(?P<month>\d\d?(?=[-/])|\d\d)[-/.]{_YEAR}",
        rf"{_YEAR}[-/ ]?[Qq](?P<quarter>[1-4])",
        rf"[Qq](?P<quarter>[1-4])[- /]{_YEAR}",
        rf"{_YEAR}-?W(?P<week>\d\d)",
    )
]
_THREE_NUMBERS = re.compile(r"\D*(\d\d?)(\D+)(\d\d?)(?:\2(\d\d)|\D+((?:19|20)\d\d))\D*")
_ORDERS = "day", "month", "year"  # what may come first among three short numbers
_BARE_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e\+?\d\d?)?")
_WORD = re.compile(r"[^\W\d_]{2}|[^\W\x00-\xff]")
_UNIX_EPOCH, _SPREADSHEET_EPOCH = date(1970, 1, 1).toordinal(), date(1899, 12, 30).toordinal()


@dataclass(frozen=True)
class Dates:
    """By row, days as `date.toordinal` counts them, or NaN. A month stands for its first day."""

    days: Floats
    relative_days: Floats  # of cells such as "2 weeks ago", counted back from `TODAY`
    first: str | None  # "day", "month" or "year", if the column as a whole had to show which comes first


def read_dates(column: DistinctCells) -> Dates | None:
    """None unless the column holds dates. Dates that could be misread are refused."""
    cells = column.replaced(_TIME, " ").replaced(_AFTER_DATE, r"\1")
    starts_with_year = np.average(cells.matching(_YEAR_AND_MONTH), weights=cells.counts) >= 1 / 2
    if cells.heading_says("date") and not starts_with_year:
        cells = cells.replaced(_RUN_TOGETHER, r"\1/\2/\3")
    glanced = cells.commonest[:_CELLS_GLANCED_AT]
    if len(glanced) < len(cells.texts) and np.isnan(_readings(cells.only(glanced))).all():
        return None

    readings = _readings(cells)
    is_read = ~np.isnan(readings).all(axis=0)
    # Cells without a number, such as "unknown", say that the date is missing, and may be many.
    is_stray = ~is_read & cells.matching(r"[1-9]")
    n_read, n_strays = cells.counts[is_read].sum(), cells.counts[is_stray].sum()
    if n_read <= n_strays or is_read.sum() < (~is_read & ~is_stray & ~cells.are_missing).sum():
        return None
    if n_strays > MOST_STRAYS * (n_read + n_strays):
        if cells.matching(f"^{_BARE_NUMBER.pattern}$")[is_read | is_stray].all():
            return None
        stray = cells.texts[np.argmax(cells.counts * is_stray)][:40]
        raise _refusal(
            f"Column {cells.heading!r} holds dates, but {n_strays:,} cells such as {stray!r} are none."
        )

    by_order, relative = dict(zip(_ORDERS, readings[:-1], strict=True)), readings[-1]
    first = _order_borne_out(cells, by_order)
    return Dates(by_order[first or "day"][cells.of_rows], relative[cells.of_rows], first)


def _readings(cells: DistinctCells) -> Floats:
    """Each cell's day or NaN: a row for each of the `_ORDERS`, and a last one for times "ago"."""
    is_dated = cells.heading_says("date") and not cells.heading_says("amount")
    texts = [text if len(text) <= _LONGEST else "" for text in _with_whole_months(cells.texts)]
    # 2025.3.1 and 20250301 may be a version or a code. 3.2.10 is one, unless some number has a zero in front.
    if not is_dated and cells.heading_says("name"):
        texts = ["" if re.fullmatch(r"\D*[\d.]+\D*", text) else text for text in texts]
    elif not is_dated and not cells.matching(r"(?:^|\.)0\d").any():
        texts = ["" if re.fullmatch(r"\D*\d\d?\.\d\d?\.\d\d\D*", text) else text for text in texts]
    days = [_in_each_order(text) or [_from_numbers(text, is_dated)] * len(_ORDERS) for text in texts]
    readings = np.array([[*own, None] for own in days], float).T

    in_words = np.isnan(readings).all(axis=0) & ~cells.are_missing
    in_words &= np.array([bool(_WORD.search(text)) for text in texts], bool)
    could_be_dated = cells.matching(r"(?:19|20)\d\d|[-']\d\d$|\d\PL*\pL")
    # Loading the languages takes a while, so a column of names such as "Store 12" is not tried.
    if in_words.any() and (is_dated or np.average(in_words & could_be_dated, weights=cells.counts) > 1 / 4):
        worded = [texts[place] for place in np.flatnonzero(in_words)]
        readings[:-1, in_words], readings[-1, in_words] = _from_words(worded, cells.counts[in_words])
    return readings


def _order_borne_out(cells: DistinctCells, by_order: dict[str, Floats]) -> str | None:
    """Which number comes first in dates such as 05/06/25. None if the column has no such date."""
    matches = {at: match for at, text in enumerate(cells.texts) if (match := _THREE_NUMBERS.fullmatch(text))}
    texts = [match[0] for match in matches.values()]
    days = {first: each[list(matches)] for first, each in by_order.items()}
    read = {first: set(compress(texts, ~np.isnan(each))) for first, each in days.items()}
    if not any(read.values()):
        return None
    possible = [first for first in _ORDERS if len(read[first]) == max(map(len, read.values()))]
    for first in possible:
        # Firsts of months in several years are no reviews from the first twelve days of each January.
        dates = [date.fromordinal(int(day)) for day in days[first][~np.isnan(days[first])]]
        if all(each.day == 1 for each in dates) and len({each.year for each in dates}) > 1:
            return first

    # Reviews span fewer years than a month has days, so the year is the end that takes fewer values.
    n_firsts, n_lasts = (len({match[end] for match in matches.values()}) for end in (1, 4))
    unclear = f"In column {cells.heading!r}, nothing shows whether"
    if possible == ["year"] or ("year" in possible and 2 * n_firsts <= n_lasts):
        return "year"
    if "year" in possible and n_firsts < n_lasts:
        raise _refusal(f"{unclear} {min(texts)!r} has the year first.")

    only_day, only_month = read["day"] - read["month"], read["month"] - read["day"]
    if only_day and only_month:
        raise _refusal(
            f"Column {cells.heading!r} has the day first in {min(only_day)!r}, "
            f"but the month first in {min(only_month)!r}."
        )
    if only_day or only_month:
        return "day" if only_day else "month"
    # Nobody puts the month first between points.
    differing = compress(texts, abs(days["day"] - days["month"]) > 0)
    if doubtful := [text for text in differing if not re.search(r"\d\. ?\d\d?\.", text)]:
        raise _refusal(f"{unclear} {min(doubtful)!r} has the day or the month first.")
    return "day"


def _refusal(cause: str) -> InputError:
    return InputError(f"{cause} Write its dates with the year first, as 2024-03-31, or leave it out of `by`.")


def _with_whole_months(texts: list[str]) -> list[str]:
    """Beside 2025.09, 2025.1 is an October that was stored as a number. Beside 2025.10, it is January."""
    months = {text[5:] for text in texts if re.fullmatch(rf"{_YEAR}\.\d\d", text)}
    if not months or max(months) > "12":
        return texts
    filled = r"\1.\g<2>0" if min(months) < "10" else r"\1.0\2"
    return [re.sub(rf"^{_YEAR}\.([1-9])$", filled, text) for text in texts]


def _from_numbers(text: str, bare_numbers: bool) -> int | None:
    """`bare_numbers` says whether 2024, 202403, 45356 and 1709640000 are dates."""
    with suppress(ValueError):
        for form in _UNAMBIGUOUS:
            if match := form.fullmatch(text):
                parts = {name: int(digits) for name, digits in match.groupdict().items()}
                if "week" in parts:
                    return date.fromisocalendar(parts["year"], parts["week"], 1).toordinal()
                month = 3 * parts["quarter"] - 2 if "quarter" in parts else parts["month"]
                return date(parts["year"], month, parts.get("day", 1)).toordinal()
    if not (bare_numbers and _BARE_NUMBER.fullmatch(text)):
        return None
    number = float(text)
    if 1900 <= number < 2100 and number.is_integer():
        return _ordinal(text[:4], 1, 1)
    if 190_000 <= number < 210_000:
        return _ordinal(text[:4], int(number) % 100, 1)
    if 34_700 <= number < 51_500:  # a spreadsheet's days, from 1995 to 2040
        return _SPREADSHEET_EPOCH + int(number)
    for per_second in (1, 1e3, 1e6, 1e9):
        if 5e8 <= number / per_second < 4e9:
            return _UNIX_EPOCH + int(number / per_second // 86_400)
    return None


def _in_each_order(text: str) -> list[int | None]:
    """Empty unless the text has three numbers whose order is open, as 05/06/25 has."""
    if not (match := _THREE_NUMBERS.fullmatch(text)):
        return []
    one, two, three = match[1], match[3], match[4] or match[5]
    orders = (three, two, one), (three, one, two), (one, two, three)
    return [_ordinal(year, int(month), int(day)) for year, month, day in orders]


def _ordinal(year: str, month: int, day: int) -> int | None:
    if len(year) == 2:
        year = ("20" if int(year) < 69 else "19") + year
    with suppress(ValueError):
        return date(int(year), month, day).toordinal() if re.fullmatch(_YEAR, year) else None
    return None


def _from_words(texts: list[str], counts: Ints) -> Floats:
    """The days of cells such as "le 5 mars 2024", and below them those of cells such as "il y a 3 mois"."""
    # Dates that differ only in their day and year share a wording, which is parsed once.
    parted = [_without_day_and_year(text) for text in texts]
    sizes: Counter[str] = Counter()
    for (wording, _, _), count in zip(parted, counts.tolist(), strict=True):
        sizes[wording] += count
    parsed = _parse([wording for wording, _ in sizes.most_common(_MOST_WORDINGS)])

    days = np.full((2, len(texts)), np.nan)
    for place, (wording, day, year) in enumerate(parted):
        found = parsed.get(wording)
        if found and year and found.year == TODAY.year + 1:
            days[0, place] = _ordinal(year, found.month, day)
        elif found and not year and found <= TODAY:
            days[1, place] = found.toordinal()
    return days


def _without_day_and_year(text: str) -> tuple[str, int, str]:
    """The text with a stock day and year, and its own. A text that has no year comes back as it is."""
    numbers = re.findall(r"\d+", text)
    years = [each for each in numbers if re.fullmatch(_YEAR, each)]
    # "March 24" is more likely a day than a year, but spreadsheets write a month as "Mar-24".
    if not years and re.search(r"\d\D+\b\d\d$|[-']\d\d$", text):
        years = numbers[-1:]
    if len(years) != 1 or len(numbers) > 2:
        return text, 1, ""
    stock = ["15"] * len(numbers)
    place = len(numbers) - 1 - numbers[::-1].index(years[0])
    stock[place] = str(TODAY.year + 1)
    day = int(numbers[1 - place]) if len(numbers) == 2 else 1
    return re.sub(r"\d+", lambda _: stock.pop(0), text), day, years[0]


def _parse(wordings: list[str]) -> dict[str, date]:
    """Those of the wordings that are dates. The commonest come first, and show the column's language."""
    from dateparser.date import DateData, DateDataParser

    @cache
    def parser(languages: tuple[str, ...], has_year: bool) -> DateDataParser:
        settings = {
            "PARSERS": ["absolute-time" if has_year else "relative-time"],
            "REQUIRE_PARTS": ["month", "year"],
            "RELATIVE_BASE": datetime.combine(TODAY, time.max),
            "TIMEZONE": "UTC",
            # A length of time, such as "3 months", so falls after today and is told from "3 months ago".
            "PREFER_DATES_FROM": "future",
        }
        return DateDataParser(languages, use_given_order=True, settings=settings)

    def parse(wording: str, languages: tuple[str, ...]) -> DateData | None:
        if re.search(r"\d ?[-–] ?\d", wording):  # "1-3 months ago" is an answer on a form
            return None
        own = parser(languages, str(TODAY.year + 1) in wording)
        with suppress(OverflowError, ValueError):
            for found in map(own.get_date_data, _without_labels(wording)):
                if found.date_obj:
                    return found
        return None

    languages = tuple(_LANGUAGES.split())
    if not any(parse(wording, languages) for wording in wordings[:4]):
        return {}
    # "listopad" is October in Croatian and November in Polish.
    votes = Counter(found.locale for wording in wordings[:24] if (found := parse(wording, languages)))
    languages = tuple(sorted(languages, key=lambda language: -votes[language]))
    return {wording: found.date_obj.date() for wording in wordings if (found := parse(wording, languages))}


def _without_labels(text: str) -> Iterator[str]:
    """The text, then with ever more words left off its ends, as in "Reviewed in Canada on March 5, 2024"."""
    words = text.split()
    numbered = [place for place, word in enumerate(words) if re.search(r"\d", word)]
    # The numbers must stay, or else the last two words.
    first, last = (numbered[0], numbered[-1]) if numbered else (max(len(words) - 2, 0), len(words) - 1)
    for end in dict.fromkeys([len(words), *range(min(last + 3, len(words)), last, -1)]):
        for start in dict.fromkeys([0, *range(max(first - 3, 0), first + 1)]):
            yield " ".join(words[start:end])
