"""What a token is, in any script. Saved models depend on these rules: the changelog lists every change."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import regex

from reviewclust.arrow import JOINT

PUNCTUATION = frozenset(["!", "?", ".", "...", ",", ":", "(", ")", '"'])
LONGEST_TOKEN = 64  # of letters and digits

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_VOWEL_BEFORE, _VOWEL_AFTER = "[เ-ไເ-ໄ]", "[ะาະາ]"
_SYLLABLE = (
    rf"{_VOWEL_BEFORE}?[[{_UNSPACED}&&[\p{{L}}\p{{N}}]]--{_VOWEL_BEFORE}--{_VOWEL_AFTER}]"
    rf"\p{{M}}{{0,8}}{_VOWEL_AFTER}{{0,2}}"
)
_KOREAN_LETTER = "[ㄱ-ㅣ]"  # on its own it is a laugh or a tear, and no part of the word before it
_LETTER = rf"[a-z[[\p{{L}}\p{{N}}]--{_UNSPACED}--{_KOREAN_LETTER}]]"
_LETTER_OR_MARK = rf"[a-z[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}--{_KOREAN_LETTER}]]"
_ELISION = r"(?i:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|da|de|ne|que|su)ll|un|quest)'(?=\p{L})"
# "pros:(1)" and "size:D" are no smileys.
_SMILEY = rf"(?:[:;=]-?\)+|[:=]['-]?\(+|(?<![\p{{L}}\p{{N}}])(?::-?[DPp/]|<3))(?!{_LETTER}|/)"
_TOKEN = "|".join(
    [
        rf"[a-zA-Z]{{1,{LONGEST_TOKEN}}}+(?=[\n ,.!?)-])",  # a shortcut for the commonest case of a word
        r"\d{1,9}(?:[.,/⁄]\d{1,9}){1,3}",
        rf"(?=\w{{1,6}}'){_ELISION}",
        rf"{_LETTER}{_LETTER_OR_MARK}{{0,{LONGEST_TOKEN - 1}}}(?:'{_LETTER}{_LETTER_OR_MARK}{{0,15}}){{0,2}}",
        _SMILEY,
        r"!+|\?+|\.+|,+|[;:()\"“”„«»。、।،؛؟]",
        _SYLLABLE,
        "[ㄱ-ㅎ]{1,64}|[ㅏ-ㅣ]{1,64}",
        rf"\p{{Regional_Indicator}}{{2}}|[\p{{So}}{JOINT}--\ufffd]",
    ]
)
SAME_MARK = dict(zip(";“”„«»。、।،؛؟", ',""""".,.,,?', strict=True))
IS_SYLLABLE = regex.compile(_UNSPACED, regex.V1)
# Letters that keyboards and capitals confuse, and the vowel marks that Arabic and Hebrew mostly leave out.
SAME_LETTER = str.maketrans("ıیک", "iيك") | dict.fromkeys(
    [*range(0x064B, 0x0653), 0x0670, *range(0x0591, 0x05BE), 0x05C1, 0x05C2]
)
_ACCENTS = dict.fromkeys(range(0x300, 0x370))


@cache
def token_pattern(or_else: str = "") -> regex.Pattern:
    """`or_else` is something more to find. Compiling is slow, and waits until it is needed."""
    return regex.compile(f"{or_else}|{_TOKEN}" if or_else else _TOKEN, regex.V1)


def spell(token: str) -> str:
    """The token as a term shows it: in lower case, with one form for each mark and smiley."""
    first = token[0]
    if first in "!?.,":
        return "..." if token.startswith("..") else first
    if first in ":;=" and len(token) > 1:
        return (";" if first == ";" else ":") + token[-1].upper()
    if "ㄱ" <= first <= "ㅣ":
        return token[:2]
    return SAME_MARK.get(token) or token.lower().replace("i\u0307", "i")


def fold(spelling: str) -> str:
    """The one word behind spellings that differ only as "Straße" and "STRASSE" do."""
    if spelling.isascii():
        return spelling
    return unicodedata.normalize("NFC", spelling.casefold().translate(SAME_LETTER))


def without_accents(word: str) -> str:
    """People often leave them out. The result is decomposed (NFD), which also splits Korean syllables."""
    return word if word.isascii() else unicodedata.normalize("NFD", word).translate(_ACCENTS)


def is_unspaced(word: str) -> bool:
    """Whether the word is of a script that writes no spaces, where a token is about a syllable."""
    return word >= "\u0e00" and IS_SYLLABLE.match(word, concurrent=False) is not None


def joined(words: Sequence[str]) -> str:
    """Tokens or words as people write them in a row."""
    text = words[0]
    for word in words[1:]:
        is_close = text.endswith("'") or (is_unspaced(text[-1]) and is_unspaced(word))
        text += word if is_close else f" {word}"
    return text
