"""Write data/sample_reviews.csv: synthetic restaurant reviews whose ratings follow planted word groups."""

import csv
import io
import math
import random
from itertools import pairwise
from pathlib import Path

SAMPLE = Path(__file__).parent.parent / "data" / "sample_reviews.csv"
N_REVIEWS = 2000
SEED = 7
RATING_NOISE = 0.3

# By weight: the words for food, for the staff and for the room.
_WORDS = {
    -3: (
        "inedible disgusting rancid revolting rotten vile",
        "hostile insulting abusive appalling",
        "filthy atrocious squalid horrible",
    ),
    -2: (
        "stale soggy greasy burnt tasteless rubbery",
        "rude careless dismissive sloppy",
        "dirty smelly grimy unpleasant",
    ),
    -1: (
        "bland lukewarm dry salty pricey forgettable",
        "slow distracted hurried distant",
        "noisy cramped dated draughty",
    ),
    1: (
        "decent fresh filling solid affordable hearty",
        "polite prompt courteous capable",
        "clean tidy comfortable airy",
    ),
    2: (
        "delicious tasty flavourful tender fragrant succulent",
        "friendly attentive welcoming thoughtful",
        "charming cosy lovely elegant",
    ),
    3: (
        "superb exquisite sublime phenomenal heavenly flawless",
        "outstanding exceptional wonderful impeccable",
        "stunning magical gorgeous breathtaking",
    ),
}
PLANTED_GROUPS = {weight: " ".join(words).split() for weight, words in _WORDS.items()}

_FOOD, _STAFF, _ROOM = range(3)
_SUBJECTS = (
    "soup,risotto,steak,curry,bread,salad,pasta,dessert,fish,pizza,lamb,pie,starter,roast,stew,omelette",
    "waiter,waitress,service,host,manager,bartender,team,server",
    "room,terrace,bar,place,garden,interior,courtyard,lounge",
)
_PATTERNS = (
    "the {subject} was {word}",
    "our {subject} seemed {word}",
    "{word} {subject}",
    "we found the {subject} {word}",
    "I thought the {subject} was {word}",
    "everyone called the {subject} {word}",
    "the {subject} here is {word}",
    "{word} is the word for the {subject}",
    "expect {word} {subject}",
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
    "dish": _SUBJECTS[_FOOD].replace(",", " "),
}
_BRANCHES = ("Harbourside", "Old Mill", "Station Square", "Hilltop")


def _opinion(rng: random.Random, mood: float) -> tuple[str, float]:
    """A clause and its weight. A negated word counts half, the other way."""
    topic = rng.choices((_FOOD, _STAFF, _ROOM), (3, 2, 2))[0]
    (weight,) = rng.choices(list(_WORDS), [math.exp(mood * each) for each in _WORDS])
    negated = abs(weight) < 3 and rng.random() < 0.08
    clause = rng.choice(_NEGATED_PATTERNS if negated else _PATTERNS).format(
        subject=rng.choice(_SUBJECTS[topic].split(",")),
        word=rng.choice(_WORDS[-weight if negated else weight][topic].split()),
    )
    return clause, weight / 2 if negated else weight


def _filler(rng: random.Random) -> str:
    return rng.choice(_FILLERS).format_map(
        {slot: rng.choice(words.split()) for slot, words in _FILLER_WORDS.items()}
    )


def _review(rng: random.Random) -> tuple[str, int]:
    mood = rng.gauss(0.05, 0.25)
    opinions = [_opinion(rng, mood) for _ in range(rng.randint(2, 6))]
    sentences = [opinions[0][0]]
    for (_, before), (clause, weight) in pairwise(opinions):
        if rng.random() < 0.35:
            sentences[-1] += f", {'and' if before * weight > 0 else 'but'} {clause}"
        else:
            sentences.append(clause)
    for _ in range(rng.randint(0, 3)):
        sentences.insert(rng.randint(0, len(sentences)), _filler(rng))
    text = " ".join(f"{each[0].upper()}{each[1:]}{rng.choice('.......!')}" for each in sentences)
    # A word counts for less in a long review.
    score = 3 + sum(weight for _, weight in opinions) / math.sqrt(len(text.split()))
    return text, min(max(round(rng.gauss(score, RATING_NOISE)), 1), 5)


def sample_csv() -> bytes:
    rng = random.Random(SEED)
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["review", "rating", "category"])
    writer.writerows([*_review(rng), rng.choice(_BRANCHES)] for _ in range(N_REVIEWS))
    return out.getvalue().encode()


if __name__ == "__main__":
    SAMPLE.write_bytes(sample_csv())
