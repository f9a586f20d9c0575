"""The rules by which a model reads text, as data. `assets/reader.js` applies them.

The tokeniser's regular expressions are rewritten for JavaScript, so that they are written only once. That knows the
constructs that they use, no more, and the result needs the `v` flag.
"""

import re
from dataclasses import asdict
from typing import Any

from reviewclust.arrow import JOINT
from reviewclust.model import readability
from reviewclust.model.rating_model import RatingModel
from reviewclust.text import cleaning, roles, stream, tokens

_PATTERNS = {
    "tag": cleaning.TAG,
    "number": cleaning.NUMBER,
    "looseAddress": cleaning.LOOSE_ADDRESS,
    "entity": cleaning.ENTITY,
    "apostrophe": cleaning.APOSTROPHE,
    "invisible": cleaning.INVISIBLE,
    "surplusMarks": cleaning.SURPLUS_MARKS,
    "normalisable": cleaning.NORMALISABLE,
    "markup": cleaning.MARKUP,
    "address": cleaning.ADDRESS,
    "token": tokens.token_pattern(),
    "syllable": tokens.IS_SYLLABLE,
}
_WORD = r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]"
_ESCAPES = {
    r"\d": r"\p{Nd}",
    r"\w": _WORD,
    r"\b": rf"(?:(?<!{_WORD})(?={_WORD})|(?<={_WORD})(?!{_WORD}))",
    r"\"": '"',
}
_ASCII = {r"\d": "[0-9]", r"\w": "[0-9A-Za-z_]", r"\s": r"[\t\n\f\r ]", r"\S": r"[^\t\n\f\r ]"}
_SCRIPTS = {"Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Latin", "Cyrillic", "Greek"}
_ATOM = re.compile(r"\\p\{\w+\}|\\u\w{4}|\\.|\(\?i:|--|&&|(?:\{[\d,]+\}|[*+?])\+?|.", re.DOTALL)
_QUANTIFIER = re.compile(r"\{[\d,]+\}|[*+?]")
_SPECIAL_IN_A_CLASS = "()[]{}/|-"


def reading_rules(model: RatingModel) -> dict[str, Any]:
    settings, notices = asdict(model.text), model.text.notices
    del settings["exclude"]  # `TermTable` has them, as words
    return {
        **settings,
        "patterns": {name: _to_javascript(each.pattern) for name, each in _PATTERNS.items()},
        "notices": [
            [
                _from_arrow(screen),
                [(_from_arrow(pattern), kept.replace("\\", "$")) for pattern, kept in steps],
            ]
            for screen, steps in zip(notices.screens, notices.steps, strict=True)
        ],
        "joint": JOINT,
        "mask": cleaning.MASK,
        "sameMarks": tokens.SAME_MARK | {JOINT: cleaning.MASK},
        "sameLetters": {chr(old): "" if new is None else chr(new) for old, new in tokens.SAME_LETTER.items()},
        "marks": sorted(tokens.PUNCTUATION),
        "fullStops": sorted(roles.FULL_STOPS),
        "longestWord": roles.LONGEST_WORD,
        "negationScope": stream.NEGATION_SCOPE,
        "negationPrefix": stream.NEGATION_PREFIX,
        "readability": {
            "shares": model.readability.known_shares.clip(max=readability.SUREST_SHARE).tolist(),
            "leastPart": readability.LEAST_PART,
            "leastDeviations": readability.LEAST_DEVIATIONS,
            "foreign": " ".join(model.readability.foreign_words),
            "shared": " ".join(model.readability.shared_words),
            "votes": {
                "foreign": readability.FOREIGN_VOTE,
                "shared": readability.SHARED_VOTE,
                "known": readability.KNOWN_VOTE,
                "unknown": model.readability.unknown_votes.tolist(),
                "least": readability.LEAST_VOTES,
            },
        },
    }


def _from_arrow(pattern: str) -> str:
    """Arrow's digits, word characters and spaces are ASCII's alone."""
    return _to_javascript(re.sub(r"\\.", lambda escape: _ASCII.get(escape[0], escape[0]), pattern))


def _to_javascript(pattern: str) -> str:
    """Possessive quantifiers become plain ones: the tokeniser uses them only to save time."""
    atoms = _ATOM.findall(pattern)[::-1]
    parts, ignores_case = [], [False]  # the latter by open bracket
    while atoms:
        atom = atoms.pop()
        if atom == "[":
            parts.append(_character_class(atoms, ignores_case[-1]))
        elif atom in ("(", "(?i:"):
            ignores_case.append(ignores_case[-1] or atom != "(")
            parts.append("(" if atom == "(" else "(?:")
        elif atom == ")":
            ignores_case.pop()
            parts.append(atom)
        elif quantifier := _QUANTIFIER.match(atom):
            parts.append(quantifier[0])
        elif ignores_case[-1] and atom.isalpha():
            parts.append(f"[{atom}{atom.swapcase()}]")
        else:
            parts.append(_escape(atom))
    return "".join(parts)


def _character_class(atoms: list[str], ignores_case: bool) -> str:
    """Takes atoms up to the closing bracket. JavaScript wants each side of `--` and `&&` bracketed."""
    opening = "[" + (atoms.pop() if atoms[-1] == "^" else "")
    operands, operator = [""], ""
    while (atom := atoms.pop()) != "]":
        if atom in ("--", "&&"):
            operands.append("")
            operator = atom
        elif atom == "[":
            operands[-1] += _character_class(atoms, ignores_case)
        else:
            ends = [atom]
            if atoms[-1] == "-" and atoms[-2] != "]":
                ends.append([atoms.pop(), atoms.pop()][1])
            member = "-".join("\\" + end if end in _SPECIAL_IN_A_CLASS else _escape(end) for end in ends)
            operands[-1] += member + (member.swapcase() if ignores_case and atom.isalpha() else "")
    if operator:
        return opening + operator.join(f"[{operand}]" for operand in operands) + "]"
    return opening + operands[0] + "]"


def _escape(atom: str) -> str:
    if atom.startswith(r"\p{") and atom[3:-1] in _SCRIPTS:
        return rf"\p{{Script={atom[3:-1]}}}"
    return _ESCAPES.get(atom, atom)
