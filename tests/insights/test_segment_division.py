from collections import Counter
from datetime import date, datetime, timedelta

import numpy as np
import pytest

from reviewclust.errors import InputError
from reviewclust.insights.segments.bands import into_bands
from reviewclust.insights.segments.dates import DateReader
from reviewclust.insights.segments.division import count_cells, into_categories
from reviewclust.insights.segments.periods import count_days, into_periods
from tests.helpers import as_texts

YEAR = [datetime(2024, 1, 1, 9, 5) + timedelta(day) for day in range(366)]


def sizes(division, cells):
    """By name, in order, of the segments that have any."""
    counts = Counter(division.segments(as_texts(cells)).tolist())
    return {division.names[place]: counts[place] for place in sorted(counts)}


def bands(cells, column="amount"):
    division = into_bands(column, count_cells(as_texts(cells)))
    return division and sizes(division, cells)


def periods(cells, column="date"):
    reader = DateReader.fitting(column, count_cells(as_texts(cells)))
    return reader and sizes(into_periods(column, reader, count_days(as_texts(cells), reader)), cells)


def test_small_categories_are_pooled_and_capitals_ignored():
    cells = ["south"] * 40 + ["North"] * 30 + [" north "] * 20 + [""] * 3 + [f"shop {n}" for n in range(5000)]
    found = sizes(into_categories("region", count_cells(as_texts(cells))), cells)
    assert list(found.items()) == [("North", 50), ("south", 40), ("(other)", 5000), ("(blank)", 3)]


def test_ages_fall_into_round_bands():
    cells = [str(age) for age in range(18, 78)] * 10 + ["unknown", ""]
    expected = {"under 30": 120, "30 to 39": 100, "40 to 49": 100, "50 to 59": 100, "60 to 69": 100}
    assert bands(cells) == expected | {"70 and over": 80, "(other)": 1, "(blank)": 1}


def test_a_few_numbers_stand_alone_unless_they_are_rare():
    cells = ["10"] * 50 + ["2"] * 40 + ["2.0"] * 5 + ["11", "12"]
    assert list(bands(cells).items()) == [("2", 45), ("10 to 12", 52)]


def test_a_count_that_is_mostly_zero():
    found = bands(["0"] * 900 + [str(count) for count in range(1, 101)])
    assert found == {"0": 900, "1 and over": 100}


@pytest.mark.parametrize(
    "spell",
    [
        lambda amount: f"${amount:,.2f}",
        lambda amount: f"{amount:,.2f} €".translate(str.maketrans(",.", ".,")),
        lambda amount: f"{amount:,.2f}".translate(str.maketrans(",.", " ,")),
    ],
)
def test_amounts_as_people_write_them(spell):
    amounts = np.random.default_rng(0).lognormal(6, 1.5, 600).round(2)
    found = bands([spell(amount) for amount in amounts])
    assert found == bands([str(amount) for amount in amounts])
    name, size = next(iter(found.items()))
    assert size == (amounts < float(name.removeprefix("under "))).sum()


@pytest.mark.parametrize(
    ("column", "spelling"),
    [
        ("Clothing ID", "{}"),
        ("productId", "{}"),
        ("商品ID", "{}"),
        ("store", "{}"),
        ("area", "{:05}"),
        ("age", "{}-99"),
    ],
)
def test_numbers_that_are_names(column, spelling):
    assert bands([spelling.format(number) for number in range(100)], column) is None


@pytest.mark.parametrize(
    "spelling",
    [
        *[
            "%Y-%m-%d",
            "%Y-%m-%dT%H:%M:%S.%fZ",
            "%Y-%m-%d %H:%M:%S+05:30",
            "%Y/%m/%d",
            "%Y%m%d",
            "%Y年%m月%d日",
        ],
        *["%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y %I:%M %p", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%d %b %Y"],
        "%a, %d %b %Y %H:%M:%S GMT",
        "%a %b %d %H:%M:%S +0000 %Y",
        "Reviewed in Canada on %B %d, %Y",
    ],
)
def test_dates_as_exports_write_them(spelling):
    cells = [day.strftime(spelling) for day in YEAR]
    assert DateReader.fitting("when", Counter(cells))(cells).tolist() == [day.toordinal() for day in YEAR]


@pytest.mark.parametrize("cell", ["1709640000", "1709640000000", "45356", "45356.5", "le 5 mars 2024"])
def test_other_ways_to_write_a_day(cell):
    assert DateReader.fitting("review_date", Counter([cell]))([cell]) == date(2024, 3, 5).toordinal()


@pytest.mark.parametrize(("column", "cell"), [("price", "45356"), ("birth year", "1984"), ("name", "May")])
def test_what_is_no_date(column, cell):
    assert DateReader.fitting(column, Counter([cell])) is None


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(InputError, match="nothing shows whether '01/02/2024'"):
        periods(["01/02/2024", "03/04/2024"])
    with pytest.raises(InputError, match="day first in '13/02/2024', but the month first in '02/13/2024'"):
        periods(["13/02/2024", "02/13/2024"])
    assert periods(["01/12/2023"] * 60 + ["01/02/2024"] * 60) == {"2023-12": 60, "2024-02": 60}
    assert periods(["01.02.2024"] * 30 + ["01.03.2024"] * 30) == {"2024-02": 30, "2024-03": 30}


def test_the_unit_suits_the_span_and_the_number_of_reviews():
    days = [day.date().isoformat() for day in YEAR]
    assert periods(days) == {"2024-Q1": 91, "2024-Q2": 91, "2024-Q3": 92, "2024-Q4": 92}
    assert list(periods(days * 3)) == [f"2024-{month:02}" for month in range(1, 13)]
    assert periods(days[:14] * 10) == {"2024-W01": 70, "2024-W02": 70}
    assert periods(days[:2] * 100) == {"2024-01-01": 100, "2024-01-02": 100}
    assert periods(["2023", "2024"] * 100, "year") == {"2023": 100, "2024": 100}
    assert periods(["2024-04", "2024-05"] * 100) == {"2024-04": 100, "2024-05": 100}


def test_a_period_that_has_barely_begun_joins_the_one_before():
    found = periods([day.date().isoformat() for day in YEAR] * 3 + ["2025-01-02", "soon"])
    assert list(found.items())[-2:] == [("2024-12 to 2025-01", 94), ("(other)", 1)]
