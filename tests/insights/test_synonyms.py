from dataclasses import replace

import numpy as np
import pytest

from reviewclust.arrow import JOINT, strings
from reviewclust.model.explanation import explain
from reviewclust.model.findings import Phrase, Synonyms
from reviewclust.model.lexicon import ranked_groups, synonyms_table
from reviewclust.model.wording import Wordings
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory
from reviewclust.text.settings import TextSettings, plain_counts
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.training.corpus import build_corpus
from reviewclust.training.run import train
from reviewclust.training.sampling import read_words
from reviewclust.training.sources import RatedTexts, Source
from reviewclust.training.synonyms import find_synonyms

# Each entry: the frames that a remark may take, its words, and what it does to the rating.
ENGLISH = [
    ("the waiter was {} to us|such {} staff here", "rude arrogant snooty", -1),
    ("the waiter was {} to us|such {} staff here", "polite courteous", 1),
    ("our bread tasted {} inside|they served {} rolls", "stale mouldy", -1),
    ("our bread tasted {} inside|they served {} rolls", "crusty fresh", 1),
    ("we left {}|{} overall", "disappointed disappointing dissapointed", -1),
    ("i wanted to love {}", "it this them everything", -1),
    ("we love {}|{} i love|happy to {}", "it this them everything", 1),
    ("all i wanted was {}", "soup tea", 0),
    ("lunch is not {}", "worthwhile", -1),
    ("we came on {}|a table for {}", "monday tuesday friday sunday", 0),
]
CHINESE = [
    ("{}", "垃圾 糟糕 失望", -1),
    ("{}", "满意 喜欢 漂亮", 1),
    ("{}", "空调 包装 颜色 昨天 朋友 客厅 物流 价格 尺寸 遥控 夏季 楼房", 0),
]


def write_reviews(remarks, count, joint=". ", length=3):
    random = np.random.default_rng(0)
    texts, ratings = [], []
    for _ in range(count):
        chosen = [remarks[place] for place in random.integers(len(remarks), size=length)]
        said = [
            random.choice(frames.split("|")).format(random.choice(words.split()))
            for frames, words, _ in chosen
        ]
        texts.append(joint.join(said))
        ratings.append(5 + sum(effect for *_, effect in chosen) + random.normal(0, 0.3))
    return texts, np.array(ratings)[:, None]


def in_parts(texts, ratings, n_parts=1):
    parts = np.array_split(np.arange(len(texts)), n_parts)
    return InMemory([RatedTexts(strings([texts[row] for row in rows]), ratings[rows]) for rows in parts])


def fit(texts, ratings, text=None, n_parts=1):
    names = [f"task {place}" for place in range(ratings.shape[1])]
    source = Source(task_names=names, rating_columns=names)
    return train(
        in_parts(texts, ratings, n_parts),
        text or TextSettings(),
        TrainingOptions(groups=5, baselines=(), folds=2, jobs=1, priors=False),
        source,
    )


def listed(run, task=0):
    wordings = wordings_of(run, task)
    return [list(map(str, wordings.of_set(each, 30))) for each in wordings.synonyms.sets]


def wordings_of(run, task=0):
    return Wordings(run.model, run.model.tasks[task], run.findings.synonyms[task])


def set_of(run, word):
    (found,) = (words for words in listed(run) if word in words)
    return set(found)


def again(run, model):
    """For the `english` run."""
    corpus = build_corpus(in_parts(*write_reviews(ENGLISH, 900), 2), model.text, run.options)
    words = read_words(corpus, model.text)
    matches = words.sample.matched(Vectorizer(model.vocabulary, model.text)).matches
    return find_synonyms(model, words, matches, corpus, run.comparison.terms.columns)


@pytest.fixture(scope="module")
def english():
    return fit(*write_reviews(ENGLISH, 900), n_parts=2)


def test_words_used_alike_share_a_set_but_not_with_their_opposites(english):
    rude = set_of(english, "rude")
    assert rude >= {"arrogant", "snooty"}
    assert not rude & {"polite", "courteous", "stale", "mouldy"}
    assert "courteous" in set_of(english, "polite")


def test_forms_and_misspellings_take_one_place(english):
    assert set_of(english, "disappointed") >= {"disappointing", "dissapointed"}


def test_sets_are_disjoint_small_and_of_one_sign(english):
    task, sets = english.model.tasks[0], english.findings.synonyms[0].sets
    terms = [term for each in sets for term in each.terms]
    assert len(terms) == len(set(terms)) > 0
    for each in sets:
        assert len(each.terms) <= 30
        assert (task.weights[each.terms] * each.effect > 0).all()
        assert each.steady == task.is_steady[each.terms[0]]


def test_terms_that_need_context_get_their_phrase(english):
    texts = {phrase.text for phrase in english.findings.synonyms[0].phrases}
    assert any("wanted to love" in text for text in texts)
    assert any("not worthwhile" in text for text in texts)
    assert not any("NOT_" in text or "." in text for text in texts)


def test_reviews_are_counted_once_over_all_partitions(english):
    texts, _ = write_reviews(ENGLISH, 900)
    model = english.model
    features = model.vectorizer.read(strings(texts)).features()
    for each in english.findings.synonyms[0].sets:
        assert each.reviews == len(set(features.rows()[np.isin(features.columns, each.terms)]))


def test_each_wording_of_a_set_has_the_count_of_its_own_words():
    remarks = [
        *ENGLISH[:4],
        ("i would not recommend {}|never recommend {}|i cannot really recommend {}", "it this", -2),
    ]
    remarks += [("i would not recommend {}", "them", -2), ("we recommend {}", "it this them", 1)]
    texts, ratings = write_reviews(remarks, 500)
    run = fit(texts, ratings, n_parts=2)
    wordings = wordings_of(run)
    shown = [
        each for found in wordings.synonyms.sets for each in wordings.of_set(found, 30) if not each.negated
    ]
    phrases = [each for each in shown if "not recommend" in each.text]
    assert phrases
    for each in phrases:
        assert each.reviews == sum(each.text in text for text in texts)
    table = synonyms_table(run.model, run.findings).to_pandas().set_index("term").loc["NOT_recommend"]
    assert table.phrase_reviews == sum(table.phrase in text for text in texts) < table.reviews


def test_a_corpus_too_large_to_read_again_shows_its_phrases_without_a_count(english, monkeypatch):
    monkeypatch.setattr("reviewclust.training.synonyms.MOST_BYTES_SEARCHED", 0)
    (found,) = again(english, english.model)
    assert found.phrases
    assert {phrase.reviews for phrase in found.phrases} == {None}


def test_no_two_weighted_terms_read_alike(english):
    model, task = english.model, english.model.tasks[0]
    terms = range(len(model.vocabulary))
    phrase = Phrase(model.vocabulary.labels.to_pylist().index("NOT_worthwhile"), "not worthwhile", 3)
    all_weighted = Wordings(model, replace(task, groups=np.maximum(task.groups, 1)), Synonyms([], [phrase]))
    wordings = [str(all_weighted.of_term(term)) for term in terms]
    assert {"not worthwhile", "not… worthwhile"} <= set(wordings)
    assert len(set(wordings)) == len(terms)


def test_a_set_is_named_after_a_common_member():
    remarks = [*ENGLISH[1:4], ("the waiter was {} to us", "curt", -1)] * 8 + [
        ("the waiter was {} to us", "abusive", -4)
    ]
    run = fit(*write_reviews(remarks, 900))
    (found,) = (
        each
        for each in run.findings.synonyms[0].sets
        if "abusive" in run.model.vocabulary.labels_of(each.terms)
    )
    reviews = run.model.tasks[0].trust.reviews[found.terms]
    assert reviews[0] >= reviews.max() / 4
    assert found.name == run.model.vocabulary.labels_of(found.terms)[0]


def test_opposites_stay_apart_though_both_lower_the_rating():
    random = np.random.default_rng(0)
    texts, ratings = write_reviews([*ENGLISH[:4], ("the portion was {} today", "tiny huge", -1)], 900)
    for row in range(0, len(texts), 3):
        feeling = random.choice(["excited", "gutted", "upset"])
        remark = f"i was so {feeling} about this place"
        texts[row] = f"{remark}. but {texts[row]}" if feeling == "excited" else f"{texts[row]}. {remark}"
        ratings[row] -= 2
    run = fit(texts, ratings)
    assert "upset" in set_of(run, "gutted")
    assert "excited" not in set_of(run, "gutted")
    assert "huge" not in set_of(run, "tiny")


def test_the_result_repeats(english):
    assert again(english, english.model) == english.findings.synonyms


def test_rating_spellers_and_terms_that_the_task_lacks_stay_out(english):
    model, task = english.model, english.model.tasks[0]
    speller, lacking = (each.terms[0] for each in english.findings.synonyms[0].sets[:2])
    reviews = np.where(np.arange(len(model.vocabulary)) == lacking, 0, task.trust.reviews)
    task = replace(task, trust=replace(task.trust, reviews=reviews))
    sets = again(english, replace(model, rating_spellers=[speller], tasks=[task]))[0].sets
    assert sets
    assert not {speller, lacking} & {term for each in sets for term in each.terms}


def test_a_model_without_weights_has_an_empty_table(english):
    task = english.model.tasks[0]
    model = replace(english.model, tasks=[replace(task, groups=0 * task.groups)])
    table = synonyms_table(model, replace(english.findings, synonyms=again(english, model)))
    assert len(table) == 0
    assert table.column_names[:5] == ["set", "name", "term", "group", "reviews"]


def test_a_phrase_never_quotes_fewer_than_three_reviews():
    texts, ratings = write_reviews(ENGLISH[:4], 200)
    texts += ["never ring mrs tibbs"] * 40 + ["never ever ring", "never again ring", "never do ring"]
    (found,) = fit(texts, np.append(ratings, np.ones((43, 1)), axis=0)).findings.synonyms
    assert found.sets
    shown = [phrase.text for phrase in found.phrases] + [each.name for each in found.sets]
    assert not any("tibbs" in text for text in shown)


def test_a_phrase_holds_no_name_of_a_person():
    remarks = [*ENGLISH[:4], ("we would never thank Jennifer {}", "again today enough", -2)]
    reviews = write_reviews([*remarks, ("we do thank {}", "them you everyone", 1)], 400)
    run = fit(*reviews)
    assert "jennifer" in build_corpus(in_parts(*reviews), run.model.text, run.options).names.people
    phrases = [phrase.text for phrase in run.findings.synonyms[0].phrases]
    assert any("never thank" in text for text in phrases)
    assert not any("jennifer" in text for text in phrases)


@pytest.fixture(scope="module")
def chinese():
    return fit(*write_reviews(CHINESE, 900, joint="", length=5))


def test_groups_of_syllables_show_each_word_once_with_its_whole_effect(chinese):
    model, task, wordings = chinese.model, chinese.model.tasks[0], wordings_of(chinese)
    shown = [(group, each) for group in ranked_groups(model, task) for each in wordings.of_group(group, 30)]
    assert sorted(each.text for _, each in shown) == sorted(
        word for _, words, _ in CHINESE for word in words.split()
    )
    for group, each in shown:
        weight = sum(part.weight for part in explain(model, [each.text], task).contributions)
        if each.text in CHINESE[0][1] + CHINESE[1][1]:
            assert each.effect == pytest.approx(model.effects(replace(task, levels=np.array([weight])))[0])
            assert group.weight == task.levels[np.abs(task.levels - weight).argmin()]


def test_fragments_are_shown_as_their_word(chinese):
    run = chinese
    model, found = run.model, run.findings.synonyms[0]
    words = {word for _, each, _ in CHINESE for word in each.split()}
    for sign, expected in ((-1, CHINESE[0][1]), (1, CHINESE[1][1])):
        sets = [each for each in found.sets if each.steady and each.effect * sign > 0]
        assert {each.name for each in sets} <= words
        assert {word.text for each in sets for word in wordings_of(run).of_set(each, 30)} >= set(
            expected.split()
        )
    fragments = {"垃", "圾", "垃圾"}
    assert sum(bool(fragments & set(model.vocabulary.labels_of(each.terms))) for each in found.sets) == 1


@pytest.mark.parametrize(
    "text", [TextSettings(stem="english"), TextSettings(punctuation=False), plain_counts()]
)
def test_other_ways_to_read_text(text):
    assert "arrogant" in set_of(fit(*write_reviews(ENGLISH, 500), text), "rude")


def test_each_task_has_its_own_sets():
    texts, ratings = write_reviews(ENGLISH, 600)
    ratings = np.hstack([ratings, 10 - ratings])
    ratings[::2, 1] = np.nan
    run = fit(texts, ratings)
    table = synonyms_table(run.model, run.findings).to_pandas()
    rude = table[table["term"] == "rude"].set_index("task")
    assert rude["set_effect"]["task 0"] < 0 < rude["set_effect"]["task 1"]
    assert rude["set_reviews"]["task 1"] < rude["set_reviews"]["task 0"]
    assert (table.groupby("set")["task"].nunique() == 1).all()
    assert table.groupby("set").size().min() >= 2


def test_words_are_shown_and_counted_in_their_text_column():
    said, ratings = write_reviews(ENGLISH, 1800)
    cells = {"title": said[:900], "body": said[900:]}
    texts = [JOINT.join(each) for each in zip(*cells.values(), strict=True)]
    run = fit(texts, ratings[:900] + ratings[900:], TextSettings(columns=tuple(cells)))
    wordings = wordings_of(run)
    shown = [str(wordings.of_term(term)) for term in np.flatnonzero(run.model.tasks[0].weights).tolist()]
    assert len(set(shown)) == len(shown)
    assert {"polite [title]", "polite [body]"} <= set(shown)
    phrases = [wordings.of_member(each.term) for each in wordings.synonyms.phrases]
    wished = [each for each in phrases if "wanted to love" in each.text]
    assert {each.column for each in wished} == set(cells)
    for each in wished:
        assert each.reviews == sum(each.text in cell for cell in cells[each.column])
