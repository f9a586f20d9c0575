import inspect
import json
import os
import re
import runpy
import shlex
import socket
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from reviewclust import ReviewRegressor
from reviewclust.cli.app import app
from reviewclust.insights.topics.tagged import Costing, Tagged, impacts_of
from reviewclust.model.clauses import BLAME, PRAISE, Clauses
from reviewclust.model.curve import Surface
from reviewclust.model.explanation import explain
from reviewclust.model.findings import Topic
from reviewclust.model.format import load_model
from reviewclust.model.rating_model import Intensity, levels_and_groups
from reviewclust.model.topics import Tags
from reviewclust.text.splitting import tokenise
from tests.helpers import as_texts

BIN = Path(sys.executable).parent
# These install the environment that the tests already run in.
SETTING_UP = ("pip install", "python3 -m venv", "git clone", "cd ", ". .venv")


def pages(root):
    return [*root.glob("*.md"), root / "data" / "README.md", *(root / "docs").glob("*.md")]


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


def test_the_guides_commands_give_its_findings(root, checkout, monkeypatch):
    monkeypatch.setenv("COLUMNS", "160")
    printed = run_in_shell(commands(root / "docs" / "guide.md"))
    assert re.search(r"What to fix.*\n.*\n.*\n .*endless", printed)
    assert re.search(r"\n Brunch .*endless", printed)
    assert re.search(r"In 2025-12, the average rating was 2.80, against 3.21 .*\n.*extortionate", printed)
    assert re.search(r"extortionate.* up *\n", printed)
    assert "The model still holds" in printed
    tagged = pd.read_excel("tagged.xlsx", engine="calamine")
    assert tagged["complaint_passage"].str.contains("extortionate").any()
    assert "bill" in pd.read_csv("results/own/themes.csv").set_index("theme")["added"]["money"]


def test_the_clusters_commands_run_on_this_machine(root, checkout, sample):
    Path("shards").mkdir()
    for part in range(2):
        sample[part::10].to_csv(f"shards/{part}.csv", index=False)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    section = (root / "docs" / "commands.md").read_text(encoding="utf-8").split("## On a cluster")[1]
    section = section.replace("HOST", "127.0.0.1").replace("8786", str(port))
    _install, scheduler, worker, train, predict = re.findall(r"^    ([^#\n]+)", section, re.MULTILINE)
    private = "--no-dashboard --dashboard-address 127.0.0.1:0"
    servers = [
        subprocess.Popen(["env", *shlex.split(line)], stderr=subprocess.DEVNULL)
        for line in (
            f"{scheduler} --port {port} {private}",
            f"{worker.replace('auto', '1')} --host 127.0.0.1 --no-nanny {private}",
        )
    ]
    try:
        # Each step of a solver is a round trip, so the model is the simplest.
        run_in_shell([f"{train} --plain --folds 2 --groups 2", predict])
    finally:
        for server in servers:
            server.kill()
            server.wait()
    assert pd.read_parquet("predictions.parquet")["predicted_rating"].count() == 400


def test_the_command_that_finds_the_language_files_does(root, checkout):
    printed = run_in_shell(commands(root / "docs" / "languages.md"))
    assert (Path(printed.strip()) / "en.toml").exists()


def test_the_scripts_that_are_named_exist_and_take_those_options(root, monkeypatch, capsys):
    """They need corpora, or minutes. Their own tests run them on small inputs."""
    text = "".join(page.read_text(encoding="utf-8") for page in pages(root))
    named = re.findall(r"python ((?:scripts|examples)/\w+\.py)([^`#\n]*)", text)
    assert named
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for script, arguments in named:
        assert (root / script).exists()
        if options := re.findall(r"--[\w-]+", arguments):
            monkeypatch.setattr(sys, "argv", [script, "--help"])
            with pytest.raises(SystemExit):
                runpy.run_path(str(root / script), run_name="__main__")
            assert set(options) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out)), script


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
    options = set(re.findall(r"--[\w-]+", page))
    for command in app.commands.values():
        for parameter in command.params:
            names = {name for name in (*parameter.opts, *parameter.secondary_opts) if name.startswith("--")}
            assert not names or names & options, names
    methods = (name for name in vars(ReviewRegressor) if not name.startswith(("_", "set_")))
    python = set(re.findall(r"\w+", page.split("## Python")[1]))
    assert not {*inspect.signature(ReviewRegressor).parameters, *methods} - python


def test_every_result_and_column_is_documented(root, command, sample, tmp_path):
    page = (root / "docs" / "commands.md").read_text(encoding="utf-8")
    sample[:400].to_csv(tmp_path / "in.csv", index=False)
    out, reviews = tmp_path / "out", [tmp_path / "in.csv", "--text", "review"]
    everything = ["--interval", 0.9, "--explain", "--themes", "--complaints"]
    command("train", *reviews, "--out", out, "--by", "meal", "--stem", "english", "--folds", 2)
    command("predict", out, *reviews, *everything)
    for file in out.iterdir():
        assert file.name in page
    command("export", out, out / "lexicon.csv")
    names = {name for file in out.glob("*.csv") for name in pd.read_csv(file, nrows=0)}
    assert {"distinctiveness", "complaint_passage", "set_name"} < names
    names |= set(json.loads(command("evaluate", out, *reviews, "--json").out))
    names = {re.sub("^theme_.*", "theme_NAME", name) for name in names} - {*sample, "reviewclust"}
    assert not [name for name in names if not re.search(rf"[`,]{name}[`,]", page)]

    findings = (root / "docs" / "findings.md").read_text(encoding="utf-8")
    (by_meal,) = json.loads((out / "summary.json").read_bytes())["by"]
    assert not [key for key in by_meal if f"`{key}`" not in findings]


def number(text):
    return float(text.replace("−", "-"))


@pytest.fixture(scope="module")
def worked(root):
    """The review that is worked by hand, its four tables without their headings, and its results in bold."""
    page = (root / "docs" / "model.md").read_text(encoding="utf-8")
    section = page.split("## One review by hand")[1].split("\n## ")[0]
    tables = [
        [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
        for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE)
    ]
    results = [number(each) for each in re.findall(r"\*\*(−?[\d.]+)\*\*", section)]
    return re.search(r"^> (.*)", section, re.MULTILINE)[1], tables, results


@pytest.fixture(scope="module")
def made_up_model(worked, trained):
    _, ((*terms, intercepts, _), curves, *_), _ = worked
    model, _ = load_model(trained)
    weights, intensities = np.zeros((2, len(model.vocabulary)))
    for term, weight, intensity, *_ in terms:
        place = model.vocabulary.names.to_pylist().index(term)
        weights[place], intensities[place] = number(weight), number(intensity)
    curves = np.array([[number(cell) for cell in row] for row in curves])
    levels, groups = levels_and_groups(weights)
    task = replace(
        model.tasks[0],
        intercept=number(intercepts[3]),
        levels=levels,
        groups=groups,
        surface=Surface(np.array([2.0, 3.0, 4.0]), curves[:, 0], curves[:, 1:]),
        rating_mean=3.0,
        typical_intensity=0.0,
    )
    intensity = Intensity(number(intercepts[4]), *levels_and_groups(intensities), np.ones(len(weights)))
    return replace(model, tasks=[task], intensity=intensity, typical_length=36)


def test_the_worked_review_gets_its_scores_rating_and_effect(worked, made_up_model):
    review, ((*terms, _, sums), *_), (rating, effect, *_) = worked
    model, (task,) = made_up_model, made_up_model.tasks
    found = explain(model, [review], task)
    added = {each.term: [each.contribution, each.intensity_contribution] for each in found.contributions}
    for term, *cells in terms:
        assert added[term] == pytest.approx([number(cell) for cell in cells[2:]])
    assert [found.score, found.intensity_score] == pytest.approx([number(cell) for cell in sums[3:]])
    assert found.rating == pytest.approx(rating)
    endless = model.vocabulary.names.to_pylist().index("endless")
    assert model.term_effects(task)[endless] == pytest.approx(effect)


def test_the_worked_review_has_its_clauses_and_complaint(worked, made_up_model):
    review, (_, _, rows, _), _ = worked
    texts, scores, sides, themes, complaints = zip(*rows, strict=True)
    matches = made_up_model.vectorizer.read(as_texts([review, "The wait was not endless"]), lines=True)
    clauses = Clauses.of(made_up_model, matches, np.zeros(2, int))
    assert np.diff(clauses.bounds)[:-1].tolist() == [len(tokenise(text)) for text in texts]
    assert clauses.scores[:-1] == pytest.approx([number(score) for score in scores])
    assert clauses.sides()[:-1].tolist() == [{"blame": BLAME, "praise": PRAISE}[side] for side in sides]
    known = [Topic("food", ["soup"], [], []), Topic("wait", ["wait"], [], [])]
    tags = Tags.of_themes(known, clauses)
    assert tuple(known[topic].name for topic in tags.topics[tags.rows == 0]) == themes
    made = Tags.of_complaints([Topic("endless", ["endless"], [], [])], clauses)
    assert made.clauses.tolist() == [complaints.index("endless")]


def test_the_worked_complaint_has_its_cost(worked):
    _, (*_, rows), (*_, their_rating, cost) = worked
    rows = [row for row in rows for _ in range(int(row[0]))]
    made = sparse.csr_array([[float(name in row[1]) for name in ("endless", "dirty")] for row in rows])
    ratings, each, ones = np.array([number(row[2]) for row in rows]), np.arange(len(rows)), np.ones(len(rows))
    tagged = Tagged(each, ratings, ones, ones, each, made, made, sparse.csr_array(made.shape))
    endless, _ = impacts_of(tagged, Costing.of(tagged), [([], [])] * 2)
    assert (endless.reviews, endless.rating, endless.cost) == pytest.approx((20, their_rating, cost))


def test_the_map_of_the_code_has_its_layers_and_paths(root):
    page = (root / "docs" / "architecture.md").read_text(encoding="utf-8")
    for path in re.findall(r"`([\w/]+(?:/|\.py|\.js))`", page):
        assert (root / "reviewclust" / path).exists() or (root / path).exists(), path
    rows = re.findall(r"^\| (`.*?) \|", page.split("\n## ")[0], re.MULTILINE)
    contracts = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"][
        "contracts"
    ]
    layers = [layer.split(" | ") for layer in contracts[0]["layers"]]
    assert [re.findall(r"`(\w+)", row) for row in rows] == layers[: len(rows)]
    assert all(
        (root / "reviewclust" / f"{name}.py").exists() for layer in layers[len(rows) :] for name in layer
    )


def test_links_lead_somewhere(root):
    for page in pages(root):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
                ], anchor
