import re
from dataclasses import replace

import numpy as np
import pytest
from reviewclust.model.theme_scores import Shares, theme_clauses
from reviewclust.model.theme_scores.phrases import find_phrases
from reviewclust.model.themes import Theme

from reviewclust.model.curve import Curve
from reviewclust.model.format import load_model
from reviewclust.model.prediction import predict
from reviewclust.text.settings import TextSettings, plain_counts
from reviewclust.text.splitting import tokenise
from reviewclust.text.stream import read_stream
from tests.helpers import as_texts

WEIGHTS = {"rancid": -1.0, "tasty": 1.0, "slow": -0.5, "rude": -0.25}
THEMES = {"food": ["soup", "Fish & chips"], "wait": ["queue"], "staff": ["waiter", "queue jumper"]}


@pytest.fixture(scope="module")
def model(trained):
    return load_model(trained)


@pytest.fixture(scope="module")
def simple(model):
    """Plain counts of four words, and no curve, so that every share can be worked out by eye."""
    groups = np.zeros(len(model.vocabulary), int)
    labels = model.vocabulary.labels.to_pylist()
    groups[[labels.index(word) for word in WEIGHTS]] = 1 + np.arange(len(WEIGHTS))
    levels, curve = np.array(list(WEIGHTS.values())), Curve.clipping(-9, 9)
    task = replace(model.tasks[0], groups=groups, levels=levels, intercept=3.0, curve=curve)
    themes = [Theme(name, phrases, [], []) for name, phrases in THEMES.items()]
    return replace(model, text=plain_counts(), tasks=[task], themes=themes)


def shares_of(model, texts):
    matches = model.vectorizer.read(as_texts(texts), lines=True)
    return Shares.of(model, matches, np.zeros((len(texts), 1), int))[0]


def remainders(shares):
    """By row: the points of the clauses that are about no theme."""
    outside = shares.passages.of_tokens[shares.uses.tokens] == len(shares.passages.rows)
    return np.bincount(shares.uses.rows, shares.by_use * outside, len(shares.by_theme))


@pytest.mark.parametrize(
    ("text", "food", "wait", "staff", "remainder"),
    [
        ("Rancid soup. Slow queue. So rude!", -1, -0.5, 0, -0.25),
        ("The soup and the queue were rancid", -0.5, -0.5, 0, 0),
        ("soup soup soup queue rancid", -0.5, -0.5, 0, 0),
        ("Tasty soup but slow queue", 1, -0.5, 0, 0),
        ("Tasty soup\nrude", 1, 0, 0, -0.25),
        ("Tasty, tasty soup, tasty, slow queue, slow", 3, -1, 0, 0),
        ("Tasty FISH & CHIPS. Rancid fish. Chips.", 1, 0, 0, -1),
        ("A rude queue jumper", 0, -0.125, -0.125, 0),
        ("Tasty soup. Rancid queue.", 1, -1, 0, 0),
        ("", 0, 0, 0, 0),
    ],
)
def test_each_clause_goes_to_its_themes(simple, text, food, wait, staff, remainder):
    for texts, row in (([text], 0), (["slow fish", text, "chips rude waiter"], 1)):
        shares = shares_of(simple, texts)
        assert shares.by_theme[row] == pytest.approx([food, wait, staff], abs=1e-5)
        assert remainders(shares)[row] == pytest.approx(remainder)


@pytest.mark.parametrize("settings", [TextSettings(), TextSettings(punctuation=False, exclude=("soup",))])
def test_themes_and_the_remainder_add_up_to_each_prediction(model, sample, settings):
    model = replace(model, text=settings)
    texts = [*sample.review[:300], "Rancid soup and slow staff, rancid room. " * 30, "Sublime!"]
    predictions, shares, task = (
        predict(model, as_texts(texts), themes=True),
        shares_of(model, texts),
        model.tasks[0],
    )
    total = task.curve(task.intercept) + predictions.themes[:, 0].sum(axis=1) + remainders(shares)
    assert total == pytest.approx(predictions.ratings[:, 0], abs=1e-9)
    assert np.abs(predictions.themes).sum() > np.abs(remainders(shares)).sum() > 0


def test_a_row_without_a_prediction_has_no_points_and_a_model_may_lack_themes(model):
    texts = as_texts(["", "The soup was rancid."])
    assert np.isnan(predict(model, texts, themes=True).themes[:, 0]).all(axis=1).tolist() == [True, False]
    assert predict(replace(model, themes=[]), texts, themes=True).themes.shape == (2, 1, 0)
    assert predict(model, texts[:0], themes=True).themes.shape == (0, 1, len(model.themes))


def test_each_clause_is_listed_once_for_each_of_its_themes(simple):
    matches = simple.vectorizer.read(as_texts(["Hello. Soup, soup, queue.", "A waiter"]), lines=True)
    assert [each.tolist() for each in theme_clauses(simple, matches)] == [[1, 1, 2], [0, 1, 2]]


def test_phrases_are_found_where_a_plain_search_finds_them():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("物流很快."), rng.integers(12))) for _ in range(200)]
    phrases = ["物", "物流", "物流很快", "快快", "流很物", "缺"]
    stream = read_stream(as_texts(texts), TextSettings())
    expected = {
        (stream.tokens.starts[row] + len(tokenise(text[: match.start()])), place)
        for row, text in enumerate(texts)
        for place, phrase in enumerate(phrases)
        for match in re.finditer(f"(?={phrase})", text)
    }
    found = find_phrases(stream, [tuple(phrase) for phrase in phrases])
    assert sorted(zip(*found, strict=True)) == sorted(expected)
