import csv

import pytest

from reviewclust.errors import InputError
from reviewclust.tables import read_lines
from reviewclust.tables.reviews import read_reviews

SURROUNDINGS = {
    "plain": lambda text, sep: text,
    "bom": lambda text, sep: "\ufeff" + text,
    "sep line": lambda text, sep: f"sep={sep}\r\n{text}",
    "title": lambda text, sep: f"Reviews\n\n{text}",
    "padded titles": lambda text, sep: f"Customer reviews{sep}\nExported in March{sep}\n{sep}\n{text}",
    "details": lambda text, sep: f"Shop{sep}Harbour Cafe\nReviews{sep}40\n\n{text}",
    "comment": lambda text, sep: f'# Exported on 1 March, 10:00; by "the shop"\n{text}',
    "blank rows": lambda text, sep: text.replace("\r\n", f"\r\n\r\n{sep}\r\n"),
    "trailing separator": lambda text, sep: text.replace("\r\n", f"{sep}\r\n"),
    "trailing separator below the header": lambda text, sep: text.replace("\r\n", f"{sep}\n").replace(
        f"{sep}\n", "\n", 1
    ),
    "old Mac line ends": lambda text, sep: text.replace("\r\n", "\r"),
    "doubled carriage returns": lambda text, sep: text.replace("\r\n", "\r\r\n"),
    "totals": lambda text, sep: f"{text}Total{sep}120\nAverage{sep}3.27\n",
    "footer": lambda text, sep: f"{text}\nEnd of export\n",
    "fence": lambda text, sep: f"```csv\n{text}```\n",
}


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("change", SURROUNDINGS)
@pytest.mark.parametrize("header", [("review", "rating"), ("Q1", "Q2")])
def test_layouts_read_like_the_clean_file(rows, as_csv, save, pairs, separator, change, header):
    paths = save(SURROUNDINGS[change](as_csv(rows, header, separator), separator))
    reviews = read_reviews(paths)
    assert pairs(reviews) == rows
    assert (*reviews.source.text_columns, *reviews.source.rating_columns) == header


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("order", [1, -1])
def test_no_header(rows, as_csv, save, pairs, separator, order):
    rows[3] = ("no rating was given here", "n/a")
    reviews = read_reviews(save(as_csv([row[::order] for row in rows], None, separator)))
    assert pairs(reviews) == rows[:3] + rows[4:]
    assert reviews.source.rows_skipped == {"blank rating": 1}


def test_decimal_commas_without_a_header(save, pairs):
    reviews = read_reviews(save("".join(f"nice soup number {n};{n % 4},5\n" for n in range(20))))
    assert pairs(reviews) == [(f"nice soup number {n}", n % 4 + 0.5) for n in range(20)]


def test_files_joined_end_to_end(rows, as_csv, save, pairs):
    assert pairs(read_reviews(save(("\ufeff" + as_csv(rows)) * 2))) == rows * 2


def test_space_after_the_separator(rows, save, pairs):
    content = "rating, review\n" + "".join(f'{rating}, "{text}"\n' for text, rating in rows)
    assert pairs(read_reviews(save(content))) == rows


def test_quotes_escaped_with_backslashes(rows, save, pairs):
    rows = [(text + ' "so, so" it was', rating) for text, rating in rows]
    lines = ('"' + text.replace('"', '\\"') + f'",{rating}\n' for text, rating in rows)
    assert pairs(read_reviews(save("review,rating\n" + "".join(lines)))) == rows


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize("before", [0, 3000])
@pytest.mark.parametrize("closing", ['a pizza of 15"', "never closed", '"fine" they said'])
def test_stray_quotes_in_an_unquoted_file_merge_nothing(save, pairs, separator, before, closing):
    plain = [(f"soup number {n} was fine", n % 5 + 1) for n in range(before + 20)]
    rows = [*plain[:before], ('"best ever', 5), *plain[before:], (closing, 4)]
    content = "".join(f"{text}{separator}{rating}\n" for text, rating in [("review", "rating"), *rows])
    assert pairs(read_reviews(save(content))) == rows


@pytest.mark.parametrize(
    "cell",
    ["Good food, nice\nstaff", "Hello,\nnice soup", "Hello\nnice, hot", "Hi,\n\nsoup,\nrye,\ntea,\n\nbye"],
)
def test_a_cell_whose_lines_each_hold_a_comma_is_one_cell(as_csv, save, pairs, cell):
    rows = [(cell, 5), ("bad soup", 1), ("fine bread", 3)]
    assert pairs(read_reviews(save(as_csv(rows)))) == rows
    assert pairs(read_reviews(save(as_csv([row[::-1] for row in rows], ("rating", "review"))))) == rows


@pytest.mark.parametrize(
    "fault",
    [
        "good, but slow,4\nfine,3\n",
        '"never closed,4\nfine,3\n',
        '"never closed,4\n"fine, really",3\n',
        '"opened,4\n' + "fine,3\n" * 10 + 'a pizza of 15",3\n',
        "broken in\ntwo lines,4\n",
    ],
)
def test_a_faulty_row_is_named_by_its_line(rows, as_csv, save, texts_to_predict, fault):
    paths = save(as_csv([("two\nlines", 2), *rows]) + fault)
    for read in (read_reviews, texts_to_predict):
        with pytest.raises(InputError, match="line 44"):
            read(paths)


@pytest.mark.parametrize("header", ["review,rating", "Q1,Q2"])
def test_unquoted_commas_in_every_row_are_refused(rows, save, header):
    with pytest.raises(InputError, match="line 2 has 3 fields"):
        read_reviews(save(header + "\n" + "".join(f"{text},{rating}\n" for text, rating in rows)))


def test_blank_cells_may_be_left_off_the_end(rows, as_csv, save, pairs):
    assert pairs(read_reviews(save(as_csv(rows, ("review", "rating", "seen by"))))) == rows


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "très réussi, l’œuf était bon"),
        ("cp1251", "очень вкусный суп и хороший хлеб"),
        ("gb18030", "这家店的汤很好喝，服务也不错"),
        ("shift_jis", "このスープはとても美味しかったです"),
        ("utf-16", "très réussi ❤"),
        ("utf-16-le", "très réussi"),
    ],
)
def test_encodings(rows, as_csv, save, pairs, encoding, words):
    rows = [(f"{words} {n}", rating) for n, (_, rating) in enumerate(rows)]
    assert pairs(read_reviews(save(as_csv(rows).encode(encoding)))) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_after_megabytes_of_ascii(rows, as_csv, save, pairs, encoding):
    rows = [(text * 3000, rating) for text, rating in rows] + [("the café was très réussi", 5)]
    assert pairs(read_reviews(save(as_csv(rows).encode(encoding)))) == rows


def test_a_named_encoding_is_used_strictly(rows, as_csv, save, pairs):
    rows.append(("déjà vu", 2))
    paths = save(as_csv(rows, quoting=csv.QUOTE_ALL).encode("cp850"))
    assert pairs(read_reviews(paths, encoding="cp850")) == rows
    for encoding in ("utf-8", "no-such-thing"):
        with pytest.raises(InputError, match="`encoding`"):
            read_reviews(paths, encoding=encoding)


def test_a_byte_that_the_named_encoding_forbids_is_shown(rows, as_csv, save):
    content = as_csv([("très bon café", rating) for _, rating in rows]).encode() + b"caf\xe9,4\n"
    with pytest.raises(InputError, match="not valid utf-8 near"):
        read_reviews(save(content), encoding="utf-8")


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("words", ["très bon café", "очень вкусный суп", "这家店很好", "it’s fine"])
@pytest.mark.parametrize("damage", [b"caf\xc3", b"caf\xe9 au lait", b"\x80"])
@pytest.mark.parametrize("before", [2, 9000])
def test_one_damaged_byte_is_named_by_its_line(as_csv, save, texts_to_predict, mark, words, damage, before):
    content = mark + as_csv([(words, 4)] * before).encode() + damage + b",5\r\nfine,3\r\n"
    with pytest.raises(InputError, match=f"line {before + 2} is not valid utf-8"):
        texts_to_predict(save(content))


def test_a_windows_file_with_a_stray_byte_is_not_read_as_mac_roman(as_csv, save):
    content = as_csv([("c’était très réussi, à refaire", 4)] * 50).encode("cp1252") + "bon”,5\r\n".encode()
    with pytest.raises(InputError, match="line 52"):
        read_reviews(save(content))


def test_a_damaged_legacy_file_is_not_read_in_another_code_page(as_csv, save):
    content = as_csv([("这家店的汤很好喝，服务也不错", 4)] * 50).encode("gb18030") + b"\xd5,5\r\n"
    for encoding in (None, "gb18030"):
        with pytest.raises(InputError, match="line 52 is not valid gb18030"):
            read_reviews(save(content), encoding=encoding)


@pytest.mark.parametrize("text", ["à la carte", "déjà vu", "naïve", "£5 only", "½ price", "it’s ok", "café"])
def test_short_windows_files_are_never_misread(save, texts_to_predict, text):
    try:
        assert texts_to_predict(save(f"review\n{text}\n".encode("cp1252"))) == [text]
    except InputError as error:
        assert "line 2" in str(error)


def test_word_lists(save):
    assert read_lines(*save("café\r\n\r\n five stars \r\n".encode("utf-16"), "ban.txt")) == [
        "café",
        "five stars",
    ]
    assert read_lines(*save("", "ban.txt")) == []
