"""The wordings in a sample that may name a fault: "itchy", "too small", "no elevator", "room … tiny"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.insights.topics.words import LEAST_REVIEWS, MOSTLY, Words
from reviewclust.text.phrases import GAP, WIDEST_GAP
from reviewclust.text.roles import Role
from reviewclust.text.tokens import fold, joined


class Kind(Enum):
    FAULT = auto()  # this and the next are listed in the language file: "itchy"
    SCALE = auto()  # "small"
    LACK = auto()  # "no elevator"
    EXCESS = auto()  # "too sweet", where the language file has no such scale
    WORD = auto()  # any other


@dataclass(frozen=True)
class Meaning:
    """Wordings that surely say the same have the same."""

    kind: Kind
    number: int  # the line of the language file, or else the word
    side: int = 0  # of a scale

    @property
    def is_listed(self) -> bool:
        return self.kind in (Kind.FAULT, Kind.SCALE)


@dataclass(frozen=True)
class FaultWording:
    phrase: str
    meaning: Meaning
    # Whether it is a fault on its face, as "dirty", "too small" and "room … small" are. "Small" alone may be none.
    is_plain: bool


def candidate_wordings(words: Words, blames: Bools) -> list[FaultWording]:
    """Those of the language file, and those that stand in several of the clauses that blame."""
    cues, row = words.cues, words.row
    listed = {each: Meaning(Kind.FAULT, line) for line, own in enumerate(cues.faults) for each in own}
    for line, scale in enumerate(cues.opposites):
        listed |= {word: Meaning(Kind.SCALE, line, side) for side, own in enumerate(scale) for word in own}

    def meaning_of(place: int) -> Meaning:
        word = int(words.at[place])
        return next(
            (listed[form] for form in map(fold, words.forms[word]) if form in listed),
            Meaning(Kind.WORD, word),
        )

    def spelled(first: int, last: int) -> str:
        return joined([row.spellings[each] for each in row.ids[first : last + 1]])

    def at(kind: Bools) -> Bools:
        return kind.take(words.at)

    roles = words.clauses.matches.stream.roles.take(row.tokens)
    is_blame, is_negator = blames.take(words.clause_at), roles == Role.NEGATOR
    is_plain = ~words.clauses.are_negated(row.tokens) & words.is_evidence.take(words.clause_at)
    is_asserted = is_blame & is_plain
    is_telling, is_filler = words.is_telling & ~words.is_subject, at(words.is_filler) & (roles == Role.WORD)
    found: list[FaultWording] = []

    places = np.flatnonzero(at(is_telling) & is_asserted)
    found += [
        FaultWording(spelled(place, place), meaning_of(place), False)
        for place, _ in _common(row.ids, places, places)
    ]

    # "no lining", "pas de réponse". What is lacking must be good to have, which an accident is not.
    is_wanted = is_telling & ~words.is_fault & (words.rate(is_asserted) < words.rate(is_plain) * MOSTLY)
    without_prefix = {
        word[cut:]: each for word, each in listed.items() for cut in (2, 3) if len(word) > cut + 5
    }
    for first, last in _near(words, is_blame & is_negator, at(is_wanted), is_filler, 1):
        for start, end in _common(row.ids, first, last):
            # "Not flattering" means what "unflattering" does.
            meaning = without_prefix.get(fold(spelled(end, end)), Meaning(Kind.LACK, int(words.at[end])))
            found.append(FaultWording(spelled(start, end), meaning, False))

    # "very small", "too small", "too much fabric"
    is_excess, is_degree = at(words.among(cues.excess)), at(words.among(cues.degrees))
    is_graded = at(is_telling & words.is_quality) | at(is_telling) & np.roll(is_degree & ~is_excess, 1)
    for opens, closes, widest in ((is_degree, at(words.is_on_scale), 0), (is_excess, is_graded, 1)):
        for first, last in _near(words, is_asserted & opens, closes, is_degree, widest):
            for start, end in _common(row.ids, first, last):
                meaning = meaning_of(end)
                meaning = replace(meaning, kind=Kind.EXCESS) if meaning.kind == Kind.WORD else meaning
                found.append(FaultWording(spelled(start, end), meaning, bool(is_excess[start])))

    # "room … small", "runs … small", "bed … uncomfortable"
    is_head = at(words.is_telling & ~words.is_quality & ~words.is_fault)
    is_listed = is_asserted & at(words.is_on_scale | words.is_fault)
    runs = _near(words, is_asserted & is_head, is_listed, is_filler, WIDEST_GAP)
    heads, tails = map(np.concatenate, zip(*runs, strict=True))
    # "Feet tall" and "hang to dry" judge nothing, and are never put as "room is small" or "runs very small" are.
    is_judged = (is_excess | is_degree | at(words.among(cues.predicates)))[tails - 1]
    pairs = [(*pair, True) for pair in _common(row.ids, heads[is_judged], tails[is_judged], ends_only=True)]
    judged = {(words.at[head], words.at[tail]) for head, tail, _ in pairs}

    # "small room", "wrong size", "manque de suivi"
    for tails, heads in _near(words, is_listed, is_head & at(words.is_thing), is_filler, 1):
        for tail, head in _common(row.ids, tails, heads):
            if words.is_fault[words.at[tail]] or (words.at[head], words.at[tail]) in judged:
                pairs.append((head, tail, False))
    for head, tail, has_gap in pairs:
        phrase = spelled(head, head) + GAP + spelled(tail, tail) if has_gap else spelled(tail, head)
        found.append(FaultWording(phrase, meaning_of(tail), has_gap))

    faults = [FaultWording(phrase, meaning, meaning.kind == Kind.FAULT) for phrase, meaning in listed.items()]
    return list({fold(each.phrase): each for each in found + faults}.values())


def _near(
    words: Words, opens: Bools, closes: Bools, is_filler: Bools, widest: int
) -> Iterator[tuple[Ints, Ints]]:
    """For each width of gap: the first and last places of runs within a clause that have only filler inside."""
    first = np.flatnonzero(opens)
    for distance in range(1, widest + 2):
        first = first[first + distance < len(opens)]
        first = first[words.clause_at[first + distance] == words.clause_at[first]]
        closed = first[closes[first + distance]]
        yield closed, closed + distance
        first = first[is_filler[first + distance]]


def _common(ids: Ints, first: Ints, last: Ints, ends_only: bool = False) -> list[tuple[int, int]]:
    """An example of each run of words that is used several times. Runs hold up to three words."""
    middle = 0 if ends_only else ids[(first + last) // 2]
    keys = (ids[first].astype(np.int64) << 21 | middle) << 21 | ids[last]
    _, examples, uses = np.unique(keys, return_index=True, return_counts=True)
    examples = examples[uses >= LEAST_REVIEWS]
    return list(zip(first[examples].tolist(), last[examples].tolist(), strict=True))
