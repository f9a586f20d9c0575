"""Each source of outside knowledge helps where it can, and does no harm where it cannot."""

import numpy as np
import pytest

from reviewclust.errors import InputError
from reviewclust.model.format import save_model
from reviewclust.model.lexicon import groups_table
from reviewclust.model.prediction import predict
from reviewclust.priors.lexicons import Entry, UserPrior
from reviewclust.training.corpus import Hints
from tests.helpers import as_texts


def error(run, texts, ratings):
    predicted = predict(run.model, as_texts(list(texts))).ratings[:, 0]
    return np.mean((np.nan_to_num(predicted, nan=np.mean(ratings)) - ratings) ** 2)


def moods(count, seed, words=lambda mood, kind: f"{'xy'[mood]}{kind}"):
    """Each review draws five words from the 150 of its mood."""
    rng = np.random.default_rng(seed)
    ratings = rng.integers(0, 2, count)
    return [" ".join(words(mood, kind) for kind in rng.integers(0, 150, 5)) for mood in ratings], ratings


@pytest.mark.parametrize("sign", [1, -1], ids=["as usual", "reversed"])
def test_the_starter_lexicon_rates_words_that_no_review_holds(fit, sign):
    opinions = ["awful", "bad", "poor", "good", "great", "excellent"]
    texts = [f"the soup was {opinions[row % 6]} at table {row}" for row in range(90)]
    model = fit(texts, [sign * (row % 6 > 2) for row in range(90)]).model
    worse, better = (
        sign * predict(model, as_texts(["the soup was terrible", "the soup was wonderful"])).ratings[:, 0]
    )
    assert worse < better
    row = groups_table(model).to_pandas().set_index("term").loc["terrible"]
    assert (row.reviews, row.origin, row.sign_steadiness) == (0, "starter lexicon", 0)


@pytest.mark.parametrize("word", ["table", "awful"])
def test_one_word_cannot_turn_the_starter_lexicon_upside_down(fit, word):
    ratings = np.arange(200) % 2
    texts = [
        f"The soup was {'zorp zorp qwux' if good else 'gnarf'}, on the {word if good else 'table'} {row}"
        for row, good in enumerate(ratings)
    ]
    weights = groups_table(fit(texts, ratings).model).to_pandas().set_index("term")
    assert weights.weight.get("terrible", 0) <= 0
    borrowed = weights.weight[weights.origin == "starter lexicon"]
    assert (borrowed.abs() < weights.weight[weights.reviews > 0].abs().max()).all()


def test_without_priors_every_term_comes_from_the_reviews(fit, sample):
    assert fit(sample.review[:100], sample.rating[:100], priors=False).model.tasks[0].trust.reviews.min() >= 3


def test_the_starter_lexicon_costs_little_on_a_target_that_it_knows_nothing_of(fit, sample):
    price = sample.review.str.count("e") / sample.review.str.len() ** 0.5
    known, new = (sample.review[:300], price[:300]), (sample.review[300:], price[300:])
    assert error(fit(*known), *new) < 1.03 * error(fit(*known, priors=False), *new)


def test_forms_of_a_word_help_each_other(fit):
    def words(mood, kind):
        return ["zorpal", "quibum"][mood] + "abcdefghijklm"[kind % 13] + "nopqrstuvwxyz"[kind // 13]

    known, new = moods(150, 0, words), moods(500, 1, words)
    assert error(fit(*known), *new) <= error(fit(*known, priors=False), *new)


def test_unrated_texts_teach_which_words_go_together(fit):
    known, new, (unrated, _) = moods(60, 0), moods(500, 1), moods(1500, 2)
    helped = fit(*known, Hints([as_texts(unrated)]))
    assert error(helped, *new) < 0.3 * error(fit(*known), *new)
    blank_rows = fit([*known[0], *unrated], [*known[1], *[np.nan] * len(unrated)])
    assert error(blank_rows, *new) == pytest.approx(error(helped, *new))


def test_unrated_copies_of_rated_texts_are_dropped(fit, sample):
    run = fit(sample.review[:200], sample.rating[:200], Hints([as_texts([*sample.review[:200]] * 2)]))
    assert run.inputs["unrated_texts_used"] == 0


def test_an_earlier_model_helps_and_a_useless_one_does_no_harm(fit, sample, tmp_path):
    earlier = fit(*moods(1000, 2))
    save_model(earlier.model, earlier.findings, tmp_path / "model.json")
    known, new = moods(60, 0), moods(500, 1)
    assert error(fit(*known, Hints(earlier=UserPrior.read(tmp_path))), *new) < 0.3 * error(fit(*known), *new)

    known, new = (sample.review[:300], sample.rating[:300]), (sample.review[300:], sample.rating[300:])
    alone = fit(*known)
    noise = np.random.default_rng(0).normal(size=len(alone.model.vocabulary.words))
    useless = [
        Entry(False, [word], each, 0.01)
        for word, each in zip(alone.model.vocabulary.spellings, noise, strict=True)
    ]
    assert error(fit(*known, Hints(earlier=UserPrior(useless))), *new) < 1.03 * error(alone, *new)


def test_a_lexicon_is_read_as_people_write_it(tmp_path):
    file = tmp_path / "words.tsv"
    file.write_text("term\tweight\nGood\t1,5\t0.3\n\nNOT_very good\t−2\n", encoding="utf-8-sig")
    assert [entry[:3] for entry in UserPrior.read(file).entries] == [
        (False, ["good"], 1.5),
        (True, ["very", "good"], -2),
    ]
    file.write_text("good\t1\nbad -1\n")
    with pytest.raises(InputError, match="bad -1"):
        UserPrior.read(file)
