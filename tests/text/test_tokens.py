import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewclust.text.counts import as_texts, count_terms
from reviewclust.text.settings import TextSettings
from reviewclust.text.words import locate_words, split_words


def tokens(text):
    words = split_words(as_texts([text]))
    return [words.spellings[word] for word in words.ids]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("don’t", "don't"),
        ("don´t", "don't"),
        ("don`t", "don't"),
        ("isn&#039;t", "isn't"),
        ("isn&amp;#39;t", "isn't"),
        ("good<br />food", "good food"),
        ("good&lt;br /&gt;food&nbsp;here", "good food here"),
        ('<a href="x y">good</a>', "good"),
        ("GREAT Straße İyi", "great STRASSE iyi"),
        ("❤️ 👍🏽", "❤ 👍"),
        (unicodedata.normalize("NFD", "très réussi"), "très réussi"),
        ("ｇｏｏｄ！！！", "good!"),
        ("won\u00adder\u200eful…", "wonderful....."),
    ],
)
def test_variants_give_the_tokens_of_the_plain_spelling(text, plain):
    assert tokens(text) == tokens(plain) != []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("बहुत अच्छा है।", "बहुत अच्छा है ."),
        ("طَعَام جيد", "طَعَام جيد"),
        ("L'assurance qu'il a aujourd'hui", "l' assurance qu' il a aujourd'hui"),
        ("很好iPhone12用", "很 好 iphone12 用"),
        ("ไม่ดี", "ไม่ ดี"),
        ("정말 좋아요", "정말 좋아요"),
        ("4.5/5, a well-made 'toy'", "4.5/5 , a well made toy"),
        ("price <cheap but good> salt&not", "price cheap but good salt not"),
        ("None", "none"),
        ("=SUM(A1) @you +1 -2", "sum ( a1 ) you 1 2"),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected.split()


TRICKY = st.sampled_from([*"'’`&;#<>/.,! \n\u00a0\u0301\u200dเกา很İßl1", "&#10;", "&amp;", "<br>", "not"])
TEXTS = st.lists(st.one_of(st.characters(), st.characters(categories=["Cs"]), TRICKY), max_size=30).map(
    "".join
)


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(TEXTS, max_size=4))
def test_any_text_is_tokenised_and_alike_for_counting_and_display(texts):
    fast, (located, cleaned, spans) = split_words(as_texts(texts)), locate_words(as_texts(texts))
    assert [fast.spellings[word] for word in fast.ids] == [located.spellings[word] for word in located.ids]
    assert fast.rows.tolist() == located.rows.tolist()
    assert all(cleaned[row][start:end].strip() for row, (start, end) in zip(located.rows, spans, strict=True))
    terms = count_terms(as_texts(texts), TextSettings()).terms.to_pylist()
    assert len(set(terms)) == len(terms)
    assert not any(term[0] in "=+-@" for term in terms)
