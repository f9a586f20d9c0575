import json
from pathlib import Path

import pandas as pd
import pytest

from reviewclust import InputError, ReviewRegressor
from reviewclust.model.format import FORMAT_VERSION

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("*-expected.json")), ids=lambda file: file.stem)
def test_every_released_format_opens_whole(file):
    saved = file.with_name(file.name.replace("-expected", ""))
    model, expected = ReviewRegressor.load(saved), json.loads(file.read_bytes())
    texts, tasks = expected["texts"], expected.get("tasks")
    texts = pd.DataFrame(texts) if isinstance(texts, dict) else texts
    assert model.predict(texts, tasks).tolist() == pytest.approx(expected["ratings"], abs=1e-12)
    assert model.predict_interval(texts, 0.8, tasks)[0].tolist() == pytest.approx(expected["lows"], abs=1e-12)
    assert model.groups_.iloc[0].to_dict().items() >= expected["first_term"].items()
    content = json.loads(saved.read_bytes())
    assert set(model.groups_.term) == set(content["terms"] if "terms" in content else expected["terms"])


@pytest.mark.parametrize("name", ["format-2-columns", "format-2-tasks", "format-2-themes"])
def test_a_model_of_format_2_keeps_its_findings_when_saved_again(name, tmp_path):
    expected = json.loads((FIXTURES / f"{name}-expected.json").read_bytes())
    ReviewRegressor.load(FIXTURES / f"{name}.json").save(tmp_path)
    model, texts = ReviewRegressor.load(tmp_path), expected["texts"]
    scores = model.predict_themes(
        pd.DataFrame(texts) if isinstance(texts, dict) else texts, expected.get("tasks")
    )
    pd.testing.assert_frame_equal(scores, pd.DataFrame(expected["theme_scores"]))
    for table, stored in ((model.themes_, expected["themes"]), (model.synonyms_, expected["synonyms"])):
        assert table[list(stored)].to_dict("list") == stored


def test_a_model_of_format_3_keeps_its_complaints():
    expected = json.loads((FIXTURES / "format-3-expected.json").read_bytes())
    model = ReviewRegressor.load(FIXTURES / "format-3.json")
    assert model.complaints_[["complaint", "reviews"]].to_dict("list") == expected["complaints"]
    assert model.predict_complaints(pd.DataFrame(expected["texts"])).to_dict("list") == expected["tags"]


@pytest.mark.parametrize("name", ["format-1", "format-1-multitask", "format-1-scripts", "format-1-short"])
def test_an_upgraded_model_keeps_every_figure_and_can_be_saved_again(name, tmp_path):
    content = json.loads((FIXTURES / f"{name}.json").read_bytes())
    ReviewRegressor.load(FIXTURES / f"{name}.json").save(tmp_path)
    model = ReviewRegressor.load(tmp_path).model_
    order = [content["terms"].index(term) for term in model.vocabulary.names.to_pylist()]
    for task, old in zip(model.tasks, content["tasks"], strict=True):
        assert task.groups.tolist() == [old["groups"][place] for place in order]
        assert task.trust.spreads.tolist() == old["trust"].pop("spreads")
        for figure, values in old["trust"].items():
            assert getattr(task.trust, figure).tolist() == [values[place] for place in order]


def test_the_current_format_is_saved_byte_for_byte(tmp_path):
    """The model's classes are the format, so this fails if one of their fields changes."""
    saved = FIXTURES / f"format-{FORMAT_VERSION}.json"
    model = ReviewRegressor.load(saved)
    model.predict(["tasty soup"])  # what this caches is not saved
    model.save(tmp_path)
    assert (tmp_path / "model.json").read_bytes() == saved.read_bytes()


@pytest.mark.parametrize("field", ["negators", "buttons", "foreign_words", "complete", "seed", "words"])
def test_no_default_stands_in_for_a_lost_field(tmp_path, field):
    before, _, after = (FIXTURES / "format-3.json").read_bytes().rpartition(f'"{field}":'.encode())
    (tmp_path / "model.json").write_bytes(before + b'"lost":' + after)
    with pytest.raises(InputError, match=f"damaged.*{field}"):
        ReviewRegressor.load(tmp_path)


def test_saving_replaces_only_a_model(tmp_path):
    model, file = ReviewRegressor.load(FIXTURES / "format-1.json"), tmp_path / "reviews.csv"
    file.write_text('review,rating\n"reviewclust",5\n')
    with pytest.raises(InputError, match="not a reviewclust model"):
        model.save(file)
    assert file.read_text().startswith("review,rating")


def test_an_old_model_keeps_its_settings():
    model = ReviewRegressor.load(FIXTURES / "format-1.json")
    assert (model.stem, model.exclude) == ("english", ("five stars",))


def damaged(content, path):
    """Copies of the content with the value at each place missing, null, or of another kind."""
    items = (
        content.items()
        if isinstance(content, dict)
        else list(enumerate(content))[:1]
        if isinstance(content, list)
        else ()
    )
    for key, value in items:
        here = [((*path, key), bad) for bad in (None, "x", [[]], float("nan"))]
        for place, bad in (*here, *damaged(value, (*path, key))):
            copy = content.copy()
            copy[key] = bad
            yield place, copy
        copy = content.copy()
        del copy[key]
        yield (*path, key), copy


@pytest.mark.parametrize("name", ["format-1.json", "format-2.json", "format-3.json"])
def test_any_damage_is_refused_clearly_or_does_no_harm(tmp_path, name):
    texts, file, refused = ["tasty soup, not rude"], tmp_path / "model.json", 0
    expected = ReviewRegressor.load(FIXTURES / name).predict(texts)
    for place, content in damaged(json.loads((FIXTURES / name).read_bytes()), ()):
        file.write_text(json.dumps(content))
        try:
            model = ReviewRegressor.load(file)
        except InputError:
            refused += 1
        else:
            if {"text", "task_column"}.isdisjoint(place):  # these may be valid, and mean something else
                assert model.predict(texts) == expected, place
    assert refused > 200


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff\x00", b'{"format": "reviewclust", "format_ver', b"[" * 100_000]
)
def test_a_file_that_is_no_model(tmp_path, content):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        ReviewRegressor.load(tmp_path)


def test_a_newer_format(tmp_path):
    (tmp_path / "model.json").write_text(
        json.dumps({"format": "reviewclust", "format_version": FORMAT_VERSION + 1})
    )
    with pytest.raises(InputError, match="Upgrade"):
        ReviewRegressor.load(tmp_path)


def test_a_notice_without_a_wording_is_damage(tmp_path):
    content = json.loads((FIXTURES / "format-3.json").read_bytes())
    content["model"]["text"]["notices"]["reply_headings"][0] = ""
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="damaged"):
        ReviewRegressor.load(tmp_path)
