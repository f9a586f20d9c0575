"""What a word does to its neighbours."""

from collections.abc import Callable
from enum import IntEnum
from functools import cache, partial

from reviewclust.arrow import JOINT, MASK
from reviewclust.text.settings import TextSettings
from reviewclust.text.tokens import PUNCTUATION, fold

FULL_STOPS = frozenset(["!", "?", ".", "..."])
# Longer runs of letters are padding, typed to reach a form's least length.
LONGEST_WORD = 45


class Role(IntEnum):
    """In order of how firmly the word ends what came before it."""

    WORD = 0
    NEGATOR = 1
    SYMBOL = 2  # a number, an emoji, a smiley or padding: a word, but of no language
    CONTRAST = 3  # this and the rest end a negation
    PAUSE = 4
    FULL_STOP = 5
    BREAK = 6  # a masked detail or the joint of two columns: no term, and no pair across it


def role_of(spelling: str) -> Role:
    """In a model that is trained now. A saved one may have other negators: see `role_finder`."""
    return _role_finder_for_training()(spelling)


@cache
def role_finder(negators: tuple[str, ...], contrasts: tuple[str, ...]) -> Callable[[str], Role]:
    """The same function for the same words, so that its answers can be remembered."""
    listed = dict.fromkeys((MASK, JOINT), Role.BREAK) | dict.fromkeys(PUNCTUATION, Role.PAUSE)
    listed |= dict.fromkeys(FULL_STOPS, Role.FULL_STOP) | dict.fromkeys(contrasts, Role.CONTRAST)
    return partial(_role, listed | dict.fromkeys(negators, Role.NEGATOR))


@cache
def _role_finder_for_training() -> Callable[[str], Role]:
    settings = TextSettings()
    return role_finder(settings.negators, settings.contrasts)


def _role(listed: dict[str, Role], spelling: str) -> Role:
    word = fold(spelling)
    if word.endswith("n't"):
        return Role.NEGATOR
    return listed.get(word) or (Role.WORD if word[0].isalpha() and len(word) <= LONGEST_WORD else Role.SYMBOL)
