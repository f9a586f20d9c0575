import subprocess
import sys
from importlib import resources

import pytest

SLOW_TO_IMPORT = {
    "pandas",
    "scipy",
    "numba",
    "joblib",
    "jinja2",
    "rich",
    "sklearn",
    "nltk",
    "distributed",
}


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
    assert not modules & {"numpy", "pyarrow", *SLOW_TO_IMPORT}


def test_training_imports_no_library_that_it_does_not_need(root, sample, tmp_path):
    sample[:200].to_csv(tmp_path / "in.csv", index=False)
    modules = imported_by(
        root / "scripts" / "train.py", tmp_path / "in.csv", "--out", tmp_path / "out", "--folds", 2
    )
    assert not modules & {"pandas", "sklearn", "nltk", "distributed"}
    assert not modules & {f"reviewclust.insights.segments.{name}" for name in ("dates", "breakdowns")}


@pytest.mark.parametrize("options", [(), ("--interval", 0.9, "--explain", "--themes")])
@pytest.mark.parametrize(("rows", "needed"), [(30, set()), (3000, {"numba", "scipy"})])  # Numba imports SciPy
def test_prediction_imports_nothing_slow_that_it_can_do_without(
    root, trained, sample, tmp_path, options, rows, needed
):
    content = sample.sample(rows, replace=True, random_state=0).to_csv(index=False)
    (tmp_path / "in.csv").write_bytes((content + ",3,,,\n=1+1 很好,3,,,\n").encode())
    modules = imported_by(
        root / "scripts" / "predict.py", trained, tmp_path / "in.csv", "--out", tmp_path / "out.csv", *options
    )
    assert "pyarrow" in modules
    assert modules & {*SLOW_TO_IMPORT, "reviewclust.optim", "reviewclust.training"} == needed
    assert "reviewclust.text.languages" not in modules  # a model carries its own word lists


def test_the_package_says_that_it_is_typed():
    assert resources.files("reviewclust").joinpath("py.typed").is_file()
