import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from reviewclust import InputError, ReviewRegressor


@pytest.fixture(scope="module")
def model(sample):
    return ReviewRegressor().fit(sample.review, sample.rating)


def test_planted_words_are_ranked(model):
    weights = model.groups_.set_index("term").weight
    assert weights["revolting"] < weights["bland"] < 0 < weights["decent"] < weights["flawless"]
    assert weights.nunique() <= 15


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
    assert {"revolting", "flawless"} < set(weighted.term)
    assert short.comparison_.mse[0] < 1.1 * model.comparison_.mse[0]


def test_the_fewest_groups_that_do_are_chosen():
    rng = np.random.default_rng(0)
    words = np.array([f"{kind}{number}" for kind in ("bad", "fair", "good") for number in range(10)])
    drawn = rng.integers(0, 30, (1500, 6))
    ratings = (drawn // 10).sum(axis=1) + rng.normal(0, 0.3, 1500)
    groups = (
        ReviewRegressor(pairs=False, damping=False)
        .fit([" ".join(row) for row in words[drawn]], ratings)
        .groups_
    )
    assert groups.groupby("group").term.apply(set).tolist() == [
        set(words[start : start + 10]) for start in (0, 10, 20)
    ]
    assert (groups.group_steadiness == 1).all()


def test_a_rare_accident_does_not_lead_its_group(sample):
    texts = sample.review.copy()
    texts[sample.index[sample.rating == 5][:3]] += " zebra"
    groups = ReviewRegressor(n_groups=3).fit(texts, sample.rating).groups_
    accident = groups.set_index("term").loc["zebra"]
    assert accident.reviews == 3
    assert accident.sign_steadiness < 1
    assert groups[groups.group == 3].term.head(10).isin(["zebra"]).sum() == 0


def test_blank_texts_and_ratings_are_skipped(sample):
    texts, ratings = [*sample.review[:100], None, " ", "tasty"], [*sample.rating[:100], 1, 1, None]
    model, clean = ReviewRegressor().fit(texts, ratings), ReviewRegressor().fit(texts[:100], ratings[:100])
    assert np.isnan(model.predict(texts)).tolist() == [False] * 100 + [True, True, False]
    assert model.score(texts, ratings) == clean.score(texts[:100], ratings[:100])
    assert model.predict([]).shape == (0,)


def test_works_in_a_grid_search(sample):
    search = GridSearchCV(
        make_pipeline(ReviewRegressor(folds=3)), {"reviewregressor__n_groups": [1, 7]}, cv=2
    )
    assert search.fit(sample[["review"]][:600], sample.rating[:600]).best_params_ == {
        "reviewregressor__n_groups": 7
    }


def test_a_notebook_shows_the_groups(model):
    assert "flawless" in model._repr_mimebundle_()["text/html"]
    assert "flawless" not in clone(model)._repr_mimebundle_()["text/html"] + clone(model)._repr_html_()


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
    texts, ratings = [*sample.review[:600], *["zebra crossing"] * 40], [*sample.rating[:600], *[1] * 40]
    groups = ReviewRegressor().fit(texts, ratings).groups_.set_index("term")
    assert groups.reviews["zebra"] == 40
    assert groups.evidence["zebra"] < 2 < groups.evidence["rancid"]


def test_tasks_on_different_scales_or_without_ratings_are_named(sample):
    with pytest.raises(InputError, match="100 in 'percent'"):
        ReviewRegressor().fit(sample.review, sample[["rating"]].assign(percent=20 * sample.rating))
    with pytest.raises(InputError, match="'empty' has too few"):
        ReviewRegressor().fit(sample.review, sample[["rating"]].assign(empty=np.nan))
