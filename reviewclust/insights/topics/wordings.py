"""The wordings in a sample that may name a fault: "itchy", "too small", "no elevator", "room … tiny"."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.insights.topics.scored import ScoredSample
from reviewclust.insights.words.kinds import LEAST_REVIEWS, MOSTLY
from reviewclust.model.clauses import BLAME
from reviewclust.text.phrases import GAP, WIDEST_GAP
from reviewclust.text.roles import Role
from reviewclust.text.tokens import fold, joined


class Kind(Enum):
    FAULT = auto()  # this and the next are listed in the language file: "itchy"
    SCALE = auto()  # "small"
    LACK = auto()  # "no elevator"
    EXCESS = auto()  # "too sweet", where the language file has no such scale
    WORD = auto()  # any other


class Meaning(NamedTuple):
    """Wordings that surely say the same have the same."""

    kind: Kind
    number: int  # the line of the language file, or else the word
    side: int = 0  # of a scale

    @property
    def is_listed(self) -> bool:
        return self.kind in (Kind.FAULT, Kind.SCALE)


class FaultWording(NamedTuple):
    phrase: str
    meaning: Meaning
    # Whether it is a fault on its face, as "dirty", "too small" and "room … small" are. "Small" alone may be none.
    is_plain: bool = False


def candidate_wordings(scored: ScoredSample) -> list[FaultWording]:
    """Those of the language file, and those that stand in several of the clauses that blame."""
    words, cues, whole = scored.words, scored.words.cues, scored.words.whole
    listed = {each: Meaning(Kind.FAULT, line) for line, own in enumerate(cues.faults) for each in own}
    for line, scale in enumerate(cues.opposites):
        listed |= {word: Meaning(Kind.SCALE, line, side) for side, own in enumerate(scale) for word in own}

    is_evidence = scored.is_evidence.take(words.clause_at)
    is_denied = scored.clauses.is_negated.take(whole.tokens)
    blaming = np.flatnonzero((scored.sides == BLAME).take(words.clause_at) & is_evidence)
    asserted, passed_over = blaming[~is_denied[blaming]], np.flatnonzero(is_denied | ~is_evidence)

    def mostly_blames(numbers_at: Ints, uses: Ints) -> Bools:
        """By word or by spelling."""
        plain_uses = uses - np.bincount(numbers_at[passed_over], minlength=len(uses))
        return np.bincount(numbers_at[asserted], minlength=len(uses)) >= MOSTLY * plain_uses

    # From here on, a place is one among the words of the clauses that blame.
    at, ids, clause_at = words.at[blaming], whole.ids[blaming], words.clause_at[blaming]
    is_asserted = ~is_denied[blaming]
    roles = words.sample.stream.roles[whole.tokens[blaming]]
    is_filler, is_telling = words.is_filler[at] & (roles == Role.WORD), words.is_telling & ~words.is_subject

    def meaning_at(place: int) -> Meaning:
        known = (listed[form] for form in map(fold, words.forms[at[place]]) if form in listed)
        return next(known, Meaning(Kind.WORD, int(at[place])))

    def spelled(first: int, last: int) -> str:
        return joined([whole.spellings[each] for each in ids[first : last + 1].tolist()])

    def runs(opens: Bools, is_between: Bools, closes: Bools, widest: int) -> list[tuple[Ints, Ints]]:
        """For each width of gap: the first and last places of the runs that lie within a clause."""
        first, by_width = np.flatnonzero(opens), []
        for distance in range(1, widest + 2):
            first = first[first + distance < len(opens)]
            first = first[clause_at[first + distance] == clause_at[first]]
            closed = first[closes[first + distance]]
            by_width.append((closed, closed + distance))
            first = first[is_between[first + distance]]
        return by_width

    def common_runs(opens: Bools, is_between: Bools, closes: Bools, widest: int) -> list[tuple[int, int]]:
        by_width = runs(opens, is_between, closes, widest)
        return [run for first, last in by_width for run in _common(ids, first, last)]

    # "itchy". A word that often stands in other clauses needs no further test, unless it may be listed as a con.
    may_blame = mostly_blames(whole.ids, whole.counts) | (BLAME in scored.column_sides)
    places = np.flatnonzero(is_telling[at] & is_asserted & may_blame[ids])
    found = [FaultWording(spelled(*run), meaning_at(run[0])) for run in _common(ids, places, places)]

    # "no lining", "pas de réponse". What is lacking must be good to have, which an accident is not.
    is_wanted = is_telling & ~words.is_fault & ~mostly_blames(words.at, words.uses)
    # "Not flattering" means what "unflattering" does.
    by_root = {word[cut:]: each for word, each in listed.items() for cut in (2, 3) if len(word) > cut + 5}
    for first, last in common_runs(roles == Role.NEGATOR, is_filler, is_wanted[at], 1):
        meaning = by_root.get(fold(spelled(last, last)), Meaning(Kind.LACK, int(at[last])))
        found.append(FaultWording(spelled(first, last), meaning))

    # "very small", "too small", "too much fabric"
    is_excess, is_degree = words.among(cues.excess)[at], words.among(cues.degrees)[at]
    is_graded = is_telling[at] & (words.is_quality[at] | np.roll(is_degree & ~is_excess, 1))
    for opens, closes, widest in ((is_degree, words.is_on_scale[at], 0), (is_excess, is_graded, 1)):
        for first, last in common_runs(is_asserted & opens, is_degree, closes, widest):
            meaning = meaning_at(last)
            meaning = meaning._replace(kind=Kind.EXCESS) if meaning.kind == Kind.WORD else meaning
            found.append(FaultWording(spelled(first, last), meaning, bool(is_excess[first])))

    # "room … small", "runs … small", "bed … uncomfortable"
    is_head = words.is_telling & ~words.is_quality & ~words.is_fault
    is_tail = is_asserted & (words.is_on_scale | words.is_fault)[at]
    heads, tails = np.hstack(runs(is_asserted & is_head[at], is_filler, is_tail, WIDEST_GAP))
    # "Feet tall" and "hang to dry" judge nothing, and are never put as "room is small" or "runs very small" are.
    is_judged = (words.is_degree | words.among(cues.predicates))[at[tails - 1]]
    judged = set()
    for head, tail in _common(ids, heads[is_judged], tails[is_judged], ends_only=True):
        found.append(FaultWording(spelled(head, head) + GAP + spelled(tail, tail), meaning_at(tail), True))
        judged.add((at[head], at[tail]))

    # "small room", "wrong size", "manque de suivi"
    for tail, head in common_runs(is_tail, is_filler, (is_head & words.is_thing)[at], 1):
        if words.is_fault[at[tail]] or (at[head], at[tail]) in judged:
            found.append(FaultWording(spelled(tail, head), meaning_at(tail)))

    found += [FaultWording(phrase, meaning, meaning.kind == Kind.FAULT) for phrase, meaning in listed.items()]
    return list({fold(each.phrase): each for each in found}.values())


def _common(ids: Ints, first: Ints, last: Ints, ends_only: bool = False) -> list[tuple[int, int]]:
    """An example of each run of words that is used several times. Runs hold up to three words."""
    middle = 0 if ends_only else ids[(first + last) // 2]
    keys = (ids[first].astype(np.int64) << 21 | middle) << 21 | ids[last]
    _, examples, uses = np.unique(keys, return_index=True, return_counts=True)
    examples = examples[uses >= LEAST_REVIEWS]
    return list(zip(first[examples].tolist(), last[examples].tolist(), strict=True))
