"""Rewrite the tokeniser's regular expressions for JavaScript, so that they are written only once.

It knows the constructs that the tokeniser uses, no more. The result needs the `v` flag.
"""

import re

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


def from_arrow(pattern: str) -> str:
    """Arrow's digits, word characters and spaces are ASCII's alone."""
    return to_javascript("".join(_ASCII.get(atom, atom) for atom in _ATOM.findall(pattern)))


def to_javascript(pattern: str) -> str:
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
