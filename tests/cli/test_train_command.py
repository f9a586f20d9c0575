import json
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from reviewclust import ReviewRegressor, __version__

QUICK = ("--no-baselines", "--folds", 3)


def read(path):
    return pd.read_csv(path, keep_default_na=False)


def test_the_documented_files(trained, sample):
    assert {path.stem for path in trained.iterdir()} == {
        *("model", "report", "summary", "groups", "synonyms", "themes", "complaints"),
        *("comparison", "weights", "baseline_groups", "held_out"),
    }
    groups, comparison, weights = (
        read(trained / f"{name}.csv") for name in ("groups", "comparison", "weights")
    )
    assert list(groups)[:4] == ["term", "group", "weight", "reviews"]
    assert (groups.groupby("group").weight.nunique() == 1).all()
    assert groups.set_index("term").reviews["soup"] == sample.review.str.contains(
        r"(?i)\bsoup\b"
    ).sum() - groups.set_index("term").reviews.get("NOT_soup", 0)
    assert ",".join(comparison) == "method,mse,mse_std,mae,r2,distinct_weights,terms,seconds"
    assert comparison.method.tolist() == ["reviewclust", "ls", "lsk", "oscar", "mean"]
    assert (comparison.mse[:-1] < 0.4 * comparison.mse.iloc[-1]).all()
    assert list(weights) == ["term", *comparison.method[:-1]]
    assert weights.set_index("term").reviewclust.to_dict() == groups.set_index("term").weight.to_dict()
    summary = json.loads((trained / "summary.json").read_bytes())
    assert (summary["text_columns"], summary["rating_column"], summary["rows_used"]) == (
        ["review"],
        "rating",
        len(sample),
    )
    assert summary["rating_mean"] == pytest.approx(sample.rating.mean())
    assert summary["version"] == __version__
    assert not summary["barely_beats_mean"]


def test_prints_what_it_understood_and_found(command, small, tmp_path):
    small.write_text(
        small.read_text() + "Lovely,,x,,\n,3,x,,\n" + "".join(f"Five stars {n},5,x,,\n" for n in range(9))
    )
    done = command(
        "train",
        small,
        "--out",
        tmp_path / "out",
        "--methods",
        "all,iht",
        "--folds",
        3,
        "--fold-by",
        "category",
    )
    assert done.status == 0
    for words in (
        "'review'",
        "'rating'",
        "1 to 5",
        "211 read, 209 used, 2 skipped",
        "blank text: 1",
        "cgpg",
        "iht",
        "spell the rating: five stars",
    ):
        assert words in done.out


def test_says_when_the_words_tell_nothing(command, sample, tmp_path):
    sample[:300].assign(rating=sample.rating[300:600].to_numpy()).to_csv(tmp_path / "in.csv", index=False)
    printed = command("train", tmp_path / "in.csv", "--out", tmp_path / "out", *QUICK).out
    assert "barely beats the mean" in printed
    assert "too few reviews to find any" in printed


def test_text_settings_reach_prediction(command, small, tmp_path):
    (tmp_path / "banned.txt").write_text("Tasty\n\nthe soup\n")
    command(
        "train",
        small,
        "--out",
        tmp_path / "out",
        "--no-baselines",
        "--stem",
        "English",
        "--exclude",
        tmp_path / "banned.txt",
    )
    groups = read(tmp_path / "out" / "groups.csv").set_index("term")
    assert groups.spelling["tabl"] == "table"
    assert not groups.index.str.contains("tasti|the soup").any()
    found = json.loads(command("explain", tmp_path / "out", "tasty tables", "--json").out)
    assert [each["term"] for each in found["contributions"]] == ["tabl"]


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (None, ["--rating", "stars"], "stars"),
        (None, ["--fold-by", "product"], "product"),
        (None, ["--groups", 0], "--groups"),
        (None, ["--folds", 1], "--folds"),
        (None, ["--jobs", 0], "--jobs"),
        (None, ["--seed", -1], "--seed"),
        (None, ["--max-terms", -5], "--max-terms"),
        (None, ["--methods", "lasso"], "lasso"),
        (None, ["--methods", "ls", "--no-baselines"], "contradict"),
        (None, ["--stem", "klingon"], "english"),
        (None, ["--exclude", "absent.txt"], "absent.txt"),
        (None, ["--task-by", "date"], "--task-by"),
        (None, ["--task-clusters", 2], "--task-by"),
        (None, ["--prior", "absent"], "absent"),
        (None, ["--prior", ".", "--no-priors"], "--no-priors means"),
        (None, ["--prior", ".", "--plain"], "--plain means"),
        (None, ["--unrated", "-", "-"], "only once"),
        (None, ["absent.csv"], "does not exist"),
        ("review,rating\ngood food,5\nbad food,1\n", [], "Too few rows"),
        ("review,rating\n" + "".join(f"good food {n},5\n" for n in range(40)), [], "same rating"),
        (
            "review,rating\n" + "".join(f"word{n} other{n}!,{n % 5}\n" for n in range(40)),
            [],
            "no usable words",
        ),
    ],
)
def test_bad_input_gets_one_message(command, small, tmp_path, content, options, words):
    if content:
        small.write_text(content)
    done = command("train", small, "--out", tmp_path / "out", *options)
    assert done.status == 1
    assert words in done.err
    assert done.err.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_findings_lead_and_segments_follow(command, sample_file, tmp_path):
    printed = command("train", sample_file, "--out", tmp_path, "--by", "meal", "--by", "category", *QUICK).out
    titles = [
        "What to fix",
        "Themes that matter most",
        "By meal",
        "Synonym sets",
        "Error on held-out reviews",
    ]
    assert sorted(titles, key=printed.index) == titles
    assert re.search(r"associations, not causes\)\n.*\n.*\n Brunch .* wait ", printed)
    assert re.search(r"By category: .*\nRead as names: .*\nNo segment differs", printed)
    assert "Brunch" in command("report", tmp_path).out
    for name in ("segments.csv", "complaint_segments.csv"):
        assert set(read(tmp_path / name).column) == {"meal", "category"}


def test_the_baselines_groups_are_in_the_form_of_ours(trained):
    ours, theirs, weights = (
        read(trained / f"{name}.csv") for name in ("groups", "baseline_groups", "weights")
    )
    assert list(theirs) == [*list(ours)[:5], "method"]
    assert theirs.method.unique().tolist() == ["lsk", "oscar"]
    for method, table in theirs.groupby("method"):
        listed = table.set_index("term").loc[weights.term]
        assert listed.weight.tolist() == weights[method].tolist()
        assert listed.reviews.to_dict() == ours.set_index("term").reviews.to_dict()
        assert table.weight.is_monotonic_increasing
        assert table.group.nunique() == table.weight.nunique() == len(table.groupby(["group", "weight"]))
        assert ((table.group == 0) == (table.weight == 0)).all()


def test_a_two_valued_rating_gets_auc_and_accuracy(command, sample, tmp_path):
    table = sample[["review"]].assign(rating=np.where(sample.rating > 3, "yes", "no"))
    table[:400].to_csv(tmp_path / "in.csv", index=False)
    table[400:700].to_csv(tmp_path / "new.csv", index=False)
    assert "AUC" in command("train", tmp_path / "in.csv", "--out", tmp_path / "out", *QUICK).out
    held_out, ours = (
        read(tmp_path / "out" / "held_out.csv"),
        read(tmp_path / "out" / "comparison.csv").iloc[0],
    )
    assert list(held_out) == ["file", "row", "rating", "predicted_rating"]
    assert held_out.rating.tolist() == (table.rating[held_out.row - 1] == "yes").tolist()
    assert ours.auc == pytest.approx(roc_auc_score(held_out.rating, held_out.predicted_rating))
    assert ours.accuracy == pytest.approx(((held_out.predicted_rating >= 0.5) == held_out.rating).mean())

    new = json.loads(command("evaluate", tmp_path / "out", tmp_path / "new.csv", "--json").out)
    predicted = ReviewRegressor.load(tmp_path / "out").predict(table.review[400:700])
    assert new["auc"] == pytest.approx(roc_auc_score(table.rating[400:700] == "yes", predicted))
    assert new["training"]["auc"] == pytest.approx(ours.auc)


@pytest.mark.parametrize(
    ("option", "use"), [("--priors", "to learn which words are alike"), ("--plain", "for synonym sets")]
)
def test_says_what_became_of_unrated_texts(command, sample, small, tmp_path, option, use):
    sample[["review"]][300:500].to_csv(tmp_path / "unrated.csv", index=False)
    done = command(
        "train", small, "--out", tmp_path / "out", "--unrated", tmp_path / "unrated.csv", option, *QUICK
    )
    assert f"Used 200 unrated texts {use}" in done.out


@pytest.mark.parametrize(
    ("option", "content", "words"),
    [
        ("--themes", "no colon here", "line 1"),
        ("--prior", "good\t1\nbad", "--prior"),
        ("--unrated", "review\n", "--unrated"),
        ("--unrated", "a,b\n1,2\n3,4\n", "--unrated"),
    ],
)
def test_a_bad_side_file_is_refused_before_the_work(command, small, tmp_path, option, content, words):
    (tmp_path / "side.txt").write_text(content)
    done = command("train", small, "--out", tmp_path / "out", option, tmp_path / "side.txt")
    assert (done.status, done.out) == (1, "")
    assert words in done.err


@pytest.fixture
def opposed(sample):
    """Four branches; two of them rate upside down."""
    flipped = sample.category.isin(sorted(set(sample.category))[:2])
    return sample.assign(rating=np.where(flipped, 6 - sample.rating, sample.rating))


def test_task_by_clusters_the_tasks_and_predicts_each_by_its_own_model(command, opposed, tmp_path):
    known, new = opposed[:1000], opposed[1000:].reset_index(drop=True)
    new = new[~new.review.isin(known.review)].reset_index(drop=True)
    known.to_csv(tmp_path / "in.csv", index=False)
    done = command(
        "train",
        tmp_path / "in.csv",
        "--out",
        tmp_path / "out",
        "--task-by",
        "category",
        "--methods",
        "ls",
        "--folds",
        3,
    )
    assert done.status == 0
    summary = json.loads((tmp_path / "out" / "summary.json").read_bytes())
    assert [task["cluster"] for task in summary["formula"]] == [1, 1, 2, 2]
    errors = read(tmp_path / "out" / "comparison.csv").set_index("method").mse
    assert errors["reviewclust"] < 0.9 * errors["ls"] < errors["pooled"]
    assert read(tmp_path / "out" / "groups.csv").groupby("task").group.max().max() <= 15

    new.assign(category=["unknown", *new.category[1:]]).to_csv(tmp_path / "in.csv", index=False)
    assert "1 row has no prediction" in command("predict", tmp_path / "out", tmp_path / "in.csv").out
    predicted = pd.read_csv(tmp_path / "out" / "predictions.csv").predicted_rating
    assert predicted.corr(new.rating) > 0.8
    assert "--task" in command("explain", tmp_path / "out", "tasty").err

    sizes = known.category.value_counts()
    assert all(f"({name}, {size} reviews)" in done.out for name, size in sizes.items())
    figures = json.loads(command("evaluate", tmp_path / "out", tmp_path / "in.csv", "--json").out)
    assert figures["rows_skipped"] == {"unknown task": 1}
    errors = ((predicted - new.rating) ** 2).groupby(new.category).mean()
    assert {name: task["mse"] for name, task in figures["tasks"].items()} == pytest.approx(errors.to_dict())


def test_several_ratings_with_gaps(command, sample, tmp_path):
    both = sample.assign(gripes=(6 - sample.rating).where(sample.index % 3 > 0))
    both[:400].to_csv(tmp_path / "in.csv", index=False)
    command(
        "train",
        tmp_path / "in.csv",
        "--out",
        tmp_path / "out",
        "--rating",
        "rating",
        "--rating",
        "gripes",
        "--no-baselines",
        "--folds",
        3,
    )
    table = both[400:800].reset_index(drop=True)
    table.to_csv(tmp_path / "in.csv", index=False)
    command("predict", tmp_path / "out", tmp_path / "in.csv")
    predicted = pd.read_csv(tmp_path / "out" / "predictions.csv")
    assert predicted.predicted_rating_rating.corr(table.rating) > 0.7
    assert predicted.predicted_rating_gripes.corr(table.rating) < -0.7

    command("evaluate", tmp_path / "out", tmp_path / "in.csv", "--out", tmp_path / "worst.csv")
    assert pd.read_csv(tmp_path / "worst.csv").filter(like="error_").abs().max(axis=1).is_monotonic_decreasing
    figures = json.loads(command("evaluate", tmp_path / "out", tmp_path / "in.csv", "--json").out)
    assert [task["rows"] for task in figures["tasks"].values()] == [400, table.gripes.count()]
