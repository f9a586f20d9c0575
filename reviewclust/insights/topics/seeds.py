"""The user's own themes."""

import re
import unicodedata
from pathlib import Path

from reviewclust.errors import InputError
from reviewclust.tables import numbered_lines
from reviewclust.text.roles import Role, role_of
from reviewclust.text.splitting import tokenise
from reviewclust.text.tokens import fold

MOST_THEMES, LONGEST_NAME, MOST_TOKENS = 100, 60, 12
# As a theme's last phrase, this asks for the words that are used like its own.
AND_ALIKE = "..."
_ELLIPSIS = re.compile(r"(\.{3,}|…+)\s*$")
_EXAMPLE = 'Write one theme a line, such as "delivery: courier, parcel, next day".'
_BETWEEN_PHRASES = re.compile(r"[,;，；、،؛|\t]|\s/\s")
_BULLET = re.compile(r"^(?:[-*•]|\d{1,3}[.)])\s+")
_AROUND = " \"'“”‘’„«».。"


def read_seeds(path: Path) -> dict[str, list[str]]:
    """By theme, its words and phrases, from lines such as "delivery: courier, parcel, next day"."""
    seeds: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    for number, line in numbered_lines(path):
        if not line.startswith("#"):
            name, phrases = _read_line(unicodedata.normalize("NFC", line), f"{path}, line {number}")
            # A theme may go on in another line.
            name = names.setdefault(name.casefold(), name)
            seeds[name] = with_ellipsis_last([*seeds.get(name, []), *phrases])
    if not seeds:
        raise InputError(f"{path} holds no theme. {_EXAMPLE}")
    if len(seeds) > MOST_THEMES:
        raise InputError(f"{path} holds {len(seeds):,} themes. Keep {MOST_THEMES} or fewer.")
    return seeds


def with_ellipsis_last(phrases: list[str]) -> list[str]:
    """The phrases, each once, and then `AND_ALIKE` if any is an ellipsis or ends in one."""
    bare = [_ELLIPSIS.sub("", phrase).strip() for phrase in phrases]
    return [*dict.fromkeys(filter(None, bare)), *[AND_ALIKE] * any(map(_ELLIPSIS.search, phrases))]


def _read_line(line: str, where: str) -> tuple[str, list[str]]:
    name, colon, rest = _BULLET.sub("", line).replace("：", ":").partition(":")
    name = _tidy(name)
    if not colon:
        raise InputError(f"{where} has no colon after the theme's name: {line[:80]!r}. {_EXAMPLE}")
    if not name or len(name) > LONGEST_NAME:
        raise InputError(
            f"{where} needs a name of 1 to {LONGEST_NAME} characters before its colon. {_EXAMPLE}"
        )
    if ":" in rest:
        raise InputError(f"{where} has a second colon. {_EXAMPLE}")
    rest, is_open = _ELLIPSIS.subn("", rest)
    phrases = [phrase.lower() for phrase in map(_tidy, _BETWEEN_PHRASES.split(rest)) if phrase]
    if not phrases:
        raise InputError(f"{where} gives no words for the theme {name!r}. {_EXAMPLE}")
    for phrase in phrases:
        _check_phrase(phrase, where)
    return name, phrases + [AND_ALIKE] * is_open


def _tidy(text: str) -> str:
    return " ".join(text.split()).strip(_AROUND)


def _check_phrase(phrase: str, where: str) -> None:
    roles = [role_of(fold(token)) for token in tokenise(phrase)]
    if all(role >= Role.PAUSE for role in roles) or Role.BREAK in roles:
        raise InputError(f"{where}: {phrase!r} is no word that a review could match. Leave it out.")
    if "*" in phrase:
        raise InputError(f"{where}: {phrase!r} has a wildcard. Write each form of the word, or use `stem`.")
    if len(roles) > MOST_TOKENS:
        raise InputError(
            f"{where}: {phrase[:80]!r} is too long for one phrase. Put commas between the words."
        )
