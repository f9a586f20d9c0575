import subprocess
import sys

import pytest


def imported_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-1000:]
    return {line.rsplit("|", 1)[-1].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("script", ["train.py", "predict.py"])
def test_help_imports_no_numerical_library(root, script):
    modules = imported_by(root / "scripts" / script, "--help")
    assert "click" in modules
    assert not modules & {"numpy", "scipy", "pandas", "pyarrow", "numba", "sklearn"}


def test_training_and_prediction_import_no_library_that_they_do_not_need(root, sample_file, tmp_path):
    modules = imported_by(root / "scripts" / "train.py", sample_file, "--out", tmp_path, "--no-baselines")
    assert not modules & {"sklearn", "nltk", "distributed"}
    modules = imported_by(root / "scripts" / "predict.py", tmp_path, sample_file)
    assert not modules & {"sklearn", "nltk", "distributed", "jinja2", "reviewclust.optim"}
