"""Tell forms of one word from words that merely look alike, by the endings that the user's texts swap."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

SHORTEST_STEM, LONGEST_ENDING = 3, 4
# By the length of a shared stem, how many stems must take both endings. "thin" and "thing" share too little
# for so odd a swap; "disappointed" and "disappointment" share so much that any will do.
LEAST_SWAPS = {3: 20, 4: 10, 5: 5, 6: 3}
SURE_STEM = 6
NEGATING_PREFIXES, SHORTEST_ROOT = (2, 3), 5  # in letters

_ACCENT, _REPEAT = re.compile("[\u0300-\u036f]"), re.compile(r"(.)\1+")


class Endings:
    """How many stems of a language take both of two endings."""

    def __init__(self, words: list[str]) -> None:
        by_stem = defaultdict(list)
        for word in sorted({_outline(word) for word in words}):
            for stem, ending in _cuts(word):
                if len(stem) > SHORTEST_STEM:  # the shortest are shared by accident
                    by_stem[stem].append(ending)
        self._swaps = Counter(pair for endings in by_stem.values() for pair in combinations(endings, 2))

    def swap(self, stem: str, one: str, other: str) -> bool:
        """Whether the stem is likely the same word with either ending."""
        return one == other or self._swaps[min(one, other), max(one, other)] >= LEAST_SWAPS.get(len(stem), 0)


class Families:
    """Gives each word, negated or not, the number of the first family that it is a form of."""

    def __init__(self, endings: Endings) -> None:
        self._endings, self._count = endings, 0
        self._known: dict[tuple[bool, str], int] = {}
        self._by_stem: dict[tuple[bool, str], list[tuple[str, int]]] = defaultdict(list)
        self._without_prefix: dict[str, int] = {}

    def find(self, word: str, negated: bool) -> int | None:
        outline = _outline(word)
        if (negated, outline) in self._known:
            return self._known[negated, outline]
        for stem, ending in _cuts(outline):
            for other, family in self._by_stem.get((negated, stem), ()):
                if self._endings.swap(stem, ending, other):
                    return family
        # "not flattering" and "unflattering"
        if negated:
            return self._without_prefix.get(outline)
        opposites = (self._known.get((True, root)) for root in _roots(word))
        return next((family for family in opposites if family is not None), None)

    def add(self, word: str, negated: bool) -> int:
        family, outline = self.find(word, negated), _outline(word)
        is_first = family is None
        if family is None:
            family, self._count = self._count, self._count + 1
        for stem, ending in _cuts(outline):
            # By short stems only a family's first word draws others, or likeness would run from word to word.
            if is_first or len(stem) >= SURE_STEM:
                self._by_stem[negated, stem].append((ending, family))
        self._known[negated, outline] = family
        for root in () if negated else _roots(word):
            self._without_prefix.setdefault(root, family)
        return family


@lru_cache(maxsize=1 << 14)
def _outline(word: str) -> str:
    """The word without accents and repeated letters, which is where most misspellings lie."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    return _REPEAT.sub(lambda repeat: repeat[1], word)


def _cuts(word: str) -> Iterator[tuple[str, str]]:
    """Each way to cut the word into a stem and an ending, longest stem first."""
    for length in range(len(word), max(len(word) - LONGEST_ENDING, SHORTEST_STEM) - 1, -1):
        yield word[:length], word[length:]


def _roots(word: str) -> list[str]:
    """What the word would be the opposite of, if it starts with a prefix such as "un" or "dis"."""
    return [_outline(word[cut:]) for cut in NEGATING_PREFIXES if len(word) - cut >= SHORTEST_ROOT]
