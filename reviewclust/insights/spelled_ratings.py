"""Find terms such as "five stars" and "8/10" that give the rating away, and so teach nothing."""

import re

import numpy as np

from reviewclust.optim.data.rows import Moments
from reviewclust.text.languages import cues_of
from reviewclust.text.tokens import fold
from reviewclust.text.vocabulary import Vocabulary

_STAR_SIGNS = ("★", "⭐")
_FRACTION = re.compile(r"(\d+(?:[.,]\d)?)(?:/(5|10|20|100))?")
# As a share of the scale: how far from the number its reviews' mean rating may lie.
TOLERANCE = 0.15
LEAST_DEVIATIONS = 2


def find_rating_spellers(vocabulary: Vocabulary, presence: Moments, scale: tuple[float, float]) -> list[int]:
    """Terms that read as a rating, and whose reviews have it. A dress in 8/10 or a four-star hotel does not.

    `presence` holds the moments of the rows with each term as 0 or 1.
    """
    overall, span = presence.y / presence.weight, scale[1] - scale[0]
    deviation = np.sqrt(max(presence.yy / presence.weight - overall**2, 0))
    found = []
    for term, number in _spelled_numbers(vocabulary, scale[1]).items():
        reviews = presence.x[term]
        mean = presence.xy[term] / reviews if reviews else overall
        # Reviews at large are near some number too, so these must stand apart from them, on its side.
        shift = (mean - overall) * np.sign(number - overall)
        stands_apart = (
            shift >= abs(number - overall) / 2 and shift * np.sqrt(reviews) > LEAST_DEVIATIONS * deviation
        )
        if abs(mean - number) <= TOLERANCE * span and stands_apart:
            found.append(term)
    return found


def _spelled_numbers(vocabulary: Vocabulary, top: float) -> dict[int, float]:
    """By term, the rating that it seems to spell, on a scale that ends at `top`."""
    # Stars are out of five, unless the scale itself has about ten.
    stars = top if 5 <= top <= 10 else 5
    cues, spellings = cues_of(), list(map(fold, vocabulary.spellings))
    spelled = {form: number for number, forms in enumerate(cues.numbers) for form in forms}
    star_words = {*cues.stars, *_STAR_SIGNS}
    numbers, is_fraction = np.full((2, len(vocabulary.words)), np.nan)
    for word, spelling in enumerate(spellings):
        if found := _FRACTION.fullmatch(spelling):
            numbers[word] = float(found[1].replace(",", ".")) / float(found[2] or stars)
            is_fraction[word] = bool(found[2])
        elif spelling in spelled:
            numbers[word] = spelled[spelling] / stars
    is_star = np.array([*(spelling in star_words for spelling in spellings), False])
    complete = np.where(vocabulary.is_pair, is_star[vocabulary.second], is_fraction[vocabulary.first] == 1)
    terms = np.flatnonzero(complete & ~np.isnan(numbers[vocabulary.first]))
    return dict(zip(terms.tolist(), (top * numbers[vocabulary.first[terms]]).tolist(), strict=True))
