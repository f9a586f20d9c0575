from collections import Counter
from random import Random

import pandas as pd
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


@pytest.mark.parametrize(
    ("sentence", "bad", "good", "great"),
    [
        ("o produto que eu comprei para a minha casa é e tem uma caixa", "ruim", "bom", "ótimo"),
        ("я был там и у них всё как и в прошлом году", "ужасно", "хорошо", "чудесно"),
        ("bu otel ve onun yemeği bizim için ve bir gece kaldık", "berbat", "iyi", "harika"),
        ("hotel ini dan makanan yang ada di sana untuk kami", "buruk", "baik", "mantap"),
        ("a szálloda és az étel is volt hogy egy este", "rossz", "jó", "remek"),  # Hungarian has no file
    ],
)
def test_a_stop_list_does_not_hide_the_commonest_praise(sentence, bad, good, great, command, tmp_path):
    random, filler = Random(0), sentence.split()
    rows = [
        f"{' '.join(random.sample(filler, 6))} {word},{rating + random.randrange(2)}"
        for word, rating in [(bad, 0), ("", 2), (good, 4), (great, 4)] * 40
    ]
    (tmp_path / "reviews.csv").write_text("\n".join(["review,rating", *rows]), "utf-8")
    train = ["train", tmp_path / "reviews.csv", "--out", tmp_path, "--no-baselines", "--folds", 2]
    assert command(*train).status == 0
    assert good in pd.read_csv(tmp_path / "synonyms.csv").term.tolist()
    assert command(*train, "--max-terms", 4).status == 0
    assert pd.read_csv(tmp_path / "groups.csv").set_index("term").weight[good] > 0
