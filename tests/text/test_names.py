import numpy as np
import pandas as pd
import pytest

from reviewclust.text.counting import Frequencies
from reviewclust.text.names import NameCounts, Names
from reviewclust.text.settings import TextSettings
from reviewclust.text.splitting import split_tokens
from reviewclust.text.stream import read_stream
from reviewclust.text.vectorizer import Vectorizer
from tests.helpers import as_texts

ENGLISH = [
    "We had the soup and it was good, but the bill was too high.",
    "They said that the room was brown.",
] * 300
GERMAN = ["Das Zimmer war nicht sauber und wir haben auf Frühstück mit Kaffee gewartet."] * 600


def stream_of(texts):
    return read_stream(as_texts(texts), TextSettings(), lines=True)


def names_in(texts):
    return NameCounts.of(stream_of(texts)).names(len(texts))


def vocabulary_of(texts):
    return Frequencies.merge([Frequencies.of(stream_of(texts))]).vocabulary(1, None)


def test_each_token_keeps_its_case_whichever_spelling_the_cache_met_first():
    found = split_tokens(as_texts(["Wombat wombat quokka Quokka WOMBAT d'Émile (Иван) иван"]), lines=True)
    assert found.cases.tolist() == [1, 0, 0, 1, 3, 0, 1, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("background", "sentence", "times", "people"),
    [
        (ENGLISH, "I was insulted by Dorota Quelmar.", 8, "dorota quelmar"),
        (ENGLISH, "Zorvik Quelmar lied to us.", 8, "zorvik quelmar"),
        (ENGLISH, "Quelmar lied to us.", 8, "quelmar"),
        (ENGLISH, "so mr. quelmar lied, and we were served by zorvik", 8, "zorvik quelmar"),
        (ENGLISH, "regards, dorota quelmar", 8, "dorota quelmar"),
        (ENGLISH, "Dorota was kind.", 150, "dorota"),
        (ENGLISH, "We asked Mrs Quelmar, and our waiter Zorvik.", 150, "zorvik quelmar"),
        (ENGLISH, "We booked with Zentrix in Florence, near the Golden Gate.", 60, ""),
        (ENGLISH, "We liked the Kulcha, but it was Horrible. Overmuch, we thought.", 8, ""),
        (ENGLISH, "the doctor prescribed rest and the manager apologised", 8, ""),
        (GERMAN, "Leider hat Frau Quelmar die kaputte Dusche nicht gesehen.", 8, "quelmar"),
        (GERMAN, "Leider war Dorota Quelmar nicht da.", 8, "dorota quelmar"),
    ],
)
def test_people_are_told_from_brands_places_nouns_and_emphasis(background, sentence, times, people):
    found = names_in(background + [sentence] * times).people
    assert {name for name in found if not name.endswith("'s")} == set(people.split())


def test_brands_are_proper_nouns_and_german_nouns_are_not():
    assert names_in(ENGLISH + ["We booked with Zentrix."] * 60).proper == {"zentrix"}
    assert names_in(GERMAN).proper == set()


def test_batches_add_up_to_the_whole():
    texts = ["We asked Quelmar.", *ENGLISH, "We like quelmar and Zorvik."]
    merged = NameCounts.merge([NameCounts.of(stream_of(half)) for half in (texts[:300], texts[300:])])
    assert merged.names(len(texts)) == names_in(texts)
    assert names_in(texts).people == {"zorvik", "zorvik's"}


def test_of_an_older_models_own_words_only_praise_and_blame_are_borrowed():
    kept = Names(["en"]).remove_from(
        vocabulary_of(["zorvik", "soup", "superb"]), {"soup"}, suspect_prior=True
    )
    assert set(kept.labels.to_pylist()) == {"soup", "superb"}


def test_a_name_that_only_a_prior_knows_is_no_term():
    vocabulary = vocabulary_of(["dorota quelmar", "mrs zorvik", "amber soup", "superb"])
    kept = Names(["en"]).remove_from(vocabulary, used={"amber", "soup"})
    assert set(kept.labels.to_pylist()) == {"mrs", "amber", "soup", "amber soup", "superb"}


@pytest.mark.parametrize(
    ("language", "text", "shown"),
    [
        ("en", "Sadly “Quelmar” took Zorvik's soup", "Sadly “█” took █ soup"),
        ("en", "Dorota QUELMAR and mr. zorvik lied", "█ █ and mr. █ lied"),
        ("en", "Mr Brown had the Kulcha", "Mr █ had the Kulcha"),
        ("en", "see zorvik.com, <b>or</b> a@example.org", "see █.com,  or  █"),
        ("en", "Horrible Soup on Monday &amp; I paid", "Horrible Soup on Monday & I paid"),
        ("en", "Quelmar was rude. Overmuch, I said", "█ was rude. Overmuch, I said"),
        ("fr", "M. Soup a la rose", "M. █ a la rose"),
        ("de", "Frau Quelmar brachte Tee", "Frau █ brachte Tee"),
    ],
)
def test_a_passage_is_masked_by_a_model_that_holds_no_name(language, text, shown):
    vectorizer = Vectorizer(vocabulary_of([*ENGLISH[:2], "sadly"]), TextSettings())
    texts = ["", text, "good soup", text, "good"]
    assert Names([language]).mask(as_texts(texts), vectorizer).to_pylist() == [
        "",
        shown,
        "good soup",
        shown,
        "good",
    ]


def test_no_name_reaches_a_result(sample, command, tmp_path):
    rows = sample[["review", "rating"]][:600].copy()
    rows.loc[rows.index[rows.rating <= 2][:10], "review"] += " I was insulted by Dorota Quelmar, sadly."
    rows.loc[::10, "review"] += " (via Zentrix)"
    rows.to_csv(tmp_path / "rated.csv", index=False)
    endings = np.where(np.arange(400) % 20, "", " Our waiter Zorvik was slow.")
    (sample.review[600:1000] + endings).to_csv(tmp_path / "unrated.csv", index=False)
    out = tmp_path / "out"
    options = ["--unrated", tmp_path / "unrated.csv", "--out", out, "--no-baselines"]
    assert command("train", tmp_path / "rated.csv", *options).status == 0
    evaluation = command("evaluate", out, tmp_path / "rated.csv", "--json").out
    assert (
        command("predict", out, tmp_path / "rated.csv", "--complaints", "--out", tmp_path / "p.csv").status
        == 0
    )
    assert not pd.read_csv(tmp_path / "p.csv").complaint_passage.dropna().str.contains("Quelmar").any()
    results = {file.name: file.read_text(encoding="utf-8") for file in out.iterdir()}
    for name, content in {**results, "evaluate": evaluation}.items():
        assert not [secret for secret in ("dorota", "quelmar", "zorvik") if secret in content.lower()], name
    assert "insulted" in results["report.html"]
    assert "zentrix" in set(pd.read_csv(out / "groups.csv").term)
