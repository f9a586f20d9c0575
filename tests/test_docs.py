import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from reviewclust import ReviewRegressor
from reviewclust.cli.app import app

BIN = Path(sys.executable).parent
# These install the environment that the tests already run in.
SETTING_UP = ("pip install", "python3 -m venv", "git clone", "cd ", ". .venv")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    """Those in `sh` blocks and in indented lines, in order."""
    pattern = r"```sh\n(?s:(.*?))```|```\w*\n(?s:.*?)```|^    ((?:make|python|reviewclust) [a-z].*\n)"
    found = re.findall(pattern, page.read_text(encoding="utf-8"), re.MULTILINE)
    lines = "".join(block + line for block, line in found).splitlines()
    return [line for line in lines if not line.startswith(SETTING_UP)]


def run_in_shell(lines):
    # The demo uses this environment, and the targets that run the tests are only looked up.
    make = f'make() {{ [ "$1" = demo ] || dry=-n; command make $dry -o .venv/.installed BIN="{BIN}" "$@"; dry=; }}'
    done = subprocess.run(["sh", "-ec", "\n".join([make, *lines])], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def checkout(root, tmp_path, monkeypatch):
    for name in ("data", "scripts", "Makefile", "pyproject.toml"):
        (tmp_path / name).symlink_to(root / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    return tmp_path


def test_the_readmes_commands_run(root, checkout, sample):
    sample[:300].to_csv("reviews.csv", index=False)
    sample[300:400].to_csv("new.csv", index=False)
    run_in_shell(commands(root / "README.md"))
    assert (checkout / "results" / "demo" / "report.html").exists()
    assert (checkout / "results" / "predictions.csv").exists()


def test_the_guides_commands_give_its_findings(root, checkout):
    printed = run_in_shell(commands(root / "docs" / "guide.md"))
    assert re.search(r"Themes that cost most.*\n.*\n.*\n wait ", printed)
    assert re.search(r"\n Brunch .* wait ", printed)
    assert "In 2025-12, the impact of price" in printed
    assert "The model still holds" in printed
    assert {"predictions.xlsx", "lexicon.xlsx", "disagreements.xlsx"} < {
        path.name for path in checkout.iterdir()
    }


@pytest.mark.parametrize("page", ["README.md", "docs/guide.md"])
def test_the_python_examples_run(root, checkout, page):
    names = {}
    exec("".join(blocks(root / page, "python")), names)
    assert len(names["model"].groups_) > 100


def test_the_notebook_runs(root, monkeypatch):
    monkeypatch.chdir(root / "docs")
    names = {}
    for cell in json.loads(Path("tour.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["pipeline"].score(names["new"], names["new"].rating) > 0.6


def test_every_option_and_keyword_is_documented(root):
    page = (root / "docs" / "commands.md").read_text(encoding="utf-8")
    for command in app.commands.values():
        for parameter in command.params:
            names = [name for name in (*parameter.opts, *parameter.secondary_opts) if name.startswith("--")]
            assert not names or any(name in page for name in names), names
    python = page.split("## Python")[1]
    assert not [name for name in inspect.signature(ReviewRegressor).parameters if name not in python]


def test_every_result_and_column_is_documented(root, trained):
    page = (root / "docs" / "commands.md").read_text(encoding="utf-8")
    for file in trained.iterdir():
        assert file.name in page
        if file.suffix == ".csv" and file.name != "weights.csv":
            header = file.read_text(encoding="utf-8-sig").partition("\n")[0]
            assert not [name for name in header.split(",") if not re.search(rf"[`,]{name}[`,]", page)]


def test_links_lead_somewhere(root):
    for page in [root / "README.md", *(root / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
                ], anchor
