"""What a token is, in any script. Saved models depend on these rules: changing them changes the format."""

import html
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc
import regex

PUNCTUATION = frozenset(["!", "?", ".", "...", ",", ":", "(", ")", '"'])

# A tag has no attributes or at least one with a value, so "<cheap but good>" stays text.
_TAG = r"(?:<|&lt;)/?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>]*?=[^<>]*?)?\s*/?(?:>|&gt;)"
_ENTITY = regex.compile(r"&(?:amp;)*(#?[0-9A-Za-z]{1,30};)")
_APOSTROPHE = regex.compile("[’‘ʼ`´′＇]")
# Joiners, direction marks, emoji styles, skin tones and Arabic stretching do not change a word.
_INVISIBLE = regex.compile(r"[[\p{Cf}\p{Variation_Selector}\p{Emoji_Modifier}\u0640™®]--\u200b]", regex.V1)

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_VOWEL_BEFORE, _VOWEL_AFTER = "[เ-ไເ-ໄ]", "[ะาະາ]"
_SYLLABLE = (
    rf"{_VOWEL_BEFORE}?[[{_UNSPACED}&&[\p{{L}}\p{{N}}]]--{_VOWEL_BEFORE}--{_VOWEL_AFTER}]"
    rf"\p{{M}}{{0,8}}{_VOWEL_AFTER}{{0,2}}"
)
_LETTER = rf"[a-z[[\p{{L}}\p{{N}}]--{_UNSPACED}]]"
_LETTER_OR_MARK = rf"[a-z[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]]"
_ELISION = r"(?i:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|da|de|ne|que|su)ll|un|quest)'(?=\p{L})"
TOKEN = regex.compile(
    "|".join(
        [
            r"\n",
            r"[a-zA-Z]{1,64}+(?=[\n ,.!?)-])",  # a shortcut for the commonest case of the rule for words
            r"\d{1,9}(?:[.,/⁄]\d{1,9}){1,3}",
            rf"(?=\w{{1,6}}'){_ELISION}",
            rf"{_LETTER}{_LETTER_OR_MARK}{{0,63}}(?:'{_LETTER}{_LETTER_OR_MARK}{{0,15}}){{0,2}}",
            r"!+|\?+|\.+|[,;:()\"“”„«»。、।،؛؟]",
            _SYLLABLE,
            r"\p{Regional_Indicator}{2}|[\p{So}--\ufffd]",
        ]
    ),
    regex.V1,
)
_SAME_MARK = dict(zip(";“”„«»。、।،؛؟", ',""""".,.,,?', strict=True))
_IS_SYLLABLE = regex.compile(_UNSPACED, regex.V1)


def strip_tags(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, _TAG, " ")


def clean(text: str) -> str:
    """Give each character its plain spelling. Case stays, so that the result can be shown."""
    if text.isascii() and "&" not in text and "`" not in text:
        return text
    text = _ENTITY.sub(lambda match: html.unescape("&" + match[1]).replace("\n", " "), text)
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", _APOSTROPHE.sub("'", text)))


def fold(token: str) -> str:
    """The one spelling shared by a token's variants in case and length."""
    if token[0] in "!?.":
        return "..." if token.startswith("..") else token[0]
    if token.isascii() and token != ";":
        return token.lower()
    return _SAME_MARK.get(token) or unicodedata.normalize("NFC", token.casefold().replace("i\u0307", "i"))


def is_unspaced(token: str) -> bool:
    """Whether the token is of a script that writes no spaces, where a token is about a syllable."""
    return token >= "\u0e00" and _IS_SYLLABLE.match(token) is not None


def tokenise(text: str) -> list[str]:
    return [fold(token) for token in TOKEN.findall(clean(text)) if token != "\n"]
