import runpy
from pathlib import Path

import numpy as np

from reviewclust.model.lexicon import ladder, leading_terms

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "make_sample.py"))


def test_the_committed_sample_is_what_the_script_writes():
    assert SCRIPT["SAMPLE"].read_bytes() == SCRIPT["sample_csv"]()


def test_the_ladder_recovers_the_planted_groups_in_order(sample_run):
    model = sample_run.model
    weight_of = dict(zip(model.terms.to_pylist(), model.tasks[0].weights, strict=True))
    learned = {
        weight: [weight_of[word] for word in words] for weight, words in SCRIPT["PLANTED_GROUPS"].items()
    }
    assert all(np.diff([np.mean(learned[weight]) for weight in sorted(learned)]) > 0)
    assert all(weight * each > 0 for weight in learned for each in learned[weight])
    groups = ladder(model, model.tasks[0])
    for group, weight in ((groups[0], -3), (groups[-1], 3)):
        assert set(leading_terms(model, group, 10)) <= set(SCRIPT["PLANTED_GROUPS"][weight])
