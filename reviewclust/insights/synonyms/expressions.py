"""Gather the terms that a reader would call one word: its forms, its fragments, and pairs that repeat it."""

from reviewclust.insights.synonyms.forms import Families
from reviewclust.insights.synonyms.members import Member
from reviewclust.insights.synonyms.phrases import is_negator
from reviewclust.insights.synonyms.reader import Reader

MOST_EXPRESSIONS = 400  # of one sign

Expression = list[Member]  # the most telling first
Key = tuple[str, bool]  # a word, and whether it is negated


def find_expressions(members: list[Member], reader: Reader) -> list[Expression]:
    """Both the members and the expressions come most telling first."""
    keys = [_telling_words(member.words, reader) for member in members]
    alone: dict[Key, float] = {}
    for member, words in zip(members, keys, strict=True):
        if len(words) == 1 and member.may_lead:
            alone.setdefault(words[0], member.worth)

    families = Families(reader.endings)
    expressions: dict[int, Expression] = {}
    for member, words in zip(members, keys, strict=True):
        # Several words go with the one that matters most alone, or else with the rarest.
        key = max(words, key=lambda key: (alone.get(key, 0), -reader.uses.get(key[0], 0)))
        has_room = member.may_lead and len(expressions) < MOST_EXPRESSIONS
        family = families.add(*key) if has_room else families.find(*key)
        if family is not None:
            expressions.setdefault(family, []).append(member)
    return list(expressions.values())


def _telling_words(words: tuple[str, ...], reader: Reader) -> list[Key]:
    return [
        (reader.core(word), any(map(is_negator, words[:place])))
        for place, word in enumerate(words)
        if not reader.is_idle(word)
    ]
