import re
from dataclasses import replace

import numpy as np
import pytest

from reviewclust.model.clauses import BLAME, NEITHER, PRAISE, Clauses
from reviewclust.model.findings import Topic
from reviewclust.model.format import load_model
from reviewclust.model.prediction import predict
from reviewclust.model.topics import Tags, passages, share_out
from reviewclust.text.phrases import PhraseFinder
from reviewclust.text.settings import TextSettings, plain_counts
from reviewclust.text.splitting import tokenise
from reviewclust.text.stream import read_stream
from tests.helpers import as_texts

WEIGHTS = {"rancid": -1.0, "tasty": 1.0, "slow": -0.5, "rude": -0.25}


def topics(**phrases):
    return [Topic(name, own, [], []) for name, own in phrases.items()]


THEMES = topics(food=["soup", "Fish & chips"], wait=["queue"], staff=["waiter", "queue jumper"])


@pytest.fixture(scope="module")
def loaded(trained):
    return load_model(trained)


@pytest.fixture(scope="module")
def clauses_of(loaded):
    """By plain counts of four words, so that every score can be worked out by eye."""
    model = replace(loaded[0], text=plain_counts())
    weights = np.array([[WEIGHTS.get(label, 0) for label in model.vocabulary.labels.to_pylist()]])

    def read(texts, **settings):
        own = replace(model, text=replace(model.text, **settings))
        return Clauses.of(
            own, own.vectorizer.read(as_texts(texts), lines=True), np.zeros(len(texts), int), weights
        )

    return read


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
def test_each_clause_goes_to_its_themes(clauses_of, text, food, wait, staff, remainder):
    for texts, row in (([text], 0), (["slow fish", text, "chips rude waiter"], 1)):
        clauses = clauses_of(texts)
        shares = share_out(Tags.of_themes(THEMES, clauses), clauses, len(THEMES))[row]
        assert shares == pytest.approx([food, wait, staff])
        assert clauses.scores[clauses.rows == row].sum() - shares.sum() == pytest.approx(remainder)


@pytest.mark.parametrize("settings", [TextSettings(), TextSettings(punctuation=False, exclude=("soup",))])
def test_a_reviews_clauses_add_up_to_its_score(loaded, sample, settings):
    model = replace(loaded[0], text=settings)
    texts = [*sample.review[:300], "", "Rancid soup and slow staff, rancid room. " * 30]
    matches = model.vectorizer.read(as_texts(texts), lines=True)
    clauses = Clauses.of(model, matches, np.zeros(len(texts), int))
    expected = matches.features().scores(model.tasks[0].weights)
    assert np.bincount(clauses.rows, clauses.scores) == pytest.approx(expected)


def test_a_theme_that_holds_every_clause_gets_all_the_points(loaded):
    model, text = loaded[0], "The soup was rancid. The soup was tasty, the soup was stale."
    found, task = predict(model, as_texts([text, ""]), themes=THEMES), model.tasks[0]
    intensity = model.intensity.scores(model.vectorizer.read(as_texts([text])).features())
    assert found.themes[0, 0, 0] == pytest.approx(
        found.ratings[0, 0] - task.surface(np.array([task.intercept]), intensity)[0]
    )
    assert np.isnan(found.themes[1]).all()
    assert predict(model, as_texts([]), themes=THEMES, complaints=loaded[1]).themes.shape == (0, 1, 3)


def test_a_clause_that_says_little_goes_with_its_sentence(clauses_of):
    clauses = clauses_of(["The soup, sadly, was rancid. Tasty fish, slow queue. A waiter."])
    assert clauses.sides().tolist() == [BLAME, BLAME, BLAME, PRAISE, BLAME, NEITHER]


@pytest.mark.parametrize(
    ("text", "made"),
    [
        ("A thin soup.", ["thin"]),
        ("The soup was not thin.", []),
        ("Not hot, thin.", ["thin"]),
        ("Not at all thin or thin.", []),
        ("Tasty thin crust.", []),
        ("Thin walls.", ["walls"]),
        ("The walls were very thin.", ["walls"]),
        ("The walls, and thin soup.", ["thin"]),
        ("It vanished into thin air.", []),
    ],
)
def test_when_a_complaint_is_made(clauses_of, text, made):
    complaints = [Topic("thin", ["thin"], [], ["thin air"]), *topics(walls=["thin walls", "walls … thin"])]
    tags = Tags.of_complaints(complaints, clauses_of([text]))
    assert [complaints[each].name for each in tags.topics] == made


def test_cons_hold_complaints_and_pros_none(clauses_of):
    clauses = clauses_of(["Rancid pay\u2029Fine", "Fine\u2029No tasty pay"], columns=("pros", "cons"))
    assert Tags.of_complaints(topics(pay=["pay"]), clauses, [PRAISE, BLAME]).rows.tolist() == [1]


def test_a_passage_is_the_sentence_as_it_was_typed(clauses_of):
    texts = [
        "Hello.  The SOUP, alas, was Rancid! Bye",
        "好的。物流很快 可是汤rancid，真的。再见",
        "x " * 50 + "rancid",
    ]
    clauses = clauses_of(texts)
    tags = Tags.of_complaints(topics(off=["rancid"]), clauses)
    expected = ["The SOUP, alas, was Rancid!", "物流很快 可是汤rancid，真的。", "x " * 20 + "rancid"]
    assert passages(clauses, tags).to_pylist() == expected


def test_phrases_are_found_where_a_plain_search_finds_them():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("物流很快."), rng.integers(12))) for _ in range(200)]
    phrases = {each: [each] for each in ("物", "物流", "物流很快", "快快", "流很物", "缺")}
    phrases["物流 … 快"] = [f"物流[^.]{{{gap}}}快" for gap in range(4)]
    stream = read_stream(as_texts(texts), TextSettings())
    expected = [
        (stream.tokens.starts[row] + len(tokenise(text[: match.start()])), place)
        for row, text in enumerate(texts)
        for place, patterns in enumerate(phrases.values())
        for pattern in patterns
        for match in re.finditer(f"(?={pattern})", text)
    ]
    found = PhraseFinder(list(phrases), TextSettings()).find(stream)
    assert sorted(zip(found.first, found.phrases, strict=True)) == sorted(expected)


def test_clauses_end_at_stops_lines_and_buts(clauses_of):
    assert clauses_of(["a b. c but d\ne", "", "f"]).of_tokens.tolist() == [0, 0, 0, 1, 2, 2, 3, 4]
