import json


def test_a_row_with_no_task_and_no_weight_is_skipped_once(command, sample, tmp_path):
    table = sample[["review", "rating"]][:200].assign(shop=["north", "south"] * 100, share=1)
    table.loc[:4, "shop"] = ""
    table.loc[3:9, "share"] = 0
    table.to_csv(tmp_path / "in.csv", index=False)
    options = "--task-by", "shop", "--weight", "share", "--folds", 2, "--no-baselines", "--no-priors"
    assert command("train", tmp_path / "in.csv", "--out", tmp_path / "out", *options).status == 0
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert summary["rows_skipped"] == {"blank task": 5, "weight of 0": 5}
