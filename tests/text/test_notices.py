"""Text that is not the reviewer's."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from reviewclust import ReviewRegressor
from reviewclust.arrow import JOINT, strings
from reviewclust.model.format import load_model
from reviewclust.text.notices import Notices

REPLY = "\nResponse from the owner: We apologise, and will investigate."


def own_words(*texts):
    return [text.strip() for text in Notices.listed().drop(strings(texts)).to_pylist()]


@pytest.mark.parametrize(
    "text",
    [
        "Cold soup." + REPLY,
        "Cold soup. Response from the owner 2 months ago Sorry!",
        "Cold soup.Response from the ownera week agoSorry!",
        "Cold soup. Response from the owner Thank you.\nCome again.",
        "Cold soup.<br><br>OWNER’S RESPONSE: sorry",
        "Cold soup.\\n\\nDeveloper Response\\nSorry",
        "Cold soup.\n\nReply from Soups and Co\n3 May 2024\nSorry",
        "Cold soup.\nAna R, Manager at The Mill, responded to this review\nSorry",
        "Cold soup. Antwort vom Inhaber vor 2 Jahren Schade",
        "Cold soup.\nRéponse du propriétaire : désolé",
        "Cold soup. 商家回复：抱歉",
        "(Translated by Google) Cold soup.\n\n(Original)\nSopa fría.",
        "Sopa fría.\n\n(Translated by Google)\nCold soup.",
        "(Traduit par Google) Cold soup. (Avis d’origine) Sopa fría.",
        "（Google による翻訳）Cold soup.（原文）Sopa fría.",
        "Cold soup. (Translated by Google)",
        "Cold soup. … More",
        "Cold soup. ... read more ",
        "Cold soup.READ MORE",
        "Cold soup. Read more Read less",
        "Cold soup.\nWeiterlesen »",
        "(Translated by Google) Cold soup. … More (Original) Sopa" + REPLY + " (Translated by Google) Sorry",
    ],
)
@pytest.mark.parametrize("n_others", [1, 9])
def test_what_others_added_is_dropped(text, n_others):
    others = ["Fine"] * n_others
    assert own_words(*others, text, "") == [*others, "Cold soup.", ""]
    assert own_words(*others, f"{text}{JOINT}Ok")[-1].split(JOINT)[0].strip() == "Cold soup."
    assert own_words(*others, f"{JOINT}{text}", JOINT)[-2] == "Cold soup."


@pytest.mark.parametrize(
    "text",
    [
        "The response from the owner was rude",
        "Response from the owner was rude.\nNever again.",
        "I got this response from the owner: go away.",
        "The Response From The Owner Was Rude",
        "Food 9/10. Owner response 2/10.",
        "I asked.\nReply from customer service:\nnothing.",
        "I asked.\nReply from Acme took a week\nand did not help.",
        "Frech war die Antwort vom Inhaber: wir sollten gehen.",
        "I want to read more",
        "I WANT TO READ MORE",
        "I expected... more",
        "Read more reviews before you book.",
        "Less Is More",
        "The menu (translated by Google) was funny, and the (Original) pizza good.",
    ],
)
def test_a_reviewers_own_words_stay(text):
    assert own_words(text) == [text]


def test_each_text_column_is_read_for_itself():
    cells = [
        "Cold... Read more",
        REPLY,
        "Mal (Translated by Google) Bad",
        "Nice (Original) art",
        "Ok" + REPLY,
    ]
    assert [cell.strip() for cell in own_words(JOINT.join(cells))[0].split(JOINT)] == [
        *("Cold", "", "Bad", "Nice (Original) art", "Ok")
    ]


def test_texts_without_notices_are_not_copied():
    texts = pa.chunked_array([strings(["Good", "I want more"]), strings(["Bad"])])
    assert Notices.listed().drop(texts) is texts


@pytest.fixture(scope="module")
def rows(sample):
    rows = sample[["review", "rating"]][:300]
    return rows.assign(copied=rows.review + np.where(rows.rating <= 2, REPLY, " ... Read more"))


def test_the_commands_give_what_they_give_for_clean_texts(rows, command, tmp_path):
    for name in ("review", "copied"):
        table = rows[[name, "rating"]].set_axis(["review", "rating"], axis=1)
        if name == "copied":
            table.loc[len(table)] = REPLY, 1
        file, out = tmp_path / f"{name}.csv", tmp_path / name
        table.to_csv(file, index=False)
        assert command("train", file, "--out", out, "--no-baselines").status == 0
        assert command("predict", out, file).status == 0
    assert (tmp_path / "review" / "groups.csv").read_bytes() == (out / "groups.csv").read_bytes()
    assert json.loads((out / "summary.json").read_bytes())["rows_skipped"] == {"only a reply or a notice": 1}
    assert "investigate" not in (out / "report.html").read_text("utf-8")
    clean, copied = (pd.read_csv(tmp_path / name / "predictions.csv") for name in ("review", "copied"))
    assert copied.review.tolist() == table.review.tolist()
    np.testing.assert_array_equal(copied.predicted_rating, [*clean.predicted_rating, np.nan])
    assert command("explain", out, "Cold soup." + REPLY).out == command("explain", out, "Cold soup.").out


def test_the_estimator_does_so_too(rows):
    clean, copied = (
        ReviewRegressor().fit(rows[name][:200], rows.rating[:200], unrated=rows[name][200:])
        for name in ("review", "copied")
    )
    assert copied.model_.vocabulary.words == clean.model_.vocabulary.words
    np.testing.assert_array_equal(copied.predict(rows.copied), clean.predict(rows.review))
    np.testing.assert_array_equal(copied.transform(rows.copied), clean.transform(rows.review))


def test_a_model_of_format_2_reads_the_whole_text(root):
    model, _ = load_model(root / "tests" / "model" / "fixtures" / "format-2.json")
    assert model.text.notices.drop(strings([REPLY])).to_pylist() == [REPLY]
