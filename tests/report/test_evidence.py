"""In a browser: from each finding to its figures and its reviews."""

import re
from dataclasses import replace

import numpy as np
import pytest

from reviewclust.model.rating_model import STEADY
from reviewclust.model.topic_tables import complaints_of

ORANGE, BLUE = "rgb(179, 74, 0)", "rgb(11, 98, 164)"


def numbers(text):
    return [
        float(each.replace(",", "").replace("−", "-")) for each in re.findall(r"[−+]?\d[\d,]*\.?\d*", text)
    ]


def cells(locator):
    return locator.evaluate_all("rows => rows.map((row) => [...row.cells].map((cell) => cell.innerText))")


def follow(page, link):
    address = link.evaluate("link => link.href")
    link.click()
    page.wait_for_function(
        "address => location.href === address && document.querySelector('dialog').open", arg=address
    )
    return page.locator("#dialog-body")


def test_it_opens_on_what_to_fix_with_the_figures_of_the_files(visit, sample_html, sample_run):
    page, listed = visit(sample_html), complaints_of(sample_run.findings, 0)
    assert [
        each.strip("▼▲ ").split(" the costliest")[0] for each in page.locator(".answer h3").all_inner_texts()
    ] == ["What to fix", "What is praised", "For whom, and what changed", "How far to trust it"]
    assert page.locator(".answer .fixes").bounding_box()["y"] < 200
    rows = cells(page.locator(".answer .fixes tbody tr"))
    assert len(rows) == min(len(listed), 6)
    every = (
        cells(follow(page, page.locator(".answer h3 a").first).locator("tbody tr")) if listed[6:] else rows
    )
    assert len(every) == len(listed)
    for shown in (rows, every):
        for (name, *figures), (complaint, found) in zip(shown, listed, strict=False):
            reviews, share, rating, *cost = numbers(" ".join(figures))
            assert (name, reviews) == (complaint.name, found.reviews)
            assert (share / 100, rating / 10, *cost) == pytest.approx(
                (found.share, found.rating / 10, found.cost, found.cost_low, found.cost_high), abs=0.00051
            )
    assert not re.search(r"\b(net|earns?)\b", page.text_content("main"))


def test_a_praised_theme_says_what_it_also_costs(visit, sample_html, sample_run):
    best = max(sample_run.findings.themes, key=lambda theme: theme.impacts[0].gain)
    first, found = visit(sample_html).locator(".praised .top-theme").first, best.impacts[0]
    assert first.locator("a").inner_text() == best.name
    assert numbers(first.inner_text()) == pytest.approx(
        [found.gain, found.praises, found.complaints, found.cost], abs=0.00051
    )


def test_a_share_that_counts_copies_once_says_so(visit, fit, render, reviews):
    texts, ratings = [f"{text} Visit {row}." for row, text in enumerate(reviews[0][:600])], reviews[1][:600]
    page = visit(render(fit(texts + [max(texts, key=len)] * 300, ratings + [5] * 300)))
    assert "copies count once" in page.inner_text(".answer .fixes thead")
    assert "Share (copies count once)" in follow(page, page.locator(".fixes a").first).inner_text()
    assert "copies count once" not in visit(render(fit(texts, ratings))).inner_text(".answer")


def test_a_complaint_opens_on_its_reviews_and_compares_all_segments(visit, sample_html, sample_run):
    page = visit(sample_html)
    body = follow(page, page.locator(".answer .fixes a").first)
    assert body.locator("blockquote").count() == body.locator("blockquote:has(mark.down3)").count() == 10

    follow(page, body.get_by_text("Compare segments"))
    for table, breakdown in zip(body.locator("table").all(), sample_run.breakdowns, strict=True):
        truth = [each for each in breakdown.figures if (each.kind, each.topic) == ("complaint", 0)]
        if breakdown.division.kind == "categories":
            truth.sort(key=lambda each: -each.share)
        for (title, *figures), found in zip(cells(table.locator("tbody tr")), truth, strict=True):
            assert title.strip("▼▲ ").startswith(found.segment.name)
            expected = [found.reviews, 100 * found.share, 100 * found.elsewhere]
            assert numbers(" ".join(figures)) == pytest.approx(expected, abs=0.06)
            assert not found.differs or title[0] == ("▼" if found.share > found.elsewhere else "▲")


def test_a_segment_that_stands_out_leads_to_its_reviews(visit, sample_html, sample_run):
    page, found = visit(sample_html), sample_run.breakdowns[0].differences[0]
    line = page.locator(".stands-out .finding", has_text="Brunch").first
    assert numbers(line.inner_text()) == pytest.approx([100 * found.share, 100 * found.elsewhere], abs=0.051)
    body = follow(page, line.locator("a"))
    assert "meal: Brunch" in body.inner_text()
    assert body.locator("blockquote:has(mark)").count() == 10
    follow(page, body.get_by_text("Brunch", exact=True).first.locator(".."))
    n_topics = len(sample_run.findings.themes) + len(complaints_of(sample_run.findings, 0))
    assert body.locator("tbody tr").count() == n_topics


def test_a_moved_rating_is_accounted_for(visit, sample_html, sample_run):
    page, (move,) = visit(sample_html), sample_run.breakdowns[1].rating_moves
    assert f"2025-12: the average rating fell to {move.latest:.2f}" in page.inner_text(".stands-out")
    points = [numbers(row[-1])[0] for row in cells(page.locator(".move tbody tr, .move tfoot tr"))]
    parts = [*(own for _, own in move.causes), move.other_complaints, move.left_over]
    assert points == pytest.approx([*parts, move.latest - move.before], abs=0.0051)
    assert page.locator(".trends .dots.down").count() > 0
    assert follow(page, page.locator(".move a").first).locator("blockquote").count() == 10


def test_a_chip_inside_a_theme_stays_within_it(visit, sample_html, sample_run):
    page, theme = visit(sample_html), sample_run.findings.themes[0]
    body = follow(page, page.locator(".themes th a").first)
    assert [body.locator(f"{side} blockquote").count() for side in (".lowers", ".raises")] == [10, 10]
    word = theme.impacts[0].lowered_by[0]
    follow(page, body.locator(".lowers .term").first)
    assert page.inner_text("#dialog-title") == f"{theme.name}: {word}"
    assert body.locator("blockquote").count() == 5
    for quote in body.locator("blockquote").all():
        marked = {each.lower() for each in quote.locator("mark").all_inner_texts()}
        assert word in marked
        assert marked & set(theme.phrases)


def test_segments_are_marked_only_where_they_differ_and_orange_is_worse(visit, sample_html, sample_run):
    page = visit(sample_html)
    assert "associations, not causes" in page.inner_text("#segments-0")
    segments = [(each, segment) for each in sample_run.breakdowns for segment in each.segments]
    for row, (breakdown, segment) in zip(page.locator(".segment:not(.head)").all(), segments, strict=True):
        differing = [each for each in breakdown.figures if each.segment == segment and each.differs]
        gaps = [-each.gap if each.kind == "complaint" else each.gap for each in differing]
        shown = [row.locator(f".differs.{tone}").count() for tone in ("down2", "up2")]
        assert sum(shown) == min(len(gaps), 5)
        assert shown[0] <= sum(gap < 0 for gap in gaps)
        assert shown[1] <= sum(gap > 0 for gap in gaps)
    colours = (
        "all => all.map((each) => getComputedStyle(each)[each.closest('svg') ? 'stroke' : 'backgroundColor'])"
    )
    assert set(page.locator(".answer .fixes .track i").evaluate_all(colours)) == {ORANGE}
    assert not {ORANGE, BLUE} & set(page.locator("#error-plot .line").evaluate_all(colours))


def test_without_excerpts_the_figures_still_open(visit, render, sample_run):
    page = visit(render(replace(sample_run, excerpts=None)))
    page.fill("#query", "superb")
    assert "quotes no reviews" in follow(page, page.locator(".fixes a").first).inner_text()
    assert page.locator("blockquote").count() == 0


@pytest.mark.parametrize("width", [360, 1200])
def test_the_map_places_steady_words_by_effect_and_intensity(visit, render, intense_run, width):
    model, page = intense_run.model, visit(render(intense_run))
    page.set_viewport_size({"width": width, "height": 800})
    words = page.locator(".map svg:visible a").evaluate_all(
        """all => all.map((each) => [
          decodeURIComponent(each.getAttribute("href")).slice(8), each.getBoundingClientRect().toJSON()])"""
    )
    boxes, labels = dict(words), model.vocabulary.labels.to_pylist()
    assert boxes["worst"]["x"] < boxes["best"]["x"]
    assert max(boxes["worst"]["y"], boxes["best"]["y"]) < boxes["okay"]["y"]
    for label, box in words:
        term = labels.index(label)
        assert model.intensity.steadiness[term] >= STEADY or model.tasks[0].is_steady[term]
        for other, rival in words:
            overlap = np.minimum(
                [box["right"], box["bottom"]], [rival["right"], rival["bottom"]]
            ) - np.maximum([box["x"], box["y"]], [rival["x"], rival["y"]])
            assert other == label or overlap.min() < 2


def test_marks_keep_chinese_words_whole(visit, fit, render):
    texts = [f"{text}{number}" for number in range(20) for text in ("我们非常满意", "质量实在垃圾")]
    page = visit(render(fit(texts, [5, 1] * 20, neutral_terms=False)))
    page.fill("#query", "意")
    assert set(page.locator("#found mark").all_inner_texts()) == {"满意"}
    page.locator("#misses").scroll_into_view_if_needed()
    page.wait_for_selector("#misses blockquote mark")
    for mark in page.locator("#misses blockquote mark").all_text_contents():
        assert re.fullmatch(r"(我们|非常|满意|质量|实在|垃圾|\d)+", mark)
