"""Which separator and quoting a delimited file uses."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median_low
from typing import Any

from reviewclust.errors import InputError
from reviewclust.tables import limits
from reviewclust.tables.infer.layout import SAMPLE_ROWS, Layout, find_layout
from reviewclust.tables.infer.names import recognised
from reviewclust.tables.read.decoding import TextFile

# In a tie the earlier wins: commas also occur in prose and in decimals.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma"}
# A noncharacter, which splits no line.
NO_SEPARATOR = "\uffff"
SAMPLE_CHARACTERS = 500_000
# A file with this many well-quoted rows before any stray quote was written by a program that quotes.
QUOTED_PROOF = 1_000


@dataclass(frozen=True)
class Dialect:
    separator: str = NO_SEPARATOR
    quoted: bool = True
    backslashes: bool = False
    # Whether a space follows each separator, as in `4, "good"`.
    spaced: bool = False
    # 1 if the file begins with Excel's `sep=;` line.
    skipped_lines: int = 0

    def _unpadded(self, lines: Iterable[str]) -> Iterator[str]:
        """The lines without spaces after a closing quote, which the strict parser refuses."""
        separator, lead = re.escape(self.separator), " *" * self.spaced
        cell = re.compile(
            rf'(?<![^{separator}])({lead}"[^"]*(?:""[^"]*)*)(?:(")(?: +(?![^{separator}\r\n]))?)?'
        )
        reopening = ""
        for line in lines:
            if '"' in line:
                parts = cell.split(reopening + line)
                line = "".join(filter(None, parts))[len(reopening) :]
                reopening = '"' if len(parts) > 1 and not parts[-2] else ""
            yield line

    def reader(self, lines: Iterable[str]) -> Any:
        csv.field_size_limit(limits.CELL.most)
        return csv.reader(
            self._unpadded(lines) if self.quoted and not self.backslashes else lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            escapechar="\\" if self.backslashes else None,
            skipinitialspace=self.spaced,
            strict=True,
        )

    def first_rows(self, lines: Sequence[str]) -> tuple[list[list[str]], int]:
        """The rows up to the first quoting error, and the number of lines they take."""
        reader, rows, used = self.reader(lines), [], 0
        with suppress(csv.Error):
            for row in islice(reader, SAMPLE_ROWS):
                rows.append(row)
                used = reader.line_num
        return rows, used


def _sample(text: TextFile) -> list[str]:
    lines, size = [], 0
    for line in text.lines():
        lines.append(line)
        size += len(line)
        if len(lines) >= 10 * SAMPLE_ROWS or (size > SAMPLE_CHARACTERS and len(lines) > 3):
            break
    return lines


def _agreement(rows: Sequence[Sequence[str]]) -> int:
    """How many rows have the commonest width above one."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _escapes_instead_of_quoting(lines: Sequence[str]) -> bool:
    """Whether backslashes guard separators, line breaks and every quote. One that ends a smiley is no sign."""
    content = "".join(lines)
    if "\\" not in content or re.search(r'["\\]', re.sub(r'\\[\\",;|\t\r\n]', "", content)):
        return False
    return bool(re.search(r'(?<![:;=\\-])\\[",;|\t\r\n]', content))


def _best_quoting(plain: Dialect, lines: Sequence[str]) -> tuple[Dialect, list[list[str]], float]:
    """The quoting under which most rows agree in width, those rows, and the share that agree."""
    split = [line for line in lines[:SAMPLE_ROWS] if plain.separator in line]
    spaced = sum(plain.separator + " " in line for line in split) > 0.9 * len(split)
    cells = [cell for row in plain.first_rows(lines)[0] for cell in row[1:] if cell]
    plain = replace(plain, spaced=spaced and sum(cell[0] == " " for cell in cells) > 0.9 * len(cells))
    dialects = [plain, replace(plain, quoted=False)]
    if _escapes_instead_of_quoting(lines):
        dialects.insert(0, replace(plain, backslashes=True))
    elif any('\\"' in line for line in lines):
        dialects.insert(1, replace(plain, backslashes=True))
    readings = []
    for dialect in dialects:
        rows, used = dialect.first_rows(lines)
        unread = 0 if len(rows) == SAMPLE_ROWS else min(len(lines) - used, SAMPLE_ROWS - len(rows))
        share = _agreement(rows) / max(sum(map(bool, rows)) + unread, 1)
        if dialect is plain and not unread and share >= 0.5 and len(dialects) == 2:
            return dialect, rows, share
        readings.append((dialect, rows, share))
    return max(readings, key=lambda reading: reading[2])


def _is_table(dialect: Dialect, layout: Layout, rows: int, share: float, known: int) -> bool:
    """Whether the separators divide columns, and are not just the punctuation of one review a line."""
    if known >= 2 or (known and layout.start == 1 and not any(name[:1] == " " for name in layout.header)):
        return True
    is_prose = dialect.separator in ",;" and (dialect.spaced or (not layout.header and rows < 2))
    if layout.value_columns or (known and not is_prose):
        return share >= 0.6
    return share >= 0.9 and (known > 0 or not is_prose)


def find_dialect(text: TextFile, wanted: Sequence[str]) -> tuple[Dialect, Layout]:
    """Try each separator on the first lines. If none makes a table of them, the file is one column."""
    lines = _sample(text)
    hint = re.fullmatch(r'"?sep=([^"\r\n])"?[,;\t]*\s*', lines[0], re.IGNORECASE)
    skipped = int(hint is not None)
    lines = lines[skipped:]
    best = Dialect(skipped_lines=skipped)
    layout = find_layout([[line.rstrip("\r\n").strip('"')] for line in lines[:1]], wanted)
    # A lone name on the first line heads one column, unless it is the title of an evident table.
    lone_name = bool(layout.header) and not re.search(r"[,;|\t]", lines[0])
    # The separator wins that shows most known names, then the most even rows, then a column of values.
    best_rank = (0, 0.0, False)
    for separator in hint[1] if hint else SEPARATORS:
        if not any(separator in line for line in lines):
            continue
        dialect, rows, share = _best_quoting(Dialect(separator, skipped_lines=skipped), lines)
        if not share:
            continue
        limits.COLUMNS.check(median_low(map(len, rows)), text.name)
        found = find_layout([row[: limits.COLUMNS.most] for row in rows], wanted)
        known = recognised(found.header, wanted)
        is_evident = found.width > 1 and found.header and (known or found.value_columns)
        if lone_name and not is_evident:
            continue
        rank = (known, share, bool(found.value_columns))
        if (hint or _is_table(dialect, found, len(rows), share, known)) and rank > best_rank:
            best, layout, best_rank = dialect, found, rank
    if best.separator == NO_SEPARATOR:
        escaped = _escapes_instead_of_quoting(lines)
        best = replace(best, backslashes=escaped, quoted=not escaped and _one_column_is_quoted(text, best))
        return best, find_layout(best.first_rows(lines)[0], wanted)
    if not best.backslashes:
        # The sample cannot settle this: a stray quote may come anywhere.
        best = replace(best, quoted=not _has_only_stray_quotes(text, replace(best, quoted=True), layout))
        rows = best.first_rows(lines)[0]
        if len(rows) > layout.start:
            layout = find_layout(rows, wanted)
    return best, layout


def _has_only_stray_quotes(text: TextFile, dialect: Dialect, layout: Layout) -> bool:
    """Whether the quotes are plain text: each line that has one is a whole row, and some are no valid CSV."""
    if not any(b'"' in piece for piece in text.pieces()):
        return False
    stray, well_quoted = False, 0
    for line in islice(text.lines(), dialect.skipped_lines + layout.start, None):
        if '"' not in line:
            continue
        if not stray and well_quoted >= QUOTED_PROOF:
            return False
        cells = line.rstrip("\r\n").split(dialect.separator)
        is_whole = len(cells) >= layout.width and not "".join(cells[layout.width :]).strip()
        # Unquoted files are usual only with tabs; other separators need more proof.
        is_row = is_whole and (layout.fits(cells) if dialect.separator == "\t" else layout.has_values(cells))
        parsed = dialect.first_rows([line])[0]
        if parsed and len(parsed[0]) == len(cells):
            if stray and not is_row and line.count('"') % 2:
                return False  # The end of a quoted cell of several lines.
            well_quoted += any(cell.startswith('"') for cell in cells)
        elif is_row and (not parsed or (dialect.separator == "\t" and len(parsed[0]) < layout.width)):
            stray = True
        else:
            return False
    return stray


def _one_column_is_quoted(text: TextFile, dialect: Dialect) -> bool:
    """Whether a program wrote the column with CSV quoting, or someone typed a review a line."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in islice(text.lines(), dialect.skipped_lines, None):
            taken.append(line)
            yield line

    reader, typed, well_quoted = dialect.reader(lines()), False, 0
    # Where the first cells of several lines begin. One could be a pair of stray quotes; two are not.
    spanning: list[int] = []
    try:
        for _ in reader:
            if not taken[0].startswith('"'):
                typed = typed or '"' in taken[0] or "," in taken[0]
            # Excel ends rows with CRLF but breaks lines inside a cell with LF, which leaves no doubt.
            elif len(taken) > 1 and taken[0].endswith("\r\n") == taken[-1].endswith("\r\n"):
                spanning = [*spanning, reader.line_num - len(taken) + 1]
            well_quoted += taken[0].startswith('"')
            if len(spanning) > 1 or (well_quoted >= QUOTED_PROOF and not typed):
                return True
            taken.clear()
    except csv.Error:
        return bool(spanning) and not typed
    if spanning and typed:
        raise InputError(
            f"{text.name}, line {spanning[0]}: a quote opens here and closes on a later line, which "
            "could be one review or several. Remove the quote, or save the file as XLSX."
        )
    return True
