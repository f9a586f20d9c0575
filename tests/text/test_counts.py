from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from reviewclust.text import counts
from reviewclust.text.counts import as_texts, batches, count_terms
from reviewclust.text.settings import PLAIN_COUNTS, TextSettings
from reviewclust.text.vocabulary import Frequencies


def terms(text, **settings):
    found = count_terms(as_texts([text]), TextSettings(**settings))
    return Counter(dict(zip(found.terms.to_pylist(), found.counts.toarray()[0], strict=True)))


def test_counts_agree_with_scikit_learn_across_batches(sample, monkeypatch):
    monkeypatch.setattr(counts, "BATCH_BYTES", 20_000)
    texts = sample.review.str.replace(r"[^A-Za-z ]", "", regex=True)
    settings = TextSettings(negation=False, damping=False, length_scaling=False)
    parts = [count_terms(batch, settings) for batch in batches(as_texts(texts))]
    vocabulary, _ = Frequencies.merge([Frequencies.of(part) for part in parts]).vocabulary(3, None)
    oracle = CountVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), min_df=3)
    expected = oracle.fit_transform(texts)
    assert len(parts) > 5
    assert vocabulary.to_pylist() == oracle.get_feature_names_out().tolist()
    assert (
        np.vstack([part.features(vocabulary, settings).toarray() for part in parts]) == expected.toarray()
    ).all()


def test_features_are_damped_and_scaled_by_the_number_of_tokens():
    X = count_terms(as_texts(["good good food !", None]), TextSettings()).features(
        pa.array(["bad", "food", "good"]), TextSettings()
    )
    assert X.toarray() == pytest.approx(np.array([[0, 1 / 2, (1 + np.log(2)) / 2], [0, 0, 0]]))


def test_negation_ends_after_three_words_or_at_a_break():
    assert set(terms("not a b c d", pairs=False)) == {"not", "NOT_a", "NOT_b", "NOT_c", "d"}
    assert set(terms("isn't hot, cold", pairs=False)) == {"isn't", "NOT_hot", ",", "cold"}
    assert set(terms("pas cher mais bon", pairs=False)) == {"pas", "NOT_cher", "mais", "bon"}
    assert {"not good", "NOT_good food"} < set(terms("not good food"))


def test_nothing_spans_two_texts():
    assert set(count_terms(as_texts(["not", "good"]), TextSettings()).terms.to_pylist()) == {"not", "good"}


def test_unspaced_pairs_read_as_words():
    assert set(terms("很满意")) == {"很", "满", "意", "很满", "满意"}


def test_plain_counts():
    assert terms("Not good, not good!", **vars(PLAIN_COUNTS)) == {"not": 2, "good": 2}


def test_excluded_words_and_phrases_leave_no_term():
    found = terms("not Acme food gets five stars from five", exclude=("ACME", "five stars", "absent"))
    assert set(found) == {"not", "NOT_food", "NOT_gets", "NOT_food gets", "from", "five", "from five"}
    assert set(terms("海信好", exclude=("海信",))) == {"好"}
    assert set(terms("good not good", pairs=False, exclude=("NOT_good",))) == {"good", "not"}
    assert set(terms("loved loves it", stem="english", exclude=("loving",))) == {"it"}


def test_stems_are_shown_by_their_commonest_spelling():
    found = count_terms(
        as_texts(["amazing stories", "amazing story", "not amazed stories"]), TextSettings(stem="english")
    )
    spelled = dict(
        zip(*(column.to_pylist() for column in Frequencies.of(found).vocabulary(1, "english")), strict=True)
    )
    assert spelled["amaz stori"] == "amazing stories"
    assert spelled["NOT_amaz"] == "NOT_amazing"


def test_fingerprints_depend_on_the_terms_alone():
    first = count_terms(as_texts(["Good  food", "food good", "bad food"]), TextSettings()).fingerprints
    second = count_terms(as_texts(["other words", "good<br>FOOD"]), TextSettings()).fingerprints
    assert first[0] == second[1]
    assert len(set(first)) == 3
