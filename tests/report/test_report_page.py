import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from reviewclust.model.rating_model import Trust
from reviewclust.report import contrasts
from reviewclust.report.notebook import groups_html
from reviewclust.report.page import MAX_BYTES
from reviewclust.report.search import search_index
from reviewclust.report.templating import TEMPLATES, figure
from reviewclust.selection.options import BASELINES, MAX_GROUPS, OURS
from reviewclust.text.settings import PLAIN_COUNTS
from reviewclust.text.tokens import tokenise
from reviewclust.training.examples import Miss
from reviewclust.training.sources import MAX_TASKS


def inflated(run, terms, n_tasks, n_groups):
    """The run with another vocabulary and random groups, as a far larger corpus would give."""
    rng, size, tasks = np.random.default_rng(0), len(terms), []
    for number in range(n_tasks):
        shares = rng.random((2, size))
        trust = Trust(rng.integers(1, 10**7, size), *shares, rng.random(size) * 9, np.ones(n_groups))
        levels = np.concatenate([np.linspace(-2, -1, n_groups // 2), np.linspace(1, 2, n_groups // 2)])
        groups = rng.integers(0, n_groups + 1, size)
        name = f"{number}" + "<" * 1000
        tasks.append(
            replace(
                run.model.tasks[0], name=name, levels=levels, groups=groups, trust=trust, cluster=number + 1
            )
        )
    weights = np.array([task.weights for task in tasks])
    results = {
        name: replace(
            result,
            predictions=result.predictions * n_tasks,
            fit=result.fit and replace(result.fit, weights=weights),
        )
        for name, result in run.comparison.results.items()
    }
    terms = pa.array(terms, run.model.terms.type)
    return replace(
        run,
        model=replace(run.model, terms=terms, spellings=terms, tasks=tasks),
        comparison=replace(
            run.comparison, results=results, ratings=run.comparison.ratings * n_tasks, ridge_weights=weights
        ),
    )


@pytest.mark.parametrize(
    ("n_terms", "length", "n_tasks", "n_groups"), [(300_000, 2, 1, 14), (6000, 100, MAX_TASKS, MAX_GROUPS)]
)
def test_the_page_stays_under_its_limit(sample_run, render, index_of, n_terms, length, n_tasks, n_groups):
    letters = [chr(0x20000 + each) for each in range(1000)]  # four bytes each
    terms = letters + [letters[each // 1000] * (length - 1) + letters[each % 1000] for each in range(n_terms)]
    run = replace(
        inflated(sample_run, terms, n_tasks, n_groups),
        worst=[Miss(0, "".join(letters) * 6, 1, 5)] * 8,
        sample_texts=["".join(letters) + "'\x01ﷺ" * 300] * 500,
        source=replace(sample_run.source, files=["<" * 300] * 5000, notes=["&" * 5000] * 50),
    )
    html = render(run, "'" * 10**6)
    assert len(html.encode()) < MAX_BYTES
    assert 100 < len(index_of(html)["terms"]) < len(terms)


def test_a_cut_index_fits_and_keeps_the_best_terms(sample_run):
    model, budget = sample_run.model, 20_000
    index = search_index(model, sample_run.sample_texts, 5, budget)
    assert 0.9 * budget < len(TEMPLATES.from_string("{{ index|tojson }}").render(index=index)) < budget + 100
    trust = model.tasks[0].trust
    for merit in (trust.evidence, trust.reviews):
        assert set(model.spellings.take(np.argsort(-merit)[:50]).to_pylist()) <= set(index["terms"])


def test_every_passage_marks_its_term(sample_run, render, index_of):
    index = index_of(render(sample_run))
    owners = np.repeat(index["terms"], index["passageCounts"])
    assert set(owners) == set(index["terms"])
    for term, (row, start, length) in zip(owners, np.reshape(index["spans"], (-1, 3)), strict=True):
        assert tokenise(index["texts"][row][start : start + length]) == term.removeprefix("NOT_").split()


def test_without_excerpts_no_review_text_appears(fit, render, sample):
    texts = [f"{text} private{number}" for number, text in enumerate(sample[0][:200])]
    assert "private1" in render(fit(texts, sample[1][:200]))
    html = render(fit(texts, sample[1][:200], excerpts=False))
    assert not re.search(r"private\d", html)
    assert not any(text[:30] in html for text in texts)


def test_the_same_run_gives_the_same_page(sample_run, render):
    assert render(sample_run) == render(sample_run)


def test_every_method_has_a_row_and_a_line(sample_run, render):
    results = sample_run.comparison.results
    baselines = {name: replace(results["lsk"], method=name) for name in (*BASELINES, "pooled")}
    everything = {OURS: results[OURS], **baselines, "mean": results["mean"]}
    html = render(replace(sample_run, comparison=replace(sample_run.comparison, results=everything)))
    assert html.count('<th scope="row">') == len(everything)
    assert html.split("<figure")[1].count('class="series lines"') == len(everything) - 1


def test_notices_appear_only_when_due(fit, render, sample, sample_run):
    texts, ratings = (column[:300] for column in sample)
    assert not re.search('id="(weak|spellers)"', render(sample_run))
    assert 'id="weak"' in render(fit(texts, np.random.default_rng(0).permutation(ratings)))
    html = render(
        fit([f"{text} {rating} stars" for text, rating in zip(texts, ratings, strict=True)], ratings)
    )
    lists, notice = html.split("</header>")[0].split('id="spellers"')
    assert "5 stars" in notice
    assert "5 stars" not in lists


def test_the_terms_that_set_a_cluster_apart_need_support(sample_run):
    model, task = sample_run.model, sample_run.model.tasks[0]
    terms = model.terms.to_pylist()
    common, rare = terms.index("steak"), int(task.trust.reviews.argmin())
    tasks = []
    for cluster, group in ((1, 1), (1, 1), (2, len(task.levels))):
        groups = task.groups.copy()
        groups[[common, rare]] = group
        tasks.append(replace(task, groups=groups, cluster=cluster, name=f"task {len(tasks)}"))
    first, second = contrasts.clusters(replace(model, tasks=tasks), np.ones(len(terms), bool))
    assert (first.tasks, second.tasks) == (["task 0", "task 1"], ["task 2"])
    assert first.ends.lower[:2] == second.ends.higher[:2] == ["steak", terms[rare]]


def test_the_notebook_fragment_has_no_script_and_scopes_its_styles(sample_run):
    html = groups_html(sample_run.model)
    assert "<script" not in html
    assert html.count('class="rung"') == len(np.unique(sample_run.model.tasks[0].groups))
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
        (200, {"text": PLAIN_COUNTS, "folds": 2}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_small_and_odd_runs_render(fit, render, sample, rows, options):
    run = fit(sample[0][:rows], sample[1][:rows], **options)
    html = render(run).split('id="facts"')[0]
    assert html.count('class="rung"') == len(np.unique(run.model.tasks[0].groups))
    assert html.count("<figure") == 3
    assert not re.search(r"\b(nan|inf|None)\b(?!:)", html)


@pytest.mark.filterwarnings("error")
def test_a_flat_curve_is_explained(sample_run, render):
    task = sample_run.model.tasks[0]
    flat = replace(task, curve=replace(task.curve, ratings=np.full(len(task.curve.scores), 3.0)))
    assert "Every effect is zero" in render(
        replace(sample_run, model=replace(sample_run.model, tasks=[flat]))
    )
    assert "Every effect is zero" not in render(sample_run)


def test_figures_have_no_exponent_and_no_signed_zero():
    assert [figure(each) for each in (0.00001234, 12345.6, -2, 0)] == ["0.0000123", "12,346", "−2.00", "0"]
    assert [figure(each, 2, signed=True) for each in (-0.001, 0.001, 0.5)] == ["0.00", "0.00", "+0.50"]
