import runpy
from pathlib import Path

import numpy as np
import pandas as pd

EXAMPLES = Path(__file__).parents[2] / "examples"


def one_draw(name, *cases):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))["main"](1, *cases).iloc[0]


def test_clustered_tasks_beat_separate_and_pooled_ridges():
    result = one_draw("multitask", [30])
    assert result["clustered"] < 0.5 * min(result["separate"], result["pooled"])
    assert result["ARI"] == 1


def test_selection_wins_when_few_features_matter():
    result = one_draw("select_or_group", ["ridge", "selected"])
    assert result["selected"] < 0.5 * result["ridge"]


def test_samples_are_recovered():
    assert one_draw("sample_clusters", [300])["ARI"] >= 0.9


def test_bounded_groups_are_recovered_with_fewer_rows_than_features():
    assert one_draw("group_sizes", [75])["sizes known"]


def test_bands_are_found():
    assert one_draw("spectral_bands")["all edges exact"]


def test_markers_are_grouped_by_effect():
    result = one_draw("genetic_markers")
    assert result["four groups chosen"]
    assert result["ARI"] > 0.95
    assert result["error"] < result["ridge's error"]


def test_the_critics_example_reads_a_file(tmp_path, monkeypatch):
    rng, critics = np.random.default_rng(0), np.arange(40) % 4
    reviews = [f"phrase{critic} habit{critic} film" for critic in critics]
    pd.DataFrame({"review": reviews, "rating": rng.random(40), "critic": critics}).to_csv(
        tmp_path / "films.csv"
    )
    monkeypatch.setattr("sys.argv", ["film_critics.py", str(tmp_path / "films.csv")])
    results = runpy.run_path(str(EXAMPLES / "film_critics.py"), run_name="__main__")["results"]
    assert results.loc["k-means on the words", "ARI with critic"] == 1
