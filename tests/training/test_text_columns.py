"""With several text columns, a term may weigh differently in each."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from reviewclust import InputError, ReviewRegressor
from reviewclust.arrow import JOINT
from tests.helpers import as_texts

THINGS = ["pay", "hours", "boss", "office", "team", "food", "travel", "tools"]
COLUMNS = ["pros", "cons"]


def jobs(count, seed):
    """A thing raises the rating as a pro and lowers it as a con, so the joined text says nothing."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(count):
        things, n_pros = rng.permutation(THINGS), rng.integers(0, 5)
        filler = " ".join(f"w{word}" for word in rng.integers(0, 300, 4))
        rows.append((" and ".join(things[:n_pros]), " ".join([*things[n_pros:4], filler]), 1 + n_pros))
    return pd.DataFrame(rows, columns=[*COLUMNS, "rating"])


KNOWN, NEW = jobs(300, 0), jobs(200, 1)


def fitted(rows=KNOWN, unrated=None, **options):
    return ReviewRegressor(folds=3, **options).fit(rows[COLUMNS], rows.rating, unrated=unrated)


@pytest.fixture(scope="module")
def model():
    return fitted(pairs=False, intensity=False)


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    model.save(folder := tmp_path_factory.mktemp("columns"))
    return folder


def test_a_word_weighs_differently_in_each_column(model):
    terms = model.groups_.set_index(["term", "column"])
    assert terms.weight["pay", "pros"] > 0 > terms.weight["pay", "cons"]
    assert terms.reviews["pay", "cons"] == KNOWN.cons.str.contains("pay").sum()
    assert model.score(NEW, NEW.rating) > 0.9


@pytest.mark.parametrize("options", [{"by_column": False}, {"plain": True}])
def test_joined_columns_have_one_weight_a_term(options):
    model = fitted(KNOWN[:100], **options)
    assert model.groups_.term.is_unique and set(model.groups_.column) == {""}
    assert not any(model.findings_.column_sides)  # or the whole text would pass for pros


def test_the_score_follows_the_formula(model):
    weights = model.groups_.set_index(["term", "column"]).weight
    review = {"pros": "pay pay and team", "cons": "pay hours unheard-of"}
    words = {name: text.replace("-", " ").split() for name, text in review.items()}
    expected = sum(
        weights.get((word, name), 0) * (1 + np.log(count)) / np.sqrt(len(words[name]))
        for name in COLUMNS
        for word, count in Counter(words[name]).items()
    )
    found = model.explain(review)
    assert found.score - found.intercept == pytest.approx(expected)
    assert found.column_tokens == {"pros": 4, "cons": 4}
    assert {each.column for each in found.contributions if each.term == "pay"} == set(COLUMNS)
    assert found.rating == pytest.approx(model.predict(pd.DataFrame([review]))[0])


def test_in_a_bare_text_a_term_counts_where_it_is_most_used(model):
    commonest = model.groups_.sort_values("reviews").groupby("term").last()
    found = model.explain("pay and w1")
    assert {each.term: each.column for each in found.contributions} == commonest.column[
        ["pay", "and", "w1"]
    ].to_dict()
    assert found.score - found.intercept == pytest.approx(
        commonest.weight[["pay", "and", "w1"]].sum() / np.sqrt(3)
    )


def test_uses_add_up_to_the_features():
    model = fitted(KNOWN[:100]).model_
    matches = model.vectorizer.read(as_texts([*(NEW.pros + JOINT + NEW.cons + " pay pay"), *NEW.cons, ""]))
    features, uses = matches.features(), matches.uses(np.ones(len(model.vocabulary), bool))
    expected, found = np.zeros((2, matches.stream.n_texts, len(model.vocabulary)))
    expected[features.rows(), features.columns] = features.values
    np.add.at(found, (matches.stream.rows()[uses.tokens], uses.terms), uses.values)
    np.testing.assert_allclose(found, expected)


def test_what_one_column_shows_counts_in_the_other():
    ratings = np.arange(120) % 2
    rows = pd.DataFrame({"pros": [f"note {row % 7}" for row in range(120)], "rating": ratings})
    rows["cons"] = [f"{['gnarf', 'zorp'][good]} w{row % 9}" for row, good in enumerate(ratings)]
    terms = fitted(rows, priors=False, neutral_terms=False, n_groups=7).groups_.set_index(["term", "column"])
    assert terms.weight["gnarf", "pros"] < terms.weight["zorp", "pros"]
    assert terms.loc[("zorp", "pros"), ["reviews", "origin"]].tolist() == [0, "other columns"]


@pytest.mark.parametrize("cell", ["A visit", "", "N/A"])
def test_a_column_that_never_varies_does_no_harm(cell):
    assert fitted(KNOWN[:100].assign(pros=cell)).score(NEW.assign(pros=cell), NEW.rating) > 0.8


def test_files_find_their_columns_by_name(model, folder, command, tmp_path):
    def predicted(table, *options):
        table.to_csv(tmp_path / "new.csv", index=False)
        done = command("predict", folder, tmp_path / "new.csv", "--out", tmp_path / "out.csv", *options)
        assert done.status == 0, done.err
        # The file has a blank where Python falls back on the mean.
        return pd.read_csv(tmp_path / "out.csv").fillna({"predicted_rating": KNOWN.rating.mean()})

    expected = model.predict(NEW)
    found = predicted(NEW[["cons", "pros"]], "--text", "cons", "--text", "pros", "--explain")
    assert found.predicted_rating.tolist() == pytest.approx(expected, abs=1e-3)
    assert found.strongest_terms.dropna().str.match(r"\w+ \[(pros|cons)\] \([+-]").all()
    renamed = predicted(NEW.rename(columns={"pros": "likes"}), "--text", "cons", "--text", "likes")
    assert renamed.predicted_rating.tolist() == pytest.approx(expected, abs=1e-3)
    bare = model.predict(NEW.cons)
    assert predicted(NEW[["cons", "rating"]]).predicted_rating.tolist() == pytest.approx(bare, abs=1e-3)
    assert model.predict(NEW[["cons"]]).tolist() == bare.tolist()


def test_explain_takes_a_text_for_each_column(folder, command):
    found = json.loads(command("explain", folder, "", "pay", "--json").out)
    assert [(each["term"], each["column"]) for each in found["contributions"]] == [("pay", "cons")]
    assert "cons" in command("explain", folder, "team", "pay").out
    assert "one for each of" in command("explain", folder, "a", "b", "c").err


@pytest.mark.parametrize("file", ["model.json", "terms.tsv"])
def test_a_prior_keeps_its_columns(folder, command, file):
    for _ in range(2):  # an earlier export may be replaced
        assert command("export", folder, folder / "terms.tsv").status == 0
    few = jobs(24, 2)
    assert fitted(few, prior=folder / file).score(NEW, NEW.rating) > fitted(few).score(NEW, NEW.rating)


@pytest.mark.parametrize("unrated", [NEW[COLUMNS], NEW.cons], ids=["in columns", "bare"])
def test_unrated_texts_need_not_come_in_columns(unrated):
    model = fitted(KNOWN[:100], unrated)
    assert model.score(NEW, NEW.rating) > 0.8
    assert "unrated texts" in set(model.groups_.origin)


def test_complaints_that_are_known_by_their_column_are_not_guessed_in_bare_texts(command, tmp_path):
    model = fitted(KNOWN.assign(cons=KNOWN.cons.str.replace(" ", ". ")), pairs=False, intensity=False)
    model.save(folder := tmp_path / "model")
    tagged = model.predict_complaints(pd.DataFrame({"pros": ["pay", ""], "cons": ["", "pay"]}))
    assert [bool(each) for each in tagged.complaints] == [False, True]
    with pytest.raises(InputError, match="give each of 'pros', 'cons'"):
        model.predict_complaints(["pay"])
    NEW[["cons", "rating"]].to_csv(tmp_path / "new.csv", index=False)
    figures = json.loads(command("evaluate", folder, tmp_path / "new.csv", "--text", "cons", "--json").out)
    assert figures["complaints"] == []
