"""What a fitted model says of its terms, and of texts that it cannot read."""

import numpy as np
import pytest

from reviewclust import InputError, ReviewRegressor
from reviewclust.model.prediction import predict
from reviewclust.training.records import rating_spellers
from tests.helpers import as_texts


def planted(n_rows, seed):
    """Of 300 words, 30 matter."""
    weights = np.append(np.linspace(-1, 1, 30), np.zeros(270))
    rng = np.random.default_rng(seed)
    words = np.array([rng.choice(300, 7, replace=False) for _ in range(n_rows)])
    return [" ".join(f"w{word}" for word in row) for row in words], weights[words].sum(axis=1) + rng.normal(
        0, 0.6, n_rows
    )


def weights_of(model):
    return dict(zip(model.vocabulary.names.to_pylist(), model.tasks[0].weights, strict=True))


def test_most_idle_words_are_neutral_and_the_strong_ones_are_not(fit):
    weights = weights_of(fit(*planted(2000, 0)).model)
    assert np.mean([weights[f"w{word}"] == 0 for word in range(30, 300)]) > 0.6
    assert all(weights[f"w{word}"] < 0 < weights[f"w{29 - word}"] for word in range(8))


def test_few_reviews_get_few_groups(fit, sample):
    assert len(fit(sample.review[:300], sample.rating[:300]).model.tasks[0].levels) <= 7


def test_steadiness_is_the_chance_that_fresh_reviews_keep_the_sign(fit):
    models = [fit(*planted(700, seed)).model for seed in range(4)]
    promised, kept = [], []
    for model, fresh in zip(models, [*models[1:], models[0]], strict=True):
        task, others = model.tasks[0], weights_of(fresh)
        for name, weight, steadiness in zip(
            weights_of(model), task.weights, task.trust.sign_steadiness, strict=True
        ):
            if weight:
                promised.append(steadiness)
                kept.append(weight * others.get(name, 0) > 0)
    promised, kept = np.array(promised), np.array(kept)
    assert (promised >= 0.9).sum() > 20
    assert kept[promised >= 0.9].mean() >= 0.9
    assert kept[promised < 0.6].mean() < 0.6


def test_noise_has_next_to_no_steady_terms(fit):
    texts, ratings = planted(600, 0)
    assert fit(texts, np.random.default_rng(0).permutation(ratings)).model.tasks[0].is_steady.sum() <= 2


def test_a_short_lexicon_holds_no_filler_and_no_repeats(fit, sample):
    weights = weights_of(fit(sample.review[:800], sample.rating[:800], max_terms=80).model)
    listed = {term: weight for term, weight in weights.items() if weight}
    assert 70 <= len(listed) <= 80
    for term, weight in listed.items():
        words = term.replace("NOT_", "").split()
        assert not set(words) <= {"the", "was", "were", "a", "and", "it", "i", "is", "of", "to"}, term
        assert not set(words) & set(".,!"), term
        if len(words) == 2 and not term.startswith(("NOT_", "no")):
            assert all(listed.get(word, 0) * weight <= 0 for word in words), term


def test_a_text_in_another_language_gets_no_rating(fit, sample):
    model = fit(sample.review[:400], sample.rating[:400]).model
    foreign = [
        "Je ne recommande pas, on a attendu une heure pour un plat froid et sans goût",
        "很差",
        "...",
        "",
    ]
    found = predict(model, as_texts([*foreign, *sample.review[400:800], "terrible zipper"]))
    assert np.isnan(found.ratings[:4]).all()
    assert found.readable[4:].all()


@pytest.mark.parametrize("is_rating", [True, False])
def test_a_number_spells_the_rating_only_if_its_reviews_have_it(fit, sample, is_rating):
    rows, rng = sample[:400], np.random.default_rng(0)
    stars = rows.rating if is_rating else rng.permutation(rows.rating)
    texts = [f"{text} {2 * count}/10, {count} stars" for text, count in zip(rows.review, stars, strict=True)]
    found = set(rating_spellers(fit(texts, rows.rating).model))
    assert found >= {"2/10", "5 stars"} if is_rating else not found


def test_weights_that_leave_only_one_review_are_refused(sample):
    with pytest.raises(InputError, match="nearly all the `sample_weight`"):
        ReviewRegressor().fit(sample.review[:300], sample.rating[:300], sample_weight=[1e9] + [1.0] * 299)
