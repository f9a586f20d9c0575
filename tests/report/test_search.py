"""The page's script must read a phrase exactly as the model does."""

import random

import pytest

from reviewclust.arrow import JOINT
from reviewclust.model.explanation import explain
from reviewclust.report.search.lexicon import TermTable
from reviewclust.text.settings import TextSettings, plain_counts
from reviewclust.training.sources import Source

PHRASES = """\
tasty|not tasty|NOT_tasty|not very tasty at all really|never, ever tasty|not cheap but tasty|not not tasty
it isn't tasty|it isn’t TASTY|didnt love it|no no no no good|tasty tasty tasty|we loved it|loves the dishes
see-through|t-shirt|well - made|"runs small"|“runs small”|«trop cher»|runs (small)|small; cheap|and/or
great :)|great :-)))|sad :(|sad :'(|wink ;)|=)|:D|:p|<3|size:D|pros:(1)|😀|😀😀 👍🏽|❤️|🇫🇷|wow!!!|what??|so... so.. so.
8/10|3.5 stars|1,000|5'8"|½ price|2023-04-01|10 000 000|call 020 7946 0958 now|card 4111-1111-1111-1111 lost
mail jo.b@example.com soon|see https://example.com/a?b=1 good|WWW.Example.org/x bad|Bit.ly/abc good
jo @ example.org good|jo@example,com|shop.co.uk/jo good|ring 06/12/34/56/78 now
on 12/03/2024 10:30 good|lunch @ home. Nice
good<br>bad|<a href="x">good</a>|<cheap but good>|fish &amp; chips|it&#39;s good|&quot;good&quot;|[B]bold[/b]|good\\nbad
满意|不满意|不是很满意，但好吃。|垃圾！|很好吃 good|ｇｏｏｄ！|おいしくない|ﾗｰﾒﾝ|ไม่อร่อยเลย|안 좋아요ㅠㅠㅠ|ㅋㅋㅋ
l'accueil n'est pas génial|L’ACCUEIL|jusqu'à demain|QU'il|aujourd'hui|ge\u0301nial|Straße|STRASSE|nicht gut aber groß
İyi|ıslak|ΚΑΛΌΣ|καλός|не хорошо но вкусно|الطعام ليس ممتازاً|ممـــتاز|לא טוב|अच्छा नहीं है|zero\u200bwidth|soft\u00adhyphen
constructor|__proto__|toString good|good\u2029bad|50% off #1|a_b|brand™""".replace("\n", "|").split("|")
UNKNOWN = [
    "zeppelin",
    "det er tasty og kold",
    "tasty qqq og",
    "...",
    "xx yy zz qq ww kk vv jj " * 5 + "tasty",
    "tasty " + "x" * 1280,
]
NOTICES = """\
good. Response from the owner 2 months ago bad|good<br>OWNER’S RESPONSE: bad|good.\\n\\nReply from Soups and Co\\nbad
The response from the owner was bad|good. 商家回复：垃圾
(Translated by Google) good (Original) bad|bad (Translated by Google) good
（Google による翻訳）good（原文）bad|good … More|good ... read more|good.READ MORE
I want to read more|good. Antwort vom Inhaber vor 2 Jahren bad\
""".replace("\n", "|").split("|")
READ = """queries => queries.map((cells) => {
  const boxes = cells.length > 1 ? document.querySelectorAll("[data-cell]") : [document.getElementById("query")];
  boxes.forEach((box, place) => (box.value = cells[place]));
  boxes[0].dispatchEvent(new Event("input"));
  const number = (node) => node && Number(node.textContent.replace("−", "-"));
  const sums = (row) => [number(row?.cells[3]) ?? 0, number(row?.cells[4]) ?? 0];
  const label = (row) => decodeURIComponent(row.querySelector("a").hash).replace("#term/0/", "");
  const rows = [...document.querySelectorAll("#applied tbody tr")];
  return {
    terms: Object.fromEntries(rows.map((row) => [label(row), sums(row)])),
    totals: sums(document.querySelector("#applied tfoot tr")),
    rating: number(document.getElementById("predicted")),
  };
})"""


def mixtures(count, seed):
    rng = random.Random(seed)
    return [rng.choice([" ", ", ", ". ", " not "]).join(rng.sample(PHRASES, 3)) for _ in range(count)]


@pytest.fixture(scope="module")
def fit_phrases(fit):
    """A model in which every term of the phrases has a weight."""
    texts = PHRASES + mixtures(300, seed=0)
    ratings = [1 + len(text) % 5 for text in texts]
    return lambda text: fit(texts, ratings, text=text, min_reviews=1, neutral_terms=False, groups=7)


def assert_reads_as_explain(page, model, queries):
    """A query is a bare text, or a list with a text for each column."""
    queries = [[query] if isinstance(query, str) else query for query in queries]
    for query, shown in zip(queries, page.evaluate(READ, queries), strict=True):
        truth = explain(model, query, model.tasks[0])
        terms = {
            each.spelling + (f" [{each.column}]" if each.column else ""): pytest.approx(sums, abs=0.001)
            for each in truth.contributions
            if any(sums := [each.contribution, each.intensity_contribution])
        }
        totals = [truth.score - truth.intercept, truth.intensity_score - truth.intensity_intercept]
        assert shown["terms"] == terms, query
        assert shown["totals"] == pytest.approx(totals, abs=0.001), query
        assert shown["rating"] == (pytest.approx(truth.rating, abs=0.01) if truth.readable else None), query


@pytest.mark.parametrize(
    "settings",
    [
        TextSettings(),
        TextSettings(stem="english"),
        TextSettings(exclude=("runs small", "NOT_tasty", "Good", "满意")),
        TextSettings(punctuation=False, exclude=("cheap",)),
        plain_counts(),
    ],
    ids=["default", "stem", "exclude", "no-punctuation", "plain"],
)
def test_search_applies_the_terms_that_explain_does(visit, render, fit_phrases, settings):
    run = fit_phrases(settings)
    assert run.model.is_weighted.sum() > 100
    assert_reads_as_explain(visit(render(run)), run.model, PHRASES + UNKNOWN + NOTICES + mixtures(60, seed=1))


def test_search_agrees_on_whole_reviews_when_most_terms_are_neutral(visit, sample_html, sample_run, reviews):
    assert_reads_as_explain(visit(sample_html), sample_run.model, reviews[0][:60])


def test_search_agrees_on_the_second_score(visit, render, intense_run):
    page = visit(render(intense_run))
    assert_reads_as_explain(page, intense_run.model, ["best meal", "worst worst okay", "nice okay at 7"])
    assert "Adds to intensity" in page.inner_text("#applied")


def test_search_agrees_on_text_columns_and_names_them(visit, fit, render):
    cells = [list(pair) for pair in zip(mixtures(400, seed=2), mixtures(400, seed=3), strict=True)]
    cells = [[each.replace(JOINT, " ") for each in pair] for pair in cells]
    ratings = [1 + (len(first) + 2 * len(second)) % 5 for first, second in cells]
    source = Source(text_columns=["pros", "50% / cons"])
    run = fit(list(map(JOINT.join, cells)), ratings, source, neutral_terms=False, groups=7)
    page = visit(render(run))
    queries = [
        *cells[:30],
        *PHRASES,
        ["", "tasty"],
        ["tasty", ""],
        [NOTICES[0], NOTICES[5]],
        ["not", "tasty"],
    ]
    assert_reads_as_explain(page, run.model, queries)
    page.fill("#query", "tasty")
    assert page.input_value("[data-cell] >> nth=0") == ""
    chips = page.locator("#applied .term, .twins .term")
    assert sorted(chips.all_inner_texts()) == ["tasty [50% / cons]", "tasty [pros]"]
    chips.filter(has_text="cons").click()
    page.wait_for_selector("dialog[open]")
    assert {each.split(" · ")[1] for each in page.locator("dialog .rating").all_inner_texts()} == {
        "50% / cons"
    }


def test_search_quotes_the_phrase_as_typed_and_no_filler(visit, sample_html, sample_run):
    page, model = visit(sample_html), sample_run.model
    for query in ("superb", "Table for FOUR", "the food was", "table-for"):
        page.fill("#query", query)
        marks = {mark.lower() for mark in page.locator("#found mark").all_inner_texts()}
        assert marks == {query.lower().replace("-", " ")}
    for query in ("was", "was the"):
        page.fill("#query", query)
        assert page.locator("#results blockquote").count() == 0
    page.fill("#query", "superb")
    task = model.tasks[0]
    group = task.groups[model.vocabulary.labels.to_pylist().index("superb")]
    assert (
        page.inner_text("#applied tbody td >> nth=1")
        == f"{model.effects(task)[group - 1]:+.2f}\ngroup {group}"
    )


def test_the_stem_of_an_unseen_spelling_is_guessed_and_the_page_says_so(visit, fit, render):
    texts = [f"{text} {number}" for number in range(15) for text in ("loved eating", "hated waited")]
    run = fit(texts, [5, 1] * 15, text=TextSettings(stem="english"), neutral_terms=False)
    page = visit(render(run))
    assert_reads_as_explain(page, run.model, ["hated", "eated"])
    assert "had to guess the stem" in page.inner_text("#results")


def test_search_offers_other_terms(visit, sample_html):
    page = visit(sample_html)
    page.fill("#query", "Supe")
    assert "too few of these words" in page.inner_text("#status")
    assert page.locator("#related .term").first.inner_text() == "superb"
    page.fill("#query", "was")
    opener = page.locator("#results .more a")
    opener.click()
    page.wait_for_selector("dialog[open]")
    shown = page.locator("dialog tbody tr").count()
    assert shown == min(int(opener.inner_text().split()[2].replace(",", "")), 200) > 8


def test_the_page_says_when_weighted_terms_were_left_out(visit, render, sample_run, monkeypatch):
    packed = TermTable.packed
    monkeypatch.setattr(TermTable, "packed", lambda lexicon, room: packed(lexicon, 2000))
    page = visit(render(sample_run))
    page.fill("#query", "superb")
    assert "totals may be incomplete" in page.inner_text("#results")
