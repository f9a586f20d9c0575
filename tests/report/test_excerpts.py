"""Passages are about their topic, masked, true to their reviews, and absent on request."""

import pickle
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from reviewclust.arrow import JOINT, MASK
from reviewclust.insights.excerpts import search_passages
from reviewclust.insights.excerpts.topic_passages import PASSAGES
from reviewclust.model.clauses import BLAME, PRAISE
from reviewclust.text.splitting import tokenise
from reviewclust.training import excerpts, sampling
from reviewclust.training.excerpts import COMPLAINT, OPENING_CHARACTERS, THEME, Subject
from reviewclust.training.sources import Source

CONTACTS = ["jo.bloggs@example.com", "https://example.com/order/77", "020 7946 0958", "4111 1111 1111 1111"]


def rows_with(passage, reviews):
    text = passage.text.strip("…")
    return [
        row
        for row, (review, rating) in enumerate(zip(*reviews, strict=True))
        if text in review and rating == passage.rating
    ]


def spaced(text):
    return f" {' '.join(tokenise(text))} "


def test_a_complaint_has_ten_varied_passages_that_make_it(sample_run, reviews):
    assert len(sample_run.findings.complaints) >= 5
    for number, complaint in enumerate(sample_run.findings.complaints):
        passages = sample_run.excerpts.passages[Subject(0, COMPLAINT, number, BLAME)]
        assert len(passages) == min(complaint.impacts[0].reviews, PASSAGES)
        patterns = [phrase.replace(" … ", r"( \S+){0,3} ") for phrase in complaint.phrases]
        for passage in passages:
            assert rows_with(passage, reviews)
            assert re.fullmatch("|".join(patterns), passage.marked[0])
            assert f" {passage.marked[0]} " in spaced(passage.text)
        if number < 5:
            assert len({each.text for each in passages}) == PASSAGES
            assert len({each.marked[0] for each in passages}) >= min(len(complaint.phrases), 3)


def test_a_themes_passages_are_on_their_side_and_a_driver_stays_within_it(sample_run, reviews, planted):
    passages, n_drivers = sample_run.excerpts.passages, 0
    for number, theme in enumerate(sample_run.findings.themes):
        found = theme.impacts[0]
        for side, drivers in ((BLAME, found.lowered_by), (PRAISE, found.raised_by)):
            assert len(passages[Subject(0, THEME, number, side)]) == PASSAGES
            for word in ["", *drivers]:
                n_drivers += bool(word)
                for passage in passages[Subject(0, THEME, number, side, word)]:
                    words = tokenise(passage.text)
                    assert set(words) & set(theme.phrases)
                    assert word in ["", *words]
                    assert rows_with(passage, reviews)
                    if not word and not {"not", "wasn't", "never"} & set(words):
                        assert {np.sign(planted[each]) for each in words if each in planted} == {side}, words
    assert n_drivers > 10


def test_a_segment_that_stands_out_has_passages_of_its_own(sample_run, reviews, columns):
    found = sample_run.breakdowns[0].differences[0]
    passages = sample_run.excerpts.passages[Subject(0, COMPLAINT, found.topic, BLAME, "", "meal", "Brunch")]
    assert (found.segment.name, len(passages)) == ("Brunch", PASSAGES)
    assert all("Brunch" in {columns["meal"][row] for row in rows_with(each, reviews)} for each in passages)


def assert_covers(run, texts):
    """Every word, and every run of two or three, that 20 reviews hold; counted here without the model."""
    held = Counter()
    for words in map(tokenise, texts):
        held.update(
            {tuple(words[at : at + size]) for size in (1, 2, 3) for at in range(len(words) - size + 1)}
        )
    pool = "".join(spaced(each.text) + "|" for each in run.excerpts.sentences)
    wanted = [
        words
        for words, count in held.items()
        if count >= 20 and all(map(str.isalpha, words)) and not set(words) <= set(run.excerpts.filler)
    ]
    assert len(wanted) > 200
    return [words for words in wanted if f" {' '.join(words)} " not in pool]


def test_few_sentences_cover_every_common_term_and_phrase(sample_run, reviews):
    assert assert_covers(sample_run, reviews[0]) == []
    assert {"the", "was"} <= set(sample_run.excerpts.filler)
    assert sum(len(each.text) for each in sample_run.excerpts.sentences) < sum(map(len, reviews[0])) / 5


def test_what_the_sample_lacks_is_fetched_from_the_corpus(fit, reviews, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_BYTES", 60_000)
    monkeypatch.setattr(excerpts, "SAMPLE_BYTES", 300_000)
    texts = [
        f"{text} The {'abcdefghij'[row % 10]}{'klmnopqrst'[row // 10 % 10]}ware."
        for row, text in enumerate(reviews[0])
    ]
    run = fit(texts, reviews[1])
    assert sum(map(len, texts)) > 300_000
    assert [words for words in assert_covers(run, texts) if len(words) < 3] == []
    for number, complaint in enumerate(run.findings.complaints):
        passages = run.excerpts.passages[Subject(0, COMPLAINT, number, BLAME)]
        assert len(passages) == min(complaint.impacts[0].reviews, PASSAGES)


def test_a_long_sentence_is_cut_and_no_passage_leaves_its_column(fit, reviews):
    texts = [f"{text[:-1]} upper{JOINT}lower {'and so on ' * 300}" for text in reviews[0][:300]]
    found = fit(texts, reviews[1][:300], Source(text_columns=["first", "second"])).excerpts
    passages = [*found.sentences, *(each for own in found.passages.values() for each in own)]
    assert {(each.column, word) for each in passages for word in re.findall("upper|lower", each.text)} == {
        (0, "upper"),
        (1, "lower"),
    }
    assert (
        max(len(tokenise(each.text.strip("…"))) for each in found.sentences)
        <= search_passages.LONGEST_SENTENCE
    )
    first, second = found.misses[0].cells
    assert first.endswith(("upper", "…"))
    assert re.fullmatch("lower and so.*…", second)
    assert len(second) <= OPENING_CHARACTERS


@pytest.fixture(scope="module")
def private_texts(reviews):
    texts = [
        text.replace(" ", f" {CONTACTS[number % 4]} private{number} ", 1) + " " + "x" * 1300 + " ending"
        for number, text in enumerate(reviews[0][:300])
    ]
    # "Brown" is also an ordinary word here, and only the sentence before gives it away.
    return [
        ("We met Mr. Brown was rude,Quelmar too. " if row % 40 == 0 else "A brown door. ") + text
        for row, text in enumerate(texts)
    ]


def test_the_page_holds_no_contact_detail_no_name_and_no_unshown_text(fit, render, reviews, private_texts):
    html = render(fit(private_texts, reviews[1][:300]))
    assert re.search(rf"{MASK}.{{0,60}}private\d", html)
    assert f"{MASK} was rude,{MASK} too" in html
    assert not re.search("bloggs|example|7946|4111|Brown|Quelmar", html)
    assert "x" * 1300 not in html


def test_without_excerpts_no_review_text_appears(fit, render, reviews, private_texts):
    run = fit(private_texts, reviews[1][:300], excerpts=False)
    assert run.excerpts is None
    assert b"A brown door" not in pickle.dumps(replace(run, model=replace(run.model)))  # without its caches
    assert not re.search(r"private\d|<blockquote|A brown door", render(run))
