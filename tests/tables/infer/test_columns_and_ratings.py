import numpy as np
import pytest

from reviewclust.errors import InputError
from reviewclust.tables import read_reviews

FILLERS = {
    "text": lambda n, text, rating: text,
    "rating": lambda n, text, rating: rating,
    "prose": lambda n, text, rating: f"Thank you for message {n}, we read every one of them with great care",
    "title": lambda n, text, rating: f"Visit {n}",
    "small": lambda n, text, rating: n % 3,
    "mean": lambda n, text, rating: 3 + n / 50,
    "id": lambda n, text, rating: n,
    "date": lambda n, text, rating: f"2024-03-{n % 28 + 1:02}",
    "flag": lambda n, text, rating: "YN"[n % 2],
    "blank": lambda n, text, rating: "",
}
EXPORTS = [
    "review_id:id,star_rating:rating,helpful_votes:small,vine:flag,review_headline:title,review_body:text",
    "reviewerID:id,reviewText:text,overall:rating,summary:prose,unixReviewTime:id",
    "Star Rating:rating,Review Title:title,Review Text:text,Developer Reply Text:prose,Review Link:title",
    "Book Id:id,My Rating:rating,Average Rating:mean,My Review:text,Private Notes:prose,Read Count:small",
    "Date:date,Name:title,Year:id,Rating:rating,Rewatch:flag,Review:text,Tags:blank",
    "stars:rating,useful:small,funny:small,cool:small,text:text,date:date",
    "content:text,score:rating,thumbsUpCount:small,replyContent:prose",
    "Score:rating,HelpfulnessNumerator:small,Summary:title,Text:text",
    "reviews.rating:rating,reviews.doRecommend:flag,reviews.text:text,reviews.title:title",
    "description:text,points:rating,price:mean,title:title",
    "Product:title,Response:text,Rating:rating",
    "What did you think of the product?:text,Score:rating",
    "note:rating,avis:text,avis_en:prose",
    "Bewertung:text,Sterne:rating",
    "Bewertung:rating,Kommentar:text",
    "Оценка:rating,Текст отзыва:text,Дата:date",
    "总打分数:small,打分:rating,商品名称:title,评论内容:text",
    "Timestamp:date,How would you rate us?:rating,Tell us more:text,Visits:small",
    ":id,mielipide:text,arvosana:rating",
    "review:text,rating:rating,note:title,food_rating:small",
    "review:text,rating:rating,comment:blank,predicted_rating:mean",
    "id:id,review:text,2023:small,rating:rating",
]


@pytest.fixture
def export(rows, as_csv, save):
    def export(columns):
        names, kinds = zip(*(column.split(":") for column in columns.split(",")), strict=True)
        return save(as_csv([[FILLERS[kind](n, *row) for kind in kinds] for n, row in enumerate(rows)], names))

    return export


@pytest.fixture
def rated(as_csv, save):
    """Reads a file with the given rating cells."""

    def rated(cells, name="rating", **options):
        rows = [(f"review number {n}", cell) for n, cell in enumerate(cells)]
        return read_reviews(save(as_csv(rows, ("review", name))), **options)

    return rated


@pytest.mark.parametrize("columns", EXPORTS)
def test_columns_are_found(export, rows, pairs, columns):
    assert pairs(read_reviews(export(columns))) == rows


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("review:text,food:rating,decor:small", "'food', 'decor'.*`rating`"),
        ("review:text,rating:rating,score:small", "'rating', 'score'.*`rating`"),
        ("review:text,rating:rating,rating:small", r"'rating', 'rating \(2\)'.*`rating`"),
        (
            "Positive_Review:text,Negative_Review:prose,rating:rating",
            "'Positive_Review', 'Negative_Review'.*`text`",
        ),
        ("pros:text,cons:prose,rating:rating", "'pros', 'cons'.*`text`"),
        ("id:id,review:text,helpful:small", "no rating column"),
        ("rating:rating,Developer Reply:prose", "no text column"),
    ],
)
def test_doubt_names_the_rivals_and_the_option(export, columns, message):
    with pytest.raises(InputError, match=message):
        read_reviews(export(columns))


def test_qualtrics(rows, as_csv, save, pairs):
    questions = [("Progress", "What did you think?", "Your score", "Visits"), ['{"ImportId":"QID"}'] * 4]
    content = as_csv([*questions, *((100, t, r, r % 2) for t, r in rows)], ("Progress", "Q1", "Q2", "Q3"))
    reviews = read_reviews(save(content))
    assert (pairs(reviews), reviews.rating_columns, reviews.rows_read) == (rows, ["Q2"], 40)


def test_named_columns(save):
    paths = save("Title,Body,food,decor,shop\nWow,good,5,,a\n,None,,2,\nHm,,3,4,b\n,,1,1,c\nOh,dear,,,d\n")
    reviews = read_reviews(paths, text=["title", "BODY"], rating=["food", "decor"], keys=["shop"])
    assert reviews.texts.to_pylist() == ["Wow\u2029good", "None", "Hm"]
    np.testing.assert_array_equal(reviews.ratings, [[5, np.nan], [np.nan, 2], [3, 4]])
    assert reviews.keys["shop"].to_pylist() == ["a", "", "b"]
    assert (reviews.rows_read, reviews.rows_skipped) == (5, {"blank text": 1, "blank rating": 1})
    with pytest.raises(InputError, match=r"no column 'stars'.*'food'"):
        read_reviews(paths, rating=["stars"])


@pytest.mark.parametrize(
    "meanings",
    [
        {"4,5": 4.5, " 3 ": 3, "２": 2, "1.": 1, "4½": 4.5, "٣": 3},
        {"4.0 out of 5 stars": 4, "4,0 von 5 Sternen": 4, "5つ星のうち3.0": 3, "Rated 2 out of 5": 2, "1": 1},
        {"8/10": 8, "0/10": 0, "7.5 / 10": 7.5, "4/5": 8, "10/10": 10},
        {"80%": 80, "35 %": 35},
        {"★★★½": 3.5, "★★☆☆☆": 2, "⭐️⭐️⭐️⭐️": 4, "½": 0.5},
        {"1 star": 1, "FIVE": 5, "Three stars": 3, "4 - Good": 4, "Poor (2)": 2, "5星": 5},
        {"Yes": 1, "no": 0, "TRUE": 1, "0": 0},
        {"negative": -1, "Neutral": 0, "positive": 1},
        {"Very dissatisfied": 1, "Neutral": 3, "Satisfied": 4},
        {"Terrible": 1, "Average": 3, "Good": 4},
        {"−2": -2, "+1": 1, "0": 0},
        {"5": 5},
    ],
)
def test_spellings(rated, meanings):
    assert rated(list(meanings) * 3).ratings[:, 0].tolist() == list(meanings.values()) * 3


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["8/10", "4"], "`rating_range`"),
        (["80%", "4/5", "3"], "`rating_range`"),
        (["4", "05-Apr", "5"], "05-Apr"),
        (["950", "1,200"], "thousands"),
        (["A+", "B"], "cannot be read"),
    ],
)
def test_unclear_ratings_are_refused(rated, cells, message):
    with pytest.raises(InputError, match=message):
        rated(cells * 10)


def test_skips_are_counted_by_reason(rated):
    reviews = rated([1, 2, 3, 4, 5] * 20 + ["", "N/A", "Like", "inf", 99, -1])
    assert reviews.rows_skipped == {"blank rating": 2, "unreadable rating": 2, "rating outside the scale": 2}
    assert (reviews.scale, reviews.rows_read) == ((1, 5), 106)


def test_zero(rated):
    assert rated([0, 1, 3, 5] * 5, "My Rating").rows_skipped == {"unrated (0)": 5}
    assert rated([0, 1, 3, 5] * 5, "My Rating", rating_range=(0, 5)).rows_skipped == {}
    assert rated([0, 1, 7, 10] * 5, "My Rating").rows_skipped == {}
    assert rated([0, 1, 3, 5] * 5, rating_range=(1, 5)).rows_skipped == {"rating outside the scale": 5}


def test_a_stated_range(rated):
    reviews = rated(["8/10", "3", "40%"], rating_range=(1, 5))
    assert (reviews.ratings[:, 0].tolist(), reviews.scale) == ([4, 3, 2], (1, 5))
    with pytest.raises(InputError, match="outside 1 to 5"):
        rated([2, 4, 8, 10] * 5, rating_range=(1, 5))
    with pytest.raises(InputError, match="`rating_range`"):
        rated([1, 2], rating_range=(5, 1))
