"""Files as review sites, survey tools and pandas write them."""

import csv
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from reviewclust.tables.reviews import read_reviews

PROMPT = "Please tell us in your own words what we did well and what we could do better next time"


@pytest.mark.parametrize(
    "header",
    [
        ("Rezensionstext", "Sternebewertung", "Antworttext", "Hilfreich"),
        ("Texte de l’avis", "Note globale", "Réponse à l'avis", "Utile"),
        ("Текст отзыва", "Оценка", "Текст ответа", "Лайки"),
        ("Σχόλιο", "Βαθμολογία", "Απάντηση", "Ψήφοι"),
        ("review", "voted_up", "developer_response", "weighted_vote_score"),
    ],
)
def test_replies_and_votes_are_passed_over(rows, as_csv, save, pairs, header):
    content = as_csv(
        [(*row, f"Thank you for writing to us, guest {n}", n % 3) for n, row in enumerate(rows)], header
    )
    assert pairs(read_reviews(save(content))) == rows


def test_long_prompts_are_a_header(rows, as_csv, save, texts_to_predict):
    paths = save(as_csv(rows, (PROMPT, "Rate your visit from one to five")))
    assert texts_to_predict(paths) == [text for text, _ in rows]


def test_surveymonkey_kinds_of_answer_are_no_review(rows, as_csv, save, texts_to_predict):
    content = as_csv([("Open-Ended Response", "Response"), *rows], ("Anything to add?", "How was it?"))
    assert texts_to_predict(save(content)) == [text for text, _ in rows]


@pytest.mark.parametrize("first", [("Ann", "Cold soup? Again"), ("Cy", "Verdict: " + "very " * 40 + "good")])
def test_a_first_review_is_no_header(rows, as_csv, save, texts_to_predict, first):
    table = [first, *(("Ann", text) for text, _ in rows)]
    assert texts_to_predict(save(as_csv(table, None))) == [text for _, text in table]


def test_reviews_that_spell_names_or_totals_are_kept(rows, as_csv, save, pairs):
    rows[5], rows[-3], rows[-2] = ("comment", 3), ("Average", 3.2), ("Total", 5)
    table = [("Star" if n == 5 else "", *row) for n, row in enumerate(rows)]
    assert pairs(read_reviews(save(as_csv(table, ("who", "said", "mark"))))) == rows


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("columns", [["review"], ["review", "rating"], ["rating", "review"]])
def test_backslashes_in_place_of_quoting(rows, save, texts_to_predict, separator, columns):
    rows[2:4] = [('a "fine" soup; hot', 4), ("two\nlines and a back\\slash", 2)]
    frame = pd.DataFrame(rows, columns=["review", "rating"])
    content = frame[columns].to_csv(index=False, sep=separator, quoting=csv.QUOTE_NONE, escapechar="\\")
    assert texts_to_predict(save(content)) == list(frame["review"])


def test_a_smiley_escapes_nothing(save, texts_to_predict):
    lines = ["cold soup :\\", "fine bread", "slow again =\\", "good tea"]
    assert texts_to_predict(save("review\n" + "\n".join(lines))) == lines


@pytest.mark.parametrize("before", [0, 3000])
@pytest.mark.parametrize("order", [1, -1])
def test_space_after_a_closing_quote(save, pairs, before, order):
    plain = [(f"soup number {n} was fine", n % 5 + 1) for n in range(before)]
    padded = [("hot, good", 5), ('so "fine" , they\nsaid "no" \n"yes" , twice', 1), ("weak tea", 2)]
    quoted = [('"' + text.replace('"', '""') + '"  ', rating) for text, rating in padded]
    content = "".join("{},{}\n".format(*row[::order]) for row in [("review", "rating"), *plain, *quoted])
    assert pairs(read_reviews(save(content))) == plain + padded


def test_pandas_table_layout_with_unusual_names(rows, save, pairs):
    content = pd.DataFrame(rows[:1] * 2, columns=["heard", "rating"]).to_json(orient="table")
    assert pairs(read_reviews(save(content, "r.json"))) == rows[:1] * 2


@pytest.mark.parametrize(("encoding", "name"), [("ascii", "ASCII"), ("utf-16-le", "utf-16-le")])
def test_plain_text_is_called_ascii(rows, as_csv, save, encoding, name):
    assert read_reviews(save(as_csv(rows).encode(encoding))).source.notes[0].endswith(f"text in {name}.")


def test_xls(pairs):
    reviews = read_reviews([Path(__file__).with_name("reviews.xls")])
    assert pairs(reviews) == [("Très bon café", 5), ("Cold soup,\nslow service", 1.5), ("None", 3)]


def test_ods(rows, tmp_path, pairs):
    rows.append(("a page\fbreak", 2))

    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    table = "".join(
        f"<table:table-row>{cell(a)}{cell(b)}</table:table-row>" for a, b in [("review", "rating"), *rows]
    )
    table = table.replace("\f", "&#12;")
    with zipfile.ZipFile(tmp_path / "r.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml",
            f'<office:spreadsheet><table:table table:name="Reviews">{table}</table:table></office:spreadsheet>',
        )
    assert pairs(read_reviews([tmp_path / "r.ods"])) == rows
