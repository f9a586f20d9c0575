"""Take markup and contact details out of a text, and give each character its plain spelling."""

import html
import unicodedata

import regex

from reviewclust.arrow import JOINT as JOINT

# Stands where a contact detail stood. Like the joint of two columns, it parts the words on either side.
MASK = "█"

# A tag has no attributes or at least one with a value, so "<cheap but good>" stays text.
TAG = regex.compile(
    r"(?:<|&lt;)/?[a-zA-Z][a-zA-Z0-9]*+(?:\s[^<>=]{0,200}+=[^<>]{0,2000}?)?\s{0,9}/?(?:>|&gt;)"
)
_DIGIT = "[0-9０-９٠-٩۰-۹]"
_GAP = "(?:[ \u00a0\u2009\u200b\u202f.()（）‐‑–—－-]|&nbsp;)"
# A slash parts a telephone number only before a longer group; "4/5 5/5 3/5 4/5" is none.
LONG_NUMBER = regex.compile(rf"[+(]{{0,2}}{_DIGIT}(?:(?:{_GAP}{{0,3}}| ?/ ?(?={_DIGIT}{{3}})){_DIGIT}){{6,}}")
DATE_OR_AMOUNT = regex.compile(
    r"\(?(?:(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d|(?:19|20)\d\d[-.][01]?\d[-.][0-3]?\d"
    r"|[0-3]?\d[-.][0-3]?\d[-.](?:19|20)\d\d|[1-9]\d?[ .]\d\d\d[ .]000)"
)
# In the syntax of Arrow's regular expressions: it finds the few texts that `clean_across_spaces` would change.
NEEDS_CLEANING_ACROSS_SPACES = rf"<|&lt;|(?:{_DIGIT}(?:{_GAP}|/){{0,3}}){{7}}"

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
# It finds the chunks that `clean_within_words` could change.
NEEDS_CLEANING_WITHIN_WORDS = r"[^ -~]|[&`\[\\@/]|[wW]{3}\."


def clean_across_spaces(text: str) -> str:
    """The rules whose matches may hold a space: HTML tags, and telephone and card numbers."""
    return LONG_NUMBER.sub(_mask_number, TAG.sub(" ", text))


def clean_within_words(text: str) -> str:
    """The other rules. They do the same to a whole text as to each of its stretches between spaces."""
    text = ENTITY.sub(lambda match: html.unescape("&" + match[1]).replace("\n", " "), text)
    text = APOSTROPHE.sub("'", text)
    if not text.isascii():
        text = SURPLUS_MARKS.sub(r"\1", INVISIBLE.sub("", text))
        text = NORMALISABLE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = MARKUP.sub(" ", text)
    return ADDRESS.sub(MASK, text) if "@" in text or "/" in text or "www." in text.lower() else text


def clean(text: str) -> str:
    """The text as the model reads it, and as it may be shown. Case and line breaks stay."""
    return clean_within_words(clean_across_spaces(text))


def _mask_number(match: regex.Match) -> str:
    return match[0] if DATE_OR_AMOUNT.fullmatch(match[0]) else MASK
