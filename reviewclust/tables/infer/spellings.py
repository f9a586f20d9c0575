"""The number that one rating cell means."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from reviewclust.tables.infer.word_scales import KNOWN_WORDS, word_key


class Rating(NamedTuple):
    value: float
    out_of: float | None = None


LONGEST_RATING = 100
NUMBER_NAMES = "zero one two three four five six seven eight nine ten"
NUMBER_WORDS = {word: str(n) for n, word in enumerate(NUMBER_NAMES.split())}
NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,3})?"
UNIT = (
    r"(?:stars?|étoiles?|sterne?n?|estrell?as?|stell[ae]|ster(?:ren)?|points?|pts|bubbles|звезд[аы]?|"
    r"[颗顆]?星|分|点|점|[★⭐*])"
)
FORMS = [
    re.compile(form)
    for form in (
        rf"(?:(?:rated|rating|score|note|[★⭐星]) ?:? ?)?(?P<value>{NUMBER}) ?{UNIT}?"
        rf"(?: ?(?:/|out of|of|sur|von|de|su|van|av|z|из) ?(?P<out_of>{NUMBER}) ?{UNIT}?)?(?: rating)?\.?",
        rf"(?P<value>{NUMBER}) ?(?P<percent>%)",
        rf"(?P<out_of>\d+)つ星のうち ?(?P<value>{NUMBER})",
        r"(?P<value>-?\d\d?)(?: [-–] | ?[=:(] ?)[^\W\d][^\d]*",  # 5 - Excellent
        r"[^\W\d][^\d]* \((?P<value>-?\d\d?)\)",  # Excellent (5)
    )
]
GLYPHS = re.compile(r"([★⭐🌟*]*)([½⯨⯪]?)([☆✩]*)")
MISSING = re.compile(
    r"[-–—?.]*|n/?a|nan|null|none|nil|<na>|nat|#n/a|\\n|unrated|not rated|no rating", re.IGNORECASE
)
NO_ANSWER = re.compile(
    r"(?:-?\d+\W+)?(?:(?:un)?offered|unanswered|skipped|unknown|unsure|refused|declined"
    r"|missing|blank|pending|n[/.]a\.?"
    r"|no (?:answer|opinion|response|reply|score|comment|data)|not (?:applicable|answered|available"
    r"|given|provided|sure)"
    r"|(?:i )?(?:don['’]?t|do not) know|(?:can['’]?t|cannot|prefer not to) (?:say|answer)|does not apply"
    r"|k\. ?a|keine angabe|weiß nicht|nsp|ne sais pas|sans avis|ns/nc|#[\w/]+[!?])\)?",
)
PLAIN_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]*)?")
NUMBER_IN_TEXT = re.compile(r"((?:^-)?\d+(?:[.,]\d+)?)")


def is_missing(cell: str) -> bool:
    return bool(MISSING.fullmatch(cell.strip()))


def means_no_answer(cell: str) -> bool:
    """Wider than `is_missing`, whose spellings could not be a column's name."""
    if len(cell) > LONGEST_RATING or PLAIN_NUMBER.fullmatch(cell):
        return cell.isspace()
    # "Don't know / no answer" is two of them.
    return is_missing(cell) or all(
        map(NO_ANSWER.fullmatch, re.split(r" ?/ |(?<=\w\w)/(?=\D{3})", word_key(cell)))
    )


def _normal(cell: str) -> str:
    cell = " ".join(cell.replace("\ufe0f", "").replace("−", "-").lower().split()).removeprefix("'")
    return unicodedata.normalize("NFKC", re.sub(" ?½", ".5", cell))


def _in_digits(word: re.Match[str]) -> str:
    return NUMBER_WORDS.get(word[0], word[0])


def parse_number(cell: str) -> Rating | None:
    """None unless the cell spells a number, alone or with a unit, a total or a label."""
    if PLAIN_NUMBER.fullmatch(cell):
        return Rating(float(cell))
    if len(cell) > LONGEST_RATING or not (bare := re.sub(r"[\s\ufe0f]", "", cell)):
        return None
    if glyphs := GLYPHS.fullmatch(bare):
        full, half, hollow = map(len, glyphs.groups())
        return Rating(full + half / 2, full + half + hollow if hollow else None)
    cell = re.sub(r"^[a-z]+", _in_digits, _normal(cell))
    for form in FORMS:
        if match := form.fullmatch(cell):
            parts = {key: text.replace(",", ".") for key, text in match.groupdict().items() if text}
            value, out_of = float(parts["value"]), 100.0 if "percent" in parts else None
            if "out_of" in parts:
                out_of = float(parts["out_of"])
            is_sound = math.isfinite(value) if out_of is None else out_of > 0 and 0 <= value <= out_of
            return Rating(value, out_of) if is_sound else None
    return None


def _in_sentences(rows: Mapping[str, int], plain: Mapping[str, Rating]) -> dict[str, Rating]:
    """Ratings among words: the number that varies down the column, out of the one that does not."""
    by_count: defaultdict[int, dict[str, list[float]]] = defaultdict(dict)
    for cell in rows:
        if len(cell) <= LONGEST_RATING and re.search(r"[^\W\d_]", cell):
            text = _normal(cell)
            text = re.sub(r"[a-z]+", _in_digits, text) if re.search(r"\d|star|out of", text) else text
            if numbers := [float(number.replace(",", ".")) for number in NUMBER_IN_TEXT.findall(text)]:
                by_count[len(numbers)][cell] = numbers
    cells = max(by_count.values(), key=lambda cells: sum(map(rows.__getitem__, cells)), default={})
    places = [set(place) for place in zip(*cells.values(), strict=True)]
    varying = [n for n, place in enumerate(places) if len(place) > 1 or len(places) == 1]
    if len(varying) != 1 or sum(map(rows.__getitem__, cells)) < 2:
        return {}
    values = places.pop(varying[0])
    # Each value has one wording, and is not also written plainly. This keeps out dates such as 05-Apr.
    is_labelled = all(word_key(re.sub(r"[\W\d]", " ", cell)) in KNOWN_WORDS for cell in cells)
    is_repeated = len(set(map(_normal, cells))) > len(values) or values & {r.value for r in plain.values()}
    if is_repeated and not is_labelled:
        return {}
    out_of = max((total for (total,) in places if total >= max(values)), default=None)
    return {cell: Rating(numbers[varying[0]], out_of) for cell, numbers in cells.items()}


def numbers_in(rows: Mapping[str, int]) -> dict[str, Rating]:
    """The cells of a column that hold a number. `rows` counts the rows that hold each cell."""
    plain = {cell: rating for cell in rows if (rating := parse_number(cell))}
    return plain | _in_sentences({cell: n for cell, n in rows.items() if cell not in plain}, plain)


def parse_rating(cell: str) -> Rating | None:
    """A number, or a word of a known scale with its number on the first such scale."""
    if len(cell) <= LONGEST_RATING and (word := word_key(cell)) in KNOWN_WORDS:
        return Rating(KNOWN_WORDS[word][word])
    return parse_number(cell)


def is_value(cell: str) -> bool:
    """Whether a cell holds a number, date or rating, as opposed to a name or prose."""
    if PLAIN_NUMBER.fullmatch(cell):
        return True
    return bool(re.fullmatch(r"\s*\d[\d\s/.:+TZ-]{5,40}", cell) or parse_rating(cell))
