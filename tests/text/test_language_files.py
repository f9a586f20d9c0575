"""The language files, and what happens when someone adds one."""

from pathlib import Path

import pytest

from reviewclust.arrow import strings
from reviewclust.errors import InputError
from reviewclust.model.format import load_model, save_model
from reviewclust.text import languages, roles
from reviewclust.text.languages import Cues, cues, cues_of
from reviewclust.text.settings import TextSettings
from reviewclust.text.splitting import tokenise
from reviewclust.text.stream import read_stream


def forget_files():
    for module in (cues, languages, roles):
        for function in vars(module).values():
            if hasattr(function, "cache_clear"):
                function.cache_clear()


@pytest.fixture
def add_file(tmp_path, monkeypatch):
    """Writes a language file, into a folder that stands in for the package's."""

    def add(language, text):
        (tmp_path / f"{language}.toml").write_text(text, "utf-8")
        forget_files()

    monkeypatch.setattr(cues, "files", lambda _: tmp_path)
    yield add
    forget_files()


@pytest.mark.parametrize("language", cues.languages_with_files())
def test_every_file_is_well_formed(language):
    found = cues_of([language])
    assert language.isalpha() and language.islower() and len(language) <= 3
    assert found != Cues()
    assert '"""' not in Path(cues.__file__).with_name(f"{language}.toml").read_text("utf-8")
    # These are compared with one token at a time.
    assert [word for word in found.negators + found.contrasts if tokenise(word) != [word]] == []
    assert not set(found.negators) & set(cues_of().contrasts)
    assert all(found.faults)
    assert [each for each in found.reply_headings if "*" in each[1:-1]] == []
    assert [sides for sides in found.opposites if not all(sides) or set(sides[0]) & set(sides[1])] == []


def test_lists_are_parted_folded_and_joined(add_file):
    add_file("aa", "sequels = '''\nSent_back\nStraße'''\nfaults = '''\ntorn, fell apart\n\nlate'''")
    add_file("bb", "sequels = 'strasse refund'\nopposites = 'big, large | small'")
    assert cues_of(["aa", "bb", "none"]) == cues_of()
    assert cues_of().sequels == ("sent back", "strasse", "refund")
    assert cues_of().faults == (("torn", "fell apart"), ("late",))
    assert cues_of().opposites == ((("big", "large"), ("small",)),)
    assert cues_of(["none"]) == Cues()


def test_the_lines_of_a_series_are_joined_by_their_place():
    assert cues_of(["en", "de"]).months[2] == ("march", "mar", "märz", "mär", "mrz")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("negations = 'nie'", "no list is called negations"),
        ("negators = ['nie']", "between '''"),
        ("negators = '''nie", "Expected"),
        ("months = 'maj'", "needs 12 lines"),
        ("opposites = 'duży mały'", "duży mały"),
    ],
)
def test_a_slip_in_a_file_is_named(add_file, text, cause):
    add_file("xx", text)
    with pytest.raises(InputError, match=f"xx.toml.*{cause}"):
        cues_of(["xx"])


def test_a_file_is_all_that_a_new_language_needs(add_file):
    add_file("cy", "negators = 'ddim'\ncontrasts = 'ond'\nfunction_words = 'roedd yn'")
    assert languages.find_languages({"roedd": 5, "yn": 5, "cawl": 2})[0] == "cy"
    stream = read_stream(strings(["ddim yn dda ond rhad"]), TextSettings())
    assert stream.negated.tolist() == [False, True, True, False, False]


@pytest.mark.parametrize("fixture", ["format-1.json", "format-2.json"])
def test_saved_models_read_as_before_whatever_the_files_hold(add_file, fixture, root, tmp_path):
    fixture = root / "tests" / "model" / "fixtures" / fixture
    save_model(*load_model(fixture), tmp_path / "newest.json")
    add_file("cy", "negators = 'ddim'\ncontrasts = 'ond'")
    for file in (fixture, tmp_path / "newest.json"):
        stream = load_model(file)[0].vectorizer.read(strings(["ddim good nicht ond bad but fine"])).stream
        assert stream.negated.tolist() == [False, False, False, True, True, False, False]


def test_the_manual_names_every_list_and_its_example_loads(add_file, root):
    page = (root / "docs" / "languages.md").read_text("utf-8")
    assert [name for name in vars(Cues()) if f"`{name}`" not in page] == []
    add_file("pl", page.split("```toml")[1].split("```")[0])
    assert cues_of().faults[1] == ("zepsuty", "zepsuta", "nie działa")
    assert cues_of().reply_headings == ("Odpowiedź właściciela", "Odpowiedź od *")
