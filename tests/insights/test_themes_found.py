import random
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from reviewclust.model.theme_scores import themes_table
from reviewclust.training.themes import divide, with_impacts

from reviewclust.insights.segments import segments_table
from reviewclust.model.prediction import predict
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.text.settings import TextSettings
from reviewclust.training import themes as theme_training
from reviewclust.training.corpus import Hints, build_corpus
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


def theme_with(model, phrase):
    (theme,) = [theme for theme in model.themes if phrase in theme.phrases]
    return theme


@pytest.fixture(scope="module")
def english():
    table, effects = write_reviews(ENGLISH)
    return table, effects, fit(table)


def test_planted_topics_are_found_sized_and_ordered(english):
    table, effects, run = english
    for place, things in enumerate(["zip zipper clasp", "wool yarn lining", "refund voucher credit"]):
        theme = theme_with(run.model, things.split()[0])
        assert set(theme.name.split(" & ")) <= set(things.split()) <= set(theme.phrases)
        (impact,) = theme.impacts
        assert impact.impact == pytest.approx(np.average(effects[:, place], weights=table.weight), abs=0.06)
        assert impact.reviews == np.count_nonzero(effects[:, place])
        assert impact.impact_low < impact.impact < impact.impact_high
    costs = [theme.impacts[0].cost for theme in run.model.themes]
    assert costs == sorted(costs)


def test_verdicts_names_and_the_product_itself_are_no_themes(english):
    phrases = {phrase for theme in english[2].model.themes for phrase in theme.phrases}
    assert not phrases & {"awful", "terrible", "coat", "parka", "acme", "the", "is", "aunt"}


def test_the_figures_are_weighted_means_of_what_prediction_gives(english):
    table, _, run = english
    points = predict(run.model, as_texts(table.review), themes=True).themes[:, 0]
    weights = run.corpus.dataset.blocks.gather()[0].rows.weight
    themes = themes_table(run.model).to_pandas()
    assert themes.cost.to_numpy() == pytest.approx(np.average(points.clip(max=0), 0, weights), abs=1e-5)
    assert themes.gain.to_numpy() == pytest.approx(np.average(points.clip(min=0), 0, weights), abs=1e-5)
    north = segments_table(run.model, run.breakdowns).to_pandas().query("segment == 'north'")
    assert north.impact.to_numpy() == pytest.approx(np.average(points[::2], 0, weights[::2]), abs=1e-5)
    assert north.theme[north.differs].tolist() == [theme_with(run.model, "zip").name]
    assert set(north.segment_reviews) == {450}


def test_partitions_give_the_same_sums(english):
    table, _, run = english
    parts = InMemory([as_part(rows) for rows in (table[:100], table[100:100], table[100:])])
    corpus = build_corpus(parts, TextSettings(), OPTIONS)
    corpus = replace(corpus, streams=corpus.streams.map(lambda streams: replace(streams, held=None)))
    model, breakdowns = with_impacts(run.model, corpus, [divide(corpus, "region")])
    for own, other in (
        (themes_table(model), themes_table(run.model)),
        (segments_table(model, breakdowns), segments_table(run.model, run.breakdowns)),
    ):
        pd.testing.assert_frame_equal(own.to_pandas(), other.to_pandas())


def test_a_sample_of_a_large_corpus_gives_wider_intervals(english, monkeypatch):
    run = english[2]
    monkeypatch.setattr(theme_training, "MOST_REVIEWS_SUMMED", 300)
    model, _ = with_impacts(run.model, run.corpus, [])
    some, whole = (theme_with(each, "zip").impacts[0] for each in (model, run.model))
    assert some.impact_low < whole.impact < some.impact_high
    assert some.impact_high - some.impact_low > 1.5 * (whole.impact_high - whole.impact_low)
    assert some.reviews == pytest.approx(whole.reviews, rel=0.2)


@pytest.mark.parametrize("stem", [None, "english"])
def test_the_users_themes_are_widened(english, stem):
    table, effects, _ = english
    seeds = {"Fastening": ["zip", "velcro strip"], "Warmth": ["wool"], "Never said": ["zeppelin"]}
    model = fit(table, seeds, TextSettings(stem=stem)).model
    rows = themes_table(model).to_pandas().set_index("theme")
    assert rows.index[0] == "Fastening" and set(rows.index) == set(seeds)
    added = rows.added["Fastening"].split("; ")
    assert rows.terms["Fastening"].split("; ") == seeds["Fastening"] + added
    assert {"zipper", "clasp"} <= set(added) <= set(next(iter(ENGLISH)).replace("|", " ").split())
    assert rows.reviews["Fastening"] == np.count_nonzero(effects[:, 0])
    assert rows.loc["Never said", ["reviews", "impact_low", "impact_high"]].tolist() == [0, 0, 0]


@pytest.mark.parametrize(("sentences", "space", "stop"), [(CHINESE, "", "，"), (UNKNOWN_GRAMMAR, " ", ". ")])
def test_other_languages(sentences, space, stop):
    table, effects = write_reviews(sentences, space=space, stop=stop)
    model = fit(table).model
    for kind, truth in zip(sentences, effects.T, strict=False):
        theme = theme_with(model, kind.split()[0])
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
    minds, does_not = map(asdict, theme_with(run.model, "zip").impacts)
    assert minds["impact"] < -0.45 and abs(does_not["impact"]) < 0.15
    assert does_not["reviews"] == np.count_nonzero(effects[second, 0])
    for each in (themes_table(run.model), segments_table(run.model, run.breakdowns)):
        assert each.column_names[-1] == "task" and set(each["task"].to_pylist()) == {"a", "b"}


def test_verdicts_and_a_repeated_placeholder_make_no_themes():
    rows = [
        ("good", 5.0, "north", 1),
        ("very bad", 1, "south", 1),
        ("The form was blank", 2, "south", 1),
    ] * 30
    run = fit(pd.DataFrame(rows, columns=["review", "rating", "region", "weight"]))
    assert run.model.themes == []
    assert len(themes_table(run.model)) == len(segments_table(run.model, run.breakdowns)) == 0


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
