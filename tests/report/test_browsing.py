"""The page in a browser: what it opens on, how it is explored, and how it fits a phone and paper."""

import json
from dataclasses import replace

import numpy as np

from reviewclust.report.notebook import findings_html
from reviewclust.training.corpus import Hints
from reviewclust.training.sources import Source

MARKUP = "</script><img/src=x onerror=alert(1)><!--{{7*7}}"
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll("main *")]
  .filter((each) => each.checkVisibility() && [...each.childNodes].some((node) => node.nodeValue?.trim()))
  .map((each) => parseFloat(getComputedStyle(each).fontSize) * each.currentCSSZoom * (each.getScreenCTM?.().a ?? 1)))"""
SCROLLED = "document.getElementById('dialog-body').scrollTop"
OVERHANGING = """[...document.querySelectorAll("main *, dialog *")]
  .filter((each) => each.checkVisibility() && each.getBoundingClientRect().right > innerWidth)
  .map((each) => each.outerHTML.slice(0, 80))"""


def opened(page, link):
    link.click()
    page.wait_for_selector("dialog[open]")
    return page.locator("dialog")


def test_the_answer_says_how_far_to_trust_the_model(visit, sample_html, sample_run):
    page, results, task = visit(sample_html), sample_run.comparison.results, sample_run.model.tasks[0]
    assert page.locator(".bars b").all_inner_texts() == [
        f"{results[name].mae:.2f}" for name in ("reviewclust", "mean")
    ]
    weighted = np.count_nonzero(task.weights)
    assert f"{weighted:,} weighted terms in {len(task.levels)} groups" in page.inner_text("#subject")


def test_lists_are_in_the_order_of_their_numbers(visit, sample_html):
    def assert_falls(texts, sign=1):
        numbers = [sign * float(text.replace(",", "").replace("−", "-")) for text in texts]
        assert len(numbers) > 1
        assert numbers == sorted(numbers, reverse=True)

    for address, column in [("sets/0/", 3), ("set/0/0", 2), ("group/0/groups/0", 2), ("matches/0/s", 2)]:
        page = visit(sample_html, f"#{address}")
        assert_falls(page.locator(f"dialog tbody td:nth-child({column})").all_inner_texts())
    assert_falls(page.locator(".raises .set .figures b").all_inner_texts())
    assert_falls(page.locator(".lowers .set .figures b").all_inner_texts(), -1)
    assert_falls(page.locator(".themes [data-label=cost]").all_inner_texts(), -1)


def test_a_list_opens_at_its_top_scrolls_by_key_and_keeps_its_place(visit, sample_html):
    page = visit(sample_html)
    body, neutral = page.locator("#dialog-body"), page.locator("main a[href='#group/0/groups/0']")
    opened(page, neutral)
    page.keyboard.press("ArrowDown")
    page.wait_for_function(f"() => {SCROLLED} > 0")

    body.locator("> button").click()
    row = body.locator("tbody a").nth(250)
    row.scroll_into_view_if_needed()
    place, address = page.evaluate(SCROLLED), row.get_attribute("href")
    row.press("Enter")
    page.wait_for_selector("dialog a[href^='#group']")
    assert page.evaluate(SCROLLED) == 0
    page.go_back()
    assert page.evaluate(SCROLLED) == place > 5000
    assert page.evaluate("document.activeElement.getAttribute('href')") == address

    page.keyboard.press("Escape")
    page.wait_for_selector("dialog", state="hidden")
    opened(page, neutral)
    assert page.evaluate(SCROLLED) == 0


def test_an_open_list_is_printed_whole_and_alone(visit, sample_html):
    page = visit(sample_html, "#group/0/groups/0")
    page.emulate_media(media="print")
    assert not page.is_visible(".answer")
    last = page.locator("dialog tbody tr").last.bounding_box()
    assert page.evaluate("document.documentElement.scrollHeight") > last["y"] > 4000
    assert page.pdf().count(b"/Type /Page\n") >= last["y"] // 1056  # the height of a sheet


def test_groups_and_sets_open_in_full_with_review_counts(visit, sample_html, sample_run):
    page, task = visit(sample_html), sample_run.model.tasks[0]
    labels = np.array(sample_run.model.vocabulary.labels.to_pylist())

    def assert_lists(address, terms):
        dialog = opened(page, page.locator(f"main a[href='{address}']:visible").first)
        if (more := dialog.locator("#dialog-body > button:visible")).count():
            more.click()
        listed = dialog.locator("tbody tr").evaluate_all(
            "rows => rows.map((row) => [decodeURIComponent(row.querySelector('a').hash), row.cells[1].innerText])"
        )
        assert dict(listed) == {f"#term/0/{labels[term]}": f"{task.trust.reviews[term]:,}" for term in terms}
        page.click("#close")
        page.wait_for_selector("dialog", state="hidden")

    for group in (0, 1):
        assert_lists(f"#group/0/groups/{group}", np.flatnonzero(task.groups == group))
    assert_lists("#set/0/0", sample_run.findings.synonyms[0].sets[0].terms)
    for method, summary in zip(("lsk", "oscar"), page.locator(".baseline summary").all(), strict=True):
        summary.click()
        weights = sample_run.comparison.results[method].fit.weights[0]
        assert_lists(f"#group/0/{method}/1", np.flatnonzero(weights == weights.min()))
    assert opened(page, page.locator("#synonyms-0 .more a")).locator("tbody tr").count() == len(
        sample_run.findings.synonyms[0].sets
    )


def test_keyboard_and_back(visit, sample_html):
    page = visit(sample_html)
    page.locator(".sets .term").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Shift+Tab")
    focused = page.evaluate("document.activeElement.href")
    page.keyboard.press("Enter")
    page.wait_for_selector("dialog[open]")
    title = page.inner_text("#dialog-title")
    page.locator("dialog a[href^='#group']").press("Enter")
    page.wait_for_selector("#dialog-title:has-text('Group')")
    page.go_back()
    assert page.inner_text("#dialog-title") == title
    page.locator("dialog .term").first.click()  # a link to the open term itself
    page.keyboard.press("Escape")
    page.wait_for_selector("dialog", state="hidden")
    assert page.url.endswith("report.html")
    assert page.evaluate("document.activeElement.href") == focused

    page.locator("#query").press_sequentially("not tasty")
    opened(page, page.locator("#results .term").first)
    page.go_back()
    assert (page.is_visible("dialog"), page.input_value("#query")) == (False, "not tasty")
    page.go_back()
    assert page.url.endswith("report.html")
    assert (page.input_value("#query"), page.inner_text("#results")) == ("", "")


def test_an_address_opens_its_view_and_closing_stays_on_the_page(visit, sample_html):
    page = visit(sample_html, "#term/0/superb")
    assert page.inner_text("#dialog-title") == "superb"
    assert page.locator("dialog .rating").first.inner_text().startswith("rated ")
    page.click("#close")
    assert (page.is_visible("dialog"), page.is_visible("h1")) == (False, True)


def test_a_phone_loses_no_column_and_paper_no_size(visit, sample_html):
    page = visit(sample_html)
    page.fill("#query", "the soup was not tasty but superb")
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.locator("#comparison td:visible").count() == page.locator("#comparison td").count()
    for address in (
        "segment/0/0/0",
        "complaint/0/0",
        "complaint/0/0/by",
        "complaints/0/",
        "theme/0/0",
        "breakdown/0/0",
    ):
        page.goto(f"{page.url.split('#')[0]}#{address}")
        page.wait_for_selector("dialog[open]")
        assert page.evaluate(OVERHANGING) == []
    page.goto(page.url.split("#")[0] + "#search/0/not tasty")

    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the margins
    page.emulate_media(media="print", color_scheme="dark")
    assert page.evaluate(OVERHANGING) == []
    assert page.evaluate(SMALLEST_TEXT) * 0.75 >= 9  # points
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    page.emulate_media(media="screen", color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 30)"


def test_the_error_plot_marks_the_choice_and_keeps_equal_methods_apart(visit, render, sample_run):
    results = dict(sample_run.comparison.results)
    results["oscar"] = replace(results["oscar"], mse=results["ls"].mse)
    page = visit(render(replace(sample_run, comparison=replace(sample_run.comparison, results=results))))
    plot = page.locator("#error-plot")
    assert plot.locator(".note").text_content() == f"chosen: {results['reviewclust'].fit.setting.groups}"
    ls, oscar = (plot.get_by_text(name, exact=True).bounding_box() for name in ("LS", "OSCAR"))
    assert abs(ls["y"] - oscar["y"]) > 0.8 * ls["height"]
    dashes = plot.locator(".line:not(.guide)").evaluate_all(
        "lines => lines.map((line) => getComputedStyle(line).strokeDasharray)"
    )
    assert len(set(dashes)) == 4


def test_a_term_that_no_review_holds_says_where_its_weight_is_from(visit, fit, render, reviews):
    run = fit(reviews[0][:200], reviews[1][:200], priors=True)
    task = run.model.tasks[0]
    unseen = run.model.vocabulary.labels_of(np.flatnonzero((task.trust.reviews == 0) & (task.groups > 0)))
    page = visit(render(run))
    linked = page.locator("main a.term").evaluate_all("all => all.map((each) => each.getAttribute('href'))")
    assert not {f"#term/0/{label}" for label in unseen} & set(linked)
    page.fill("#query", next(label for label in unseen if label.isalpha()))
    row = page.locator("#applied tbody tr").first
    assert "weight from the starter lexicon" in row.inner_text()
    assert row.locator("td").first.inner_text() == "0"


def test_each_task_has_its_own_sections_and_lists(visit, fit, render, reviews):
    texts, ratings = reviews[0][:600], np.full((600, 3), np.nan)
    ratings[:300, 0], ratings[300:500, 1] = reviews[1][:300], reviews[1][300:500]
    ratings[500:, 2] = 6 - np.array(reviews[1][500:600])
    texts = [
        f"{text} Yummy" if rating > 3 else text for text, rating in zip(texts, ratings[:, 0], strict=True)
    ]
    page = visit(render(fit(texts, ratings, Source(["north", "south", "odd"]), task_clusters=2)))
    assert page.locator(".cluster h3").all_text_contents() == ["north, south", "odd"]
    assert "yummy" in page.inner_text("[data-task='0']")
    assert "yummy" not in page.inner_html("[data-task='1'] #groups-1") + page.inner_html("#synonyms-1")

    chips = page.locator(".themes .term").evaluate_all("all => all.map((each) => each.hash.split('/'))")
    quoted = json.loads(page.text_content("#passages"))["lists"]
    assert chips
    assert all(f"{task}/theme/{theme}/-1/{word}" in quoted for _, task, theme, _, word in chips)

    page.fill("#query", "superb")
    high = float(page.inner_text("#predicted"))
    page.select_option("#task", "odd")
    assert page.locator(".answer:visible h2").inner_text().startswith("odd 100 reviews")
    assert float(page.inner_text("#predicted")) < high
    page.go_back()
    assert page.locator(".answer:visible h2").inner_text().startswith("north 300 reviews")


def test_markup_stays_text(visit, fit, render, reviews):
    names = [MARKUP, f"2{MARKUP}"]
    source = Source(
        names, [MARKUP], names, MARKUP, MARKUP, files=[MARKUP], rows_skipped={MARKUP: 1}, notes=[MARKUP]
    )
    texts = [f"marker {MARKUP} {text}" for text in reviews[0][:200]]
    hints, by = Hints(themes={MARKUP: ["food", MARKUP]}), {MARKUP: names * 100}
    ratings = np.full((200, 2), np.nan)
    ratings[:100, 0], ratings[100:, 1] = reviews[1][:100], reviews[1][100:200]
    run = fit(texts, ratings, source, hints=hints, by=by, task_clusters=1)
    page = visit(render(run, f"{MARKUP} \udcff"))
    shown = MARKUP.removeprefix("</script>")  # well-formed tags are dropped from reviews
    assert shown in page.locator("#misses blockquote").first.inner_text()
    assert page.inner_text("#data").count(MARKUP) == 9
    assert MARKUP in page.title()
    assert MARKUP in page.inner_text("#themes-0")
    page.fill("#query", f"{MARKUP} &lt;img src=x&gt;")
    assert opened(page, page.locator(".segment a").first).inner_text().count(MARKUP) == 3
    page.locator("dialog a[href^='#theme']").click()
    page.get_by_text("The whole theme").click()
    page.wait_for_selector("dialog blockquote")
    assert shown in page.inner_text("dialog")
    assert page.locator("img, script:not([type='application/json'])").count() == 1

    page = visit(findings_html(run.model, run.findings))
    assert MARKUP in page.locator("summary").first.inner_text()
    assert page.locator("img, script, a").count() == 0
