"""Name a theme by its commonest things."""

from collections.abc import Collection

import numpy as np

from reviewclust.insights.themes.usage import Usage
from reviewclust.text.tokens import is_unspaced

# A second word joins the name if it is this common beside the first.
LEAST_SHARE_OF_FIRST = 0.6
# A word goes by a compound, such as "front desk", that has this share of its uses.
LEAST_IN_COMPOUND = 0.6


def name_theme(usage: Usage, words: list[int], taken: Collection[str]) -> str:
    """`words` are the theme's alone, the commonest first, so a name made of nothing else is unique."""
    things = [word for word in words if usage.is_thing[word]] or words
    # A word such as "installing" is seldom a thing, but may be what most reviews call the theme.
    far_commoner = usage.may_name & (LEAST_SHARE_OF_FIRST * usage.reviews > usage.reviews[things[0]])
    first, *others = [word for word in words if far_commoner[word]] + things
    leading = [first] + [
        word
        for word in others[:1]
        if usage.reviews[word] >= LEAST_SHARE_OF_FIRST * usage.reviews[first]
        and not _overlap(usage.forms(first)[0], usage.forms(word)[0])
    ]
    name = " & ".join(dict.fromkeys(_compound(usage, word) for word in leading))
    return name if name not in taken else " & ".join(usage.forms(word)[0] for word in leading)


def _overlap(one: str, other: str) -> bool:
    return one in other or other in one


def _compound(usage: Usage, word: int) -> str:
    common, spelling = usage.common, usage.forms(word)[0]
    places = np.flatnonzero(common.words == usage.places[word])
    for step in (-1, 1):
        beside = np.bincount(common.words.take(places + step, mode="clip"))
        other = int(beside.argmax())
        if beside[other] >= LEAST_IN_COMPOUND * len(places) and other in usage.places:
            parts = [spelling, common.forms[other][0]][::step]
            return ("" if all(map(is_unspaced, parts)) else " ").join(parts)
    return spelling
