import unicodedata
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewclust.text import token_cache
from reviewclust.text.chunks import spaced_out
from reviewclust.text.cleaning import LOOSE_ADDRESS, MASK, NUMBER, clean, cleaned_across_spaces
from reviewclust.text.splitting import locate_tokens, split_tokens, tokenise
from reviewclust.text.tokens import fold
from tests.helpers import as_texts


def tokens(text):
    found = split_tokens(as_texts([text]))
    return [found.spellings[token] for token in found.ids]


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
        ("was\\nsuperb\\r\\nfood", "was superb food"),
        ("[h1]Verdict[/h1] [url=x.y]good[/URL]", "verdict good"),
        ("good,,, :-))) =( ㅋㅋㅋㅋ", "good, :) :( ㅋㅋ"),
        ("won\u00adder\u200eful…", "wonderful....."),
    ],
)
def test_variants_give_the_tokens_of_the_plain_spelling(text, plain):
    assert list(map(fold, tokens(text))) == list(map(fold, tokens(plain))) != []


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
        ("fine:) meh :/ wow :D <3 ;)", "fine :) meh :/ wow :D <3 ;)"),
        ("pros:(1) size:D [sic]", "pros : ( 1 ) size : d sic"),
        ("좋아요ㅋㅋㅠㅠ", "좋아요 ㅋㅋ ㅠㅠ"),
        ("=SUM(A1) @you +1 -2", "sum ( a1 ) you 1 2"),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected.split()


@pytest.mark.parametrize(
    "detail",
    [
        "first.last+shop@mail.example.org",
        "ming1234567@example.cn",
        "https://example.org/a?b=1&c=2",
        "WWW.example.org",
        "example.com/orders/12",
        "first.last @ example.org",
        "first@ example.com",
        "first @mail.example.co.uk",
        "first@example. com",
        "first @ example . com",
        "first@example,com",
        "first@example, com",
        "first@gmail",
        "first @ hotmail.it",
        "my-shop.co.uk/first",
        "example.de/first",
        "example.info/a",
        "06/12/34/56/78",
        "06 / 12 / 34 / 56 / 78",
        "+33 6/12/34/56/78",
        "0475/12.34.56",
        "030/12 34 56",
        "612/34/56/78",
        "06.12.20.19.78",
        "06-12-20-19",
        "2019 2020 2021 2022",
        "07700900456",
        "555/010/0199",
        "030 / 123456",
        "555&nbsp;010&nbsp;0199",
        "νίκος@example.gr",
        "+44 (0)7700 900 456",
        "(555) 010-0199",
        "06.12.34.56.78",
        "06\u00a012\u00a034\u00a056\u00a078",
        "１３８００１３８０００",
        "4111 1111 1111 1111",
        "4111-1111-1111-1111",
    ],
)
def test_contact_details_are_masked(detail):
    assert clean(f"Try {detail}, please") == "Try █, please"
    assert tokens(f"请联系{detail}谢谢") == [*"请联系█谢谢"]


@pytest.mark.parametrize(
    "text",
    [
        "on 2019-03-12",
        "12.03.2019",
        "2018-2019",
        "34-26-36",
        "4/5 5/5 3/5 4/5",
        "12/03/2019",
        "$1,299.99",
        "booking.com",
        "12/03/2024 10:30",
        "(12.03.2024 10.30)",
        "2024-03-12 10:30:15",
        "3/25/2024 9:30 - 3/26/2024 11:00",
        "12.03.24 10:30",
        "10h30 12.03.2024",
        "12/03/2024-15/03/2024",
        "12.03.24 - 15.03.24",
        "03/2019 - 04/2020",
        "2018/2019",
        "10.30-11.30",
        "10:30-11:30",
        "36/38/40/42/44",
        "08/10 09/10 07/10 10/10",
        "nice.We",
        "nice.in/out",
        "arrived @ 5.30",
        "dinner @ restaurant. Nice",
        "dinner @ restaurant.it was",
        "lunch @ home, net result",
    ],
)
def test_dates_sizes_prices_and_brands_are_not_masked(text):
    assert clean(text) == text


def test_a_number_beside_a_date_is_masked_alone():
    assert clean("12/03/2024 10:30 0612345678") == "12/03/2024 10:30 █"


def test_an_address_with_a_name_in_an_unspaced_script_is_masked():
    assert clean("好。张三@example.cn谢谢") == "好。█谢谢"


def test_the_shortcuts_to_contact_details_pass_over_none():
    pieces = [
        *"0123456789" * 2,
        *" .-/:h+(x@٣３५\u2009",
        "&nbsp;",
        "12.05.2019",
        "06/12",
        " @",
        "@ ",
        "aol",
        ".com",
        "0612345",
        " or ",
    ]
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(pieces, size)) for size in rng.integers(0, 20, 10_000)]
    texts = [text for text in texts if "५" not in text or "@" in text]  # such digits alone draw no search
    expected = [LOOSE_ADDRESS.sub(MASK, NUMBER.sub(lambda match: match[1] or MASK, text)) for text in texts]
    assert cleaned_across_spaces(as_texts(texts)).to_pylist() == expected


def test_a_run_of_marks_is_cut_short():
    assert len(clean("a" + "\u0301\u0323" * 50_000)) < 12


TRICKY = st.sampled_from(
    [
        *"'’`&;#<>/.,!?:=-()@ \n\u00a0\u0301\u200d\u2029\x01|เกา很İßl1ㅋDp٣３",
        *("&#10;", "&amp;", "&nbsp;", "<br>", "not", "123", "www.", "[b]", ".com/", "ftp://", "longerword"),
    ]
)
TEXTS = st.lists(
    st.one_of(st.characters(), st.characters(categories=["Cs"]), TRICKY, TRICKY), max_size=30
).map("".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=600)
@given(st.lists(TEXTS, max_size=8), st.booleans())
def test_any_text_is_tokenised_and_alike_for_counting_and_display(texts, lines):
    column = as_texts(texts)
    fast, (cleaned, spans) = split_tokens(column, lines), locate_tokens(column)
    expected = [tokenise(text) for text in column.to_pylist()]
    assert [fast.spellings[token] for token in fast.ids] == [token for text in expected for token in text]
    assert np.diff(fast.starts).tolist() == [len(text) for text in expected]
    rows = np.repeat(np.arange(len(texts)), np.diff(fast.starts))
    assert all(cleaned[row][start:end] for row, (start, end) in zip(rows, spans, strict=True))
    assert all(fold(spelling) and spelling[0] not in "=+-@" for spelling in fast.spellings)


LATIN_PIECES = [*"abDpw.,!?:;=-()/'@<3 1\n٣\u2009", "www", ".com", ".ly", "http:", "123", "&lt;", "&nbsp;"]
LATIN_PIECES += ["abc.info/", " @ ", "06/12"]
UNSPACED_PIECES = [
    *"好不か，。！.,?:D'l\n\u3099\u200dเา]",
    "很好",
    "＠a.b",
    "&#64;a.b",
    "[url=",
    "www.",
    "a.com/",
]

THAI_TO_KHMER_PIECES = [*"กมเไะาำ่ี๑ๆ฿ກເາຳໜកា្។ကာ်ဦ၁.,a:D\u200b😀", "ดี", "l'"]


@pytest.mark.parametrize("pieces", [LATIN_PIECES, UNSPACED_PIECES, THAI_TO_KHMER_PIECES])
def test_random_mixes_of_what_may_span_a_cut_give_the_tokens_of_the_whole_text(pieces):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(pieces, size)) for size in rng.integers(0, 12, 30_000)]
    found = split_tokens(as_texts(texts))
    spelled = np.array(found.spellings, object)[found.ids].tolist()
    assert [spelled[start:end] for start, end in pairwise(found.starts)] == list(map(tokenise, texts))


@pytest.mark.parametrize("spaced", ["很 好 ， 推 荐", "ไม่ อ ร่ อ ย เล ย", "ບໍ່ ແຊ ບ", "ឆ្ ងា ញ់", "ကော င်း တ ယ်"])
def test_unspaced_scripts_are_cut_into_syllables_so_that_the_cache_serves_them(spaced):
    assert spaced_out(as_texts([spaced.replace(" ", "")]))[0].to_pylist() == [spaced]


def test_chunks_that_lose_their_slot_are_read_again(monkeypatch):
    monkeypatch.setattr(token_cache, "_cache", token_cache.TokenCache())
    words = [f"n{number:x}" for number in range(1_200_000)]
    found = split_tokens(as_texts([" ".join(words + words[::1000])]))
    assert np.array(found.spellings, object)[found.ids].tolist() == words + words[::1000]


def test_an_interrupted_reading_leaves_no_wrong_tokens_behind(monkeypatch):
    def interrupt(chunks):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(token_cache, "cleaned_within_words", interrupt)
        tokens("zyzzyva quokka")
    assert tokens("wombat quokka zyzzyva") == ["wombat", "quokka", "zyzzyva"]
