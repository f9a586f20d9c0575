"""The number that one rating cell means."""

import re
import unicodedata
from typing import NamedTuple


class Rating(NamedTuple):
    value: float
    out_of: float | None = None
    # The family of words that it was spelt in, if any.
    family: str = ""


# Levels run from worst to best, beginning at the given number.
FAMILIES = {
    "no = 0, yes = 1": (
        0,
        "no|n|false|non|nein|não|nee|нет|否|👎|dislike|thumbs down|not recommended|rotten",
        "yes|y|true|oui|ja|sí|si|sim|да|是|👍|like|thumbs up|recommended|fresh",
    ),
    "negative = -1, neutral = 0, positive = 1": (
        -1,
        "negative|neg|négatif|negativ|negativo|差评",
        "neutral|mixed|neutre|neutro|中评",
        "positive|pos|positif|positiv|positivo|好评",
    ),
    "very dissatisfied = 1 to very satisfied = 5": (
        1,
        "very dissatisfied|extremely dissatisfied|very unsatisfied",
        "dissatisfied|somewhat dissatisfied|unsatisfied",
        "neutral|neither satisfied nor dissatisfied",
        "satisfied|somewhat satisfied",
        "very satisfied|extremely satisfied",
    ),
    "terrible = 1, poor, average, very good, excellent = 5": (
        1,
        "terrible",
        "poor",
        "average",
        "very good",
        "excellent",
    ),
    "terrible = 1, poor, average, good, excellent = 5": (
        1,
        "terrible",
        "poor",
        "average",
        "good",
        "excellent",
    ),
    "bad = 0, good = 1": (0, "bad", "good"),
    "poor = 1, fair, good, very good, excellent = 5": (1, "poor", "fair", "good", "very good", "excellent"),
}
LEVELS = {
    family: {
        word: float(level) for level, group in enumerate(groups, start) for word in str(group).split("|")
    }
    for family, (start, *groups) in FAMILIES.items()
    if isinstance(start, int)
}
NUMBER_WORDS = {word: str(n) for n, word in enumerate(["one", "two", "three", "four", "five"], 1)}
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


def is_missing(cell: str) -> bool:
    return bool(MISSING.fullmatch(cell.strip()))


def parse_rating(cell: str, family: str | None = None) -> Rating | None:
    """None if the cell is no rating. A word in several families takes the given one, or else the first."""
    if len(cell) > 60:
        return None
    cell = " ".join(cell.replace("\ufe0f", "").replace("−", "-").lower().split()).removeprefix("'")
    if cell and (glyphs := GLYPHS.fullmatch(cell.replace(" ", ""))):
        full, half, hollow = map(len, glyphs.groups())
        return Rating(full + half / 2, full + half + hollow if hollow else None)
    cell = unicodedata.normalize("NFKC", re.sub(" ?½", ".5", cell))
    for name in [family] if family else LEVELS:
        if (level := LEVELS[name].get(cell.replace("_", " ").rstrip("."))) is not None:
            return Rating(level, None, name)
    cell = re.sub(r"^[a-z]+", lambda word: NUMBER_WORDS.get(word[0], word[0]), cell)
    for form in FORMS:
        if match := form.fullmatch(cell):
            parts = {key: text.replace(",", ".") for key, text in match.groupdict().items() if text}
            value, out_of = float(parts["value"]), 100.0 if "percent" in parts else None
            if "out_of" in parts:
                out_of = float(parts["out_of"])
            return Rating(value, out_of) if out_of is None or (out_of > 0 and 0 <= value <= out_of) else None
    return None


def is_value(cell: str) -> bool:
    """Whether a cell holds a number, date or rating, as opposed to a name or prose."""
    return bool(re.fullmatch(r"\s*\d[\d\s/.:+TZ-]{5,40}", cell) or parse_rating(cell))
