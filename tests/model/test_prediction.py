from reviewclust.model.explanation import explain
from reviewclust.model.format import load_model
from reviewclust.model.prediction import STRONGEST_TERMS, predict
from tests.helpers import as_texts


def test_the_strongest_terms_are_the_first_of_the_explanation(trained, sample):
    model, texts = load_model(trained)[0], ["Sublime!", *sample.review[:50], "the"]
    listed = predict(model, as_texts(["", *texts]), explain=True).strongest_terms[1:, 0]
    for text, terms in zip(texts, listed, strict=True):
        first = explain(model, [text], model.tasks[0]).contributions[:STRONGEST_TERMS]
        expected = [f"{each.spelling} ({each.contribution:+.2g})" for each in first if each.weight]
        assert terms == "; ".join(expected)
