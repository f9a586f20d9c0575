import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from reviewclust.cli.app import app


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def checkout(root, tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(root / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path


def test_the_guides_commands_run(root, checkout):
    script = "".join(blocks(root / "docs" / "guide.md", "sh"))
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "rancid" in done.stdout
    assert {"predictions.xlsx", "lexicon.xlsx"} < {path.name for path in checkout.iterdir()}


@pytest.mark.parametrize("page", ["README.md", "docs/guide.md"])
def test_the_python_examples_run(root, checkout, page):
    (example,) = blocks(root / page, "python")
    names = {}
    exec(example, names)
    assert len(names["model"].groups_) > 100


def test_every_option_is_documented(root):
    page = (root / "docs" / "commands.md").read_text(encoding="utf-8")
    for command in app.commands.values():
        for parameter in command.params:
            names = [name for name in (*parameter.opts, *parameter.secondary_opts) if name.startswith("--")]
            assert not names or any(name in page for name in names), names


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
