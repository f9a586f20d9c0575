"""Take markup and contact details out of a text, and give each character its plain spelling."""

import html
import re
import unicodedata
from collections.abc import Callable
from operator import itemgetter

import regex

from reviewclust.arrow import MASK

# A tag has no attributes or at least one with a value, so "<cheap but good>" stays text.
TAG = regex.compile(
    r"(?:<|&lt;)/?[a-zA-Z][a-zA-Z0-9]*+(?:\s[^<>=]{0,200}+=[^<>]{0,2000}?)?\s{0,9}/?(?:>|&gt;)"
)
DIGIT = "[0-9０-９٠-٩۰-۹]"
GAP = "(?:[ \u00a0\u2009\u200b\u202f.()（）‐‑–—－-]|&nbsp;)"
# A long number opens with one set of characters, for which `re` searches twice as fast as `regex`.
_FIRST_DIGIT = rf"[+({DIGIT[1:]}(?:(?<={DIGIT})|(?<=[+(])[+(]?{DIGIT})"
# A slash parts a telephone number only before a longer group; "4/5 5/5 3/5 4/5" is none.
LONG_NUMBER = re.compile(rf"{_FIRST_DIGIT}(?:(?:{GAP}{{0,3}}| ?/ ?(?={DIGIT}{{3}})){DIGIT}){{6,}}")
DATE_OR_AMOUNT = re.compile(
    r"\(?(?:(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d|(?:19|20)\d\d[-.][01]?\d[-.][0-3]?\d"
    r"|[0-3]?\d[-.][0-3]?\d[-.](?:19|20)\d\d|[1-9]\d?[ .]\d\d\d[ .]000)"
)

ENTITY = regex.compile(r"&(?:amp;)*(#?[0-9A-Za-z]{1,30};)")
_FORUM_TAG = (
    r"\[/?(?i:[bius*]|h[1-6r]|url|img|list|olist|quote|spoiler|strike|code|noparse|colou?r|size|center|table|t[rhd])"
    r"(?:=[^\x00-\x20\]]{1,500})?\]"
)
MARKUP = regex.compile(rf"{_FORUM_TAG}|\\{{1,2}}[nr]")  # and line breaks written out
APOSTROPHE = regex.compile("[’‘ʼ`´′＇]")
# Joiners, direction marks, emoji styles, skin tones and Arabic stretching do not change a word.
INVISIBLE = regex.compile(r"[[\p{Cf}\p{Variation_Selector}\p{Emoji_Modifier}\u0640™®]--\u200b]", regex.V1)
# No script needs more marks on a letter, and normalising a long run of them takes quadratic time.
SURPLUS_MARKS = regex.compile(r"([\p{M}\uff9e\uff9f]{8})[\p{M}\uff9e\uff9f]+")
# Normalising would turn the Korean letters of ㅋㅋ and ㅠㅠ into parts of syllables.
NORMALISABLE = regex.compile("[^ㄱ-ㅣ]+")
_NAME = rf"[\p{{Latin}}\p{{Cyrillic}}\p{{Greek}}\d{MASK}_-]"
ADDRESS = regex.compile(
    # Where no space says where a name begins, a few letters are taken for it.
    rf"(?:(?:{_NAME}|[.+%']){{1,64}}+|\p{{L}}{{1,4}})@{_NAME}{{1,63}}+(?:\.{_NAME}{{1,63}}+)+"
    rf"|(?i:(?:https?|ftp)://|(?<![a-z\d])www\.|(?<![a-z\d.-])[a-z\d.-]{{1,63}}\.(?:com|org|net|ly|io|be|me|gl)/(?=\w))"
    rf"(?:[!-~]|{_NAME})*(?:{_NAME}|/)"
)
# A search for these is far quicker than one for the address itself.
SIGN_OF_ADDRESS = r"@|://|[wW]{3}\.|\.[^./]{2,3}/"
_may_hold_address = re.compile(SIGN_OF_ADDRESS).search


def clean_across_spaces(text: str) -> str:
    """The rules whose matches may hold a space: HTML tags, and telephone and card numbers."""
    if "<" in text or "&lt;" in text:
        text = _replace(TAG, " ", text)
    return LONG_NUMBER.sub(_mask_number, text)


def clean_within_words(text: str) -> str:
    """The other rules. They do the same to a whole text as to each of its stretches between spaces."""
    text = _replace(ENTITY, lambda match: html.unescape("&" + match[1]).replace("\n", " "), text)
    text = _replace(APOSTROPHE, "'", text)
    if not text.isascii():
        text = _replace(SURPLUS_MARKS, itemgetter(1), _replace(INVISIBLE, "", text))
        text = _replace(NORMALISABLE, lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _replace(MARKUP, " ", text)
    return _replace(ADDRESS, MASK, text) if _may_hold_address(text) else text


def clean(text: str) -> str:
    """The text as the model reads it, and as it may be shown. Case and line breaks stay."""
    return clean_within_words(clean_across_spaces(text))


def _replace(pattern: regex.Pattern, replacement: str | Callable[[regex.Match], str], text: str) -> str:
    # Left to itself, `regex` gives up the GIL at every call and match, and must then wait to get it back.
    return pattern.sub(replacement, text, concurrent=False)


def _mask_number(match: re.Match) -> str:
    return match[0] if DATE_OR_AMOUNT.fullmatch(match[0]) else MASK
