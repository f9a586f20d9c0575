import pytest

from reviewclust.errors import InputError
from reviewclust.insights.topics.seeds import AND_ALIKE, read_seeds
from reviewclust.regressor.inputs import read_themes

TYPED = """# My themes

Delivery : Courier,  next   day;parcel,
- price: "cost", parcel.
物流：快递，配送、送货；发货
delivery: van, courier
"""


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_file_as_people_type_it(tmp_path, encoding, line_end):
    (tmp_path / "themes.txt").write_text(TYPED, encoding, newline=line_end)
    assert read_seeds(tmp_path / "themes.txt") == {
        "Delivery": ["courier", "next day", "parcel", "van"],
        "price": ["cost", "parcel"],
        "物流": ["快递", "配送", "送货", "发货"],
    }


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("delivery, courier", "no colon"),
        (": courier", "needs a name"),
        ("delivery: ,", "no words"),
        ("delivery: van size: small", "second colon"),
        ("delivery: deliver*", "wildcard"),
        ("price: $$", "no word that a review could match"),
        ("delivery: " + "van " * 20, "too long"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, complaint):
    (tmp_path / "themes.txt").write_text(f"food: soup\n\n{line}\n")
    with pytest.raises(InputError, match=f"line 3.*{complaint}"):
        read_seeds(tmp_path / "themes.txt")


def test_a_file_without_themes_or_none_at_all(tmp_path):
    (tmp_path / "themes.txt").write_text("# nothing yet\n")
    with pytest.raises(InputError, match="no theme"):
        read_seeds(tmp_path / "themes.txt")
    with pytest.raises(InputError, match="missing"):
        read_seeds(tmp_path / "missing.txt")


@pytest.mark.parametrize("ending", [", ...", "...", " …", ",…", ", ....  "])
def test_an_ellipsis_is_kept_as_the_last_phrase(tmp_path, ending):
    lines = f"food: soup, salad{ending}\nstaff: waiter\nfood: bread"
    (tmp_path / "themes.txt").write_text(lines, encoding="utf-8")
    assert read_seeds(tmp_path / "themes.txt") == {
        "food": ["soup", "salad", "bread", AND_ALIKE],
        "staff": ["waiter"],
    }
    for words in (f"soup, salad{ending}", f"soup,salad{ending}".split(",")):
        assert read_themes({"food": words}) == {"food": ["soup", "salad", AND_ALIKE]}


def test_an_ellipsis_alone_is_no_theme(tmp_path):
    (tmp_path / "themes.txt").write_text("food: ...")
    for themes in (tmp_path / "themes.txt", {"food": ["..."]}):
        with pytest.raises(InputError, match="words"):
            read_themes(themes)


def test_a_theme_of_one_phrase_says_so(tmp_path):
    (tmp_path / "themes.txt").write_text('delivery: "next day"\nRoom service: room service')
    assert read_seeds(tmp_path / "themes.txt") == {"delivery": ["next day"], "Room service": ["room service"]}
    assert read_themes({"delivery": ["next day"]}) == {"delivery": ["next day"]}


@pytest.mark.parametrize(
    "words", [["café"], ["crème brûlée", "thé"], ["größe", "qualität"], ["envío", "año"]]
)
def test_a_short_file_from_windows(tmp_path, words):
    (tmp_path / "themes.txt").write_text(f"food: {', '.join(words)}\n", "cp1252")
    assert read_seeds(tmp_path / "themes.txt") == {"food": words}


def test_an_encoding_in_doubt_gets_advice_that_works(tmp_path):
    (tmp_path / "themes.txt").write_text("food: soup\nobsługa: kelner, miły\n", "cp1250")
    with pytest.raises(InputError, match=r"line 2.*Save the file again as UTF-8"):
        read_seeds(tmp_path / "themes.txt")
