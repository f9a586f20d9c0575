import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reviewclust.cli import train
from reviewclust.cli.results import RESULT_FILES


def read(path):
    return pd.read_csv(path, keep_default_na=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def small(sample, tmp_path):
    sample[:200].to_csv(tmp_path / "small.csv", index=False)
    return tmp_path / "small.csv"


def test_the_documented_files(trained, sample):
    assert set(contents(trained)) == set(RESULT_FILES)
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
    assert not summary["barely_beats_mean"]


def test_prints_what_it_understood_and_found(command, small, tmp_path):
    small.write_text(
        small.read_text() + "Lovely,,x\n,3,x\n" + "".join(f"Five stars {n},5,x\n" for n in range(9))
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
        "Worst and best",
    ):
        assert words in done.out


def test_says_when_the_words_tell_nothing(command, sample, tmp_path):
    sample[:300].assign(rating=sample.rating[300:600].to_numpy()).to_csv(tmp_path / "in.csv", index=False)
    assert "barely beats the mean" in command("train", tmp_path / "in.csv", "--out", tmp_path / "out").out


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
    assert groups.spelling["servic"] == "service"
    assert not groups.index.str.contains("tasti|the soup").any()
    found = json.loads(command("explain", tmp_path / "out", "tasty services", "--json").out)
    assert [each["term"] for each in found["contributions"]] == ["servic"]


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
        (None, ["--task-by", "review"], "--task-by"),
        (None, ["--task-clusters", 2], "--task-by"),
        (None, ["absent.csv"], "does not exist"),
        ("review,rating\ngood food,5\nbad food,1\n", [], "Too few rows"),
        ("review,rating\n" + "".join(f"good food {n},5\n" for n in range(40)), [], "same rating"),
        (
            "review,rating\n" + "".join(f"word{n} other{n}!,{n % 5}\n" for n in range(40)),
            [],
            "no usable words",
        ),
        ("review,rating\n" + "good food,5\nbad food,1\n" * 20, [], "2 different texts"),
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


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_run_leaves_earlier_results_whole(command, trained, small, tmp_path, monkeypatch, failure):
    def fail(*_):
        raise failure

    shutil.copytree(trained, tmp_path / "out")
    monkeypatch.setattr(train, "save_model", fail)
    assert command("train", small, "--out", tmp_path / "out", "--no-baselines", "--jobs", 1).status != 0
    assert contents(tmp_path / "out") == contents(trained)


def test_a_locked_file_leaves_earlier_results_whole(command, trained, small, tmp_path, monkeypatch):
    def replace(source, target, move=Path.replace):
        if source == tmp_path / "out" / "summary.json":
            raise PermissionError(13, "In use", str(source))
        return move(source, target)

    shutil.copytree(trained, tmp_path / "out")
    monkeypatch.setattr(Path, "replace", replace)
    assert "summary.json" in command("train", small, "--out", tmp_path / "out", "--no-baselines").err
    assert contents(tmp_path / "out") == contents(trained)


def test_no_output_replaces_an_input_or_a_strangers_file(command, small, tmp_path):
    before = small.read_bytes()
    (tmp_path / "groups.csv").write_bytes(before)
    assert "replace an input" in command("train", tmp_path / "groups.csv", "--out", tmp_path).err
    assert "not from an earlier training" in command("train", small, "--out", tmp_path).err
    assert "is a file" in command("train", small, "--out", small).err
    assert contents(tmp_path) == {"groups.csv": before, "small.csv": before}


def test_results_inside_the_folder_of_reviews_are_not_read(command, small, tmp_path):
    for _ in range(2):
        assert "200 read" in command("train", tmp_path, "--out", tmp_path / "out", "--no-baselines").out


@pytest.fixture
def opposed(sample):
    """Four branches; two of them rate upside down."""
    flipped = sample.category.isin(sorted(set(sample.category))[:2])
    return sample.assign(rating=np.where(flipped, 6 - sample.rating, sample.rating))[:1000]


def test_task_by_clusters_the_tasks_and_predicts_each_by_its_own_model(command, opposed, tmp_path):
    opposed.to_csv(tmp_path / "in.csv", index=False)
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
    assert read(tmp_path / "out" / "groups.csv").groupby("task").weight.nunique().max() <= 15

    opposed.assign(category=["unknown", *opposed.category[1:]]).to_csv(tmp_path / "in.csv", index=False)
    assert "1 rows have no prediction" in command("predict", tmp_path / "out", tmp_path / "in.csv").out
    predicted = pd.read_csv(tmp_path / "out" / "predictions.csv").predicted_rating
    assert predicted.corr(opposed.rating) > 0.8
    assert "--task" in command("explain", tmp_path / "out", "tasty").err


def test_several_ratings_with_gaps(command, sample, tmp_path):
    table = sample[:400].assign(gripes=(6 - sample.rating).where(sample.index % 3 > 0))
    table.to_csv(tmp_path / "in.csv", index=False)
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
    command("predict", tmp_path / "out", tmp_path / "in.csv")
    predicted = pd.read_csv(tmp_path / "out" / "predictions.csv")
    assert predicted.predicted_rating_rating.corr(table.rating) > 0.7
    assert predicted.predicted_rating_gripes.corr(table.rating) < -0.7
