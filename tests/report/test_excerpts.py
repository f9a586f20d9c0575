"""Passages are short, masked, true to their reviews, and absent on request."""

import re

import numpy as np
import pytest
from reviewclust.insights.excerpts.theme_passages import theme_passages

from reviewclust.insights.excerpts.quoting import OPENING_CHARACTERS, PASSAGE_CHARACTERS, quote_opening
from reviewclust.insights.excerpts.term_passages import term_passages
from reviewclust.text.cleaning import MASK
from reviewclust.text.splitting import tokenise

CONTACTS = ["jo.bloggs@example.com", "https://example.com/order/77", "020 7946 0958", "4111 1111 1111 1111"]


def text_of(pieces):
    return "".join(text for text, _ in pieces).strip("…")


def assert_is_from_a_review_so_rated(passage, reviews):
    text = text_of(passage.pieces)
    assert 0 < len(text) <= PASSAGE_CHARACTERS
    assert any(text in review and rating == passage.rating for review, rating in zip(*reviews, strict=True))


def test_a_terms_passages_mark_it(sample_run, reviews):
    model = sample_run.model
    wanted = np.flatnonzero(model.tasks[0].is_steady).tolist()
    (found,) = term_passages(model, sample_run.sample, [wanted])
    assert list(found) == wanted
    for label, passages in zip(model.vocabulary.labels_of(wanted), found.values(), strict=True):
        for passage in passages:
            marked = " ".join(text for text, group in passage.pieces if group)
            assert tokenise(marked) == label.removeprefix("NOT_").split()
            assert_is_from_a_review_so_rated(passage, reviews)


def test_a_themes_passages_mention_it_and_lean_its_way(sample_run, reviews):
    model = sample_run.model
    (found,) = theme_passages(model, sample_run.findings, sample_run.sample, 2)
    assert sum(len(each.lowering + each.raising) for each in found) > 3 * len(sample_run.findings.themes)
    for theme, passages in zip(sample_run.findings.themes, found, strict=True):
        for sign, side in ((-1, passages.lowering), (1, passages.raising)):
            for passage in side:
                assert any(phrase in text_of(passage.pieces).lower() for phrase in theme.phrases)
                assert sign * (passage.rating - model.tasks[0].rating_mean) > 0
                assert_is_from_a_review_so_rated(passage, reviews)


def test_a_long_review_is_cut_and_praise_is_marked(sample_run):
    model, task = sample_run.model, sample_run.model.tasks[0]
    pieces = quote_opening(model, task, "We thought the soup was superb. " * 100 + "secret")
    assert OPENING_CHARACTERS - 20 < len(text_of(pieces)) <= OPENING_CHARACTERS
    assert pieces[-1][0].endswith("…")
    assert any("superb" in text and task.levels[group - 1] > 0 for text, group in pieces if group)
    assert quote_opening(model, task, "___") == []


@pytest.fixture(scope="module")
def private_texts(reviews):
    return [
        text.replace(" ", f" {CONTACTS[number % 4]} private{number} ", 1) + " " + "x" * 1300 + " ending"
        for number, text in enumerate(reviews[0][:300])
    ]


def test_the_page_holds_no_contact_detail_and_no_unshown_text(fit, render, reviews, private_texts):
    html = render(fit(private_texts, reviews[1][:300]))
    assert re.search(rf"{MASK}.{{0,60}}private\d", html)
    assert not re.search("bloggs|example|7946|4111", html)
    assert "x" * 1300 not in html


def test_without_excerpts_no_review_text_appears(fit, render, reviews, private_texts):
    html = render(fit(private_texts, reviews[1][:300], excerpts=False))
    assert not re.search(r"private\d|<blockquote|\"pieces\"", html)
