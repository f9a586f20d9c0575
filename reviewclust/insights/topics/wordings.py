"""The wordings in a sample that may name a fault: "itchy", "too small", "no elevator", "room … tiny"."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Ints
from reviewclust.insights.topics.words import LEAST_REVIEWS, Words
from reviewclust.model.clauses import BLAME
from reviewclust.text.phrases import GAP, WIDEST_GAP
from reviewclust.text.roles import Role
from reviewclust.text.tokens import fold, joined


@dataclass(frozen=True)
class Meaning:
    """Wordings that surely say the same have the same."""

    kind: str
    number: Hashable  # the line of the language file, or else the word
    side: int = 0  # of a scale
    thing: int = 0  # the word of which a quality is said, if any


# Kinds of meaning. The first two are known from the language file, and the others are guesses.
FAULT, SCALE, QUALITY, LACK, THING = "fault", "scale", "quality", "lack", "thing"


def candidate_wordings(words: Words, sides: Ints, in_cons: Bools) -> dict[str, Meaning]:
    """Whether reviewers really blame with each is still to be seen. `sides` and `in_cons` are by clause."""
    cues, row = words.cues, words.row
    found = {each: Meaning(FAULT, line) for line, wordings in enumerate(cues.faults) for each in wordings}
    for line, scale in enumerate(cues.opposites):
        found |= {word: Meaning(SCALE, line, side) for side, own in enumerate(scale) for word in own}

    def meaning_of(place: int) -> Meaning:
        word = int(words.at[place])
        listed = (found[fold(form)] for form in words.forms[word] if fold(form) in found)
        return next(listed, Meaning(THING if words.may_be_thing[word] else QUALITY, word))

    def spelled(first: int, last: int) -> str:
        return joined([row.spellings[each] for each in row.ids[first : last + 1]])

    blames = (sides == BLAME) & words.is_evidence
    is_blame, is_telling = blames.take(words.clause_at), (words.is_telling & ~words.is_subject).take(words.at)
    is_plain = ~words.clauses.are_negated(row.tokens)
    wordings: dict[str, Meaning] = {}

    # A word alone must itself lower ratings, unless it stands in a column of cons.
    lowers = (words.rate(words.points * is_plain) < 0).take(words.at) | in_cons.take(words.clause_at)
    places = np.flatnonzero(is_telling & is_blame & is_plain & lowers)
    for place, _ in _common(row.ids, places, places):
        wordings[spelled(place, place)] = meaning_of(place)

    # "too small", "too much fabric"; "no elevator", "pas de réponse"
    is_negator = words.clauses.matches.stream.roles.take(row.tokens) == Role.NEGATOR
    is_excess = words.among(cues.excess).take(words.at)
    is_filler = ~(words.is_telling | words.is_verdict).take(words.at) & ~is_negator & ~is_excess
    is_filler &= words.clauses.matches.stream.roles.take(row.tokens) == Role.WORD
    for first, last in _near(words, is_blame & (is_negator | is_excess), is_telling, is_filler, 1):
        for start, end in _common(row.ids, first, last):
            lack = Meaning(LACK, int(words.at[end]))
            wordings[spelled(start, end)] = lack if is_negator[start] else meaning_of(end)

    # "room … small", "runs … small", "small room"
    is_quality = (words.is_telling & words.is_quality & ~words.is_fault).take(words.at)
    is_other = (words.is_telling & ~words.is_quality & ~words.is_fault).take(words.at)
    before = _near(words, is_blame & is_other, is_quality & is_plain, is_filler | is_excess, WIDEST_GAP)
    heads, tails = map(np.concatenate, zip(*before, strict=True))
    pairs = [(head, tail, GAP) for head, tail in _common(row.ids, heads, tails, ends_only=True)]
    ((tails, heads),) = _near(words, is_blame & is_quality & is_plain, is_other, is_filler, 0)
    pairs += [
        (head, tail, "") for tail, head in _common(row.ids, tails, heads) if words.is_thing[words.at[head]]
    ]
    for head, tail, gap in pairs:
        meaning, word = meaning_of(tail), int(words.at[head])
        thing = word if words.is_thing[word] and not words.is_subject[word] else 0
        phrase = spelled(head, head) + GAP + spelled(tail, tail) if gap else spelled(tail, head)
        wordings[phrase] = Meaning(meaning.kind, meaning.number, meaning.side, thing)
    return wordings | found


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
