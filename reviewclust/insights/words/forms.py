"""Tell forms of one word from words that merely look alike, by the endings that the user's texts swap."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

SHORTEST_STEM, LONGEST_ENDING = 3, 5
# By the length of a shared stem, how many stems must take both endings. "thin" and "thing" share too little
# for so odd a swap; "disappointed" and "disappointment" share so much that any will do.
LEAST_SWAPS = {3: 20, 4: 10, 5: 5, 6: 3}
COMMON_SWAP = 1 / 3  # of the commonest, which as a rule is the plural
SURE_STEM = max(LEAST_SWAPS)
WORDS_FOR_ENDINGS = 3000  # rarer ones are often misspelt

_ACCENT, _REPEAT = re.compile("[\u0300-\u036f]"), re.compile(r"(?<=..)(\D)\1+")


def first_forms(spellings: Sequence[str], language: Sequence[str]) -> list[int]:
    """For each spelling, the place of the first that is a form of the same word; its own, if none is earlier.

    `language` is the texts' spellings, the commonest first. The endings are learned from it.
    """
    swaps = _count_swaps(tuple(language[:WORDS_FOR_ENDINGS]))
    common = COMMON_SWAP * max(swaps.values(), default=1)

    def is_swap(stem: str, one: str, other: str) -> bool:
        # The shortest words differ by a letter from many others: "cars" is a form of "car", but "card" is not.
        is_short = len(stem) == SHORTEST_STEM and max(len(one), len(other)) == 1
        return swaps[min(one, other), max(one, other)] >= (
            common if is_short else LEAST_SWAPS.get(len(stem), 0)
        )

    by_outline: dict[str, int] = {}
    by_stem: dict[str, list[tuple[str, int]]] = defaultdict(list)
    firsts = []
    for place, word in enumerate(map(outline, spellings)):
        kin = (
            first
            for stem, ending in _cuts(word)
            for other, first in by_stem.get(stem, ())
            if is_swap(stem, ending, other)
        )
        if word not in by_outline:
            by_outline[word] = first = next(kin, place)
            for stem, ending in _cuts(word):
                # By short stems only a word's first form draws others, or likeness would run from word to word.
                if first == place or len(stem) >= SURE_STEM:
                    by_stem[stem].append((ending, first))
        firsts.append(by_outline[word])
    return firsts


def singulars(words: Sequence[str], language: Sequence[str]) -> list[str]:
    """Each word without its plural ending, if what is left is one of the words too.

    That is the ending which most stems take, or the commonest that has one more letter before it, as "es" has.
    """
    swaps = _count_swaps(tuple(language[:WORDS_FOR_ENDINGS]))
    added = [ending for (none, ending), _ in swaps.most_common() if not none]
    plurals = added[:1] + [ending for ending in added if ending[1:] == added[0]][:1]
    known = {word for word in words if len(word) >= SHORTEST_STEM}
    singular_of = {word + ending: word for ending in reversed(plurals) for word in known}
    return [singular_of.get(word, word) for word in words]


@lru_cache(maxsize=1 << 14)
def outline(word: str) -> str:
    """The word without accents and repeated letters, which is where most misspellings lie.

    Its first three letters stay, or "good" would be "god".
    """
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    return _REPEAT.sub(lambda repeat: repeat[1], word)


@lru_cache(maxsize=1)
def _count_swaps(words: tuple[str, ...]) -> Counter[tuple[str, str]]:
    """For two endings in alphabetical order, how many stems take both."""
    endings = defaultdict(list)
    for word in sorted(set(map(outline, words))):
        for stem, ending in _cuts(word):
            if len(stem) > SHORTEST_STEM:  # the shortest are shared by accident
                endings[stem].append(ending)
    return Counter(pair for each in endings.values() for pair in combinations(each, 2))


@lru_cache(maxsize=1 << 14)
def _cuts(word: str) -> list[tuple[str, str]]:
    """Each way to cut the word into a stem and an ending that is no longer, longest stem first."""
    lengths = range(len(word), max(len(word) - LONGEST_ENDING, SHORTEST_STEM, (len(word) + 1) // 2) - 1, -1)
    return [(word[:length], word[length:]) for length in lengths]
