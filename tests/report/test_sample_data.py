import runpy
from pathlib import Path

import numpy as np
import pandas as pd

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "make_sample.py"))


def test_the_committed_sample_is_what_the_script_writes():
    assert SCRIPT["SAMPLE"].read_bytes() == SCRIPT["sample_csv"]()


def test_the_weights_recover_the_planted_groups_in_order(trained):
    weights = pd.read_csv(trained / "groups.csv", keep_default_na=False).set_index("term").weight
    learned = {weight: weights[words] for weight, words in SCRIPT["PLANTED_GROUPS"].items()}
    assert all(np.diff([learned[weight].mean() for weight in sorted(learned)]) > 0)
    assert all((weight * learned[weight] > 0).all() for weight in learned if abs(weight) > 1)
