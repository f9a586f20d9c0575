"""Cells and columns that look like the text or the rating, and are not; and the reverse."""

import json

import pytest

from reviewclust.errors import InputError
from reviewclust.tables import read_batches
from reviewclust.tables.read import decoding
from reviewclust.tables.reviews import read_reviews


@pytest.mark.parametrize("mark", ["NA", "NULL", "NaN", "nan", "\\N", "N/A", " NA"])
def test_a_missing_text_written_out_is_blank(rows, as_csv, save, pairs, texts_to_predict, mark):
    answers = [("None", 4), ("None", 5), ("null", 2)]
    paths = save(as_csv([*rows, *[(mark, 1)] * 90, *answers]))
    reviews = read_reviews(paths)
    assert (pairs(reviews), reviews.source.rows_skipped) == (rows + answers, {"blank text": 90})
    assert texts_to_predict(paths)[40:] == [""] * 90 + ["None", "None", "null"]
    assert next(read_batches(paths, trained_text=["review"])).table["review"][40].as_py() == mark


def test_a_missing_part_is_not_joined_and_a_region_stays(rows, as_csv, save, pairs):
    paths = save(as_csv([("NA", *row, "NA") for row in rows], ("title", "review", "rating", "region")))
    reviews = read_reviews(paths, text=["title", "review"], keys=["region"])
    assert [(text.strip(), rating) for text, rating in pairs(reviews)] == rows
    assert set(reviews.keys["region"].to_pylist()) == {"NA"}


@pytest.mark.parametrize(
    ("name", "band", "expected"),
    [
        ("Q1_NPS_GROUP", lambda score: 1 + (score > 6) + (score > 8), "Q1"),
        ("recommended", lambda score: int(score > 6), "Q1"),
        ("label", lambda score: 1 + min(score // 2, 4), "Q1"),
        ("label", lambda score: score % 3, "label"),
        ("rating", lambda score: 1 + (score > 6) + (score > 8), "rating"),
    ],
)
def test_a_score_beside_its_band(rows, as_csv, save, name, band, expected):
    cells = [(band(n % 11), n % 11, text) for n, (text, _) in enumerate(rows)]
    assert read_reviews(save(as_csv(cells, (name, "Q1", "Q2")))).source.rating_columns == [expected]


@pytest.mark.parametrize(
    ("name", "spelling"),
    [("review_rate", "{} bintang"), ("Q3", "{} ดาว"), ("csillag", "{},0 / 5 csillag"), ("rate", "nyota {}")],
)
def test_stars_in_any_language(rows, as_csv, save, pairs, name, spelling):
    cells = [(f"Table {1 + n % 7}", spelling.format(rating), text) for n, (text, rating) in enumerate(rows)]
    assert pairs(read_reviews(save(as_csv(cells, ("seat", name, "review"))))) == rows


@pytest.mark.parametrize("spelling", ["{} months ago", "Table {}", "1{} nights"])
def test_other_numbers_with_words_are_no_rating(rows, as_csv, save, spelling):
    cells = [(*row, spelling.format(2 + n % 4)) for n, row in enumerate(rows)]
    assert read_reviews(save(as_csv(cells, ("Q1", "Q2", "Q3")))).source.rating_columns == ["Q2"]
    with pytest.raises(InputError, match="no rating column"):
        read_reviews(save(as_csv([row[::2] for row in cells], ("review", "Q3"))))


def test_a_band_of_a_long_scale_and_the_pages_of_a_sorted_file(rows, as_csv, save):
    cells = [(text, 1 + n % 20 // 7, 5 * (n % 20)) for n, (text, _) in enumerate(rows)]
    assert read_reviews(save(as_csv(cells, ("comment", "csat_band", "Q1")))).source.rating_columns == ["Q1"]
    cells = [(text, int(n > 17), n // 5) for n, (text, _) in enumerate(rows)]
    assert read_reviews(save(as_csv(cells, ("comment", "label", "page")))).source.rating_columns == ["label"]


def test_the_text_as_a_key_gives_way_to_no_other_column(rows, as_csv, save):
    cells = [(*row, f"Thank you for coming on day {n % 9}") for n, row in enumerate(rows)]
    for header in (("review", "rating", "comment"), ("review", "rating", "Q9")):
        paths = save(as_csv(cells, header))
        with pytest.raises(InputError, match="'review' looks like the text"):
            read_reviews(paths, keys=["review"])
        assert read_reviews(paths, keys=[header[2]]).source.text_columns == ["review"]
        assert read_reviews(paths, text=["review"], keys=["review"]).source.text_columns == ["review"]


def test_the_rating_as_a_key_gives_way_to_no_other_column(rows, as_csv, save):
    paths = save(as_csv([(*row, n % 3) for n, row in enumerate(rows)], ("review", "rating", "floor")))
    with pytest.raises(InputError, match="'rating' looks like the rating"):
        read_reviews(paths, keys=["rating"])


def test_the_fields_of_a_wrapper_are_columns(rows, save, pairs):
    items = [{"name": "guest", "body": text, "stars": rating} for text, rating in rows]
    school = {
        "name": "Hill",
        "city": "Leeds",
        "rating": 4.5,
        "text": "A fine school on a hill",
        "list": items,
    }
    paths = save(json.dumps({"page": 1, "data": {"school": school}}), "a.json")
    keys = ["city", "wrapper.name", "name", "page"]
    reviews = read_reviews(paths, keys=keys)
    assert (pairs(reviews), reviews.source.text_columns, reviews.source.rating_columns) == (
        rows,
        ["body"],
        ["stars"],
    )
    assert [set(reviews.keys[key].to_pylist()) for key in keys] == [{"Leeds"}, {"Hill"}, {"guest"}, {"1"}]
    assert next(read_batches(paths, trained_text=["text"])).text_columns == ["body"]


def test_each_list_gets_the_fields_above_it(rows, save):
    items = [{"text": text, "rating": rating} for text, rating in rows]
    shops = {
        "north": {"city": "York", "reviews": items[:15]},
        "south": {"city": "Bath", "reviews": items[15:]},
    }
    reviews = read_reviews(save(json.dumps(shops), "a.json"), keys=["city"])
    assert reviews.keys["city"].to_pylist() == ["York"] * 15 + ["Bath"] * 25
    reviews = read_reviews(
        save(json.dumps({"tent": items[:15], "stove": items[15:]}), "a.json"), keys=["key"]
    )
    assert reviews.keys["key"].to_pylist() == ["tent"] * 15 + ["stove"] * 25


def test_a_sorted_file_is_judged_by_more_than_its_small_first_batches(as_csv, save, monkeypatch):
    monkeypatch.setattr(decoding, "FIRST_BYTES", 200)
    cells = [(f"The soup number {n} was served to us", n // 200) for n in range(400)]
    assert read_reviews(save(as_csv(cells, ("text", "label")))).source.rating_columns == ["label"]
