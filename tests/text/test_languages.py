from collections import Counter

import pytest

from reviewclust.text.counting import Frequencies
from reviewclust.text.languages import find_languages, function_words, starter_lexicon
from reviewclust.text.settings import TextSettings
from reviewclust.text.splitting import tokenise
from reviewclust.text.stream import read_stream
from tests.helpers import as_texts

SENTENCES = {
    "en": "The soup was cold and we had to wait for an hour, but they were kind to us.",
    "fr": "La soupe était froide et nous avons attendu une heure, mais ils sont gentils avec les enfants.",
    "de": "Die Suppe war kalt und wir haben eine Stunde auf das Essen gewartet, aber es ist nett.",
    "es": "La sopa estaba fría y tuvimos que esperar una hora, pero el trato con los niños es bueno.",
    "it": "La zuppa era fredda e abbiamo aspettato per ore, ma il personale è gentile con i bambini.",
    "nl": "De soep was koud en we hebben een uur op het eten gewacht, maar ze zijn aardig voor ons.",
    "zh": "这个汤是冷的，我们等了一个小时，但是他们的态度很好。",
}


@pytest.mark.parametrize("language", SENTENCES)
def test_the_main_language_is_found(language):
    assert find_languages(Counter(tokenise(SENTENCES[language])))[0] == language


def test_two_languages_are_both_found_and_none_in_numbers():
    assert set(find_languages(Counter(tokenise(SENTENCES["en"] + SENTENCES["de"])))[:2]) == {"en", "de"}
    assert find_languages({"12": 5, "!": 3}) == []


def test_negators_and_words_of_degree_are_not_function_words():
    stream = read_stream(as_texts(["the dress , were not too small"]), TextSettings(pairs=False))
    vocabulary = Frequencies.merge([Frequencies.of(stream)]).vocabulary(1, None)
    idle = function_words(vocabulary, ["en"])
    assert {word for word, is_idle in zip(vocabulary.words, idle, strict=True) if is_idle} == {
        "the",
        ",",
        "were",
    }


@pytest.mark.parametrize(
    ("language", "bad", "good"),
    [
        ("en", "terrible", "excellent"),
        ("fr", "mauvais", "parfait"),
        ("de", "schlecht", "hervorragend"),
        ("es", "pésimo", "excelente"),
        ("it", "pessimo", "ottimo"),
        ("nl", "slecht", "uitstekend"),
    ],
)
def test_the_starter_lexicon_knows_good_from_bad(language, bad, good):
    polarities = starter_lexicon()[language]["polarities"]
    assert polarities[bad] < 0 < polarities[good]


def test_the_starter_lexicon_is_small_and_has_no_view_of_peoples(root):
    assert (root / "reviewclust" / "text" / "starter_lexicon.json").stat().st_size < 1_000_000
    assert not {"gay", "muslim", "jewish", "female", "foreign", "mexican"} & set(
        starter_lexicon()["en"]["polarities"]
    )
