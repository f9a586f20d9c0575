"""Tell forms of one word from words that merely look alike, by the endings that the user's texts swap."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

from reviewclust.text.tokens import without_accents

SHORTEST_STEM, LONGEST_ENDING = 3, 5
# By the length of a shared stem, how many stems must take both endings. "thin" and "thing" share too little
# for so odd a swap; "disappointed" and "disappointment" share so much that any will do.
LEAST_SWAPS = {3: 20, 4: 10, 5: 5, 6: 3}
COMMON_SWAP = 1 / 3  # of the commonest, which as a rule is the plural
SURE_STEM = max(LEAST_SWAPS)
WORDS_FOR_ENDINGS = 3000  # rarer ones are often misspelt

_REPEAT = re.compile(r"(?<=..)(\D)\1+")


class Endings:
    """They are learned from the texts' spellings, the commonest first."""

    def __init__(self, spellings: Sequence[str]) -> None:
        by_stem = defaultdict(list)
        for word in sorted(set(map(outline, spellings[:WORDS_FOR_ENDINGS]))):
            for stem, ending in _cuts(word):
                if len(stem) > SHORTEST_STEM:  # the shortest are shared by accident
                    by_stem[stem].append(ending)
        # For two endings in alphabetical order, how many stems take both.
        self._swaps = Counter(pair for endings in by_stem.values() for pair in combinations(endings, 2))
        self._common = COMMON_SWAP * max(self._swaps.values(), default=1)

    def singulars(self, words: Sequence[str]) -> list[str]:
        """Each word without its plural ending, if what is left is one of the words too.

        That is the ending which most stems take, or the commonest with one more letter before it, as "es" has.
        """
        common = [pair for pair, stems in self._swaps.most_common() if stems >= min(LEAST_SWAPS.values())]
        added = [ending for other, ending in common if not other and "'" not in ending]
        plurals = added[:1] + [ending for ending in added if ending[1:] == added[0]][:1]
        known = [word for word in words if len(word) >= SHORTEST_STEM]
        singular_of = {word + ending: word for ending in reversed(plurals) for word in known}
        return [singular_of.get(word, word) for word in words]

    def first_forms(self, words: Sequence[str]) -> list[int]:
        """For each word, the place of the first that is a form of the same; its own, if none is earlier."""
        firsts: dict[str, int] = {}
        by_stem: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for place, word in enumerate(map(outline, words)):
            if word in firsts:
                continue
            kin = (
                first
                for stem, ending in _cuts(word)
                for other, first in by_stem.get(stem, ())
                if self._are_swapped(stem, ending, other)
            )
            firsts[word] = first = next(kin, place)
            for stem, ending in _cuts(word):
                # By short stems only a word's first form draws others, or likeness would run from word to word.
                if first == place or len(stem) >= SURE_STEM:
                    by_stem[stem].append((ending, first))
        return [firsts[outline(word)] for word in words]

    def _are_swapped(self, stem: str, one: str, other: str) -> bool:
        # The shortest words differ by a letter from many others: "cars" is a form of "car", but "card" is not.
        is_short = len(stem) == SHORTEST_STEM and max(len(one), len(other)) == 1
        least = self._common if is_short else LEAST_SWAPS.get(len(stem), 0)
        return self._swaps[min(one, other), max(one, other)] >= least


@lru_cache(maxsize=1 << 14)
def outline(word: str) -> str:
    """The word without accents and repeated letters, which is where most misspellings lie.

    Its first three letters stay, or "good" would be "god".
    """
    return _REPEAT.sub(lambda repeat: repeat[1], unicodedata.normalize("NFC", without_accents(word)))


@lru_cache(maxsize=1 << 14)
def _cuts(word: str) -> list[tuple[str, str]]:
    """Each way to cut the word into a stem and an ending that is no longer, longest stem first."""
    lengths = range(len(word), max(len(word) - LONGEST_ENDING, SHORTEST_STEM, (len(word) + 1) // 2) - 1, -1)
    return [(word[:length], word[length:]) for length in lengths]
