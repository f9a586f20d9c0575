"""Widen themes by the words that are used like their own."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from reviewclust.arrays import Ints
from reviewclust.insights.sample import Sample
from reviewclust.insights.themes.usage import Usage
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.theme_scores.passages import find_mentions
from reviewclust.model.themes import Theme
from reviewclust.text.stream import words_of

MOST_ADDED = 12
# Verbs and adverbs serve more topics than things and qualities do, so more is asked of them.
LEAST_LIKENESS, LEAST_LIKENESS_OF_OTHERS = 0.3, 0.38
# A word that is nearly as close to a second theme belongs to neither.
LEAST_LEAD = 1.3


def widen(seeds: dict[str, list[str]], model: RatingModel, sample: Sample) -> list[Theme]:
    """The user's themes, without their impacts."""
    themes = [Theme(name, phrases, [], []) for name, phrases in seeds.items()]
    usage = Usage.of(sample)
    tokens, mentioned = find_mentions(model, themes, sample.matches.stream)
    mentions = usage.pieces_holding(tokens, mentioned, len(themes))

    def meaning(phrase: str) -> tuple[str, ...]:
        return tuple(words_of(phrase, model.text))

    words = {meaning(form): word for word in range(len(usage.places)) for form in usage.forms(word)}
    own = [[words[key] for key in map(meaning, theme.phrases) if key in words] for theme in themes]
    pairs = np.array([(theme, word) for theme, each in enumerate(own) for word in each], int).reshape(-1, 2)
    # "Clean" is so much commoner than "dirty" that their theme as a whole is nothing like "stain".
    alike = words_used_alike(usage, mentions, (pairs[:, 0], pairs[:, 1]), loosely=True)
    given = {meaning(phrase) for theme in themes for phrase in theme.phrases}
    widened = []
    for theme, seed_words, more in zip(themes, own, alike, strict=True):
        forms = (form for word in dict.fromkeys(seed_words + more) for form in usage.forms(word))
        added = [form for form in forms if meaning(form) not in given]
        widened.append(replace(theme, phrases=theme.phrases + added, added=added))
    return widened


def words_used_alike(
    usage: Usage, mentions: sparse.csc_array, own: tuple[Ints, Ints], loosely: bool = False
) -> list[list[int]]:
    """By theme, further words, the closest first. `own` pairs themes with the words that they already have.

    A word must be like the theme as a whole; or, `loosely`, like any one of its words.
    """
    words = usage.topical_words
    likeness = usage.vectors @ usage.company(usage.together(mentions), own).T
    for theme, word in zip(*own, strict=True):
        if loosely and usage.is_topical[word]:
            to_word = usage.vectors @ usage.vectors[np.searchsorted(words, word)]
            likeness[:, theme] = np.maximum(likeness[:, theme], to_word)
    # The extra column is a runner-up for a lone theme.
    second, best = np.sort(np.pad(likeness, ((0, 0), (0, 1))), axis=1)[:, -2:].T
    least = np.where((usage.may_name | usage.is_quality)[words], LEAST_LIKENESS, LEAST_LIKENESS_OF_OTHERS)
    fits = (best >= least) & (best >= LEAST_LEAD * second) & ~np.isin(words, own[1])
    themes = likeness.argmax(axis=1)
    # A word that is far commoner than its theme, as "looked" is beside "tent", would take the theme over.
    fits &= usage.may_name[words] | (np.diff(usage.holdings.indptr)[words] <= mentions.sum(axis=0)[themes])
    closest_first = np.argsort(-best, kind="stable")
    closest_first = closest_first[fits[closest_first]]
    themes = themes[closest_first]
    return [words[closest_first[themes == theme]][:MOST_ADDED].tolist() for theme in range(mentions.shape[1])]
