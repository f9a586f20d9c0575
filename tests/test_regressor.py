import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from reviewclust import InputError, ReviewRegressor
from reviewclust.regressor.inputs import as_keys


@pytest.fixture(scope="module")
def model(sample):
    return ReviewRegressor().fit(sample.review, sample.rating)


@pytest.fixture(scope="module")
def few(sample):
    return sample[:200]


@pytest.fixture(scope="module")
def small_model(few):
    return quick().fit(few.review, few.rating)


def quick(**options):
    return ReviewRegressor(folds=2, **options)


def test_planted_words_are_ranked(model):
    weights = model.groups_.set_index("term").weight
    assert weights["revolting"] < weights["bland"] < 0 < weights["tasty"] < weights["sublime"]
    assert weights[weights != 0].nunique() <= 15


def test_a_saved_model_predicts_exactly_as_before(model, sample, tmp_path):
    model.save(tmp_path / "new")
    for copy in (ReviewRegressor.load(tmp_path / "new"), pickle.loads(pickle.dumps(model))):
        assert (copy.predict(sample.review) == model.predict(sample.review)).all()
        assert copy.get_params() == model.get_params()
        pd.testing.assert_frame_equal(copy.groups_, model.groups_)


def test_a_prediction_does_not_depend_on_its_batch(model, sample):
    assert [model.predict([text])[0] for text in sample.review[:30]] == model.predict(sample.review)[
        :30
    ].tolist()


def test_the_same_seed_gives_the_same_file_on_any_number_of_threads(model, sample, tmp_path):
    model.save(tmp_path / "a.json")
    ReviewRegressor(n_jobs=1, baselines=["ls"]).fit(sample.review, sample.rating).save(tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


def test_contributions_sum_to_the_score(model, sample):
    for text in sample.review[:20]:
        found = model.explain(text)
        assert found.intercept + sum(each.contribution for each in found.contributions) == pytest.approx(
            found.score
        )
        assert found.rating == pytest.approx(model.predict([text])[0])
        assert "".join(piece.text for piece in found.pieces) == text


def test_a_short_lexicon_keeps_the_planted_words(sample, model):
    short = ReviewRegressor(n_groups=6, max_terms=120).fit(sample.review, sample.rating)
    weighted = short.groups_.query("group > 0")
    assert len(weighted) <= 120
    assert weighted.weight.nunique() == 6
    assert (short.groups_.query("group == 0").weight == 0).all()
    assert {"revolting", "sublime"} < set(weighted.term)
    assert short.comparison_.mse[0] < 1.1 * model.comparison_.mse[0]


def test_the_fewest_groups_that_do_are_chosen():
    rng = np.random.default_rng(0)
    words = np.array([f"{kind}{number}" for kind in ("bad", "fair", "good") for number in range(10)])
    drawn = rng.integers(0, 30, (1500, 6))
    ratings = (drawn // 10).sum(axis=1) + rng.normal(0, 0.3, 1500)
    groups = (
        ReviewRegressor(pairs=False, damping=False, neutral_terms=False)
        .fit([" ".join(row) for row in words[drawn]], ratings)
        .groups_
    )
    assert groups.groupby("group").term.apply(set).tolist() == [
        set(words[start : start + 10]) for start in (0, 10, 20)
    ]
    # The middle weight is near zero, so its sign is in doubt.
    assert (groups.query("group != 2").group_steadiness > 0.9).all()


def test_a_rare_accident_does_not_lead_its_group(sample):
    texts = sample.review.copy()
    texts[sample.index[sample.rating == 5][:3]] += " zebra"
    groups = ReviewRegressor(n_groups=3, neutral_terms=False).fit(texts, sample.rating).groups_
    accident = groups.set_index("term").loc["zebra"]
    assert accident.reviews == 3
    assert accident.weight != 0
    assert accident.sign_steadiness < 0.9
    assert groups[groups.group == 3].term.head(10).isin(["zebra"]).sum() == 0


def test_blank_texts_and_ratings_are_skipped(few, small_model):
    fitted = quick().fit([*few.review, None, " ", "tasty"], [*few.rating, 1, 1, None])
    assert fitted.predict(few.review) == pytest.approx(small_model.predict(few.review))
    assert fitted.predict([]).shape == (0,)


def test_a_row_that_cannot_be_rated_gets_the_average_and_wide_bounds(model, sample):
    texts, ratings = ["Superb soup", "", None, "совсем другое", "A rude waiter"], [5, 1, 5, 3, 1]
    assert model.can_rate(texts).tolist() == [True, False, False, False, True]
    assert model.predict(texts)[1:4] == pytest.approx(sample.rating.mean())
    assert model.score([*texts, "tasty"], [*ratings, None]) == r2_score(ratings, model.predict(texts))
    for coverage in (0.5, 0.9):
        low, high = model.predict_interval([""], coverage)
        assert sample.rating.between(low[0], high[0]).mean() >= coverage
        assert 1 <= low[0] < high[0] <= 5
    assert (model.predict_themes(texts)[1:4] == 0).all(axis=None)


def test_the_tables_are_those_of_the_command(model, trained):
    for table, name in ((model.synonyms_, "synonyms"), (model.themes_, "themes"), (model.groups_, "groups")):
        written = pd.read_csv(
            trained / f"{name}.csv", keep_default_na=False, na_values={"phrase_reviews": ""}
        )
        pd.testing.assert_frame_equal(table, written, check_dtype=False)


def test_own_themes_by_segment(sample):
    themes = {"wait": ["wait", "queue"], "price": "price, bill"}
    fitted = quick(themes=themes, by="meal").fit(sample[["review", "meal"]], sample.rating)
    assert fitted.model_.text_columns == ["review"]
    assert fitted.themes_.theme.tolist() == list(themes)
    assert fitted.segments_.set_index(["segment", "theme"]).differs["Brunch", "wait"]
    scores = fitted.predict_themes(pd.Series(["The wait was endless.", "The bill was steep."], ["a", "b"]))
    assert scores.theme_wait["a"] < 0 == scores.theme_wait["b"]
    assert scores.theme_price["b"] < 0 == scores.theme_price["a"]


def test_weights_decide_between_reviews_that_disagree(few):
    texts = [*few.review, *(f"The soup was odd at table {number}" for number in range(60))]
    weights = [1] * len(few) + [20, 0.05] * 30
    high = quick().fit(texts, [*few.rating, *[5, 1] * 30], sample_weight=weights)
    low = quick().fit(texts, [*few.rating, *[1, 5] * 30], weights)
    assert low.predict(texts[-1:]) < 2 < 4 < high.predict(texts[-1:])


def test_the_third_argument_is_the_weights(few):
    weights = 1 + np.arange(len(few)) % 3
    named = quick().fit(few.review, few.rating, sample_weight=weights.astype(float))
    assert quick().fit(few.review, few.rating, weights).comparison_.mse[0] == named.comparison_.mse[0]
    for labels in (few.category, weights.astype(str)):
        with pytest.raises(InputError, match=r"sample_weight.*fold_by"):
            quick().fit(few.review, few.rating, labels)


def test_text_columns_are_joined_and_found_again_by_name(few):
    columns = {"title": few.meal.tolist(), "body": few.review.tolist()}
    fitted = quick().fit(pl.DataFrame(columns), pl.Series(few.rating.tolist()))
    assert (fitted.feature_names_in_.tolist(), fitted.n_features_in_) == (["title", "body"], 2)
    frame = pd.DataFrame(columns)
    expected = fitted.predict(frame.title + "\u2029" + frame.body)
    for X in (pl.DataFrame(columns), pa.table(columns), frame.assign(n=1).iloc[:, ::-1], frame.to_numpy()):
        assert (fitted.predict(X) == expected).all()
    with pytest.raises(InputError, match="trained on the text columns"):
        fitted.predict(frame.rename(columns={"body": "other"}))
    with pytest.raises(InputError, match="'rating' holds"):
        quick().fit(few, few.rating)


def test_ratings_are_read_as_in_a_file(few, small_model):
    words = np.array(["Dire", "Meh", "Fine", "Neat", "Wow"])
    for options, texts, ratings in (
        ({"rating_order": words}, few.review, words[few.rating - 1]),
        ({}, few.review, few.rating.astype(str) + " stars"),
        ({"rating_range": (1, 5)}, [*few.review, "tasty"], [*few.rating, 0]),
    ):
        fitted = quick(**options).fit(texts, ratings)
        assert fitted.score(texts, ratings) == pytest.approx(small_model.score(few.review, few.rating))
    assert quick().fit(few.review, np.where(few.rating > 3, "yes", "no")).comparison_.auc[0] > 0.7


def test_tasks_come_from_a_column_or_an_argument(sample, tmp_path):
    few = sample[:500]
    X = few[["review"]].assign(side=few.index % 2)
    ratings = few.rating.where(X.side == 0, 6 - few.rating)
    quick(task_by="side").fit(X, ratings).save(tmp_path)
    loaded = ReviewRegressor.load(tmp_path)
    plain, flipped, unknown = loaded.predict(["A rude waiter, and stale bread."] * 3, tasks=[0, 1, 7])
    assert plain < flipped
    assert unknown == pytest.approx(ratings.mean())
    assert loaded.can_rate(["tasty"] * 2, tasks=[0.0, np.nan]).tolist() == [True, False]
    assert (clone(loaded).fit(X.review, ratings, tasks=X.side).predict(X) == loaded.predict(X)).all()
    with pytest.raises(InputError, match="tasks"):
        loaded.predict(["tasty"])


def test_a_task_column_without_a_name_is_saved_and_found_again(sample, tmp_path):
    few = sample[:200]
    X = few[["review"]].assign(side=few.index % 2).to_numpy()
    model = quick(task_by=1).fit(X, few.rating)
    model.save(tmp_path)
    assert (ReviewRegressor.load(tmp_path).predict(X) == model.predict(X, tasks=X[:, 1])).all()


def test_a_model_of_stems_can_be_pickled_after_it_has_predicted(few):
    model = quick(stem="english", plain=True).fit(few.review, few.rating)
    predicted = model.predict(few.review)
    assert (pickle.loads(pickle.dumps(model)).predict(few.review) == predicted).all()


def test_a_truth_value_is_no_number(few):
    """A model's file could not be opened with one."""
    with pytest.raises(InputError, match="`random_state` must be a whole number"):
        quick(random_state=True).fit(few.review, few.rating)


def test_load_restores_the_options(few, tmp_path):
    words = ("Dire", "Meh", "Fine", "Neat", "Wow")
    options = {
        "stem": "english",
        "exclude": ("soup",),
        "priors": False,
        "neutral_terms": False,
        "pairs": False,
    }
    options |= {"n_groups": 4, "min_reviews": 2, "random_state": 3, "rating_order": words}
    quick(**options | {"stem": "English"}).fit(few.review, np.array(words)[few.rating - 1]).save(tmp_path)
    assert ReviewRegressor.load(tmp_path).get_params() == quick(**options).get_params()


def test_a_prior_and_unrated_texts_reach_the_model(sample, few, small_model):
    others, new = sample[200:1000], sample[1000:]
    helped = quick(prior=quick().fit(others.review, others.rating)).fit(few.review, few.rating)
    assert helped.score(new, new.rating) > small_model.score(new, new.rating)
    unrated = [f"A quirkish room at table {number}. {text}" for number, text in enumerate(new.review[:300])]
    weights = quick().fit(few.review, few.rating, unrated=unrated).groups_.set_index("term").weight
    assert weights.to_dict() != small_model.groups_.set_index("term").weight.to_dict()


def test_the_sums_by_group_give_the_score(model, sample):
    sums, (task,) = model.transform([*sample.review[:20], ""]), model.model_.tasks
    assert sums[:20, : len(task.levels)] @ task.levels + task.intercept == pytest.approx(
        [model.explain(text).score for text in sample.review[:20]]
    )
    assert not sums[20].any()
    assert model.get_feature_names_out().tolist() == [f"group_{n + 1}" for n in range(len(task.levels))] + [
        f"intensity_{n + 1}" for n in range(sums.shape[1] - len(task.levels))
    ]
    assert model.transform([]).shape == (0, sums.shape[1])


def test_works_beside_other_columns(few):
    columns = make_column_transformer((quick(), "review"), remainder="passthrough").set_output(
        transform="pandas"
    )
    table = columns.fit_transform(few[["review"]].assign(discount=1), few.rating)
    assert (table.columns[0], table.columns[-1]) == ("reviewregressor__group_1", "remainder__discount")


def test_the_tags_are_true():
    tags = get_tags(ReviewRegressor())
    assert tags.estimator_type == "regressor"
    assert tags.input_tags.string and tags.input_tags.two_d_array and tags.input_tags.allow_nan
    assert tags.target_tags.multi_output and tags.target_tags.required and tags.transformer_tags


@pytest.mark.parametrize(
    "options",
    [
        {"n_groups": 0},
        {"folds": 1},
        {"n_jobs": 0},
        {"baselines": ["lasso"]},
        {"n_jobs": "all"},
        {"rating_range": (5, 1)},
        {"rating_range": 5},
        {"task_by": "shop"},
        {"by": "shop"},
        {"themes": {"empty": []}},
        {"prior": ReviewRegressor()},
        {"prior": "results", "priors": False},
    ],
)
def test_errors_use_pythons_names(few, options):
    with pytest.raises(InputError, match=f"`{next(iter(options))}`") as raised:
        ReviewRegressor(**options).fit(few.review, few.rating)
    assert "--" not in str(raised.value)


def test_save_replaces_only_a_model(model, tmp_path):
    (tmp_path / "reviews.csv").write_text("review,rating")
    with pytest.raises(InputError, match="not a reviewclust model"):
        model.save(tmp_path / "reviews.csv")
    assert (tmp_path / "reviews.csv").read_text() == "review,rating"


def test_works_in_a_grid_search(sample):
    texts = sample[["review"]][:400].copy()
    texts[::100] = ""
    search = GridSearchCV(
        make_pipeline(ReviewRegressor(folds=3)),
        {"reviewregressor__n_groups": [1, 7]},
        cv=2,
        scoring="neg_mean_squared_error",
    )
    assert search.fit(texts, sample.rating[:400]).best_params_ == {"reviewregressor__n_groups": 7}


def test_a_notebook_shows_the_groups(model):
    assert "sublime" in model._repr_mimebundle_()["text/html"]
    assert "sublime" not in clone(model)._repr_mimebundle_()["text/html"] + clone(model)._repr_html_()


def test_misuse_is_named(model):
    with pytest.raises(NotFittedError):
        clone(model).predict(["good"])
    with pytest.raises(InputError, match="list"):
        model.predict("good")
    with pytest.raises(InputError, match="strings"):
        model.predict([1, 2])
    with pytest.raises(InputError, match="as many ratings"):
        clone(model).fit(["good"] * 30, [1, 2])


def test_copies_of_one_review_are_not_evidence(sample):
    copied = (
        "A zebra stood at the crossing outside, and we watched it from our table until the kitchen closed."
    )
    texts, ratings = [*sample.review[:600], *[copied] * 40], [*sample.rating[:600], *[1] * 40]
    groups = ReviewRegressor().fit(texts, ratings).groups_.set_index("term")
    assert "zebra" not in groups.index
    assert groups.evidence["revolting"] > 2


def test_tasks_on_different_scales_or_without_ratings_are_named(sample):
    with pytest.raises(InputError, match="100 in 'percent'"):
        ReviewRegressor().fit(sample.review, sample[["rating"]].assign(percent=20 * sample.rating))
    with pytest.raises(InputError, match="'empty' has too few"):
        ReviewRegressor().fit(sample.review, sample[["rating"]].assign(empty=np.nan))


def test_padding_does_not_make_a_review_unreadable(trained):
    model = ReviewRegressor.load(trained)
    assert model.can_rate(["very tasty food " + "h" * 2000, "very tasty food " + "hhh " * 40]).tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize("unit", ["M", "D", "h", "ns"])
def test_numpy_times_are_spelled_as_in_a_file(unit):
    times = np.array(["2024-03-01", "NaT"], f"datetime64[{unit}]")
    expected = ["2024-03-01" + " 00:00:00" * (unit in ("h", "ns")), ""]
    assert as_keys(times).to_pylist() == as_keys(list(times)).to_pylist() == expected


def test_record_batches_are_frames_and_lazy_ones_are_refused(few):
    batch = pa.record_batch({"review": few.review.tolist()})
    fitted = quick().fit(batch, pa.record_batch({"rating": few.rating.tolist()}))
    assert (fitted.predict(batch) == fitted.predict(few.review)).all()
    lazy = pl.LazyFrame({"review": few.review.tolist()})
    for call in (
        lambda: fitted.predict(lazy),
        lambda: quick().fit(lazy, few.rating),
        lambda: quick().fit(batch, lazy),
    ):
        with pytest.raises(InputError, match="collect"):
            call()
