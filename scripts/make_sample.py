"""Write data/sample_reviews.csv: synthetic restaurant reviews with planted topics, synonyms and trends."""

import csv
import io
import math
import random
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

SAMPLE = Path(__file__).parent.parent / "data" / "sample_reviews.csv"
N_REVIEWS = 2000
SEED = 7
RATING_NOISE = 0.3
FIRST_DAY, PRICE_RISE, N_DAYS = date(2025, 1, 1), date(2025, 12, 1), 365


@dataclass(frozen=True)
class Topic:
    subjects: str  # the commonest first
    words: dict[int, str]  # by weight, words that mean about the same
    frequency: float
    lean: float  # how much likelier praise is than blame


TOPICS = {
    "food": Topic(
        "food soup risotto steak curry bread salad pasta dessert fish pizza",
        {
            -3: "inedible disgusting rancid revolting",
            -2: "stale soggy greasy burnt",
            -1: "bland tasteless flavourless",
            1: "decent fresh filling hearty",
            2: "delicious tasty flavourful succulent",
            3: "superb exquisite sublime heavenly",
        },
        frequency=6,
        lean=0.3,
    ),
    "staff": Topic(
        "staff waiter waitress host manager server",
        {
            -3: "hostile insulting abusive",
            -2: "rude impolite dismissive surly",
            -1: "distracted careless forgetful",
            1: "polite courteous civil",
            2: "friendly attentive welcoming warm",
            3: "outstanding exceptional wonderful",
        },
        frequency=4,
        lean=0.15,
    ),
    "room": Topic(
        "room terrace interior courtyard lounge",
        {
            -3: "filthy squalid",
            -2: "dirty grimy smelly",
            -1: "noisy loud cramped",
            1: "clean tidy spotless",
            2: "charming cosy elegant",
            3: "stunning gorgeous breathtaking",
        },
        frequency=3,
        lean=0.0,
    ),
    "wait": Topic(
        "wait queue turnaround",
        {-3: "endless interminable", -2: "slow sluggish lengthy", 1: "short brief quick"},
        frequency=2,
        lean=-0.25,
    ),
    "price": Topic(
        "price bill cost",
        {-3: "extortionate outrageous", -2: "steep inflated excessive", 1: "affordable reasonable modest"},
        frequency=2,
        lean=0.1,
    ),
}
PLANTED_GROUPS = {
    weight: [word for topic in TOPICS.values() for word in topic.words.get(weight, "").split()]
    for weight in (-3, -2, -1, 1, 2, 3)
}
# A topic that has gone wrong comes up this many times as often, and leans this much further towards blame.
TROUBLE_FREQUENCY, TROUBLE_LEAN = 2.5, -0.5

_PATTERNS = (
    "the {subject} was {word}",
    "our {subject} seemed {word}",
    "{word} {subject}",
    "we found the {subject} {word}",
    "I thought the {subject} was {word}",
    "everyone called the {subject} {word}",
    "the {subject} here is {word}",
    "the {subject} was really {word}",
    "the {subject} was {word} as usual",
    "that {subject} felt {word} to me",
)
_NEGATED_PATTERNS = (
    "the {subject} was not {word}",
    "the {subject} wasn't {word}",
    "our {subject} was never {word}",
)
_FILLERS = (
    "we came on a {day}",
    "booked a table for {number}",
    "there were {number} of us",
    "stopped by after {outing}",
    "we ordered the {dish} to share",
    "I had the {dish}",
    "the menu changes every {day}",
    "we went before {outing} on {day}",
    "it is {number} minutes from the bus stop",
    "my colleague chose the {dish}",
)
_FILLER_WORDS = {
    "day": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "number": "two three four six eight",
    "outing": "work shopping class football rehearsal",
    "dish": TOPICS["food"].subjects.removeprefix("food "),
}
_BRANCHES = ("Harbourside", "Old Mill", "Station Square", "Hilltop")
_MEALS = {"Brunch": 1, "Lunch": 2, "Dinner": 2}


def _opinion(rng: random.Random, mood: float, troubles: set[str]) -> tuple[str, float]:
    """A clause and its weight. A negated word counts half, the other way."""
    odds = [each.frequency * (TROUBLE_FREQUENCY if name in troubles else 1) for name, each in TOPICS.items()]
    (name,) = rng.choices(list(TOPICS), odds)
    topic = TOPICS[name]
    lean = mood + topic.lean + TROUBLE_LEAN * (name in troubles)
    (weight,) = rng.choices(list(topic.words), [math.exp(lean * each) for each in topic.words])
    negated = abs(weight) < 3 and -weight in topic.words and rng.random() < 0.08
    subjects = topic.subjects.split()
    clause = rng.choice(_NEGATED_PATTERNS if negated else _PATTERNS).format(
        subject=rng.choices(subjects, [3] + [1] * (len(subjects) - 1))[0],
        word=rng.choice(topic.words[-weight if negated else weight].split()),
    )
    return clause, weight / 2 if negated else weight


def _filler(rng: random.Random) -> str:
    return rng.choice(_FILLERS).format_map(
        {slot: rng.choice(words.split()) for slot, words in _FILLER_WORDS.items()}
    )


def _review(rng: random.Random, troubles: set[str]) -> tuple[str, int]:
    mood = rng.gauss(0.05, 0.25)
    opinions = [_opinion(rng, mood, troubles) for _ in range(rng.randint(2, 6))]
    sentences = [opinions[0][0]]
    for (_, before), (clause, weight) in pairwise(opinions):
        if rng.random() < (0.1 if before * weight > 0 else 0.4):
            sentences[-1] += f", {'and' if before * weight > 0 else 'but'} {clause}"
        else:
            sentences.append(clause)
    for _ in range(rng.randint(0, 3)):
        sentences.insert(rng.randint(0, len(sentences)), _filler(rng))
    text = " ".join(f"{each[0].upper()}{each[1:]}{rng.choice('.......!')}" for each in sentences)
    # A word counts for less in a long review.
    score = 3 + sum(weight for _, weight in opinions) / math.sqrt(len(text.split()))
    return text, min(max(round(rng.gauss(score, RATING_NOISE)), 1), 5)


def _row(rng: random.Random, day: date) -> list[object]:
    (meal,) = rng.choices(list(_MEALS), list(_MEALS.values()))
    troubles = {name for name, holds in (("wait", meal == "Brunch"), ("price", day >= PRICE_RISE)) if holds}
    return [*_review(rng, troubles), rng.choice(_BRANCHES), meal, day.isoformat()]


def sample_csv() -> bytes:
    rng = random.Random(SEED)
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["review", "rating", "category", "meal", "date"])
    writer.writerows(_row(rng, FIRST_DAY + timedelta(rng.randrange(N_DAYS))) for _ in range(N_REVIEWS))
    return out.getvalue().encode()


if __name__ == "__main__":
    SAMPLE.write_bytes(sample_csv())
