"""Drop what a platform or a business added to a review: replies, the original of a translation, "Read more".

The patterns are in Arrow's syntax. None reaches past a JOINT, so each text column is read for itself.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from reviewclust.arrays import Bools
from reviewclust.arrow import JOINT, as_one_array, to_arrow, to_numpy
from reviewclust.text.skimming import Skimmer
from reviewclust.text.texts import MOST_UNSCREENED, Texts, batches, cells_of
from reviewclust.threads import map_in_threads

_SPACE = "[ \t\u00a0\u3000]"
_BREAK = r"(?:[\r\n]|\\n|<br ?/?>|</?p>)"  # also as exports write it out
_BLANK = f"(?:{_SPACE}|{_BREAK})"
_CUT = "\uffff\ufffe"  # characters that no text holds
_REST = f"[^{JOINT}]*"
_END = f"{_BLANK}*(?:[»›>]{_BLANK}*)?({JOINT}|$)"
_NEW_LINE = f"(^|{JOINT}|{_BREAK}){_SPACE}*"
# Many exports turn line breaks into spaces. Scripts without capitals part their sentences by a space.
_NEW_SENTENCE = rf"(^|{_BREAK}|[.!?…)。！？\p{{So}}{JOINT}]|\p{{Lo}} |  ){_SPACE}*"
_NOT_QUOTED = "(^|[^\"“«'‘])"
_NAME_PART = rf"(?:[^\s\p{{Ll}}:{JOINT}][^\s:{JOINT}]*|\w+\.\w[\w.]*)"
_NAME = rf"{_NAME_PART}(?: (?:\p{{Ll}}{{1,2}} |and )?{_NAME_PART})*"  # "Ana R, Manager at The Mill"


@dataclass(frozen=True)
class Notices:
    """Wordings as platforms write them, capitals included. The language files say what each list is."""

    reply_headings: tuple[str, ...] = ()
    reply_dates: tuple[str, ...] = ()
    translation_headings: tuple[str, ...] = ()
    original_headings: tuple[str, ...] = ()
    buttons: tuple[str, ...] = ()

    @classmethod
    def listed(cls) -> "Notices":
        """Those of all the language files. A saved model has its own."""
        from reviewclust.text.languages import cues_of

        return cls(*(getattr(cues_of(), each.name) for each in fields(cls)))

    def drop(self, texts: Texts, jobs: int = 1) -> Texts:
        """The reviewers' own words. If that is all that they hold, the very same texts."""
        if self == Notices():
            return texts
        is_suspect = to_arrow(np.concatenate(list(map_in_threads(self._suspects, batches(texts), jobs))))
        if not is_suspect.true_count:
            return texts
        own = suspects = as_one_array(texts.filter(is_suspect))
        for pattern, steps in zip(self.screens, self.steps, strict=True):
            # Compiling a step takes many times longer than looking whether it is needed.
            if pc.match_substring_regex(own, pattern).true_count:
                for step in steps:
                    own = pc.replace_substring_regex(own, *step)
        return texts if own.equals(suspects) else pc.replace_with_mask(texts, is_suspect, own)

    def _suspects(self, texts: pa.Array) -> Bools:
        """Every text that the `screens` find, in a fraction of their time."""
        found = self._end_in_button(texts) | (not self._headings.can_skim)
        for row, headings in self._headings.find(texts):
            found[row] = found[row] or re.search(_heading_screen(headings), texts[row].as_py()) is not None
        return found

    def _end_in_button(self, texts: pa.Array) -> Bools:
        """A search that can end only at the end of a cell goes backwards, and reads just a few bytes."""
        cells, rows = cells_of(texts)
        if len(texts) <= MOST_UNSCREENED:
            found = np.array([bool(self._button_backwards.match(cell)) for cell in cells.to_pylist()], bool)
        else:
            found = to_numpy(pc.match_substring_regex(cells, self._last_button))
        return np.bincount(rows, found, len(texts)) > 0

    @property
    def _last_button(self) -> str:
        return self.screens[-1].replace(f"({JOINT}|$)", f"{JOINT}?$")

    @cached_property
    def _button_backwards(self) -> regex.Pattern:
        return regex.compile(self._last_button, regex.REVERSE)

    @cached_property
    def _headings(self) -> Skimmer:
        translations = (each.strip("()") for each in self.translation_headings)
        headings = [*self._fixed_parts, *translations]
        return Skimmer([*headings, *(each.replace("'", "’") for each in headings)])

    @property
    def _fixed_parts(self) -> tuple[str, ...]:
        return tuple(max(each.split("*"), key=len) for each in self.reply_headings)

    @cached_property
    def screens(self) -> list[str]:
        """For replies, translations and buttons, a plain search that finds every text that may hold one."""
        buttons = f"(?:{self._any_button}|(?i:{_any(self._button_phrases)})){_END}"
        return [_heading_screen(self._fixed_parts), _any(self.translation_headings), buttons]

    @cached_property
    def steps(self) -> list[list[tuple[str, str]]]:
        """For the same three, in order: each pattern, and what takes the place of a match."""
        # Google puts the original either before the translation, or after it under a heading of its own.
        translated, original = _any(self.translation_headings), _any(self.original_headings)
        translation = rf"{_REST}?{translated}{_BLANK}*([^\s{JOINT}]{_REST}?)(?:{_BLANK}*{original}{_REST})?"
        return [
            # Groups make a long match slow, so a reply is marked first and then cut.
            [(self._reply_heading(), rf"\1\2\3\4{_CUT}"), (f"{_BLANK}*{_CUT}{_REST}", "")],
            [(f"{translation}({JOINT}|$)", r"\1\2")],
            [(self._button(), r"\1\2")],
        ]

    @property
    def _any_button(self) -> str:
        return _any(self.buttons + self.translation_headings)

    @property
    def _button_phrases(self) -> list[str]:
        return [each for each in self.buttons if " " in each]

    def _reply_heading(self) -> str:
        """It is followed by a colon, a date or a new line, where a reviewer's sentence would go on."""
        fixed = [each for each in self.reply_headings if "*" not in each]
        before_name = _any(each[:-1] for each in self.reply_headings if each.endswith("*"))
        after_name = _any(each[1:] for each in self.reply_headings if each.startswith("*"))
        then = rf"[:：(（·]|{_BREAK}|\d+(?:[^\d/{JOINT}]|/\d+/)|{_any(self.reply_dates)}"
        headings = [
            rf"{_NOT_QUOTED}{_any(filter(_opens_with_its_only_capital, fixed))}{_SPACE}*(?:{then}|\p{{Lu}}\p{{Ll}})",
            f"{_NEW_SENTENCE}{_any(fixed)}{_SPACE}*(?:{then})",
            f"{_NEW_LINE}(?i:{_any(fixed)}){_SPACE}*[:：]",
            f"{_NEW_LINE}(?:{before_name}{_NAME}|{_NAME}{after_name}){_SPACE}*[:：]?{_SPACE}*{_BREAK}",
        ]
        return "|".join(headings)

    def _button(self) -> str:
        """A button comes last. "More" alone needs an ellipsis or a line of its own, and its capital."""
        phrases, button = self._button_phrases, self._any_button
        openings = [
            rf"(?:\.{{2,}}|…|{_BREAK}){_BLANK}*{button}",
            rf"(?:\.{{2,}}|…){_BLANK}*(?i:{_any(phrases)})",
            _any([*filter(_opens_with_its_only_capital, phrases), *self.translation_headings]),
            rf"([^ ]|[^\p{{Lu}}] ){_any(each.upper() for each in phrases)}",
        ]
        return f"(?:{'|'.join(openings)})(?:{_BLANK}*{button})?{_END}"


@cache
def _heading_screen(headings: tuple[str, ...]) -> str:
    """In another case than the platform's, a heading needs its colon."""
    return f"{_any(headings)}|(?i:{_any(headings)}){_SPACE}*[:：]"


def _opens_with_its_only_capital(wording: str) -> bool:
    """Then it cannot be the middle of a sentence, as "die Antwort vom Inhaber" can."""
    return wording[0].isupper() and wording[1:] == wording[1:].lower()


def _any(wordings: Iterable[str]) -> str:
    """A pattern for these, with either kind of apostrophe and bracket. With no wordings it matches nothing."""
    variants = {"'": "['’]", "(": "[(（]", ")": "[)）]"}
    patterns = [
        re.sub(r"['()\\.*+?^$|{}\[\]]", lambda mark: variants.get(mark[0], "\\" + mark[0]), each)
        for each in wordings
    ]
    return f"(?:{'|'.join(patterns)})" if patterns else r"[^\s\S]"
