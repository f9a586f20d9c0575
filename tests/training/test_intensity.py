import json

import numpy as np
import pandas as pd
import pytest

from reviewclust import ReviewRegressor, cli
from reviewclust.arrow import strings
from reviewclust.selection.folds import NOTHING
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.selection.training_set import TrainingSet
from reviewclust.text.settings import TextSettings
from reviewclust.training.corpus import build_corpus
from reviewclust.training.sources import RatedTexts
from tests.helpers import rating_by_hand

PRAISE, BLAME = ["tasty", "friendly", "cosy"], ["bland", "rude", "noisy"]
FILLER = ["soup", "table", "waiter", "lunch", "menu", "bread"]
QUICK = {"priors": False, "folds": 3, "pairs": False}


def reviews(n_rows, strengths, seed=0):
    """The last word takes no side, but scales how far the others take the rating from the middle."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(n_rows):
        words, last = rng.choice([*PRAISE, *BLAME, *FILLER], 5), rng.choice(list(strengths))
        side = sum(word in PRAISE for word in words) - sum(word in BLAME for word in words)
        rating = np.clip(3 + strengths[last] * side + rng.normal(0, 0.25), 1, 5)
        rows.append((" ".join([*words, last]), rating))
    return pd.DataFrame(rows, columns=["review", "rating"])


SCALED = {"utterly": 0.9, "today": 0.5, "somewhat": 0.15}
KNOWN, NEW = reviews(700, SCALED), reviews(500, SCALED, seed=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("intensity")
    KNOWN.to_csv(folder / "in.csv", index=False)
    options = ["--no-priors", "--no-pairs", "--folds", "3", "--methods", "ls"]
    with pytest.raises(SystemExit, match="0"):
        cli.main(["train", str(folder / "in.csv"), "--out", str(folder / "out"), *options])
    return folder / "out"


@pytest.fixture(scope="module")
def model(folder):
    return ReviewRegressor.load(folder)


def error(model):
    return np.mean((model.predict(NEW.review) - NEW.rating) ** 2)


def test_strong_words_and_hedges_are_found_and_lower_the_error(model, folder):
    terms = model.groups_.set_index("term")
    assert (terms.intensity.idxmax(), terms.intensity.idxmin()) == ("utterly", "somewhat")
    assert (terms.intensity_steadiness[["utterly", "somewhat"]] >= 0.9).all()
    assert terms.intensity[terms.intensity != 0].nunique() <= 15
    one_score = ReviewRegressor(intensity=False, **QUICK).fit(KNOWN.review, KNOWN.rating)
    assert not one_score.groups_.intensity.any()
    assert error(model) < 0.7 * error(one_score)
    reported = pd.read_csv(folder / "comparison.csv").set_index("method").mse
    assert reported["reviewclust"] == pytest.approx(error(model), rel=0.25)
    assert reported["ls"] == pytest.approx(reported["reviewclust"], rel=0.1)  # it has the same second score


def test_the_results_folder_gives_every_rating_and_effect(model, folder):
    terms = pd.read_csv(folder / "groups.csv", keep_default_na=False).set_index("term")
    (formula,) = json.loads((folder / "summary.json").read_bytes())["formula"]
    assert "curve_ratings" not in formula  # no single curve gives these ratings
    for text in NEW.review[:30]:
        counts = pd.Series(text.split()).value_counts()
        score, intensity = (
            (1 + np.log(counts)) / np.sqrt(6) @ terms.loc[counts.index, ["weight", "intensity"]]
        )
        rating = rating_by_hand(
            formula, formula["intercept"] + score, formula["intensity_intercept"] + intensity
        )
        assert rating == pytest.approx(model.predict([text])[0])

    scores, typical = formula["surface_scores"], formula["typical_intensity"]
    start = np.interp(
        formula["typical_rating"], [rating_by_hand(formula, each, typical) for each in scores], scores
    )
    moved = start + terms.weight["rude"] / np.sqrt(formula["typical_length"])
    effect = rating_by_hand(formula, moved, typical) - formula["typical_rating"]
    assert terms.effect["rude"] == pytest.approx(effect, rel=0.01)


def test_explain_and_transform_add_up_to_both_scores(model, folder, command):
    text, intensity = "utterly rude rude waiter", model.model_.intensity
    found = model.explain(text)
    assert found.rating == model.predict([text])[0]
    added = sum(each.intensity_contribution for each in found.contributions)
    assert found.intensity_intercept + added == pytest.approx(found.intensity_score)
    sums = pd.DataFrame(model.transform([text]), columns=model.get_feature_names_out())
    assert sums.filter(like="intensity_").to_numpy() @ intensity.levels == pytest.approx(added)
    assert f"{found.intensity_score:.4f}" in command("explain", folder, text).out


def test_the_workbook_gives_the_rating(model, folder, command, tmp_path):
    command("export", folder, tmp_path / "lexicon.xlsx")
    sheet = pd.read_excel(tmp_path / "lexicon.xlsx", engine="openpyxl")
    terms = sheet.set_index("term").loc[["somewhat", "rude"]]
    formula = {
        "surface_scores": sheet.surface_score.dropna(),
        "surface_intensities": sheet.surface_intensity.dropna(),
        "surface_ratings": sheet.filter(like="surface_rating_").dropna().to_numpy().T,
    }
    score = sheet.intercept[0] + terms.weight.sum() / np.sqrt(2)
    intensity = sheet.intensity_intercept[0] + terms.intensity.sum() / np.sqrt(2)
    assert rating_by_hand(formula, score, intensity) == pytest.approx(model.predict(["somewhat rude"])[0])


def test_one_score_keeps_its_curve_in_the_summary_and_the_workbook(folder, command, tmp_path):
    options = ["--no-intensity", "--no-priors", "--no-baselines", "--folds", 3]
    command("train", folder.parent / "in.csv", "--out", tmp_path / "out", *options)
    command("export", tmp_path / "out", tmp_path / "lexicon.xlsx")
    sheet = pd.read_excel(tmp_path / "lexicon.xlsx", engine="openpyxl")
    (formula,) = json.loads((tmp_path / "out" / "summary.json").read_bytes())["formula"]
    score = sheet.intercept[0] + sheet.set_index("term").weight["rude"]
    ratings = [
        np.interp(score, sheet.curve_score.dropna(), sheet.curve_rating.dropna()),
        np.interp(score, formula["curve_scores"], formula["curve_ratings"]),
        rating_by_hand(formula, score, 0),
    ]
    assert ratings == pytest.approx([ReviewRegressor.load(tmp_path / "out").predict(["rude"])[0]] * 3)


@pytest.mark.parametrize("options", [{"plain": True}, {"max_terms": 8}, {"curve": False}])
def test_options_that_mean_one_score(options):
    model = ReviewRegressor(**QUICK | options).fit(KNOWN.review[:300], KNOWN.rating[:300])
    assert not model.groups_.intensity.any()
    assert model.model_.options["intensity"] is False


@pytest.mark.parametrize("two_valued", [False, True])
def test_it_is_dropped_where_it_does_not_pay(two_valued):
    rows = reviews(400, dict.fromkeys(SCALED, 0.4))
    model = ReviewRegressor(**QUICK).fit(rows.review, (rows.rating > 3) * 1.0 if two_valued else rows.rating)
    assert not model.groups_.intensity.any()
    assert not any(name.startswith("intensity") for name in model.get_feature_names_out())


def test_each_task_keeps_it_only_if_it_pays_there():
    rows = pd.concat(
        [KNOWN.assign(shop="scaled"), reviews(500, dict.fromkeys(SCALED, 0), 2).assign(shop="noise")]
    )
    model = ReviewRegressor(task_by="shop", **QUICK).fit(rows[["review", "shop"]], rows.rating)
    uses_it = model.groups_.groupby("task").intensity.any()
    assert uses_it.to_dict() == {"noise": False, "scaled": True}


def test_it_can_be_a_prior(model):
    few = NEW[:60]
    helped, alone = (
        ReviewRegressor(prior=prior, folds=3).fit(few.review, few.rating) for prior in (model, None)
    )
    assert error(helped) < error(alone)


def test_the_target_is_what_a_line_leaves_of_the_squared_rating():
    rows = reviews(100, SCALED)
    part = RatedTexts(strings(rows.review), np.array(rows.rating**3, float)[:, None])
    dataset = build_corpus(InMemory([part]), TextSettings(), TrainingOptions(folds=2, priors=False)).dataset
    training, (block,) = TrainingSet(dataset, NOTHING, TrainingOptions()), dataset.blocks.gather()
    y, weights = block.rows.y, block.rows.weight
    z = (y - np.average(y, weights=weights)) / np.sqrt(np.cov(y, aweights=weights, ddof=0))
    target = z**2 - np.polyval(np.polyfit(z, z**2, 1, w=np.sqrt(weights)), z)
    assert training.extremeness.target_norm == pytest.approx(weights @ target**2)
    first = block.rows.product(np.arange(len(y)), np.eye(dataset.n_features)[training.columns[0]])
    assert training.extremeness.correlations[0] == pytest.approx(first @ (weights * target))
