from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from reviewclust.model.format import load_model
from reviewclust.text import texts as texts_module
from reviewclust.text.counting import Frequencies
from reviewclust.text.key_table import KeyTable
from reviewclust.text.settings import TextSettings, plain_counts
from reviewclust.text.splitting import split_tokens
from reviewclust.text.stream import read_stream
from reviewclust.text.texts import batches
from reviewclust.text.vectorizer import Vectorizer
from tests.helpers import as_texts


def vocabulary_of(texts, settings, min_uses=1):
    parts = [Frequencies.of(read_stream(batch, settings)) for batch in batches(as_texts(texts))]
    return Frequencies.merge(parts).vocabulary(min_uses, settings.stem)


def matrix(vocabulary, texts, settings):
    parts = [Vectorizer(vocabulary, settings).read(batch).features() for batch in batches(as_texts(texts))]
    shapes = [(len(part.starts) - 1, len(vocabulary)) for part in parts]
    return sparse.vstack(
        [
            sparse.csr_array((p.values, p.columns, p.starts), shape)
            for p, shape in zip(parts, shapes, strict=True)
        ]
    ).toarray()


def terms(text, **settings):
    settings = TextSettings(**settings)
    vocabulary = vocabulary_of([text], settings)
    found = Vectorizer(vocabulary, settings).read(as_texts([text])).features()
    return Counter(dict(zip(vocabulary.names.take(found.columns).to_pylist(), found.counts, strict=True)))


def test_counts_agree_with_scikit_learn_across_batches(sample, monkeypatch):
    monkeypatch.setattr(texts_module, "BATCH_BYTES", 20_000)
    texts = ["", *sample.review[:800].str.replace(r"[^A-Za-z ]", "", regex=True), "", ""]
    settings = TextSettings(negation=False, damping=False, length_scaling=False)
    vocabulary, oracle = (
        vocabulary_of(texts, settings),
        CountVectorizer(token_pattern=r"\w+", ngram_range=(1, 2)),
    )
    expected, names = oracle.fit_transform(texts).toarray(), vocabulary.names.to_pylist()
    assert len(list(batches(as_texts(texts)))) > 5
    assert sorted(names) == oracle.get_feature_names_out().tolist()
    assert (
        matrix(vocabulary, texts, settings) == expected[:, [oracle.vocabulary_[name] for name in names]]
    ).all()


def test_features_are_damped_and_scaled_by_the_number_of_tokens():
    vocabulary = vocabulary_of(["bad", "food", "good"], TextSettings())
    X = matrix(vocabulary, ["good good food !", None], TextSettings())
    assert pytest.approx(np.array([[0, 1 / 2, (1 + np.log(2)) / 2], [0, 0, 0]])) == X


def test_negation_ends_after_three_words_or_at_a_break():
    assert set(terms("not a b c d", pairs=False)) == {"not", "NOT_a", "NOT_b", "NOT_c", "d"}
    assert set(terms("isn't hot, cold", pairs=False)) == {"isn't", "NOT_hot", ",", "cold"}
    assert set(terms("pas cher mais bon", pairs=False)) == {"pas", "NOT_cher", "mais", "bon"}
    assert {"not good", "NOT_good food"} < set(terms("not good food"))


def test_nothing_spans_two_texts_two_columns_or_a_masked_detail():
    assert set(vocabulary_of(["not", "good"], TextSettings()).names.to_pylist()) == {"not", "good"}
    assert set(terms("not\u2029good")) == set(terms("not a@example.org good")) == {"not", "good"}


def test_a_pair_bridges_dropped_punctuation():
    assert set(terms("hot, cold", punctuation=False)) == {"hot", "cold", "hot cold"}


def test_unspaced_pairs_read_as_words():
    assert set(terms("很满意")) == {"很", "满", "意", "很满", "满意"}


def test_plain_counts():
    assert terms("Not good, not good!", **vars(plain_counts())) == {"not": 2, "good": 2}


def test_excluded_words_and_phrases_leave_no_term():
    found = terms("not Acme food gets five stars from five", exclude=("ACME", "five stars", "absent"))
    assert set(found) == {"not", "NOT_food", "NOT_gets", "NOT_food gets", "from", "five", "from five"}
    assert set(terms("海信好", exclude=("海信",))) == {"好"}
    assert set(terms("good not good", pairs=False, exclude=("NOT_good",))) == {"good", "not"}
    assert set(terms("loved loves it", stem="english", exclude=("loving",))) == {"it"}


def test_stems_are_shown_by_their_commonest_spelling():
    found = vocabulary_of(
        ["amazing stories", "amazing story", "not amazed stories"], TextSettings(stem="english")
    )
    spelled = dict(zip(found.names.to_pylist(), found.labels.to_pylist(), strict=True))
    assert spelled["amaz stori"] == "amazing stories"
    assert spelled["NOT_amaz"] == "NOT_amazing"


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("kırık", "KIRIK"),
        ("straße", "STRASSE"),
        ("ممتاز", "مُمتاز"),
        ("عالی", "عالي"),
        ("کم", "كم"),
        ("καλός", "ΚΑΛΌΣ"),
    ],
)
def test_spellings_of_a_word_are_one_term_shown_as_most_people_typed_it(usual, other):
    assert terms(f"{usual} {usual} {other}", pairs=False) == {usual: 3}


def test_one_vocabulary_finds_the_terms_of_another():
    one, other = (
        vocabulary_of([text], TextSettings()) for text in ("not very good food", "good food, very good")
    )
    names = one.names.to_pylist()
    expected = [names.index(name) if name in names else -1 for name in other.names.to_pylist()]
    assert one.find(other).tolist() == expected


@pytest.mark.parametrize("size", [0, 1, 7, 5000])
def test_the_key_table_agrees_with_a_dictionary(size):
    rng = np.random.default_rng(size)
    keys, asked = rng.integers(0, 3 * size + 1, size) << 32, rng.integers(0, 3 * size + 2, 2000) << 32
    first_places = {key: place for place, key in reversed(list(enumerate(keys.tolist())))}
    assert KeyTable(keys, np.arange(size)).find(asked).tolist() == [
        first_places.get(key, -1) for key in asked
    ]


def test_the_uses_of_a_term_add_up_to_its_feature(trained, sample):
    model = load_model(trained)[0]
    matches = model.vectorizer.read(as_texts([*sample.review[:40], "", "Slow, slow, slow soup. Slow!"]))
    features, uses = matches.features(), matches.uses(model.is_weighted)
    expected, found = np.zeros((2, 42, len(model.vocabulary)))
    expected[features.rows(), features.columns] = features.values
    np.add.at(found, (matches.stream.rows()[uses.tokens], uses.terms), uses.values)
    np.testing.assert_allclose(found, expected * model.is_weighted)


def test_each_token_knows_its_column():
    texts = as_texts(["a\u2029b c\u2029d", "bare text", "", "\u2029\u2029e", "too\u2029few"])
    stream = read_stream(texts, TextSettings(columns=("x", "y", "z")))
    assert stream.columns()[stream.counted].tolist() == [0, 1, 1, 2, 0, 0, 2, 0, 0]
    assert stream.is_bare.tolist() == [False, True, True, False, True]
    assert not read_stream(texts, TextSettings()).columns().any()


@pytest.mark.parametrize("n_spellings", [0, 255, 256, 257, 66_000])
def test_packed_tokens_come_back_the_same(n_spellings):
    tokens = split_tokens(as_texts(["", " ".join(f"W{word}\n" for word in range(n_spellings))]), lines=True)
    again = tokens.packed().unpacked()
    assert again.spellings == tokens.spellings
    for name in ("numbers", "ids", "starts", "line_starts", "cases"):
        np.testing.assert_array_equal(getattr(again, name), getattr(tokens, name))
