import numpy as np
import pytest

from reviewclust.model.prediction import predict
from reviewclust.selection.options import OURS
from reviewclust.text.copies import Sketches, find_originals
from reviewclust.text.settings import TextSettings
from reviewclust.text.stream import read_stream
from reviewclust.training.rows import weigh_copies
from tests.helpers import as_texts


def sketch(texts):
    return Sketches.of(read_stream(as_texts(texts), TextSettings()))


def prose(count, length=40, seed=0):
    words = np.random.default_rng(seed).zipf(1.2, (count, length)) % 5000
    return [" ".join(f"w{word}" for word in row) for row in words]


EDITS = {
    "case and marks": lambda text: text.upper().replace(" ", ", ", 3) + "!",
    "added sentence": lambda text: text + " This review was collected as part of a promotion.",
    "added opening": lambda text: "Posted from a phone. " + text,
    "cut ending": lambda text: text[: len(text) // 2],
    "one word changed": lambda text: " ".join([*text.split()[:20], "typo", *text.split()[21:]]),
}


@pytest.mark.parametrize("edit", EDITS)
def test_edited_copies_are_found_and_nothing_else(edit):
    texts = prose(400)
    originals = find_originals(sketch([*texts, *map(EDITS[edit], texts)]))
    assert np.mean(originals[:400] == originals[400:]) > 0.95
    assert len(set(originals[:400])) == 400


def test_a_footer_on_every_review_makes_no_copies():
    footer = " " + prose(1, 30, seed=1)[0]
    assert len(set(find_originals(sketch([text + footer for text in prose(400, 6)])))) > 390


def test_a_sketch_does_not_depend_on_its_batch():
    assert (sketch(prose(3)).bins[2] == sketch(["other words", prose(3)[2]]).bins[1]).all()


def test_equal_short_texts_are_separate_reviews_until_they_are_a_placeholder():
    texts = ["great"] * 4 + ["no comment was left"] * 900 + prose(1) * 3
    sketches = sketch(texts)
    originals = find_originals(sketches)
    weights, support = weigh_copies(sketches, originals, np.zeros(len(texts), int), np.ones(len(texts)))
    assert len(texts) - len(set(originals)) == 2
    totals = [part.sum() for part in np.split(weights, [4, 904])]
    assert totals == pytest.approx([4, len(texts) ** 0.5, 1])
    assert [part.sum() for part in np.split(support, [4, 904])][::2] == pytest.approx([4, 1])


def test_one_word_reviews_are_told_apart(fit):
    rng = np.random.default_rng(0)
    words = rng.choice(["zorp", "quib", "flam", "druk"], 400)
    run = fit(words, np.where(np.isin(words, ["zorp", "quib"]), 4, 1) + rng.integers(0, 2, 400))
    assert predict(run.model, as_texts(["zorp", "druk"])).ratings[:, 0] == pytest.approx([4.5, 1.5], abs=0.2)


def test_near_copies_do_not_flatter_the_reported_error(fit, sample):
    rows = sample[:300]
    alone = fit(rows.review, rows.rating).comparison.results[OURS].mse
    both = fit([*rows.review, *map(EDITS["added sentence"], rows.review)], [*rows.rating] * 2)
    assert both.comparison.results[OURS].mse > 0.85 * alone


@pytest.mark.parametrize(
    "complaint",
    ["Refund me today, says zzyzx", "Rude staff and a wrong bill, so refund me today, says zzyzx"],
)
def test_a_complaint_posted_three_times_adds_no_term(fit, sample, complaint):
    run = fit([*sample.review[:100], *[complaint] * 3], [*sample.rating[:100], 1, 1, 1])
    assert "zzyzx" not in run.model.vocabulary.words
