"""Stored results for a spread of settings. `pytest tests/training/test_golden.py --rewrite-golden` renews them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

GOLDEN = Path(__file__).parent / "golden"
SETTINGS = {
    "default": [],
    "plain": ["--plain"],
    "stem": ["--stem", "english"],
    "max-terms": ["--max-terms", 60],
    "two-texts": ["--text", "title", "--text", "review"],
    "task-by": ["--task-by", "category", "--no-baselines"],
    "two-ratings": ["--rating", "rating", "--rating", "second", "--no-baselines"],
}


@pytest.fixture(scope="module")
def reviews(sample, tmp_path_factory):
    rows = sample[:600]
    noise = np.random.default_rng(0).integers(-1, 2, len(rows))
    file = tmp_path_factory.mktemp("golden") / "reviews.csv"
    titles = rows.review.str.split().str[-3:].str.join(" ").str.rstrip(".!")
    rows.assign(title=titles, second=(rows.rating + noise).clip(1, 5)).to_csv(file, index=False)
    return file


@pytest.mark.parametrize("name", SETTINGS)
def test_training_gives_the_stored_results(name, reviews, command, tmp_path, request):
    options = SETTINGS[name] + ([] if "--text" in SETTINGS[name] else ["--text", "review"])
    assert command("train", reviews, "--out", tmp_path, *options).status == 0
    assert command("predict", tmp_path, reviews).status == 0
    summary = json.loads((tmp_path / "summary.json").read_bytes())
    groups = pd.read_csv(tmp_path / "groups.csv", keep_default_na=False)
    predictions = pd.read_csv(tmp_path / "predictions.csv").filter(like="predicted_rating")
    synonyms, themes = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("synonyms", "themes"))
    found = {
        "synonyms": synonyms.groupby("set").term.agg("; ".join).tolist(),
        "themes": themes.terms.tolist(),
        "theme_costs": themes.cost.tolist(),
        "mse": {row["method"]: row["mse"] for row in summary["comparison"]},
        "levels": sorted(set(groups.weight)),
        "sizes": groups.groupby("weight").size().tolist(),
        "predictions": predictions[:10].to_numpy().ravel().tolist(),
    }
    file = GOLDEN / f"{name}.json"
    if request.config.getoption("--rewrite-golden"):
        file.write_text(json.dumps(found) + "\n")
    for key, stored in json.loads(file.read_bytes()).items():
        # Processors round differently, and the iterative solvers carry that on.
        assert found[key] == (stored if key in ("synonyms", "themes") else pytest.approx(stored, rel=1e-3)), (
            key
        )
