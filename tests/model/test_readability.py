"""Which short texts get a rating."""

from random import Random

import numpy as np
import pytest

from reviewclust import ReviewRegressor
from reviewclust.arrow import strings
from reviewclust.model.format import load_model
from reviewclust.model.prediction import predict

FOREIGN = [
    "Das war so schlecht",
    "Le service est top",
    "La pasta era molto buona",
    "Muy mal, no me gusta",
    "De service was erg slecht",
    "To jest super, ale nie dla mnie",
]
OWN = [
    "Superb",
    "so bad",
    "Grat food, so tastey",
    "The gnocchi al forno was superb",
    "Lovely baba ghanoush",
    "a la carte was fine",
]


@pytest.fixture(scope="module")
def english(sample, tmp_path_factory):
    file = tmp_path_factory.mktemp("readability") / "model.json"
    ReviewRegressor().fit(sample.review[:500], sample.rating[:500]).save(file)
    return ReviewRegressor.load(file)


def test_short_foreign_texts_get_no_rating(english):
    assert [text for text, rated in zip(FOREIGN, english.can_rate(FOREIGN), strict=True) if rated] == []


def test_short_texts_with_typos_or_rare_words_do(english):
    assert [text for text, rated in zip(OWN, english.can_rate(OWN), strict=True) if not rated] == []


def test_the_language_is_that_of_the_reviews():
    random, words = (
        Random(0),
        ["das", "essen", "war", "so", "und", "die", "suppe", "ist", "in", "der", "stadt", "auch"],
    )
    texts = [" ".join([*random.sample(words, 6), verdict]) for verdict in ["schlecht", "lecker"] * 50]
    german = ReviewRegressor().fit(texts, [1, 5] * 50)
    assert german.can_rate(["Das war so schlecht", "It was so slow and we left"]).tolist() == [True, False]


def test_a_model_of_format_2_holds_no_vote(root):
    model, _ = load_model(root / "tests" / "model" / "fixtures" / "format-2.json")
    assert np.isfinite(predict(model, strings(["Das food ist gut"])).ratings).all()
