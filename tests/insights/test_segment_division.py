import json
from datetime import date, datetime, timedelta

import numpy as np
import pytest

from reviewclust.errors import InputError
from reviewclust.insights.segments.cells import DistinctCells
from reviewclust.insights.segments.dates import read_dates
from reviewclust.insights.segments.division import divide_column
from reviewclust.insights.segments.records import BANDS, CATEGORIES, PERIODS
from tests.helpers import as_texts

YEAR = [datetime(2024, 1, 1, 9, 5) + timedelta(day) for day in range(366)]


def sizes(kind, cells, column):
    """By name, in order, of the segments that have any."""
    division = divide_column(column, as_texts(cells))
    assert division.kind == kind
    counts = division.members.sum(axis=0).tolist()
    return {name: count for name, count in zip(division.names, counts, strict=True) if count}


def categories(cells, column="group"):
    return sizes(CATEGORIES, cells, column)


def bands(cells, column="x"):
    return sizes(BANDS, cells, column)


def periods(cells, column="date"):
    return sizes(PERIODS, cells, column)


def days(cells, column):
    dates = read_dates(DistinctCells.of(column, as_texts(cells)))
    return dates and dates.days.tolist()


def test_small_categories_are_pooled_and_capitals_ignored():
    cells = ["south"] * 40 + ["North"] * 30 + [" north "] * 20 + [""] * 3 + [f"shop {n}" for n in range(5000)]
    found = categories(cells)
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
        ("Berater", "1{:02}"),
        ("app", "3.2.{}"),
        ("app", "2.{}"),
        ("app_version", "2024.3.{}"),
        ("sku", "40063813339{:02}"),
        ("tenure", "{} months"),
        ("last time", "{} months"),
        ("last visit", "{}-24 months ago"),
        ("place", "Store {}"),
    ],
)
def test_numbers_that_are_names(column, spelling):
    names = [spelling.format(number) for number in range(20)]
    assert categories(names * 30, column) == dict.fromkeys(names, 30)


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
        *["%Y/%m/%d %I:%M:%S %p GMT+1", "%d/%m/%Y à %Hh%M", "%m %d, %Y", "%Y%m%dT%H%M%SZ", "%d thg %m, %Y"],
        *["%y/%m/%d", "%d/%m/%y", "%d.%m.%y", "%y-%m-%d %H:%M", "%d.%m.%Y, %H.%M", "%m/%d/%Y %I%p"],
        "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)",
        "Reviewed in Canada on %B %d, %Y",
    ],
)
def test_dates_as_exports_write_them(spelling):
    cells = [day.strftime(spelling) for day in YEAR]
    assert days(cells, "x") == [day.toordinal() for day in YEAR]


@pytest.mark.parametrize(
    "cell",
    [
        "1709640000",
        "1709640000000",
        "45356",
        "45356.5",
        "1709640000000000",
        "1.70964e+09",
        "le 5 mars 2024",
        "March 5th, 2024",
        "5. März 2024 um 10:30 Uhr",
        "5 de marzo de 2024",
        "5 марта 2024 г.",
        "5 Maret 2024",
        "mar. 5 mars 2024",
        "2024年3月5日 下午3:04",
    ],
)
def test_other_ways_to_write_a_day(cell):
    assert days([cell], "review_date") == [date(2024, 3, 5).toordinal()]


@pytest.mark.parametrize(("column", "cell"), [("price", "45356"), ("birth year", "1984"), ("name", "May")])
def test_what_is_no_date(column, cell):
    assert days([cell], column) is None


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


@pytest.mark.parametrize(
    "spell",
    [
        "{:%Y.%m}".format,
        "{:%m.%Y}".format,
        "{:%b-%y}".format,
        "{:%B %Y}".format,
        lambda day: str(float(f"{day:%Y.%m}")),
        lambda day: f"{day.year}.{day.month}",
    ],
)
def test_months_as_exports_write_them(spell):
    assert periods(list(map(spell, YEAR)) * 3, "month") == periods([f"{day:%Y-%m-%d}" for day in YEAR] * 3)


@pytest.mark.parametrize("spelling", ["%y%m%d", "%d%m%y", "%d%m%Y", "%Y%m%d"])
def test_digits_run_together_under_a_heading_of_dates(spelling):
    assert days([day.strftime(spelling) for day in YEAR], "date") == [day.toordinal() for day in YEAR]


def test_a_year_of_two_digits_is_never_guessed():
    with pytest.raises(InputError, match="nothing shows whether '21/06/13' has the year first"):
        periods(["21/06/13", "22/06/14", "22/06/15"])


def test_missing_dates_may_be_many_but_unread_ones_may_not():
    known = ["2024-04", "2024-05"] * 100
    assert periods(known + ["N/A"] * 300) == {"2024-04": 100, "2024-05": 100, "(blank)": 300}
    with pytest.raises(InputError, match="'date' holds dates, but 50 cells such as 'week 7'"):
        periods(known + ["week 7"] * 50)


@pytest.mark.parametrize(
    "cells",
    [
        ["2 years ago", "a year ago", "11 months ago", "Edited a month ago", "4 weeks ago", "yesterday"],
        ["il y a 2 ans", "il y a un an", "il y a 11 mois", "il y a un mois", "il y a 4 semaines", "hier"],
        ["2年前", "1年前", "11个月前", "1个月前", "4周前", "昨天"],
    ],
)
def test_relative_dates_are_ordered_and_keep_relative_names(cells):
    assert list(periods(cells * 70, "x").items()) == [
        *[(f"{age} ago", 70) for age in ("2 years", "1 year", "11 months", "1 month")],
        ("under a month ago", 140),
    ]


def test_relative_dates_follow_the_others():
    found = periods(["2 days ago", "3 weeks ago", "March 5, 2024", "April 9, 2024", "April 1, 2024"] * 40)
    assert list(found.items())[-1] == ("under a month ago", 80)


def test_amounts_are_not_dates_or_names():
    incomes = [str(30_000 + 1000 * step) for step in range(30)] * 40
    assert bands(incomes, "yearly_income") == bands(incomes, "x") == bands(incomes, "income per year")
    ages = np.random.default_rng(0).normal(45, 12, 9000).round().astype(int).astype(str).tolist()
    assert bands([*ages, *["prefer not to say"] * 2000])["(other)"] == 2000


@pytest.mark.parametrize("spell", ["; ".join, ",".join, " | ".join, repr, json.dumps])
def test_a_review_counts_under_each_of_its_values(spell):
    cells = [["Web"], ["Web", "Chat"], ["Chat", "App", "web"], ["App"], []] * 30
    assert categories(list(map(spell, cells))) == {"Web": 90, "Chat": 60, "App": 60, "(blank)": 30}


def test_a_name_may_hold_a_comma():
    names = ["Paris, France", "Lyon, France", "France", "Austin, Texas", "B&amp;B"]
    assert categories(names * 30) == dict.fromkeys(names, 30)


@pytest.mark.parametrize(
    ("column", "spelling"),
    [
        ("agent", "Ann <ann{}@example.org>"),
        ("from", "+1555010000{}"),
        ("customer", "(555) 010-000{}"),
        ("x", "612 345 67{}"),
        ("x", "0171 234567{}"),
        ("phone number", "555010000{}"),
    ],
)
def test_contact_details_name_no_segment(column, spelling):
    contacts = [spelling.format(number) for number in range(4)] * 30
    with pytest.raises(InputError, match=f"'{column}' makes no segments: it holds e-mail addresses or tele"):
        categories(contacts, column)
    assert categories(contacts + ["Web"] * 30, column) == {"Web": 30, "(other)": 120}


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([""] * 50, "it is blank"),
        (["north"] * 50, "all its reviews fall into 'north'"),
        ([f"order-{number}z" for number in range(99)], "none of its values has 30 reviews"),
        ([str(number) for number in range(7000, 7099)], "none of its values has 30 reviews"),
    ],
)
def test_a_column_that_makes_no_segments_is_refused(cells, cause):
    with pytest.raises(InputError, match=f"Column 'x' makes no segments: {cause}"):
        divide_column("x", as_texts(cells))


def test_a_month_has_just_begun_if_it_has_few_days_or_few_reviews():
    def has_just_begun(more):
        return divide_column(
            "date", as_texts([day.date().isoformat() for day in YEAR] * 3 + more)
        ).has_just_begun

    assert has_just_begun(["2025-01-02"] * 200)
    assert has_just_begun(["2025-01-31"] * 40)
    assert not has_just_begun(["2025-01-31"] * 90)
    assert not has_just_begun([])
