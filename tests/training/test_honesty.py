from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from reviewclust import ReviewRegressor
from reviewclust.optim.data import rows
from reviewclust.selection import folds
from reviewclust.selection.comparison import compare
from reviewclust.selection.options import BASELINES, OURS, TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.selection.training_set import TrainingSet
from reviewclust.text.settings import TextSettings
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.training import corpus
from reviewclust.training.sources import RatedTexts
from tests.helpers import as_texts


def build(texts, ratings, options):
    return corpus.build_corpus(InMemory([RatedTexts(as_texts(texts), ratings)]), TextSettings(), options)


@pytest.mark.parametrize(
    ("options", "n_tasks"),
    [
        (TrainingOptions(baselines=BASELINES, priors=False, folds=3), 1),
        (TrainingOptions(), 1),
        (TrainingOptions(max_terms=40, folds=2), 1),
        (TrainingOptions(folds=3), 2),
    ],
)
def test_a_folds_ratings_change_none_of_its_predictions(sample, options, n_tasks):
    texts, ratings = sample.review[:150], np.tile(sample.rating.to_numpy(float)[:150, None], n_tasks)
    dataset = build(texts, ratings, options).dataset
    fold = dataset.blocks.gather()[0].subfolds % dataset.plan.n_folds == 0
    changed = np.where(fold[:, None], np.random.default_rng(0).integers(-5, 20, ratings.shape), ratings)
    before, after = (
        compare(build(texts, each, options).dataset, options, print) for each in (ratings, changed)
    )
    for method, result in before.results.items():
        old, new = result.predictions[0], after.results[method].predictions[0]
        assert (old[: fold.sum()] == new[: fold.sum()]).all(), method
        assert (old[fold.sum() :] != new[fold.sum() :]).any(), method


def test_a_folds_texts_change_nothing_that_its_model_learns(sample):
    options, ratings = TrainingOptions(), sample.rating.to_numpy(float)[:300, None]
    first = build(sample.review[:300], ratings, options)
    block = first.dataset.blocks.gather()[0]
    second = build(
        np.where(block.subfolds == 0, sample.review[300:600] + " zebra", sample.review[:300]),
        ratings,
        options,
    )
    same_folds = InMemory([replace(second.dataset.blocks.gather()[0], subfolds=block.subfolds)])
    one, other = (
        TrainingSet(each, frozenset([0]), options)
        for each in (first.dataset, replace(second.dataset, blocks=same_folds))
    )
    assert "zebra" in other.vocabulary.words

    def learned(training):
        names = training.vocabulary.take(training.columns).names.to_pylist()
        order = np.argsort(names)
        return sorted(names), np.array(
            [training.prior.variance, training.expected_norms, training.ridge(1.0)[0]]
        )[:, order]

    assert learned(one)[0] == learned(other)[0]
    assert learned(one)[1] == pytest.approx(learned(other)[1], rel=1e-3, abs=1e-4)


def test_a_folds_ridge_is_scikit_learns_on_its_rows(sample):
    options, ratings = TrainingOptions(priors=False), sample.rating.to_numpy(float)[:400, None]
    built = build(sample.review[:400], ratings, options)
    training, used = (
        TrainingSet(built.dataset, frozenset([1]), options),
        built.dataset.blocks.gather()[0].subfolds != 1,
    )
    vocabulary = training.vocabulary.take(training.columns)
    found = Vectorizer(vocabulary, TextSettings()).read(as_texts(sample.review[:400])).features()
    X = sparse.csr_array((found.values, found.columns, found.starts), (400, len(vocabulary)))
    scale = training.prior.variance**0.5
    expected = Ridge(0.5).fit(X.toarray()[used] * scale, ratings[used, 0]).coef_ * scale
    assert np.linalg.norm(training.ridge(0.5)[0] - expected) < 0.02 * np.linalg.norm(expected)


def test_shuffled_ratings_are_predicted_no_better_than_by_the_mean(sample):
    ratios = []
    for seed in range(5):  # any one shuffle has chance associations
        ratings = np.random.default_rng(seed).permutation(sample.rating)[:800]
        # Every text stands twice with its rating, which would reward a model that met its twin.
        model = ReviewRegressor().fit([*sample.review[:800]] * 2, [*ratings] * 2)
        errors = model.comparison_.set_index("method").mse
        ratios.append(errors[OURS] / errors["mean"])
    assert 0.999 < np.mean(ratios) < 1.03


def test_the_reported_error_and_intervals_agree_with_a_hold_out(sample):
    model, unseen = ReviewRegressor().fit(sample.review[:1000], sample.rating[:1000]), sample[1000:]
    error = np.mean((model.predict(unseen.review) - unseen.rating) ** 2)
    # The folds' models learn from a fifth fewer rows, so the report errs on the high side.
    assert 0.95 < model.comparison_.mse[0] / error < 1.3
    low, high = model.predict_interval(unseen.review, 0.9)
    assert unseen.rating.between(low, high).mean() == pytest.approx(0.9, abs=0.04)


def test_scores_come_from_a_bounded_sample_of_a_large_corpus(sample, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_SCORED_ROWS", 500)
    dataset = build(sample.review, sample.rating.to_numpy(float)[:, None], TrainingOptions()).dataset
    assert sum(len(dataset.held_out(0, fold).rows) for fold in range(5)) == pytest.approx(500, abs=5)
    assert dataset.presence(frozenset()).weight > 0.99 * len(sample)


def test_one_held_out_part_is_as_honest_with_any_number_of_threads(sample, monkeypatch):
    monkeypatch.setattr(folds, "LEAST_FOR_ONE_PART", 500)
    monkeypatch.setattr(rows, "ENTRIES_FOR_MORE_RUNS", (100, 1000))
    texts, ratings = sample.review[:1000], sample.rating.to_numpy(float)[:1000, None]

    def run(ratings, jobs):
        options = TrainingOptions(baselines=("ls",), priors=False, jobs=jobs)
        dataset = build(texts, ratings, options).dataset
        return dataset.blocks.gather()[0].subfolds, compare(dataset, options, print)

    subfolds, before = run(ratings, 1)
    assert len(before.held_out[0].rows) == pytest.approx(200, abs=10)
    assert before.subfolds_left_out == [set(subfolds[subfolds >= 0])]
    _, after = run(np.where(subfolds[:, None] == 0, 6 - ratings, ratings), 2)
    size = np.count_nonzero(subfolds == 0)
    for method, result in before.results.items():
        assert (result.predictions[0][:size] == after.results[method].predictions[0][:size]).all(), method
    assert (before.ridge_weights != after.ridge_weights).any()  # the final model learns from the part too
