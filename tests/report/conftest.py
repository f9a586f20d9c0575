import csv
import os
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from reviewclust.arrow import strings
from reviewclust.report.page import render_report
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.text.settings import TextSettings
from reviewclust.training import records
from reviewclust.training.run import train
from reviewclust.training.sources import RatedTexts, Source

ROOT = Path(__file__).parents[2]
QUICKLY = {"baselines": (), "jobs": 1, "folds": 2, "priors": False}


@pytest.fixture(scope="session")
def fit():
    def fit(texts, ratings, source=None, text=None, hints=None, by=None, excerpts=True, **options):
        columns = {name: strings(cells) for name, cells in (by or {}).items()}
        part = RatedTexts(strings(texts), np.array(ratings, float).reshape(len(texts), -1), columns=columns)
        source = replace(source or Source(), segment_columns=list(columns))
        options = TrainingOptions(**QUICKLY | options)
        return train(InMemory([part]), text or TextSettings(), options, source, hints, excerpts)

    return fit


@pytest.fixture(scope="session")
def render():
    return lambda run, command="reviewclust train": render_report(run, records.summary(run, command))


@pytest.fixture(scope="session")
def columns():
    """Of the bundled sample."""
    with (ROOT / "data" / "sample_reviews.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return {name: [row[name] for row in rows] for name in rows[0]}


@pytest.fixture(scope="session")
def reviews(columns):
    return columns["review"], [int(rating) for rating in columns["rating"]]


@pytest.fixture(scope="session")
def planted():
    """By word, its weight in the sample."""
    groups = runpy.run_path(str(ROOT / "scripts" / "make_sample.py"))["PLANTED_GROUPS"]
    return {word: weight for weight, words in groups.items() for word in words if weight}


@pytest.fixture(scope="session")
def intense_run(fit):
    """Here "okay" draws a rating to the middle, whatever else is said."""
    rng, words = np.random.default_rng(0), {"worst": 1, "poor": 2, "nice": 4, "best": 5}
    said, hedges = rng.choice(list(words), 1200), rng.random(1200) < 0.3
    texts = [
        f"{word} meal at {row} was {'okay' if hedge else 'served'}"
        for row, (word, hedge) in enumerate(zip(said, hedges, strict=True))
    ]
    run = fit(texts, np.where(hedges, 3, [words[word] for word in said]) + rng.normal(0, 0.1, 1200))
    assert run.model.tasks[0].surface.has_intensity
    return run


@pytest.fixture(scope="session")
def sample_run(fit, reviews, columns):
    by = {name: columns[name] for name in ("meal", "date", "category")}
    return fit(*reviews, by=by, baselines=("ls", "lsk", "oscar"))


@pytest.fixture(scope="session")
def sample_html(render, sample_run):
    return render(sample_run)


@pytest.fixture(scope="module")
def browser():
    script = runpy.run_path(str(ROOT / "scripts" / "screenshot.py"))
    if not script["CHROMIUM"] and os.environ.get("CI") != "true":
        pytest.skip(script["NO_CHROMIUM"])
    with script["open_browser"]() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and fails the test on any request for something else, console message or alert."""
    context, faults, path = browser.new_context(offline=True), [], tmp_path / "report.html"
    context.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))
    context.on("console", lambda message: faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def visit(html, address=""):
        path.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.goto(path.as_uri() + address)
        return page

    yield visit
    context.close()
    assert faults == []
