import json

import numpy as np
import pandas as pd
import pytest

from reviewclust import ReviewRegressor
from reviewclust.tables.read import decoding


@pytest.fixture(scope="module")
def model(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluated")
    ReviewRegressor(folds=3).fit(sample.review[:1200], sample.rating[:1200]).save(folder)
    return folder


@pytest.fixture
def new(sample):
    return sample[1200:].reset_index(drop=True)


@pytest.fixture
def evaluate(command, model, tmp_path):
    def run(table, *options, model=model):
        table.to_csv(tmp_path / "new.csv", index=False)
        done = command("evaluate", model, tmp_path / "new.csv", "--json", *options)
        return json.loads(done.out) if done.status == 0 else done.err

    return run


def test_the_figures_are_those_of_the_predictions(evaluate, model, new):
    regressor = ReviewRegressor.load(model)
    errors, (low, high) = regressor.predict(new) - new.rating, regressor.predict_interval(new, 0.8)
    expected = {
        "rows": 800,
        "mse": (errors**2).mean(),
        "mae": errors.abs().mean(),
        "bias": errors.mean(),
        "r2": regressor.score(new, new.rating),
        "coverage": new.rating.between(low, high).mean(),
    }
    figures = evaluate(new, "--interval", 0.8)
    assert {name: figures[name] for name in expected} == pytest.approx(expected)
    assert figures["training"]["mse"] == pytest.approx(regressor.model_.tasks[0].held_out.mse)
    assert (figures["verdict"], figures["auc"]) == ("holds", None)


def test_survey_weights_count_as_repeats(evaluate, new):
    weights = np.arange(800) % 3
    weighted, repeated = (
        evaluate(new.assign(w=weights), "--weight", "w"),
        evaluate(new.loc[new.index.repeat(weights)]),
    )
    for name in ("mse", "bias", "r2", "coverage"):
        assert weighted[name] == pytest.approx(repeated[name])
    assert "--weight" in evaluate(new.assign(w=-weights), "--weight", "w")


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (lambda new: new.assign(rating=6 - new.rating), "fails"),
        (lambda new: new.assign(rating=(new.rating - (new.index % 2)).clip(1)), "worse"),
        (lambda new: new.assign(review="Совсем другие слова, ни одного знакомого"), "fails"),
        (lambda new: new[:10], "unknown"),
    ],
)
def test_the_verdict(evaluate, new, change, verdict):
    assert evaluate(change(new))["verdict"] == verdict


def test_every_row_is_accounted_for(evaluate, new):
    new = new.astype({"rating": float})
    new.loc[:1, "review"], new.loc[2:4, "rating"], new.loc[5:8, "review"] = "", np.nan, "совсем другое"
    new.loc[9:13, "rating"] = 0
    figures = evaluate(new)
    assert figures["rows_skipped"] == {"blank text": 2, "no rating on the model's scale": 8}
    assert (figures["rows_read"], figures["rows_declined"], figures["rows"]) == (800, 4, 786)


def test_common_new_words_are_named_but_not_rare_ones(evaluate, new):
    new.loc[:39, "review"] += " Jukebox, jukebox."
    new.loc[50, "review"] += " Zorvik zorvik zorvik."
    assert evaluate(new)["unseen_words"] == {"jukebox": 40}


def test_ratings_are_read_on_the_models_scale(evaluate, new):
    mse = evaluate(new)["mse"]
    assert evaluate(new.rename(columns={"rating": "Stars", "review": "Comment"}))["mse"] == mse
    assert evaluate(new.assign(rating=(2 * new.rating).astype(str) + "/10"))["mse"] == mse
    assert "outside 1 to 5" in evaluate(new.assign(rating=2 * new.rating))
    assert "--rating" in evaluate(new[["review", "meal"]])["reason"]
    assert "No row can be compared" in evaluate(new[:0], "--rating", "rating")


def test_the_ratings_of_a_sorted_file_are_found_though_its_first_batch_is_small(evaluate, new, monkeypatch):
    monkeypatch.setattr(decoding, "FIRST_BYTES", 200)
    table = new[["review"]].assign(label=new.rating).sort_values("label")
    assert evaluate(table)["rating_columns"] == ["label"]


@pytest.mark.parametrize("others", [["guests"], ["guests", "visits"]])
def test_small_numbers_beside_unrated_reviews_are_not_their_ratings(evaluate, new, others):
    numbers = np.random.default_rng(0).integers(1, 6, (len(others), len(new)))
    unrated = new[["review"]].assign(**dict(zip(others, numbers, strict=True)))
    figures = evaluate(unrated)
    assert (figures["rating_columns"], figures["rows"], figures["verdict"]) == ([], 0, "unknown")
    assert evaluate(unrated, "--rating", "guests")["rows"] == len(new)


def test_the_words_of_a_scale_keep_their_numbers_though_some_are_absent(evaluate, sample, new, tmp_path):
    words = np.array(["Dire", "Meh", "Fine", "Neat", "Wow"])
    fitted = ReviewRegressor(rating_order=words, folds=2).fit(
        sample.review[:200], words[sample.rating[:200] - 1]
    )
    fitted.save(tmp_path / "worded")
    new = new[new.rating > 2]
    figures = evaluate(new.assign(rating=words[new.rating - 1]), model=tmp_path / "worded")
    assert figures["bias"] == pytest.approx((fitted.predict(new.review) - new.rating).mean())


def test_files_may_differ_in_format_and_spelling(command, evaluate, model, new, tmp_path):
    new[:300].to_parquet(tmp_path / "a.parquet")
    new[300:].rename(columns=str.title).to_json(tmp_path / "b.jsonl", orient="records", lines=True)
    figures = json.loads(
        command("evaluate", model, tmp_path / "a.parquet", tmp_path / "b.jsonl", "--json").out
    )
    assert (figures["rows"], figures["mse"]) == (800, evaluate(new)["mse"])


def test_out_lists_the_disagreements_with_their_columns(command, model, new, tmp_path):
    new.loc[7, ["review", "rating"]] = "Superb soup. Wonderful staff. Stunning room.", 1
    new.to_csv(tmp_path / "new.csv", index=False)
    done = command("evaluate", model, tmp_path / "new.csv", "--out", tmp_path / "worst.csv")
    worst = pd.read_csv(tmp_path / "worst.csv")
    assert worst.iloc[0][list(new)].tolist() == new.iloc[7].tolist()
    assert worst.error.abs().is_monotonic_decreasing
    assert worst.error.tolist() == pytest.approx((worst.predicted_rating - worst.rating).tolist())
    assert "The model still holds" in done.out
    assert (
        "would replace" in command("evaluate", model, tmp_path / "new.csv", "--out", tmp_path / "new.csv").err
    )


def test_a_model_of_the_first_format_has_no_error_to_compare_with(evaluate, root, new):
    figures = evaluate(new, model=root / "tests" / "model" / "fixtures" / "format-1.json")
    assert figures["rows"] > 700
    assert figures["training"]["mse"] is None
    assert figures["verdict"] != "holds"
