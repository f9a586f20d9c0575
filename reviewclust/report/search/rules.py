"""The rules by which a model reads text, as data. `assets/reader.js` applies them."""

from dataclasses import asdict
from typing import Any

from reviewclust.arrow import JOINT
from reviewclust.model import readability
from reviewclust.model.rating_model import RatingModel
from reviewclust.report.search.patterns import from_arrow, to_javascript
from reviewclust.text import cleaning, roles, stream, tokens

_PATTERNS = {
    "tag": cleaning.TAG,
    "number": cleaning.NUMBER,
    "looseAddress": cleaning.LOOSE_ADDRESS,
    "entity": cleaning.ENTITY,
    "apostrophe": cleaning.APOSTROPHE,
    "invisible": cleaning.INVISIBLE,
    "surplusMarks": cleaning.SURPLUS_MARKS,
    "normalisable": cleaning.NORMALISABLE,
    "markup": cleaning.MARKUP,
    "address": cleaning.ADDRESS,
    "token": tokens.token_pattern(),
    "syllable": tokens.IS_SYLLABLE,
}


def reading_rules(model: RatingModel) -> dict[str, Any]:
    settings, notices = asdict(model.text), model.text.notices
    del settings["exclude"]  # `Lexicon` has them, as words
    return {
        **settings,
        "patterns": {name: to_javascript(each.pattern) for name, each in _PATTERNS.items()},
        "notices": [
            [from_arrow(screen), [(from_arrow(pattern), kept.replace("\\", "$")) for pattern, kept in steps]]
            for screen, steps in zip(notices.screens, notices.steps, strict=True)
        ],
        "joint": JOINT,
        "mask": cleaning.MASK,
        "sameMarks": tokens.SAME_MARK | {JOINT: cleaning.MASK},
        "sameLetters": {chr(old): "" if new is None else chr(new) for old, new in tokens.SAME_LETTER.items()},
        "marks": sorted(tokens.PUNCTUATION),
        "longestWord": roles.LONGEST_WORD,
        "negationScope": stream.NEGATION_SCOPE,
        "negationPrefix": stream.NEGATION_PREFIX,
        "readability": {
            "shares": model.readability.known_shares.clip(max=readability.SUREST_SHARE).tolist(),
            "leastPart": readability.LEAST_PART,
            "leastDeviations": readability.LEAST_DEVIATIONS,
            "foreign": " ".join(model.readability.foreign_words),
            "shared": " ".join(model.readability.shared_words),
            "votes": {
                "foreign": readability.FOREIGN_VOTE,
                "shared": readability.SHARED_VOTE,
                "known": readability.KNOWN_VOTE,
                "unknown": model.readability.unknown_votes.tolist(),
                "least": readability.LEAST_VOTES,
            },
        },
    }
