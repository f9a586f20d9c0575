"""Take markup and contact details out of a text, and give each character its plain spelling."""

import html
import re
import string
import unicodedata
from collections.abc import Callable
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from reviewclust.arrays import Ints
from reviewclust.arrow import MASK, bytes_of, from_bytes, strings, to_arrow, to_numpy
from reviewclust.jit import jit_if_worthwhile
from reviewclust.text.texts import MOST_UNSCREENED

# A tag has no attributes or at least one with a value, so "<cheap but good>" stays text.
TAG = regex.compile(
    r"(?:<|&lt;)/?[a-zA-Z][a-zA-Z0-9]*+(?:\s[^<>=]{0,200}+=[^<>]{0,2000}?)?\s{0,9}/?(?:>|&gt;)"
)
DIGIT = "[0-9０-９٠-٩۰-۹]"
_GAPS = " \u00a0\u2009\u200b\u202f.()（）‐‑–—－-"
GAP = f"(?:[{_GAPS}]|&nbsp;)"

_DAY, _MONTH, _YEAR = "(?:[0-2]?[0-9]|3[01])", "(?:0?[1-9]|1[0-2])", "(?:19|20)[0-9]{2}"
_DAY_AND_MONTH = rf"(?:{_DAY}[-./]{_MONTH}|{_MONTH}[-./]{_DAY})"
_DATE = rf"(?:{_DAY_AND_MONTH}[-./]{_YEAR}|{_YEAR}[-./]{_MONTH}[-./]{_DAY})"
_TIME = "[0-2]?[0-9][:h][0-5][0-9](?::[0-5][0-9])?"
# These could be the start of a telephone number, so they count only if no more digits follow.
_SHORT_DATE = (
    rf"(?:{_DAY_AND_MONTH}[-./][0-9]{{2}}|(?:{_MONTH}/)?{_YEAR}|{_DAY}/{_DAY}|[0-2]?[0-9]\.[0-5][05])"
)
_DATE_OR_AMOUNT = (
    rf"(?:{_DATE}(?:-{_DATE})?|{_TIME}(?:-{_TIME})?|{_DAY_AND_MONTH}[-./][0-9]{{2}}(?= (?:- )?{_TIME}))(?![-./]?\d)"
    rf"|(?:{_SHORT_DATE}(?: ?[-–] ?(?:{_DATE}|{_SHORT_DATE}))?|{_YEAR}/{_YEAR}|[1-9]\d?[ .]\d\d\d[ .]000)"
    rf"(?!{GAP}{{0,3}}{DIGIT}|/\d)"
)
# Slashes also part marks and sizes, as in "4/5 5/5" and "36/38/40/42". A telephone number shows by its shape.
_SLASHED = (
    rf"(?:\+\d|\(?0\d\d)(?:(?:{GAP}{{0,3}}| ?/ ?)\d){{6,}}"
    r"|(?:0\d ?/ ?\d\d(?:(?:[ .]\d\d){3,}|(?: ?/ ?\d\d){3,})|\d{3,4}(?:/\d\d){3,})(?!\d)"
)
_SEVEN_DIGITS = rf"[+(]{{0,2}}{DIGIT}(?:(?:{GAP}{{0,3}}| ?/ ?(?={DIGIT}{{3}})){DIGIT}){{6,}}"
# What the first group matches stays. `re` searches for this twice as fast as `regex`.
NUMBER = re.compile(
    rf"(?=[+({DIGIT[1:]})(?:(?<!\d)(?:(\(?(?!\d{{5}})(?:{_DATE_OR_AMOUNT}))|{_SLASHED})|{_SEVEN_DIGITS})"
)
# NUMBER looks at no other characters than these, and a search for a run of them is several times quicker.
_NUMERIC_RUN = re.compile(rf"[+(\d][\d+/:h&nbsp;{_GAPS}]{{6,}}")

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
# Where no space says where a name begins, a few letters are taken for it.
_MAILBOX = rf"(?:(?:{_NAME}|[.+%']){{1,64}}+|\p{{L}}{{1,4}})"
_LABEL = rf"{_NAME}{{1,63}}+"
# Endings of domains that are not also common English words: "nice.in/out" is no link.
_ENDING = (
    "(?:com|org|net|edu|gov|info|biz|app|dev|io|ly|gl|gg|eu|uk|ie|fr|de|ch|nl|es|pt|br|mx|ar|cl|pl|cz|sk|hu|ro"
    r"|gr|ru|ua|tr|se|dk|fi|ca|au|nz|za|cn|jp|kr|tw|hk|sg|vn|co|(?:com?|org|net)\.[a-z]{2})"
)
ADDRESS = regex.compile(
    rf"{_MAILBOX}@{_LABEL}(?:\.{_LABEL})+"
    r"|(?i:(?:https?|ftp)://|(?<![a-z\d])www\.|(?<![a-z\d.-])[a-z\d.-]{1,63}"
    rf"\.(?:(?<=[a-z\d-]{{3}}\.)(?:{_ENDING}|it)|com|org|net|ly|io|be|me|gl|co)/(?=\w))"
    rf"(?:[!-~]|{_NAME})*(?:{_NAME}|/)"
)
# "@" also stands for "at", so an address with a space or a comma must end as a domain does, or name a mail service.
_MAIL_SERVICE = "(?i:gmail|googlemail|hotmail|yahoo|outlook|icloud|aol|gmx|yandex|wanadoo|libero|protonmail)"
_LOOSE_FROM_SIGN = regex.compile(
    rf"@(?: |(?<= @)|(?!{_LABEL}\.{_NAME}))"
    rf"(?:{_LABEL}(?:\.{_LABEL}){{0,3}}(?:[.,]{_ENDING}|(?: ?\. ?| ?, ?)(?i:com|org|fr|co\.uk)|(?: \. ?|\. )(?:net|de))"
    rf"|{_MAIL_SERVICE}(?:[.,]{_LABEL})?)(?!{_NAME}|')(?:\.{_ENDING}(?!{_NAME}))?"
)
LOOSE_ADDRESS = regex.compile(f"{_MAILBOX} ?{_LOOSE_FROM_SIGN.pattern}")
# A search for these is far quicker than one for the address itself.
SIGN_OF_ADDRESS = r"@|://|[wW]{3}\.|\.[^./]{2,4}/"
_may_hold_address = re.compile(SIGN_OF_ADDRESS).search


def clean_across_spaces(text: str) -> str:
    """The rules whose matches may hold a space: HTML tags, telephone and card numbers, and loose addresses."""
    if "<" in text or "&lt;" in text:
        text = _replace(TAG, " ", text)
    text = _NUMERIC_RUN.sub(lambda run: NUMBER.sub(lambda number: number[1] or MASK, run[0]), text)
    # Most who write "@" mean "at". A search that starts at the sign rules them out far sooner.
    if "@" in text and _LOOSE_FROM_SIGN.search(text, concurrent=False):
        text = _replace(LOOSE_ADDRESS, MASK, text)
    return text


def clean_within_words(text: str) -> str:
    """The other rules. They do the same to a whole text as to each of its stretches between spaces."""
    if "&" in text:
        text = _replace(ENTITY, lambda match: html.unescape("&" + match[1]).replace("\n", " "), text)
    text = _replace(APOSTROPHE, "'", text)
    if not text.isascii():
        text = _replace(SURPLUS_MARKS, itemgetter(1), _replace(INVISIBLE, "", text))
    if not unicodedata.is_normalized("NFKC", text):
        text = _replace(NORMALISABLE, lambda match: unicodedata.normalize("NFKC", match[0]), text)
    if "[" in text or "\\" in text:
        text = _replace(MARKUP, " ", text)
    return _replace(ADDRESS, MASK, text) if _may_hold_address(text) else text


def clean(text: str) -> str:
    """The text as the model reads it, and as it may be shown. Case and line breaks stay."""
    return clean_within_words(clean_across_spaces(text))


def _replace(pattern: regex.Pattern, replacement: str | Callable[[regex.Match], str], text: str) -> str:
    # Left to itself, `regex` gives up the GIL at every call and match, and must then wait to get it back.
    return pattern.sub(replacement, text, concurrent=False)


# Many texts are cleaned at once by finding the few that the rules could change. These searches are Arrow's.
_LEAST_DIGITS = 7
_TAG_OR_CONTACT = rf"[<@]|&lt;|(?:{DIGIT}(?:{GAP}|/){{0,3}}){{{_LEAST_DIGITS}}}"
_UNPLAIN = rf"[^ -~]|[&`\[\\]|{SIGN_OF_ADDRESS}"
_MOST_BYTES_A_DIGIT = 12  # itself and three characters of a gap
# By byte, how many digits it counts for. A sign is enough by itself.
_DIGITS_WORTH = np.zeros(256, np.uint8)
_DIGITS_WORTH[[digit.encode()[0] for digit in "0123456789０٠۰"]] = 1
_DIGITS_WORTH[list(b"<@&")] = _LEAST_DIGITS
# No match of a rule for numbers holds one of these bytes, or looks past it.
_ENDS_NUMBERS = np.zeros(256, bool)
_ENDS_NUMBERS[[code for code in string.ascii_letters.encode() if code not in b"hnbsp"]] = True


def cleaned_across_spaces(texts: pa.Array) -> pa.Array:
    if len(texts) <= MOST_UNSCREENED:
        return strings([clean_across_spaces(text) for text in texts.to_pylist()])
    # A glance at the bytes cuts each text in three, so that only the middle piece can change. Most are empty.
    codes, offsets = bytes_of(texts)
    cuts = np.repeat(offsets, 3)[:-2]
    _glance(codes, cuts)
    pieces = from_bytes(codes, cuts)
    cleaned = _cleaned(pieces, np.arange(1, len(pieces), 3), _TAG_OR_CONTACT, clean_across_spaces)
    if cleaned is pieces:
        return texts
    codes, cuts = bytes_of(cleaned)
    return from_bytes(codes, cuts[::3].copy())


def cleaned_within_words(chunks: pa.Array) -> pa.Array:
    if len(chunks) <= MOST_UNSCREENED:
        return strings([clean_within_words(text) for text in chunks.to_pylist()])
    return _cleaned(chunks, np.arange(len(chunks)), _UNPLAIN, clean_within_words)


def _cleaned(texts: pa.Array, suspects: Ints, search: str, rules: Callable[[str], str]) -> pa.Array:
    flagged = np.zeros(len(texts), bool)
    flagged[suspects] = to_numpy(pc.match_substring_regex(texts.take(to_arrow(suspects)), search))
    if not flagged.any():
        return texts
    cleaned = strings([rules(text) for text in texts.filter(to_arrow(flagged)).to_pylist()])
    return pc.replace_with_mask(texts, to_arrow(flagged), cleaned.cast(texts.type))


@jit_if_worthwhile
def _glance(codes: Ints, cuts: Ints) -> None:
    """Widen each text's middle piece to hold its crowded digits; or the whole text, if that has a sign."""
    for cut in range(0, len(cuts) - 1, 3):
        own = codes[cuts[cut] : cuts[cut + 3]]
        start, end, n_digits, last = len(own), 0, 0, 0
        for place in range(len(own)):
            worth = _DIGITS_WORTH[own[place]]
            if worth:
                n_digits = int(worth) + (n_digits if place - last <= _MOST_BYTES_A_DIGIT else 0)
                last = place
                if n_digits >= _LEAST_DIGITS:
                    start, end = (min(start, place), max(end, place)) if worth == 1 else (0, len(own))
        if end:
            while start > 0 and not _ENDS_NUMBERS[own[start - 1]]:
                start -= 1
            while end < len(own) and not _ENDS_NUMBERS[own[end]]:
                end += 1
            cuts[cut + 1], cuts[cut + 2] = cuts[cut] + start, cuts[cut] + end
