import json
import os
import re
import subprocess
import sys
from collections import Counter
from functools import partial
from itertools import pairwise

import numpy as np
import openpyxl
import pandas as pd
import pytest

from reviewclust import ReviewRegressor
from tests.helpers import rating_by_hand


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_a_reader_can_recompute_predictions_from_the_documented_formula(
    command, trained, sample, sample_file, tmp_path
):
    terms = read(trained / "groups.csv").set_index("term")
    both = [terms[column].astype(float).to_dict() for column in ("weight", "intensity")]
    (formula,) = json.loads((trained / "summary.json").read_bytes())["formula"]

    def by_hand(text):
        tokens, singles, scope = re.findall(r"[\w']+|[.,!?:]", text.lower().replace(";", ",")), [], 0
        for token in tokens:
            scope = 0 if token in {*".,!?:", "but"} else scope
            singles.append("NOT_" * (scope > 0) + token)
            scope = (
                3
                if token in ("not", "no", "never", "hardly", "nothing", "without") or token.endswith("n't")
                else scope - 1
            )
        counts = Counter(singles) + Counter(
            f"{first} {second}" for (first, _), (_, second) in pairwise(zip(singles, tokens, strict=True))
        )
        score, intensity = (
            sum(weights.get(term, 0) * (1 + np.log(count)) for term, count in counts.items())
            / np.sqrt(len(tokens))
            for weights in both
        )
        return rating_by_hand(
            formula, formula["intercept"] + score, formula["intensity_intercept"] + intensity
        )

    command("predict", trained, sample_file, "--out", tmp_path / "out.csv")
    assert read(tmp_path / "out.csv").predicted_rating.astype(float).tolist() == pytest.approx(
        sample.review.map(by_hand).tolist()
    )


def test_prediction_names_the_rows_that_are_not_data(command, trained, tmp_path):
    rows = [f"The soup was superb and number {n},5" for n in range(8)]
    (tmp_path / "in.csv").write_text("\n".join(["Monthly export", "review,rating", *rows, "Total,40"]))
    done = command("predict", trained, tmp_path / "in.csv", "--out", tmp_path / "out.csv")
    assert len(read(tmp_path / "out.csv")) == 8
    assert "title" in done.out
    assert "1 totals row" in done.out


def test_every_row_is_kept_as_typed(command, trained, tmp_path):
    rows = [
        ["007", "Sublime soup", "a"],
        ["008", "", "b"],
        ["009", "很好，很好。", ""],
        ["010", "=revolting", "None"],
    ]
    pd.DataFrame(rows, columns=["id", "Review", "note"]).to_csv(tmp_path / "in.csv", index=False, sep=";")
    done = command(
        "predict", trained, tmp_path / "in.csv", "--out", tmp_path / "out.csv", "--interval", 0.9, "--explain"
    )
    table = read(tmp_path / "out.csv")
    assert list(table)[3:] == [
        "predicted_rating",
        "predicted_low",
        "predicted_high",
        "known_terms",
        "strongest_terms",
    ]
    rows[3][1] = "'=revolting"
    assert table.iloc[:, :3].to_numpy().tolist() == rows
    assert table.iloc[1, 3:].tolist() == ["", "", "", "0", ""]
    assert table.iloc[2, 3:].tolist() == ["", "", "", "0", ""]
    assert "2 rows have no prediction" in done.out
    assert "1 row holds too few words" in done.out
    assert (
        1
        <= float(table.predicted_rating[3])
        < 2
        < float(table.predicted_low[0])
        < float(table.predicted_rating[0])
        <= float(table.predicted_high[0])
        <= 5
    )
    assert table.strongest_terms[0].startswith("sublime (+")


def test_many_batches_stay_in_order(command, trained, sample, tmp_path):
    for part in range(12):
        sample[part * 50 : (part + 1) * 50].to_parquet(tmp_path / f"{part:02}.parquet")
    command("predict", trained, *sorted(tmp_path.iterdir()), "--out", tmp_path / "out.parquet")
    assert (
        pd.read_parquet(tmp_path / "out.parquet").predicted_rating
        == ReviewRegressor.load(trained).predict(sample.review[:600])
    ).all()


def test_scoring_twice_keeps_the_first_prediction(command, trained, sample_file, tmp_path):
    command("predict", trained, sample_file, "--out", tmp_path / "once.csv")
    assert (
        "predicted_rating_2"
        in command("predict", trained, tmp_path / "once.csv", "--out", tmp_path / "twice.csv").out
    )
    pd.testing.assert_frame_equal(read(tmp_path / "twice.csv").iloc[:, :-2], read(tmp_path / "once.csv"))


def test_prediction_replaces_neither_its_input_nor_the_results(command, trained, tmp_path):
    (tmp_path / "in.csv").write_text("review\ntasty\n")
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    for out in (tmp_path / "in.csv", tmp_path / "link.csv", trained / "model.json", trained / "groups.csv"):
        assert "would replace" in command("predict", trained, tmp_path / "in.csv", "--out", out).err


def test_a_failed_prediction_leaves_the_earlier_output(command, trained, sample_file, tmp_path):
    (tmp_path / "in.csv").write_text(sample_file.read_text() + "good, but slow,4,x,y,z\nfine,3,x,y,z\n")
    (tmp_path / "out.csv").write_text("predicted_rating\n4")
    assert "line 2002" in command("predict", trained, tmp_path / "in.csv", "--out", tmp_path / "out.csv").err
    assert (tmp_path / "out.csv").read_text() == "predicted_rating\n4"
    assert len(list(tmp_path.iterdir())) == 2


def test_bad_requests(command, trained, sample_file, tmp_path):
    assert "Cannot read the model" in command("predict", tmp_path, sample_file).err
    assert "--interval" in command("predict", trained, sample_file, "--interval", 90).err
    assert "blank" in command("explain", trained, " ").err
    assert ".xlsx" in command("export", trained, tmp_path / "lexicon.pdf").err


def test_explain_and_report_print_text_as_text(command, trained):
    printed = command("explain", trained, "[bold]Sublime[/bold] \x1b[31m soup").out
    assert "[bold]Sublime[/bold]" in printed
    assert "\x1b" not in printed
    printed = command("report", trained, "--terms", 20).out.split("Word groups")[1]
    assert printed.index("revolting") < printed.index("sublime")


def test_report_leads_with_the_complaints(command, trained):
    printed = command("report", trained).out
    titles = [
        "What to fix",
        "Themes that matter",
        "Synonym sets that move the rating (2,000 reviews)",
        "Word groups",
    ]
    assert sorted(titles, key=printed.index) == titles
    for title, name in zip(titles, ("complaint", "theme"), strict=False):
        costliest = pd.read_csv(trained / f"{name}s.csv").set_index(name).cost.idxmin()
        assert printed.split(title)[1].splitlines()[3].split()[0] == costliest.split()[0]


def test_a_model_of_the_first_format_says_what_it_lacks(command, root, sample_file, tmp_path):
    old = root / "tests" / "model" / "fixtures" / "format-1.json"
    assert "Train it again" in command("report", old).out
    assert (
        "has no themes" in command("predict", old, sample_file, "--themes", "--out", tmp_path / "out.csv").out
    )
    assert command("export", old, tmp_path / "lexicon.xlsx").status == 0


def test_themes_add_a_column_each(command, trained, sample_file, tmp_path):
    command("predict", trained, sample_file, "--themes", "--out", tmp_path / "out.csv")
    themes = pd.read_csv(trained / "themes.csv").set_index("theme").impact
    means = pd.read_csv(tmp_path / "out.csv").filter(like="theme_").mean()
    # The columns share out the model's points, and the impacts come from the ratings. They must agree.
    assert means.to_dict() == pytest.approx(themes.add_prefix("theme_").to_dict(), abs=0.08)


@pytest.fixture
def weighted(trained):
    return read(trained / "groups.csv").query("group != '0'").astype({"weight": float})


@pytest.fixture
def counted(trained):
    return pd.read_csv(trained / "groups.csv", keep_default_na=False).query("weight != 0 or intensity != 0")


def test_export_as_lines_says_what_other_tools_cannot_match(command, trained, weighted, tmp_path):
    printed = command("export", trained, tmp_path / "lexicon.tsv").out
    lines = [line.split("\t") for line in (tmp_path / "lexicon.tsv").read_text(encoding="utf-8").splitlines()]
    assert {term: float(weight) for term, weight in lines} == weighted.set_index("term").weight.to_dict()
    assert f"{weighted.term.str.contains(' |NOT_').sum():,} are pairs or negations" in printed
    assert "--no-pairs --no-negation" in printed


@pytest.mark.parametrize(
    ("name", "reader"),
    [("a.csv", read), ("a.parquet", pd.read_parquet), ("a.jsonl", partial(pd.read_json, lines=True))],
)
def test_an_exported_table_carries_the_synonym_sets(command, trained, weighted, tmp_path, name, reader):
    command("export", trained, tmp_path / name)
    exported, sets = reader(tmp_path / name), read(trained / "synonyms.csv").set_index("term").name
    assert exported.term.tolist() == weighted.term.tolist()
    assert exported.set_name.fillna("").tolist() == exported.term.map(sets).fillna("").tolist()
    assert exported.set_name.fillna("").any()


def test_export_can_keep_to_the_steady_terms(command, trained, tmp_path):
    groups = pd.read_csv(trained / "groups.csv", keep_default_na=False)
    steady = groups.query("weight != 0 and sign_steadiness >= 0.9").term.tolist()
    assert 0 < len(steady) < np.count_nonzero(groups.weight)
    for name in ("a.csv", "a.tsv", "a.xlsx"):
        assert "not steady" in command("export", trained, tmp_path / name, "--steady").out
    assert read(tmp_path / "a.csv").term.tolist() == steady
    assert len((tmp_path / "a.tsv").read_text(encoding="utf-8").splitlines()) == len(steady)
    sheets = pd.read_excel(tmp_path / "a.xlsx", None, keep_default_na=False, na_values="", engine="openpyxl")
    assert sheets["Steady terms"].term.dropna().tolist() == steady
    assert sheets["Steady terms"].formula.str.contains("does not give the model's ratings").any()
    assert all(len(sheet) > 0 and set(sheet.term.dropna()) <= set(steady) for sheet in sheets.values())


def test_a_workbook_opens_on_all_terms_and_the_formula(command, trained, weighted, counted, tmp_path):
    command("export", trained, tmp_path / "lexicon.xlsx")
    assert openpyxl.load_workbook(tmp_path / "lexicon.xlsx", read_only=True).active.title == "All terms"
    first, synonyms, *groups = pd.read_excel(
        tmp_path / "lexicon.xlsx", None, keep_default_na=False, na_values="", engine="openpyxl"
    ).values()
    assert first.term.tolist() == counted.term.tolist() != weighted.term.tolist()
    assert first.formula[0] == "score = intercept + Σ weight × (1 + ln count) / √tokens"
    assert synonyms.term.tolist() == read(trained / "synonyms.csv").term.tolist()
    assert [sheet.term.tolist() for sheet in groups] == weighted.groupby("group", sort=False).term.apply(
        list
    ).tolist()


def test_a_legacy_terminal(trained):
    command = [sys.executable, "-m", "reviewclust", "explain", trained, "superb 好"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.stdout.startswith(b"superb ?")
    assert done.returncode == 0
