import ast
import subprocess
import sys

import pytest

ORDER = [
    "errors",
    "arrays",
    "tables",
    "text",
    "optim",
    "estimators",
    "selection",
    "model",
    "report",
    "regressor",
    "cluster",
    "cli",
    "studies",
    "__main__",
    "__init__",
]
KNOWS_NOTHING_OF = {
    "optim": {"sklearn", "pandas", "pyarrow", "text", "tables"},
    "text": {"tables"},
    "estimators": {"text", "tables"},
    "selection": {"tables", "text"},
    "report": {"optim"},
    "cli": {"optim"},
}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_against_the_flow_of_data(root):
    for file in (root / "reviewclust").rglob("*.py"):
        package = file.relative_to(root / "reviewclust").parts[0].removesuffix(".py")
        for name in imports(file):
            target = name.removeprefix("reviewclust.").split(".")[0]
            if name.startswith("reviewclust."):
                assert ORDER.index(target) <= ORDER.index(package), f"{file} imports {name}"
            assert target not in KNOWS_NOTHING_OF.get(package, ()), f"{file} imports {name}"
            assert target not in ("dask", "distributed") or package == "cluster", f"{file} imports {name}"


def imported_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-1000:]
    return {line.rsplit("|", 1)[-1].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("script", ["train.py", "predict.py"])
def test_help_imports_no_numerical_library(root, script):
    modules = imported_by(root / "scripts" / script, "--help")
    assert "typer" in modules
    assert not modules & {"numpy", "scipy", "pandas", "pyarrow", "numba", "sklearn"}


def test_prediction_imports_neither_numba_nor_scikit_learn(root, sample_file, tmp_path):
    model = root / "tests" / "model" / "fixtures" / "format-1.json"  # stemmed, so NLTK is imported
    modules = imported_by(root / "scripts" / "predict.py", model, sample_file, "--out", tmp_path / "out.csv")
    assert "nltk" in modules
    assert not modules & {"numba", "sklearn.base", "distributed"}
