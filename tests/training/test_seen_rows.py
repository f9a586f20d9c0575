"""Reviews that a model learned from flatter neither its evaluation nor a model that has it as a prior."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reviewclust.jobs.verdict import judge
from reviewclust.model.accuracy import Outcomes
from reviewclust.model.fingerprints import Fingerprints
from reviewclust.model.format import load_model, save_model
from reviewclust.model.rating_model import STARTER_CREDIT
from reviewclust.priors.lexicons import Entry, UserPrior
from reviewclust.selection.folds import NOTHING
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.selection.training_set import TrainingSet
from reviewclust.text.copies import Sketches, find_originals
from reviewclust.text.settings import TextSettings
from reviewclust.text.stream import read_stream
from reviewclust.training import records
from reviewclust.training.corpus import Hints, build_corpus
from reviewclust.training.sources import RatedTexts
from tests.helpers import as_texts
from tests.training.test_priors_help import error

_rng = np.random.default_rng(0)
# The words say nothing of the ratings, so any error well below their variance is a leak.
TEXTS = [" ".join(f"w{word}" for word in row) for row in _rng.integers(0, 1500, (1300, 30))]
RATINGS = _rng.integers(1, 6, 1300)


def sketches(texts):
    return Sketches.of(read_stream(as_texts(list(texts)), TextSettings()))


def fingerprints(texts):
    return Fingerprints.of(sketches(texts), find_originals(sketches(texts)))


def seen(known, texts):
    return known.seen(known.compare(sketches(texts)))


def memorising(rows):
    """A prior that gives each word the mean rating of those rows that hold it."""
    uses = pd.DataFrame({"word": [text.split() for text in TEXTS[rows]], "rating": RATINGS[rows] - 3})
    means = uses.explode("word").groupby("word").rating.mean()
    entries = [Entry(False, [word], weight, 0.02) for word, weight in means.items()]
    return UserPrior(entries, fingerprints(TEXTS[rows]))


@pytest.mark.parametrize(
    "change",
    [str.upper, "A title. {} Sent from my phone".format, lambda text: text.replace(" ", " x", 1)],
    ids=["capitals", "additions", "a changed word"],
)
def test_reviews_are_known_again_and_others_are_not(change):
    found = seen(fingerprints(TEXTS[:200]), map(change, TEXTS[:400]))
    assert found[:200].mean() > 0.97 and not found[200:].any()


def test_short_texts_are_seen_only_beyond_chance():
    common = ["great", "too small", "love it"] * 20
    known = fingerprints([*common, *(f"item {number}" for number in range(60))])
    assert not seen(known, [*common, *(f"item {number}" for number in range(60, 120))]).any()
    assert seen(known, [*common, *(f"item {number}" for number in range(60))]).all()


def test_the_hashes_that_saved_models_hold_do_not_change():
    found = fingerprints(["Great soup", "The soup was cold and the bread came an hour late"])
    assert (found.short.hex(), found.long.hex()) == ("7f8a7ddd", "3605938497999008d19dfd38569c1d45a9b03760")


@pytest.mark.parametrize(
    ("old", "recorded", "use", "n_scored"),
    [
        (slice(0, 300), True, "nowhere", 300),
        (slice(200, 600), True, "everywhere", 200),
        (slice(80, 600), True, "final model", 300),
        (slice(0, 300), False, "final model", 300),
    ],
)
def test_a_prior_does_not_flatter_the_rows_it_learned_from(fit, old, recorded, use, n_scored):
    prior = memorising(old) if recorded else replace(memorising(old), learned_from=Fingerprints())
    summary = records.summary(run := fit(TEXTS[:300], RATINGS[:300], Hints(earlier=prior)))
    assert (summary["prior_used"], summary["ratings_scored"]) == (use, n_scored)
    assert summary["comparison"][0]["r2"] < 0.05
    assert run.model.learned_from.complete == recorded


def test_reviews_that_were_cut_short_keep_the_prior_out_of_the_folds():
    known = fingerprints(TEXTS[:600])
    halves = [text[: len(text) // 2] for text in TEXTS]
    assert not known.finds_all(known.compare(sketches(halves[560:860])))
    assert known.finds_all(known.compare(sketches(TEXTS[560:860])))


def test_an_error_too_low_to_be_new_does_not_hold_unless_the_rows_are_known():
    ratings = RATINGS[:200].astype(float)
    outcomes = Outcomes(ratings, ratings + np.tile([0.5, -0.5], 100), np.ones(200, bool), np.ones(200))
    verdicts = [judge(outcomes, np.full(200, 3.0), 0.5, 0, 0, knows).name for knows in (True, False)]
    assert verdicts == ["holds", "unknown"]


def test_seen_rows_do_not_set_the_coefficient_of_a_prior():
    prior, options = memorising(slice(150, 600)), TrainingOptions()
    parts = InMemory([RatedTexts(as_texts(TEXTS[:300]), RATINGS[:300, None].astype(float))])

    def coefficient(prior):
        dataset = build_corpus(parts, TextSettings(), options, Hints(earlier=prior)).dataset
        training = TrainingSet(dataset, NOTHING, options)
        weights = dataset.background.earlier.weights[training.columns]
        return training.losses(2.0)[0].centre @ weights / (weights @ weights)

    assert abs(coefficient(prior)) < 0.4 * coefficient(replace(prior, learned_from=Fingerprints()))


def test_rows_are_remembered_through_a_chain_of_priors(fit, tmp_path):
    run = fit(TEXTS[500:700], RATINGS[500:700], Hints(earlier=memorising(slice(0, 550))))
    save_model(run.model, run.findings, tmp_path / "model.json")
    known = load_model(tmp_path)[0].learned_from
    assert known.n_reviews == 700
    assert seen(known, TEXTS).tolist() == [True] * 700 + [False] * 600


def test_a_lexicon_of_the_same_reviews_is_set_aside_and_another_still_helps(fit, sample):
    def without_record(rows):
        return Hints(earlier=UserPrior(UserPrior.of(fit(rows.review, rows.rating).model).entries))

    own, few = sample[:400], sample[400:440]
    hints = without_record(own)
    assert fit(own.review, own.rating, hints).inputs["prior_used"] == "nowhere"
    helped, alone = fit(few.review, few.rating, hints), fit(few.review, few.rating)
    assert helped.comparison.results[OURS].mse == pytest.approx(alone.comparison.results[OURS].mse, rel=0.01)
    new = sample[1000:]
    assert error(helped, new.review, new.rating) < 0.9 * error(alone, new.review, new.rating)


def test_evaluation_leaves_out_the_training_rows(fit, command, tmp_path):
    run = fit(TEXTS[:200], RATINGS[:200])
    save_model(run.model, run.findings, tmp_path / "model.json")

    def evaluate(count):
        pd.DataFrame({"review": TEXTS, "rating": RATINGS})[:count].to_csv(tmp_path / "new.csv", index=False)
        return json.loads(command("evaluate", tmp_path, tmp_path / "new.csv", "--json").out)

    own, mixed = evaluate(200), evaluate(300)
    assert (own["verdict"], own["rows"], own["mse"]) == ("unknown", 0, None)
    assert own["rows_skipped"] == mixed["rows_skipped"] == {"learned in training": 200}
    assert mixed["rows"] + mixed["rows_declined"] == 100


def test_the_credit_travels_with_borrowed_terms(fit, sample, command, tmp_path):
    first = fit(sample.review[:100], sample.rating[:100])
    second = fit(sample.review[100:160], sample.rating[100:160], Hints(earlier=UserPrior.of(first.model)))
    assert records.summary(first)["credit"] == records.summary(second)["credit"] == STARTER_CREDIT
    assert fit(sample.review[:100], sample.rating[:100], priors=False).model.credit is None
    save_model(second.model, second.findings, tmp_path / "model.json")
    assert command("export", tmp_path, tmp_path / "terms.csv").status == 0
    terms = pd.read_csv(tmp_path / "terms.csv")
    assert set(terms.credit[terms.origin == "earlier model"]) == {STARTER_CREDIT}
    assert terms.credit[terms.origin == "reviews"].isna().all()
