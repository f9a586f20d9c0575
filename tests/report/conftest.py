import csv
import json
import os
import runpy
from pathlib import Path

import numpy as np
import pytest

from reviewclust.report.page import render_report
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.text.counts import as_texts
from reviewclust.text.settings import TextSettings
from reviewclust.training import records
from reviewclust.training.run import train
from reviewclust.training.sources import RatedTexts, Source

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def fit():
    def fit(texts, ratings, source=None, text=None, excerpts=True, **options):
        parts = InMemory([RatedTexts(as_texts(texts), np.array(ratings, float).reshape(len(texts), -1))])
        options = TrainingOptions(**{"baselines": (), "jobs": 1, **options})
        return train(parts, text or TextSettings(), options, source or Source(), excerpts)

    return fit


@pytest.fixture(scope="session")
def render():
    return lambda run, command="reviewclust train": render_report(run, records.summary(run, command))


@pytest.fixture(scope="session")
def index_of():
    return lambda html: json.loads(html.split('id="index">')[1].split("</script>")[0])


@pytest.fixture(scope="session")
def sample():
    with (ROOT / "data" / "sample_reviews.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [row["review"] for row in rows], [int(row["rating"]) for row in rows]


@pytest.fixture(scope="session")
def sample_run(fit, sample):
    return fit(*sample, baselines=("ls", "lsk"))


@pytest.fixture(scope="module")
def browser():
    script = runpy.run_path(str(ROOT / "scripts" / "screenshot.py"))
    if not script["CHROMIUM"] and os.environ.get("CI") != "true":
        pytest.skip(script["NO_CHROMIUM"])
    with script["open_browser"]() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and fails the test on any request for something else, console message or dialog."""
    context, faults, path = browser.new_context(offline=True), [], tmp_path / "report.html"
    context.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
    context.on("console", lambda message: faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))

    def visit(html):
        path.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert faults == []
