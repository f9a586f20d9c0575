import numpy as np
import pytest

from reviewclust.errors import InputError
from reviewclust.tables.reviews import read_reviews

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
    "lower": lambda n, text, rating: text.lower().replace(",", ""),
    "word": lambda n, text, rating: ["noise", "price"][n % 2],
    "sparse": lambda n, text, rating: "" if n % 5 else f"One more remark from table {n}",
    "bucket": lambda n, text, rating: ["Detractor", "Passive", "Promoter"][rating // 2],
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
    "review:text,Score:blank,food rating:rating",
    "review.point:rating,price:id,description:text",
    "review:text,Rating:bucket,Q7:rating",
    "review:text,score:bucket,rating:rating",
    "text:text,lower_text:lower,translated_text:prose,Manager comments:prose,rating:rating",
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
        ("Q1:text,Q2:prose,rating:rating", "'Q1', 'Q2'.*`text`"),
        ("review_text:blank,story:prose,rating:rating", "'review_text', 'story'.*`text`"),
        ("body:flag,description:prose,rating:rating", "'body', 'description'.*`text`"),
        ("review:text,Score:blank,mark:rating", "'Score', 'mark'.*`rating`"),
        ("id:id,review:text,helpful:small", "no rating column"),
        ("rating:rating,Developer Reply:prose", "no text column"),
    ],
)
def test_doubt_names_the_rivals_and_the_option(export, columns, message):
    with pytest.raises(InputError, match=message):
        read_reviews(export(columns))


@pytest.mark.parametrize(
    ("columns", "joined"),
    [
        ("review_text:blank,pros:text,cons:prose", ["pros", "cons"]),
        ("pros:text,cons:word", ["pros", "cons"]),
        ("pros:text,cons:prose,comment:sparse", ["pros", "cons", "comment"]),
        ("Positive_Review:text,Negative_Review:prose,Tags:title", ["Positive_Review", "Negative_Review"]),
        ("benefitsReview:text,commentsReview:prose", ["benefitsReview", "commentsReview"]),
        (
            "What did you like?:text,What did you dislike?:prose",
            ["What did you like?", "What did you dislike?"],
        ),
    ],
)
def test_a_review_in_several_columns_is_joined(export, texts_to_predict, columns, joined):
    paths = export(columns + ",rating:rating")
    reviews = read_reviews(paths)
    assert reviews.source.text_columns == joined
    assert texts_to_predict(paths, ["trained on another name"]) == reviews.texts.to_pylist()


@pytest.mark.parametrize("other", ["", ",recommended:small"])
def test_no_other_column_stands_in_for_a_rating_that_is_a_key(export, other):
    paths = export("review:text,rating:rating" + other)
    with pytest.raises(InputError, match=r"'rating' looks like the rating.*`rating`"):
        read_reviews(paths, keys=["rating"])
    assert read_reviews(paths, rating=["rating"], keys=["rating"]).source.rating_columns == ["rating"]


def test_a_key_is_no_rival_of_the_rating(export):
    paths = export("review:text,rating:rating,score:small")
    assert read_reviews(paths, keys=["score"]).source.rating_columns == ["rating"]


def test_prose_that_is_left_out_is_named(export):
    notes = read_reviews(export("review:text,summary:prose,rating:rating")).source.notes
    assert any("left out: 'summary'" in note for note in notes)


@pytest.mark.parametrize("spell", [str, "mark {}".format])
def test_qualtrics_with_two_header_rows(rows, as_csv, save, pairs, spell):
    table = [("Start Date", "What did you think?", "Your score"), *(("May", t, spell(r)) for t, r in rows)]
    reviews = read_reviews(save(as_csv(table, ("StartDate", "Q1", "Q2"))), rating=["Your score"])
    assert (pairs(reviews), reviews.source.rows_read) == (rows, 40)


@pytest.mark.parametrize("first", ["Very poor - 1", "Don't know", "Meh"])
def test_a_first_answer_is_no_second_header(rows, as_csv, save, first):
    table = [
        (text, first if n == 0 or (n == 5 and first != "Meh") else r % 4 + 2)
        for n, (text, r) in enumerate(rows)
    ]
    assert read_reviews(save(as_csv(table, ("Q1", "Q2")))).source.rows_read == 40


def test_qualtrics(rows, as_csv, save, pairs):
    questions = [("Progress", "What did you think?", "Your score", "Visits"), ['{"ImportId":"QID"}'] * 4]
    content = as_csv([*questions, *((100, t, r, r % 2) for t, r in rows)], ("Progress", "Q1", "Q2", "Q3"))
    reviews = read_reviews(save(content))
    assert (pairs(reviews), reviews.source.rating_columns, reviews.source.rows_read) == (rows, ["Q2"], 40)


def test_named_columns(save):
    paths = save("Title,Body,food,decor,shop\nWow,good,5,,a\n,None,,2,\nHm,,3,4,b\n,,1,1,c\nOh,dear,,,d\n")
    reviews = read_reviews(paths, text=["title", "BODY"], rating=["food", "decor"], keys=["shop"])
    assert reviews.texts.to_pylist() == ["Wow\u2029good", "\u2029None", "Hm\u2029"]
    np.testing.assert_array_equal(reviews.ratings, [[5, np.nan], [np.nan, 2], [3, 4]])
    assert reviews.keys["shop"].to_pylist() == ["a", "", "b"]
    assert (reviews.source.rows_read, reviews.source.rows_skipped) == (
        5,
        {"blank text": 1, "blank rating": 1},
    )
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
        {"Not at all likely - 0": 0, "3": 3, "9": 9, "Extremely likely - 10": 10},
        {"2": 2, "10": 10, "Extremely likely - 10": 10},
        {"1 Poor": 1, "2": 2, "4": 4, "5\nExcellent": 5},
        {"Poor": 1, "2": 2, "3": 3, "4": 4, "Excellent": 5},
        {"Very bad": 1, "2": 2, "Neutral": 3, "4": 4, "Very good": 5},
        {"Not at all likely": 0, **{str(n): n for n in range(1, 10)}, "Extremely likely": 10},
        {"Strongly disagree": 1, "Disagree": 2, "Neither agree nor disagree": 3, "Strongly Agree": 5},
        {"Strongly disagree": 1, "Somewhat disagree": 3, "Somewhat agree": 5, "Agree": 6},
        {"Very poor": 1, "Poor": 2, "Fair": 3, "Good": 4, "Very good": 5},
        {"bad": 0, "good": 1},
        {"bad": 1, "neutral": 2, "good": 3},
        {"Detractor": 1, "Passive": 2, "Promoter": 3},
        {"Awful": 1, "Bad": 2, "OK": 3, "Great": 4, "Amazing": 5},
        {"Rated 1 star out of five stars": 1, "Rated 4 stars out of five stars": 4},
        {"5점 만점에 4점": 4, "5점 만점에 2점": 2, "5점 만점에 5점": 5},
        {"5 üzerinden 4,5": 4.5, "5 üzerinden 1,0": 1},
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
        (["A+", "B"], "cannot be read.*'A\\+', 'B' in order.*`rating_order`"),
        (["1", "2", "3", "04. Mai", "4", "5"], "04. Mai"),
        ([*range(1, 10)] * 3 + ["Wow"], "Wow"),
        ([1, 2, 3, 4, 5] * 5 + [10], "'10' could be a rating or a code"),
        ([*range(11)] * 3 + [-1], "'-1' could be a rating or a code"),
        ([1, 2, 3, 4, 5, 99, 99], "outside 1 to 5, such as '99'"),
    ],
)
def test_unclear_ratings_are_refused(rated, cells, message):
    with pytest.raises(InputError, match=message):
        rated(cells * 10)


def test_skips_are_counted_by_reason(rated):
    reviews = rated([1, 2, 3, 4, 5] * 20 + ["", "N/A", "Like", "inf", 99, -1])
    assert reviews.source.rows_skipped == {
        "blank rating": 2,
        "unreadable rating": 2,
        "rating outside the scale": 2,
    }
    assert (reviews.source.scale, reviews.source.rows_read) == ((1, 5), 106)


@pytest.mark.parametrize(
    ("scale", "codes"),
    [
        (range(1, 6), [99]),
        (range(1, 6), [-1]),
        (range(1, 6), [9]),
        (range(1, 6), [-9, 98, 99]),
        (range(11), [-99, 99]),
        ([0, 1], [9]),
        (range(-2, 3), [-99, 99]),
        (range(101), [999]),
        ([n / 10 for n in range(10, 51)], [-1, 99]),
    ],
)
def test_codes_are_skipped(rated, scale, codes):
    ratings = list(scale) * 20
    assert rated(ratings + codes * 3).ratings[:, 0].tolist() == ratings


@pytest.mark.parametrize(
    "ratings",
    [
        [0, 1, 2, 3] * 50 + [-1, -2, -3],
        [1, 2, 3, 4, 5] * 50 + [6, 7],
        [-2, -1, 1, 2] * 20,
        [-1, 1] * 20,
        [1, 2, 3, 4, 7, 8, 9, 10] * 20,
        [7, 8, 9, 10] * 50 + [1],
        [0, 25, 50, 75, 100] * 20,
        [*range(5, 95)] * 3 + [250, 900, 3300],
        [9.99, 19.99, 29.99] * 30 + [299.99],
        [100, 200, 300] * 30 + [1000],
        [*range(80, 101)] * 5 + [62],
        sorted([*range(1, 11)] * 40),
    ],
)
def test_rare_ratings_are_kept(rated, ratings):
    assert rated(ratings).ratings[:, 0].tolist() == ratings


@pytest.mark.parametrize("direction", [1, -1])
def test_a_scale_that_changes_midway_is_refused(rated, direction):
    ratings = ([1, 2, 3, 4, 5] * 20 + [*range(1, 11)] * 10)[::direction]
    with pytest.raises(InputError, match="run to 5 on one side of data row"):
        rated(ratings)
    assert len(rated(ratings, rating_range=(1, 10)).texts) == 200


def test_no_answer_is_blank_however_often(rated):
    unanswered = ["offered", "Don't know", "Don’t know/no answer", "6 - Not applicable", "#DIV/0!"]
    assert rated([1, 5, *unanswered] * 10).source.rows_skipped == {"blank rating": 50}


def test_rows_without_text_count_against_no_limit(rows, as_csv, save, pairs):
    assert pairs(read_reviews(save(as_csv(rows + [("", "sent"), ("", 99)] * 50)))) == rows


def test_the_users_words_find_their_column_and_can_be_read_again(rated):
    first = rated(["很差", "力荐", "力荐"], "Q7", rating_order=["很差", "还行", "力荐"])
    assert (first.ratings[:, 0].tolist(), first.source.scale) == ([1, 3, 3], (1, 3))
    words = rated(["bad", "neutral", "good"]).source.rating_words
    assert rated(["bad", "good"], rating_order=words).ratings[:, 0].tolist() == [1, 3]
    with pytest.raises(InputError, match="`rating_order`"):
        rated(["a", "b"], rating_order=["a", "A"])


def test_zero(rated):
    assert rated([0, 1, 3, 5] * 5, "My Rating").source.rows_skipped == {"unrated (0)": 5}
    assert rated([0, 1, 3, 5] * 5, "My Rating", rating_range=(0, 5)).source.rows_skipped == {}
    assert rated([0, 1, 7, 10] * 5, "My Rating").source.rows_skipped == {}
    assert rated([0, 1, 3, 5] * 5, rating_range=(1, 5)).source.rows_skipped == {"rating outside the scale": 5}


def test_a_stated_range(rated):
    reviews = rated(["8/10", "3", "40%"], rating_range=(1, 5))
    assert (reviews.ratings[:, 0].tolist(), reviews.source.scale) == ([4, 3, 2], (1, 5))
    with pytest.raises(InputError, match="outside 1 to 5"):
        rated([2, 4, 8, 10] * 5, rating_range=(1, 5))
    with pytest.raises(InputError, match="`rating_range`"):
        rated([1, 2], rating_range=(5, 1))
