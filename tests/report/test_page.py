"""What the page holds, checked without a browser."""

import re
from dataclasses import replace

import numpy as np
import pytest

from reviewclust.insights.excerpts.search_passages import Sentence
from reviewclust.insights.excerpts.topic_passages import Passage, Subject
from reviewclust.model.findings import Findings, Phrase, Synonyms, SynonymSet
from reviewclust.model.rating_model import Intensity, Trust
from reviewclust.report import page, templating
from reviewclust.report.digest.tasks import TaskView, clusters
from reviewclust.report.digest.terms import TermLists, tones
from reviewclust.report.digest.topics import relevant_themes
from reviewclust.report.notebook import findings_html
from reviewclust.report.page import MAX_BYTES, render_report
from reviewclust.report.search.lexicon import TermTable
from reviewclust.report.templating import figure
from reviewclust.selection.options import BASELINES, OURS
from reviewclust.text.settings import plain_counts
from reviewclust.text.vocabulary import Vocabulary
from reviewclust.training import records
from reviewclust.training.corpus import Hints
from reviewclust.training.sources import MAX_TASKS


def visible(html):
    return re.sub(r"<(script|style).*?</\1>", "", html, flags=re.DOTALL)


def model_of(model, words, n_tasks=1):
    """With these single words for its terms, and random groups."""
    rng, size, task = np.random.default_rng(0), len(words), model.tasks[0]
    vocabulary = Vocabulary(words, words, np.arange(size), np.full(size, -1), np.zeros(size, bool))
    trust = Trust(rng.integers(1, 10**7, size), *np.ones((3, size)), task.trust.spreads)
    groups = rng.integers(1, len(task.levels) + 1, size)
    tasks = [replace(task, groups=groups, trust=trust)] * n_tasks
    return replace(
        model, intensity=Intensity.none(size), vocabulary=vocabulary, origins=np.zeros(size, int), tasks=tasks
    )


@pytest.mark.parametrize(("n_terms", "length", "n_tasks"), [(300_000, 2, 1), (20_000, 60, MAX_TASKS)])
def test_the_page_stays_under_its_limit(sample_run, monkeypatch, n_terms, length, n_tasks):
    letters = [chr(0x20000 + each) for each in range(1000)]  # four bytes each
    words = [letters[each // 1000] * (length - 1) + letters[each % 1000] for each in range(n_terms)]
    lexicon = TermTable(model_of(sample_run.model, words, n_tasks), {}, {})
    monkeypatch.setattr(page, "TermTable", lambda *_: lexicon)
    summary = records.summary(sample_run) | {
        "files": ["<" * 300] * 5000,
        "notes": ["&" * 5000] * 50,
        "command": "'" * 10**6,
    }
    task = TaskView(sample_run, 0)
    task.name, task.themes = "<" * 1000, task.themes * 5
    monkeypatch.setattr(page, "TaskView", lambda *_: task)
    texts = [Passage("<'é" * 130, 3.33333, 0, ["&" * 50])] * 10
    excerpts = replace(
        sample_run.excerpts,
        passages={Subject(0, "theme", each, 1): texts for each in range(3000)},
        sentences=[Sentence("'" * 300, 1.0, 0, 0, 0)] * 9000,
    )
    model = replace(sample_run.model, tasks=sample_run.model.tasks * n_tasks)
    html = render_report(replace(sample_run, model=model, excerpts=excerpts), summary)
    assert 0.7 * MAX_BYTES < len(html.encode()) < MAX_BYTES
    assert 0 < int(re.search(r'"weightedLeftOut":(\d+)', html)[1]) < n_terms
    assert ('id="tasks-left-out"' in html) == (n_tasks > 1)


def test_the_same_run_gives_the_same_page(sample_run, sample_html, render):
    assert render(sample_run) == sample_html


def test_a_damaged_or_unwritable_template_cache_is_only_a_miss(sample_run, tmp_path, monkeypatch):
    def rendered(folder):
        monkeypatch.setattr(templating._TEMPLATES.bytecode_cache, "directory", str(folder))
        templating._TEMPLATES.cache.clear()
        return findings_html(sample_run.model, sample_run.findings)

    first = rendered(tmp_path)
    assert rendered(tmp_path) == first
    for file in (files := list(tmp_path.iterdir())):
        file.write_bytes(file.read_bytes()[:30])
    assert rendered(tmp_path) == first
    assert rendered(files[0] / "under a file") == first


def test_every_method_has_a_row_and_a_line(sample_run, render):
    results = sample_run.comparison.results
    baselines = {name: replace(results["lsk"], method=name) for name in (*BASELINES, "pooled")}
    everything = {OURS: results[OURS], **baselines, "mean": results["mean"]}
    html = render(replace(sample_run, comparison=replace(sample_run.comparison, results=everything)))
    assert html.split('id="comparison"')[1].count('<th scope="row">') == len(everything)
    assert html.count('class="leader ') == len(everything) - 1


def test_notices_appear_only_when_due(fit, render, reviews, sample_html):
    texts, ratings = (column[:300] for column in reviews)
    assert not re.search("notice (weak|spellers)|too few reviews", visible(sample_html))
    assert "notice weak" in render(fit(texts, np.random.default_rng(0).permutation(ratings)))
    spelled = [f"{text} {rating} stars" for text, rating in zip(texts, ratings, strict=True)]
    lists, rest = visible(render(fit(spelled, ratings))).split("notice spellers")
    assert "5 stars" in rest.split("</p>")[0]
    assert "5 stars" not in lists


def test_only_steady_sets_and_terms_reach_a_headline(sample_run, render):
    model, task = sample_run.model, sample_run.model.tasks[0]
    steady = np.flatnonzero(task.is_steady & (task.weights > 0) & ~model.vocabulary.is_pair).tolist()
    shaky = int(np.flatnonzero(~task.is_steady & (task.weights > 0))[0])
    sets = [SynonymSet("a", steady[:1], 9, 0.1, False), SynonymSet("b", [shaky, steady[1]], 9, 0.1, True)]
    (row,) = TermLists(model, task, Synonyms(sets, [])).sets(+1, 5)
    assert [term.term for term in row.terms] == [steady[1]]

    unsure = Synonyms([replace(each, steady=False) for each in sample_run.findings.synonyms[0].sets], [])
    html = render(replace(sample_run, findings=replace(sample_run.findings, synonyms=[unsure])))
    assert "too few reviews to find any" in html
    assert 'href="#set/' not in html


def test_lists_show_phrases_and_whole_words(sample_run):
    model = model_of(sample_run.model, ["圾", "垃", "好吃", "很好吃", "love", "wanted"])
    synonyms = Synonyms([], [Phrase(0, "垃圾", 3), Phrase(4, "wanted to love", 3)])
    terms = TermLists(model, model.tasks[0], synonyms).leading(range(6), 6)
    assert [term.text for term in terms] == ["垃圾", "好吃", "wanted to love", "wanted"]


def test_each_sign_has_its_own_scale_of_colour(sample_run):
    task = model_of(sample_run.model, list("abcd")).tasks[0]
    task = replace(task, levels=np.array([-10, -1, 0.1, 1]), groups=np.arange(1, 5))
    assert tones(task) == ["", "down4", "down1", "up1", "up4"]


def test_a_theme_shows_the_words_added_to_the_users_own(visit, fit, render, reviews):
    run = fit(*reviews, hints=Hints(themes={"service": ["waiter", "..."]}))
    (theme,) = run.findings.themes
    assert visit(render(run), "#theme/0/0").locator(".added bdi").all_inner_texts() == theme.added != []


def test_a_task_lists_no_theme_that_only_other_tasks_mention(sample_run):
    theme = sample_run.findings.themes[0]
    absent = replace(theme.impacts[0], reviews=0)
    themes = [replace(theme, impacts=[theme.impacts[0], absent]), replace(theme, impacts=[absent, absent])]
    assert [relevant_themes(themes, task) for task in (0, 1)] == [[0, 1], [1]]


def test_the_terms_that_set_a_cluster_apart_need_support(sample_run):
    model = model_of(sample_run.model, ["rare", "common"])
    task = replace(model.tasks[0], trust=replace(model.tasks[0].trust, reviews=np.array([2, 200])))
    low, high = (replace(task, groups=np.full(2, group), cluster=group) for group in (1, len(task.levels)))
    first, second = clusters(
        replace(model, tasks=[low, low, high]), Findings([Synonyms([], [])] * 3, [], [], [])
    )
    assert (
        [term.label for term in first.lower] == [term.label for term in second.higher] == ["common", "rare"]
    )


def test_the_notebook_fragment_has_no_script_and_scopes_its_styles(sample_run):
    html = findings_html(sample_run.model, sample_run.findings)
    assert "<script" not in html
    assert html.count('class="rung"') == len(np.unique(sample_run.model.tasks[0].groups))
    assert html.index('class="fixes"') < html.index('class="set"') < html.index('class="rung"')
    css = re.sub(r"/\*.*?\*/", "", html.split("<style>")[1].split("</style>")[0])
    selectors = [each.strip() for rule in re.findall(r"([^{}]+)\{", css) for each in rule.split(",")]
    assert all(each.startswith((".reviewclust", "@container")) for each in selectors)


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (20, {}),
        (200, {"groups": 1}),
        (200, {"max_terms": 1}),
        (200, {"max_terms": 30, "curve": False}),
        (200, {"text": plain_counts()}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_small_and_odd_runs_render(fit, render, reviews, columns, rows, options):
    by = {"date": columns["date"][:rows]} if rows > 60 else None  # fewer make no two periods
    run = fit(reviews[0][:rows], reviews[1][:rows], by=by, **options)
    html = render(run)
    assert html.count('class="rung"') == len(np.unique(run.model.tasks[0].groups))
    assert not re.search(r"\b(nan|inf|None)\b", visible(html))
    assert not re.search(r"[:,\[]-?(NaN|Infinity)", html)


@pytest.mark.filterwarnings("error")
def test_a_flat_curve_is_explained(sample_run, sample_html, render):
    task = sample_run.model.tasks[0]
    flat = replace(task, surface=replace(task.surface, ratings=np.full(task.surface.ratings.shape, 3.0)))
    assert "Every effect is zero" in render(
        replace(sample_run, model=replace(sample_run.model, tasks=[flat]))
    )
    assert "Every effect is zero" not in sample_html


def test_figures_have_no_exponent_and_no_signed_zero():
    assert [figure(each) for each in (0.00001234, 12345.6, -2, 0)] == ["0.0000123", "12,346", "−2.00", "0"]
    assert [figure(each, 2, signed=True) for each in (-0.001, 0.001, 0.5)] == ["0.00", "0.00", "+0.50"]
