"""How a column falls into segments: periods if it holds dates, bands if it holds amounts, or else its values."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import regex
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.errors import InputError
from reviewclust.insights.segments.cells import MOST_STRAYS, DistinctCells
from reviewclust.insights.segments.dates import TODAY, Dates, read_dates
from reviewclust.insights.segments.records import BANDS, BLANK, CATEGORIES, OTHER, PERIODS, Division
from reviewclust.text.cleaning import MASK, clean
from reviewclust.text.texts import Texts

LEAST_REVIEWS, MOST_CATEGORIES = 30, 200
N_BANDS, MOST_SINGLE_VALUES = 6, 12
# A trend needs larger segments than a comparison does, to be more than a jagged line.
MOST_PERIODS, LEAST_TYPICAL_REVIEWS = 24, 60
# A thin stretch at either end does not decide the length of the periods.
OUTLYING_SHARE = 0.02
# A last period with less than this share of its days, or of the reviews of the one before, has just begun.
FULL_SHARE = 0.75


def divide_column(heading: str, column: Texts) -> Division:
    cells = DistinctCells.of(heading, column)
    if dates := read_dates(cells):
        division = _into_periods(cells, dates)
    else:
        division = _into_bands(cells) or _into_categories(cells)
    names = [name for name in division.names if name not in (OTHER, BLANK)]
    if names and np.count_nonzero(division.members.sum(axis=0)) > 1:
        return division

    if not any(cells.texts):
        cause = "it is blank"
    elif _holds_contacts(cells):
        cause = "it holds e-mail addresses or telephone numbers, which no result may show"
    elif names:
        cause = f"all its reviews fall into {names[0]!r}"
    else:
        cause = f"none of its values has {LEAST_REVIEWS} reviews"
    raise InputError(
        f"Column {heading!r} makes no segments: {cause}. Give `by` another column, or leave it out."
    )


def _members(cells: DistinctCells, places: Ints, n_segments: int) -> sparse.csr_array:
    """From each row's place among some segments, or -1 for OTHER and BLANK, which follow those."""
    places = np.where(places >= 0, places, n_segments + cells.are_missing[cells.of_rows])
    return sparse.eye_array(n_segments + 2, format="csr")[places]


def _join_small(sizes: Ints) -> Ints:
    """Of segments in order, the first of each run that is large enough. A small last run joins the one before."""
    firsts, size = [0], 0
    for place, more in enumerate(sizes.tolist()):
        size += more
        if size >= LEAST_REVIEWS:
            firsts.append(place + 1)
            size = 0
    return np.array(firsts[:-1] or [0])


# Categories

_PHONE = re.compile(
    r"(?<![\w.-])(?:\+ ?\d|\(\d{2,5}\)|0\d\d|0\d[ ./-]|\d{1,4}[ ./-]\d{2,5}[ ./-])[\d ()./-]{2,}\d(?!\w)"
    r"|^\d{3,5}[ -]\d{5,8}$"
)
_SEMICOLON = regex.compile(r"(?<!&#?\w+);")  # but not that of "&amp;"
_LIST = re.compile(r"""\[\s*(?:(?:"[^"]*"|'[^']*'|[\d.]+)\s*(?:,\s*)?)*\]""")


def _into_categories(cells: DistinctCells) -> Division:
    """Capitals make no difference."""
    values = _values(cells)
    spellings: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for own, count in zip(values, cells.counts.tolist(), strict=True):
        for key, value in {value.casefold(): value for value in own}.items():
            spellings[value] += count
            sizes[key] += count
    names: dict[str, str] = {}  # the commonest spellings
    for value in sorted(spellings, key=lambda each: (-spellings[each], each)):
        names.setdefault(value.casefold(), value)
    large = [key for key, size in sizes.items() if size >= LEAST_REVIEWS and key not in (OTHER, BLANK)]
    shown = [key for key in large if not _is_contact(names[key], cells)]
    kept = sorted(shown, key=lambda key: (-sizes[key], names[key]))[:MOST_CATEGORIES]

    places, other, blank = {key: place for place, key in enumerate(kept)}, len(kept), len(kept) + 1
    of_cells = [sorted({places.get(value.casefold(), other) for value in own}) or [blank] for own in values]
    flat, ends = [place for own in of_cells for place in own], np.cumsum([0, *map(len, of_cells)])
    members = sparse.csr_array((np.ones(len(flat)), flat, ends), (len(values), blank + 1))[cells.of_rows]

    read_as = "lists of names, and a review counts under each" if max(map(len, values)) > 1 else "names"
    if len(shown) < len(large):
        read_as += f", with addresses and telephone numbers under {OTHER}"
    return Division(
        cells.heading, CATEGORIES, read_as, [*(names[key] for key in kept), OTHER, BLANK], members
    )


def _values(cells: DistinctCells) -> list[list[str]]:
    """Those of each cell: none if it is blank, and several in "Web; Chat" or in a list from JSON."""
    for separator in "|\n,":
        if any(separator in text for text in cells.texts) and not cells.matching(r"^[^&]*;").any():
            values = [_parts(text, separator) for text in cells.texts]
            if _are_lists(values, cells.counts):
                return values
    return [_parts(text, ";") for text in cells.texts]


def _parts(text: str, separator: str) -> list[str]:
    if _LIST.fullmatch(text):
        found = ["".join(each) for each in re.findall(r""""([^"]*)"|'([^']*)'|([\d.]+)""", text)]
    else:
        found = _SEMICOLON.split(text) if separator == ";" and ";" in text else text.split(separator)
    return [value for each in found if (value := each.strip())]


def _are_lists(values: list[list[str]], counts: Ints) -> bool:
    """The items of a list also stand alone, or in other places. The parts of "Paris, France" keep theirs."""
    alone = {own[0] for own in values if len(own) == 1}
    leading = {own[0] for own in values if own}
    following = {value for own in values for value in own[1:]}
    free = alone | (leading & following)
    several = [place for place, own in enumerate(values) if len(own) > 1]
    shares = [sum(value in free for value in values[place]) / len(values[place]) for place in several]
    return bool(several and np.average(shares, weights=counts[several]) > 3 / 4)


def _holds_contacts(cells: DistinctCells) -> bool:
    return any(_is_contact(cells.texts[place], cells) for place in cells.commonest[:MOST_SINGLE_VALUES])


def _is_contact(text: str, cells: DistinctCells) -> bool:
    """A long number may also be a product's code, so it must look like a telephone's or stand under such a heading."""
    if "@" in text and MASK in clean(text):
        return True
    n_digits = sum(map(str.isdigit, text))
    if cells.heading_says("code") or cells.heading_says("amount"):
        return n_digits >= 9 and text.startswith("+")
    return n_digits >= 7 if cells.heading_says("phone") else n_digits >= 9 and bool(_PHONE.search(text))


# Bands

_NUMBER = re.compile(r"[$€£¥₹]?\s?([+-]?(?:\d[\d.,\s']{0,24}|\.\d+)(?:[eE][+-]?\d\d?)?)[$€£¥₹%]?")
_SURE_DECIMAL_COMMA = re.compile(r",(?:\d{1,2}|\d{4,})(?![\d.,])|\.\d{3},|(?<!\d)0,")
_POINTS_IN_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+")
# No amount has a zero in front, is very long, or has short groups as the version 3.2.1 and the list 1,2,5 have.
_NO_AMOUNT = r"^(?:0\d{2,}|\+?\d{11,}|\d+(?:\.\d\d?){2,}|\d+(?:,\d\d?){2,})$"


def _into_bands(cells: DistinctCells) -> Division | None:
    """None unless the cells are amounts."""
    numbers = _read_numbers(cells.texts)
    is_number = np.isfinite(numbers)
    values, places = np.unique(numbers[is_number], return_inverse=True)
    sizes = np.bincount(places, cells.counts[is_number])
    are_few = len(values) <= MOST_SINGLE_VALUES
    strays = np.sort(cells.counts[~is_number & ~cells.are_missing])
    if are_few and strays.max(initial=0) >= LEAST_REVIEWS:  # such as "5 or more", or the sizes S and M
        return None
    # Among many amounts, one other answer may be common: "prefer not to say".
    n_strays = strays.sum() if are_few else strays[:-1].sum()
    are_numbers = len(values) and n_strays <= MOST_STRAYS * (sizes.sum() + n_strays)
    if not are_numbers or _are_names(cells, values, sizes):
        return None

    borders = values[1:] if are_few else _round_borders(values, sizes)
    by_band = np.bincount(np.searchsorted(borders, values, side="right"), sizes)
    borders = borders[_join_small(by_band)[1:] - 1]
    if are_few or len(borders) == 0:
        typed = {numbers[place]: cells.texts[place] for place in np.argsort(cells.counts, kind="stable")}
        runs = np.split(values, np.searchsorted(values, borders))
        names = [_from_to(typed[run[0]], typed[run[-1]]) for run in runs]
    else:
        names = _band_names(values, borders)
    bands = np.where(is_number, np.searchsorted(borders, numbers, side="right"), -1)
    members = _members(cells, bands[cells.of_rows], len(names))
    read_as = "numbers" if are_few else "amounts, in bands"
    return Division(cells.heading, BANDS, read_as, [*names, OTHER, BLANK], members)


def _are_names(cells: DistinctCells, values: Floats, sizes: Ints) -> bool:
    """Whether numbers are identifiers or versions. The heading decides, or else how they are written and spread."""
    if cells.heading_says("name") and not re.search(r"(?i)\bper\b|_per_|number.of", cells.heading):
        return True
    if _holds_contacts(cells):
        return True
    if cells.heading_says("amount"):
        return False
    if cells.matching(_NO_AMOUNT).any():
        return True
    if not _are_whole(values):  # 2.1 beside 2.10, where there is no 2.05
        tens = {text[:-1] for text in cells.texts if re.fullmatch(r"\d+\.[12]0", text)}
        return not tens.isdisjoint(cells.texts) and not cells.matching(r"\.0\d|\.[5-9]\d").any()
    are_round, have_unit = not (values % 5).any(), cells.matching("[$€£¥₹%]").any()
    if len(values) <= MOST_SINGLE_VALUES or values[0] < 0 or are_round or have_unit:
        return False
    are_serial = sizes.max() == 1 and values[-1] - values[0] < 2 * len(values)
    # Amounts grow rare towards the largest. Agent 120 has about as many reviews as agent 101.
    recur = sizes[sizes >= LEAST_REVIEWS].sum() > sizes.sum() / 2
    thin_out = sizes[-(len(sizes) // 4) :].mean() < sizes.mean() / 3
    return bool(are_serial or (recur and not thin_out))


def _read_numbers(texts: list[str]) -> Floats:
    """Amounts as people write them, such as "$1,200.50" or "12,5 %". NaN for anything else."""
    matches = {place: match for place, text in enumerate(texts) if (match := _NUMBER.fullmatch(text))}
    decimal_comma = any(_SURE_DECIMAL_COMMA.search(match[0]) for match in matches.values())
    numbers = np.full(len(texts), np.nan)
    for place, match in matches.items():
        digits = re.sub(r"[\s']" if decimal_comma else r"[\s',]", "", match[1])
        if decimal_comma and ("," in digits or _POINTS_IN_THOUSANDS.fullmatch(digits)):
            digits = digits.replace(".", "").replace(",", ".")
        if digits.count(".") <= 1:
            numbers[place] = float(digits)
    return numbers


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
    if _are_whole(values):
        middle = [_from_to(_spell(start), _spell(end - 1)) for start, end in pairwise(borders)]
    else:
        middle = [f"{_spell(start)} to under {_spell(end)}" for start, end in pairwise(borders)]
    first = _spell(values[0]) if values[1] >= borders[0] else f"under {_spell(borders[0])}"
    return [first, *middle, f"{_spell(borders[-1])} and over"]


def _are_whole(values: Floats) -> bool:
    return bool((values == values.round()).all())


def _from_to(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def _spell(number: float) -> str:
    return f"{number:,.15g}" if abs(number) >= 10_000 else f"{number:.15g}"


# Periods


@dataclass(frozen=True)
class _Unit:
    word: str
    days: float
    months: int
    pattern: str

    def start(self, day: date) -> date:
        if self.months:
            return date(day.year, day.month - (day.month - 1) % self.months, 1)
        return day - timedelta(day.weekday() % self.days)

    def sizes(self, dated: dict[date, int]) -> Counter[date]:
        """From the reviews of each day, those of each period, by its start."""
        sizes: Counter[date] = Counter()
        for day, count in dated.items():
            sizes[self.start(day)] += count
        return sizes

    def name(self, start: date) -> str:
        return self.pattern.format(start, quarter=(start.month + 2) // 3)

    def name_ago(self, start: date) -> str:
        count, word = round((self.start(TODAY) - start).days / self.days), self.word
        if word == "month" and count and count % 12 == 0:
            count, word = count // 12, "year"
        return f"{count} {word}{'s' * (count > 1)} ago" if count else f"under a {word} ago"


_UNITS = _DAY, _WEEK, _MONTH, _QUARTER, _YEAR = (
    _Unit("day", 1, 0, "{:%Y-%m-%d}"),
    _Unit("week", 7, 0, "{:%G-W%V}"),
    _Unit("month", 365.25 / 12, 1, "{:%Y-%m}"),
    _Unit("quarter", 365.25 / 4, 3, "{:%Y}-Q{quarter}"),
    _Unit("year", 365.25, 12, "{:%Y}"),
)


def _into_periods(cells: DistinctCells, dates: Dates) -> Division:
    """Periods with few reviews join their neighbours. Sites write "2 weeks ago" for the latest reviews only."""
    names: list[str] = []
    places, ways = np.full(len(dates.days), -1), []
    unit, is_early = _DAY, False
    if dated := _count_days(dates.days):
        # Dates that all stand at the start of a month or a year say nothing finer.
        finest = max(each.days for each in _UNITS if all(each.start(day) == day for day in dated))
        unit = _choose_unit(dated, [each for each in _UNITS if each.days >= finest])
        starts = list(unit.sizes(dated))
        places, names = _places(dates.days, starts), list(map(unit.name, starts))
        is_early = unit.days > finest and (max(dated) - starts[-1]).days + 1 < FULL_SHARE * unit.days
        ways.append(f"dates{f' with the {dates.first} first' if dates.first else ''}, by {unit.word}")
    if dated := _count_days(dates.relative_days):
        # Nor does "3 months ago" say which week it was.
        reach = max((TODAY - min(dated)).days + 1, unit.days)
        finest = max(each.days for each in (_DAY, _WEEK, _MONTH) if each.days <= reach)
        unit = _choose_unit(dated, [each for each in _UNITS if each.days >= finest and each != _QUARTER])
        starts = list(unit.sizes(dated))
        later = _places(dates.relative_days, starts)
        places = np.where(later >= 0, len(names) + later, places)
        names += map(unit.name_ago, starts)
        ways.append(f"times before the reviews were collected, by {unit.word}")

    firsts = _join_small(np.bincount(places[places >= 0]))
    joined = [_from_to(names[first], names[end - 1]) for first, end in pairwise([*firsts, len(names)])]
    places = np.searchsorted(firsts, places, side="right") - 1
    sizes = np.bincount(places[places >= 0])
    is_thin = len(sizes) > 1 and sizes[-1] < FULL_SHARE * sizes[-2]
    has_just_begun = bool(is_thin or (is_early and joined[-1] == names[-1]))
    read_as, members = ", and after them ".join(ways), _members(cells, places, len(joined))
    return Division(cells.heading, PERIODS, read_as, [*joined, OTHER, BLANK], members, has_just_begun)


def _places(days: Floats, starts: list[date]) -> Ints:
    """Each day's period, or -1 for NaN."""
    return np.digitize(np.nan_to_num(days), [start.toordinal() for start in starts]) - 1


def _count_days(days: Floats) -> dict[date, int]:
    ordinals, counts = np.unique(days[~np.isnan(days)].astype(int), return_counts=True)
    return dict(zip(map(date.fromordinal, ordinals.tolist()), counts.tolist(), strict=True))


def _choose_unit(dated: dict[date, int], units: list[_Unit]) -> _Unit:
    """The finest that gives a few periods of a fair size."""
    for unit, coarser in pairwise(units):
        sizes = np.array(list(unit.sizes(dated).values()))
        up_to = np.cumsum(sizes) / sizes.sum()
        central = sizes[(up_to > OUTLYING_SHARE) & (up_to - sizes / sizes.sum() < 1 - OUTLYING_SHARE)]
        suits = len(central) <= MOST_PERIODS and central.mean() >= LEAST_TYPICAL_REVIEWS
        if suits or len(coarser.sizes(dated)) == 1:
            return unit
    return units[-1]
