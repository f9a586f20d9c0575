import json
import random
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from reviewclust import InputError, ReviewRegressor
from reviewclust.insights.segments.records import THEME, segments_table
from reviewclust.model.topic_tables import complaints_table, themes_table
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.text.settings import TextSettings
from reviewclust.training.corpus import Hints
from reviewclust.training.run import train
from reviewclust.training.sources import RatedTexts, Source
from tests.helpers import as_texts

OPTIONS = TrainingOptions(baselines=(), folds=2, jobs=1)
# Each kind of sentence, as choices for its slots, and what it does to a rating. The last is an aside.
ENGLISH = {
    "The|zip zipper clasp|broke jammed snapped|quickly twice instantly": -2,
    "The|wool yarn lining|is feels stays|warm fluffy snug": 1,
    "The|refund voucher credit|from|Acme|took needed|ages weeks forever": -1,
    "This|coat parka|is|awful terrible": -1,
    "My|aunt uncle cousin neighbour|paints sings cooks drives|daily abroad indoors": 0,
}
CHINESE = {
    "物流 快递 配送|太 很 非常|缓慢 拖沓 磨蹭": -2,
    "屏幕 画面 显示器|很 非常 特别|清晰 细腻 鲜艳": 1,
    "朋友 同事 妈妈 邻居|昨天 周末 早上|上班 出门 做饭 看书": 0,
}
UNKNOWN_GRAMMAR = {
    "toimitus paketti kuljetus|saapui viipyi myöhästyi|pahasti taas viikon": -2,
    "hinta maksu lasku|pysyi vaikutti tuntui|halpa edullinen kohtuullinen": 1,
    "täti setä serkku naapuri|laulaa maalaa kokkaa|usein aamulla illalla": 0,
}


def write_reviews(sentences, n_reviews=900, space=" ", stop=". "):
    """And by review, the effect of each kind of sentence. The first is thrice as common in the north."""
    rng, rows, effects = random.Random(0), [], []
    *topics, aside = sentences
    for row in range(n_reviews):
        region = ("north", "south")[row % 2]
        said = [
            each for each in topics if rng.random() < (0.15, 0.45)[each == topics[0] and region == "north"]
        ]
        effects.append([sentences[each] * (each in said) for each in topics])
        said = rng.sample(said + [aside] * 2, len(said) + 2)
        text = "".join(
            space.join(rng.choice(slot.split()) for slot in each.split("|")) + stop for each in said
        )
        rows.append((text, 6 + sum(effects[-1]) + rng.gauss(0, 0.3), region, rng.uniform(1, 3)))
    return pd.DataFrame(rows, columns=["review", "rating", "region", "weight"]), np.array(effects)


def as_part(table, ratings=None):
    return RatedTexts(
        as_texts(table.review),
        table[["rating"]].to_numpy() if ratings is None else ratings,
        weights=table.weight.to_numpy(),
        columns={"region": as_texts(table.region)},
    )


def fit(table, seeds=None, text=None, ratings=None, **source):
    source = Source(segment_columns=["region"], **source)
    parts = InMemory([as_part(table, ratings)])
    return train(parts, text or TextSettings(), OPTIONS, source, Hints(themes=seeds or {}))


def theme_with(findings, phrase):
    (theme,) = [theme for theme in findings.themes if phrase in theme.phrases]
    return theme


@pytest.fixture(scope="module")
def english():
    table, effects = write_reviews(ENGLISH)
    return table, effects, fit(table)


def test_planted_topics_are_found_sized_and_ordered(english):
    table, effects, run = english
    for place, things in enumerate(["zip zipper clasp", "wool yarn lining", "refund voucher credit"]):
        theme = theme_with(run.findings, things.split()[0])
        assert set(theme.name.split(" & ")) <= set(things.split()) <= set(theme.phrases)
        (impact,) = theme.impacts
        assert impact.impact == pytest.approx(np.average(effects[:, place], weights=table.weight), abs=0.06)
        assert impact.reviews == np.count_nonzero(effects[:, place])
        assert impact.impact_low < impact.impact < impact.impact_high
    costs = [theme.impacts[0].cost for theme in run.findings.themes]
    assert costs == sorted(costs)


def test_verdicts_names_and_the_product_itself_are_no_themes(english):
    phrases = {phrase for theme in english[2].findings.themes for phrase in theme.phrases}
    assert not phrases & {"awful", "terrible", "coat", "parka", "acme", "the", "is", "aunt"}


def test_a_thing_on_the_stop_list_can_be_in_a_theme():
    sentences = {"The|price fee bill|rose doubled soared|twice sharply overnight": -2} | ENGLISH
    assert "bill" in theme_with(fit(write_reviews(sentences, 400)[0]).findings, "price").phrases


def test_a_theme_that_is_worse_in_one_segment_stands_out(english):
    run = english[2]
    north = segments_table(run.model, run.breakdowns, THEME).to_pandas().query("segment == 'north'")
    assert north.theme[north.differs].tolist() == [theme_with(run.findings, "zip").name]
    assert set(north.segment_reviews) == {450}


def test_partitions_give_the_same_figures(english):
    table, _, run = english
    parts = InMemory([as_part(rows) for rows in (table[:100], table[100:100], table[100:])])
    other = train(parts, TextSettings(), OPTIONS, Source())
    for as_table in (themes_table, complaints_table):
        frames = (as_table(each.model, each.findings).to_pandas() for each in (run, other))
        pd.testing.assert_frame_equal(*frames, rtol=1e-3)


@pytest.mark.parametrize("stem", [None, "english"])
def test_the_users_themes_are_widened_only_on_request(english, stem):
    table, effects, _ = english
    seeds = {"Fastening": ["zip", "velcro strip", "..."], "Warmth": ["wool"], "Never said": ["zeppelin"]}
    run = fit(table, seeds, TextSettings(stem=stem))
    rows = themes_table(run.model, run.findings).to_pandas().set_index("theme")
    assert rows.index[0] == "Fastening" and set(rows.index) == set(seeds)
    added = rows.added["Fastening"].split("; ")
    assert rows.terms["Fastening"].split("; ") == seeds["Fastening"][:-1] + added
    assert {"zipper", "clasp"} <= set(added) <= set(next(iter(ENGLISH)).replace("|", " ").split())
    assert rows.reviews["Fastening"] == np.count_nonzero(effects[:, 0])
    assert rows.loc["Warmth", ["terms", "reviews"]].tolist() == [
        "wool",
        table.review.str.contains("wool").sum(),
    ]
    assert rows.loc["Never said", ["reviews", "impact_low", "impact_high"]].tolist() == [0, 0, 0]


def test_a_theme_without_commas_is_refused_unless_it_is_a_phrase(english):
    table = english[0][:300]
    assert fit(table, {"faults": ["zip broke"]}).findings.themes[0].impacts[0].reviews > 0
    with pytest.raises(InputError, match="fastening: zip, clasp"):
        fit(table, {"fastening": ["zip clasp"]})


@pytest.mark.parametrize(("sentences", "space", "stop"), [(CHINESE, "", "，"), (UNKNOWN_GRAMMAR, " ", ". ")])
def test_other_languages(sentences, space, stop):
    table, effects = write_reviews(sentences, space=space, stop=stop)
    findings = fit(table).findings
    for kind, truth in zip(sentences, effects.T, strict=False):
        theme = theme_with(findings, kind.split()[0])
        assert set(kind.split("|")[0].split()) <= set(theme.phrases) <= set(kind.replace("|", " ").split())
        assert theme.impacts[0].impact == pytest.approx(np.average(truth, weights=table.weight), abs=0.06)


@pytest.mark.parametrize("task_column", [None, "shop"])
def test_each_task_has_its_own_figures(english, task_column):
    table, effects, _ = english
    ratings = np.c_[table.rating, table.rating - effects[:, 0]]
    second = np.arange(len(table)) % 3 == 0
    ratings[~second, 1] = np.nan
    if task_column:
        ratings[second, 0] = np.nan
    run = fit(table, ratings=ratings, task_names=["a", "b"], task_column=task_column)
    minds, does_not = map(asdict, theme_with(run.findings, "zip").impacts)
    assert minds["impact"] < -0.45 and abs(does_not["impact"]) < 0.15
    assert does_not["reviews"] == np.count_nonzero(effects[second, 0])
    for each in (
        themes_table(run.model, run.findings),
        segments_table(run.model, run.breakdowns, THEME),
    ):
        assert each.column_names[-1] == "task" and set(each["task"].to_pylist()) == {"a", "b"}


def test_verdicts_and_a_repeated_placeholder_make_no_themes():
    rows = [
        ("good", 5.0, "north", 1),
        ("very bad", 1, "south", 1),
        ("The form was blank", 2, "south", 1),
    ] * 30
    run = fit(pd.DataFrame(rows, columns=["review", "rating", "region", "weight"]))
    assert run.findings.themes == []
    assert (
        len(themes_table(run.model, run.findings))
        == len(segments_table(run.model, run.breakdowns, THEME))
        == 0
    )


def test_the_sample_shows_what_was_planted(command, sample_file, tmp_path):
    by = ["--by", "meal", "--by", "date", "--by", "category"]
    assert command("train", sample_file, "--out", tmp_path, "--no-baselines", *by).status == 0
    themes, segments = (pd.read_csv(tmp_path / name) for name in ("themes.csv", "segments.csv"))
    assert set(themes.theme) >= {"wait", "price", "staff", "room", "food"}
    assert themes.theme[:2].tolist() == ["wait", "price"]
    assert {"endless", "interminable", "slow", "sluggish", "lengthy"} & set(themes.lowered_by[0].split("; "))
    worse = segments.query("differs and impact < impact_elsewhere")
    assert worse[["segment", "theme"]].to_numpy().tolist() == [["Brunch", "wait"], ["2025-12", "price"]]
    assert segments.query("changed")[["segment", "theme"]].to_numpy().tolist() == [["2025-12", "price"]]


# By complaint: its wordings, how many make it, and what it takes from a rating.
FAULTS = {
    "small": (["It runs very small", "The jacket is too small", "It runs small"], 0.2, 1.0),
    "large": (["It runs very large", "The jacket is too big", "It runs large"], 0.1, 0.5),
    "itchy": (["The lining is itchy", "The lining is scratchy"], 0.15, 2.0),
}
ASIDES = [
    "The lining is not itchy",
    "I ordered it in March",
    "I love the colour",
    "The lining is blue",
    "My aunt has one",
]


@pytest.fixture(scope="module")
def jackets():
    """A verdict follows most complaints, and is no complaint itself."""
    rng, rows = random.Random(1), []
    for _ in range(1500):
        made = {name: rng.random() < share for name, (_, share, _) in FAULTS.items()}
        said = [rng.choice(FAULTS[name][0]) for name in FAULTS if made[name]]
        said += rng.sample(
            ["Terrible", "Very disappointed", "I returned it"], bool(said) and rng.random() < 0.8
        )
        rating = 9 - sum(FAULTS[name][2] * made[name] for name in FAULTS) + rng.gauss(0, 0.4)
        rows.append({"review": ". ".join(rng.sample(ASIDES, 2) + said) + ".", "rating": rating, **made})
    table = pd.DataFrame(rows)
    return table, ReviewRegressor(folds=2, n_jobs=1).fit(table.review, table.rating)


def test_complaints_are_the_faults_with_opposites_apart_and_the_whole_cost(jackets):
    table, model = jackets
    assert len(model.complaints_) == len(FAULTS)
    for name, (_, _, effect) in FAULTS.items():
        (row,) = model.complaints_[model.complaints_.terms.str.contains(name)].itertuples()
        assert row.reviews == table[name].sum()
        assert row.cost == pytest.approx(-effect * row.share, rel=0.15)
        assert row.cost_low < row.cost < row.cost_high
        assert all(table.review.str.lower().str.contains(each).any() for each in row.complaint.split(" · "))


def test_new_reviews_are_tagged_with_their_evidence(jackets, tmp_path):
    jackets[1].save(tmp_path)
    model = ReviewRegressor.load(tmp_path)
    texts = ["It runs small. So itchy, write to ann@example.org! Bye.", "The lining is not itchy.", ""]
    found = model.predict_complaints(pd.Series(texts, [7, 8, 9]))
    assert found.complaints.to_dict() == {7: "; ".join(model.complaints_.complaint[:2]), 8: "", 9: ""}
    assert found.complaint_passage.tolist() == ["So itchy, write to █!", "", ""]


@pytest.mark.parametrize("columns", [["review"], ["review", "rating"]])
def test_evaluation_says_which_complaint_has_grown_even_without_ratings(jackets, command, tmp_path, columns):
    table, model = jackets
    model.save(tmp_path / "model")
    new = table[table.itchy | (table.index < 600)]
    new[columns].to_csv(tmp_path / "new.csv", index=False)
    record = json.loads(command("evaluate", tmp_path / "model", tmp_path / "new.csv", "--json").out)
    (grown,) = (each for each in record["complaints"] if each["changed"])
    assert "itchy" in grown["complaint"] and grown["reviews"] == new.itchy.sum()
    assert grown["share"] == pytest.approx(new.itchy.mean())
    assert "in training" in command("evaluate", tmp_path / "model", tmp_path / "new.csv").out


def test_shuffled_ratings_give_no_complaint(jackets):
    table = jackets[0][:600]
    assert ReviewRegressor(folds=2).fit(table.review, table.rating[::-1].to_numpy()).complaints_.empty


def test_without_a_list_of_faults_a_closing_verdict_is_no_complaint(command, tmp_path):
    fault, rng = "toimitus paketti kuljetus|myöhästyi", random.Random(2)
    table, effects = write_reviews({fault: -2} | dict(list(UNKNOWN_GRAMMAR.items())[1:]))
    is_angry = [rng.random() < (0.7 if effect else 0.05) for effect in effects[:, 0]]
    table.loc[is_angry, "review"] += "Surkeaa."
    table.loc[is_angry, "rating"] -= 1
    table[["review", "rating"]].to_csv(tmp_path / "reviews.csv", index=False)
    printed = command("train", tmp_path / "reviews.csv", "--out", tmp_path / "out", "--no-baselines").out
    complaints = pd.read_csv(tmp_path / "out" / "complaints.csv")
    assert "myöhästyi" in complaints.terms[0]
    assert not complaints.terms.str.contains("surkeaa").any()
    assert "No language file" in printed
