import numpy as np
import pytest

from reviewclust.report.notebook import groups_html
from reviewclust.report.search import search_index
from reviewclust.text.settings import TextSettings
from reviewclust.training.sources import Source

MARKUP = "</script><img/src=x onerror=alert(1)><!--{{7*7}}"


def look_up(page, query):
    page.fill("#query", query)
    return page.locator("#results .card").first


def test_the_first_screen_gives_the_error_and_the_words(visit, render, sample_run):
    page = visit(render(sample_run))
    results = sample_run.comparison.results
    assert page.locator(".bars b").all_inner_texts() == [
        f"{results[name].mae:.2f}" for name in ("reviewclust", "mean")
    ]
    assert "rancid" in page.inner_text(".lowers")
    assert "superb" in page.inner_text(".raises")
    for width, height in ((1280, 720), (360, 740)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.locator(".raises").evaluate("card => card.getBoundingClientRect().bottom") < height
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_search_shows_group_support_steadiness_and_passages(visit, render, sample_run):
    page, task = visit(render(sample_run)), sample_run.model.tasks[0]
    place = sample_run.model.terms.to_pylist().index("rancid")
    card = look_up(page, " RANCID ")
    assert f"Group {task.groups[place]} of {len(task.levels)}" in card.inner_text()
    assert f"in {task.trust.reviews[place]} reviews · same sign in 5 of 5" in card.inner_text()
    assert [each.lower() for each in card.locator("mark").all_inner_texts()] == ["rancid"] * 3

    card = look_up(page, "NOT_tasty")
    assert card.locator("h3").inner_text() == "not… tasty"
    assert look_up(page, "zeppelin").count() == 0
    assert "No such term" in page.inner_text("#status")

    chip = page.locator(".raises .term").first
    chip.click()
    assert page.locator("#results h3").first.inner_text() == chip.inner_text()


def test_a_miss_says_when_terms_were_left_out(visit, render, sample_run, monkeypatch):
    monkeypatch.setattr(
        "reviewclust.report.page.search_index", lambda *given: search_index(*given[:-1], 20_000)
    )
    page = visit(render(sample_run))
    look_up(page, "zeppelin")
    assert "groups.csv has them all" in page.inner_text("#status")


@pytest.mark.parametrize(
    ("good", "bad", "query", "marked", "settings"),
    [
        ("😀😀 很好吃", "太难吃", "好吃", "好吃", {}),
        ("الطعام ممتاز", "الطعام سيء", "ممتاز", "ممتاز", {}),
        ("L’accueil génial", "trop cher", "l'accueil", "L'accueil", {}),
        ("un repas génial", "trop cher", "genial", "génial", {}),
        ("Große Klasse", "schlecht", "große", "Große", {}),
        ("we loved it", "we hated it", "loving", "loved", {"stem": "english"}),
    ],
)
def test_search_in_other_languages(visit, fit, render, good, bad, query, marked, settings):
    texts = [f"{text} {number}" for number in range(15) for text in (good, bad)]
    card = look_up(visit(render(fit(texts, [5, 1] * 15, text=TextSettings(**settings)))), query)
    assert card.locator("mark").first.inner_text() == marked
    direction = card.locator("blockquote").first.evaluate("each => getComputedStyle(each).direction")
    assert direction == ("rtl" if marked == "ممتاز" else "ltr")


def test_markup_stays_text(visit, fit, render, sample):
    names = [MARKUP, f"2{MARKUP}"]
    source = Source(
        names, [MARKUP], names, MARKUP, MARKUP, files=[MARKUP], rows_skipped={MARKUP: 1}, notes=[MARKUP]
    )
    texts = [f"marker {MARKUP} {text}" for text in sample[0][:100]]
    run = fit(texts, np.transpose([sample[1][:100]] * 2), source, folds=2, task_clusters=1)
    page = visit(render(run, f"{MARKUP} \udcff"))
    shown = MARKUP.removeprefix("</script>")  # well-formed tags are dropped from reviews
    assert shown in look_up(page, "marker").locator("blockquote").first.inner_text()
    assert shown in page.locator("#misses blockquote").first.inner_text()
    assert page.inner_text("#data").count(MARKUP) == 9
    assert MARKUP in page.title()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)

    page = visit(groups_html(run.model))
    assert MARKUP in page.locator("summary").first.inner_text()
    assert page.locator("img, script").count() == 0


def test_each_task_has_a_cluster_a_ladder_and_search_figures(visit, fit, render, sample):
    ratings = np.array(sample[1][:300])
    run = fit(
        sample[0][:300],
        np.transpose([ratings, ratings, 6 - ratings]),
        Source(["food", "staff", "regret"]),
        folds=2,
        task_clusters=2,
    )
    page = visit(render(run))
    assert page.locator(".cluster h3").all_inner_texts() == ["Cluster 1: food, staff", "Cluster 2: regret"]
    lines = look_up(page, "superb").locator("p").all_inner_texts()
    assert [(line.split(":")[0], "+" in line) for line in lines] == [
        ("food", True),
        ("staff", True),
        ("regret", False),
    ]
    assert page.locator(".ladder:visible").count() == 1
    page.emulate_media(media="print")
    assert (
        page.locator(".ladder").evaluate_all("all => all.map(each => each.checkVisibility())") == [True] * 3
    )
