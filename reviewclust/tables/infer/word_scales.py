"""Scales whose steps are words."""

from collections.abc import Iterator, Mapping, Set

# A scale maps each word to its number.
Words = dict[str, float]

OPPOSITES = [
    ("dissatisfied|unsatisfied", "satisfied"),
    ("disagree", "agree"),
    ("unlikely", "likely"),
    ("unhappy", "happy"),
    ("negative", "positive"),
    ("poor|bad", "good"),
    ("difficult|hard", "easy"),
]
STRONG, MILD = "very|strongly|highly|extremely|completely|totally", "somewhat|slightly|fairly|quite|tend to"
MIDDLE = "neutral|undecided|neither|average|fair|ok|okay|acceptable"
# Surveys pick their own steps from these, so those that occur are numbered from 1.
OPEN_SCALES = [
    "terrible|awful|horrible, very poor|very bad, poor|bad, below average|needs improvement, fair, "
    "average|ok|okay|neutral|satisfactory|acceptable, above average, good, very good, great, excellent, "
    "outstanding|amazing|exceptional",
    *(
        f"not at all {word}|not {word} at all, not {word}|not very {word}|not so {word}, slightly {word}, "
        f"somewhat {word}, moderately {word}, {word}, very {word}, extremely {word}|completely {word}"
        for word in ("likely", "satisfied", "helpful", "useful")
    ),
    "never, rarely|seldom, sometimes|occasionally, often|usually, always",
]
# The steps of the numbered scales whose ends are often written as words.
LABELLED_STEPS = (range(1, 6), range(1, 8), range(1, 11), range(11), range(1, 5))


def word_key(cell: str) -> str:
    return " ".join(cell.casefold().replace("\ufe0f", "").replace("_", " ").split()).rstrip(".")


def _numbered(steps: str, first: int = 1) -> Words:
    """Commas part the steps, worst first, and bars part the spellings of a step."""
    return {word: float(n) for n, step in enumerate(steps.split(", "), first) for word in step.split("|")}


def _between(bad: str, good: str) -> Iterator[Words]:
    """The scales of five and of seven steps from a word to its opposite."""

    def graded(grades: str, words: str) -> str:
        return "|".join(f"{grade} {word}" for grade in grades.split("|") for word in words.split("|"))

    pairs = [pair for word in bad.split("|") for pair in ((word, good), (good, word))]
    middle = "|".join([MIDDLE, *(f"neither {a} {joint} {b}" for a, b in pairs for joint in ("nor", "or"))])
    worst, best, rather_bad, rather_good = (graded(g, w) for g in (STRONG, MILD) for w in (bad, good))
    yield _numbered(f"{worst}, {bad}|{rather_bad}, {middle}, {good}|{rather_good}, {best}")
    yield _numbered(f"{worst}, {bad}, {rather_bad}, {middle}, {rather_good}, {good}, {best}")


# Of scales that fit equally, the earlier is taken.
SCALES = [
    _numbered(
        "no|n|false|non|nein|não|nee|нет|否|👎|dislike|thumbs down|not recommended|rotten, "
        "yes|y|true|oui|ja|sí|si|sim|да|是|👍|like|thumbs up|recommended|fresh",
        first=0,
    ),
    _numbered(
        "negative|neg|négatif|negativ|negativo|差评, neutral|mixed|neutre|neutro|中评, "
        "positive|pos|positif|positiv|positivo|好评",
        first=-1,
    ),
    _numbered("terrible, poor, average, very good, excellent"),
    _numbered("terrible, poor, average, good, excellent"),
    _numbered("bad, good", first=0),
    _numbered("poor, fair, good, very good, excellent"),
    _numbered("bad, neutral|ok|okay|average, good"),
    _numbered("detractor|detractors, passive|passives|neutral, promoter|promoters"),
    _numbered("hated it, disliked it|didn't like it, it's ok|it was ok, liked it, loved it"),
    _numbered("did not like it, it was ok, liked it, really liked it, it was amazing"),
    *(scale for pair in OPPOSITES for scale in _between(*pair)),
]
OPEN_STEPS = [_numbered(steps) for steps in OPEN_SCALES]
# Each word, with the first scale that has it.
KNOWN_WORDS = {word: scale for scale in reversed(SCALES + OPEN_STEPS) for word in scale}


def best_scale(rows: Mapping[str, int]) -> Words:
    """The scale that reads most rows and keeps most of their words apart. `rows` counts them by word."""
    scales = list(SCALES)
    for steps in OPEN_STEPS:
        used = sorted({steps[word] for word in rows if word in steps})
        scales.append({word: used.index(steps[word]) + 1.0 for word in rows if word in steps})

    def merit(scale: Words) -> tuple[int, int]:
        found = [word for word in rows if word in scale]
        return sum(rows[word] for word in found), len({scale[word] for word in found})

    scale = max(scales, key=merit)
    # One spelling of each step that does not occur, so that the whole scale can be shown and saved.
    found = {word: number for word, number in scale.items() if word in rows}
    absent = {number: word for word, number in reversed(scale.items()) if number not in found.values()}
    return dict(sorted((found | {word: n for n, word in absent.items()}).items(), key=lambda item: item[1]))


def _leaning(word: str) -> float:
    """Below 0 for a bad word, above 0 for a good one."""
    scale = KNOWN_WORDS[word]
    return scale[word] - (min(scale.values()) + max(scale.values())) / 2


def labelled_steps(words: Set[str], numbers: Set[float]) -> Words:
    """The steps that words stand for among numbers, as in Poor, 2, 3, 4, Excellent. Empty if unclear."""
    for steps in LABELLED_STEPS:
        missing, middle = [step for step in steps if step not in numbers], (steps[0] + steps[-1]) / 2
        if numbers <= set(steps) and len(missing) == len(words):
            found = dict(zip(sorted(words, key=_leaning), map(float, missing), strict=True))
            ends = (steps[0], steps[-1])
            if all(
                step == middle or (step in ends and (step - middle) * _leaning(word) > 0)
                for word, step in found.items()
            ):
                return found
    return {}
