import numpy as np
import pyarrow as pa

from reviewclust.tables import has_text, join_texts
from reviewclust.tables.infer.ratings import parse_numbers, parse_ratings
from reviewclust.tables.reviews import ROW_COLUMN, TABLE_COLUMN, read_reviews


def test_rows_are_traced_to_their_tables(save):
    paths = save("review,rating\ngood,5\nlater,\nbad,1\n", "a.csv") + save(
        "review,rating\n,2\nfine,3\n", "b.csv"
    )
    reviews = read_reviews(paths)
    assert reviews.keys[TABLE_COLUMN].to_pylist() == [str(paths[n]) for n in (0, 0, 1)]
    assert reviews.keys[ROW_COLUMN].to_pylist() == [1, 3, 2]
    assert reviews.unrated.to_pylist() == ["later"]


def test_the_users_own_words(save):
    reviews = read_reviews(save("review,rating\ngood,Top\nbad,flop\n"), rating_order=["Flop", "Bof", "Top"])
    assert (reviews.ratings[:, 0].tolist(), reviews.source.scale) == ([3, 1], (1, 3))
    assert reviews.source.rating_words == {"Flop": 1, "Bof": 2, "Top": 3}


def test_invisible_text_is_blank():
    texts = pa.chunked_array([["a", "\u200b", None], [" \u2029", "\u200d\ufeff", "❤"]])
    assert has_text(texts).tolist() == [True, False, False, False, False, True]
    assert has_text(pa.chunked_array([], pa.string())).tolist() == []


def test_blank_cells_keep_their_place_when_joined():
    columns = [pa.array(["a", None, " ", "a"]), pa.array(["b", "", "b", ""]), pa.array(["c", None, "", "c"])]
    assert join_texts(columns).to_pylist() == [
        "a\u2029b\u2029c",
        "\u2029\u2029",
        "\u2029b\u2029",
        "a\u2029\u2029c",
    ]
    assert join_texts([pa.array(["a\u2029b"]), pa.array(["c"])]).to_pylist() == ["a█b\u2029c"]


def test_python_values_are_read_as_cells_are():
    parsed = parse_ratings(["yes", False, None, float("nan")], "y")
    np.testing.assert_array_equal(parsed.ratings, [1, 0, np.nan, np.nan])
    assert (parsed.scale, parsed.rating_words["yes"]) == ((0, 1), 1)
    assert parse_ratings(np.array([0.1 + 0.2, 4.0]), "y").ratings.tolist() == [0.1 + 0.2, 4]


def test_numbers():
    numbers = parse_numbers(pa.array(["1,5", "", "heavy", "2", "yes", None]))
    np.testing.assert_array_equal(numbers, [1.5, np.nan, np.nan, 2, np.nan, np.nan])
