import runpy
from pathlib import Path

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "make_sample.py"))


def test_the_committed_sample_is_what_the_script_writes():
    assert SCRIPT["SAMPLE"].read_bytes() == SCRIPT["sample_csv"]()
