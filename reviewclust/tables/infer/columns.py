"""Finding the text and rating columns, from names first and contents second."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.tables.cells import as_text, has_text, to_arrow_mask
from reviewclust.tables.infer.names import RATING_ROLE, TEXT_ROLE, NameFit, Role, listed, name_key, words
from reviewclust.tables.infer.spellings import Rating, is_missing, is_value, parse_rating
from reviewclust.tables.input_table import InputTable

SAMPLE_CELLS = 300
# Without a telling name, the text column must hold this many times the prose of any other.
CLEAR_LEAD = 3
# A word, or two characters of a script written without spaces.
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W\d_]\S*")


@dataclass
class Profile:
    """What a sample of one column's filled cells looks like."""

    name: str
    column: pa.ChunkedArray

    @cached_property
    def cells(self) -> list[str]:
        texts = as_text(self.column)
        if not len(texts):
            return []
        filled = texts.filter(to_arrow_mask(has_text(texts)))
        step = max(1, len(filled) // SAMPLE_CELLS)
        cells = (filled[row].as_py()[:500] for row in range(0, len(filled), step))
        return [cell for cell in cells if not is_missing(cell)]

    @cached_property
    def ratings(self) -> list[Rating]:
        """Empty unless most cells are ratings."""
        ratings = [rating for cell in self.cells if (rating := parse_rating(cell))]
        return ratings if 2 * len(ratings) > len(self.cells) else []

    @cached_property
    def is_numeric(self) -> bool:
        numbers = sum(is_value(cell) and not cell.strip()[0].isalpha() for cell in self.cells)
        return 2 * numbers > len(self.cells)

    @cached_property
    def prose(self) -> float:
        """Words per cell beyond the first. Repeats count once, so labels and product names score low."""
        if self.ratings or self.is_numeric:
            return 0.0
        cells = (cell for cell in set(self.cells) if not cell.startswith(("http", "[{", '["')))
        return sum(max(len(WORD.findall(cell)) - 1, 0) for cell in cells) / max(len(self.cells), 1)

    @property
    def is_scale(self) -> bool:
        """Whether the cells alone suggest ratings: they vary, repeat, and stay within a usual scale."""
        values = [rating.value for rating in self.ratings]
        repeats = len(set(values)) < len(values) or any(value % 1 for value in values)
        return len(set(values)) > 1 and repeats and sum(-5 <= v <= 100 for v in values) >= 0.95 * len(values)


def _profiles(sample: pa.Table, taken: Sequence[str] = ()) -> list[Profile]:
    return [Profile(name, sample[name]) for name in sample.column_names if name not in taken]


def holds_prose(sample: pa.Table) -> bool:
    return any(profile.prose >= 1 for profile in _profiles(sample))


def _fit(role: Role, source: InputTable, name: str) -> NameFit:
    if copy := re.fullmatch(r"(.*) \(\d+\)", name):
        name = copy[1] if copy[1] in source.schema.names else name
    fit = role.fit(name)
    if fit == NameFit.NONE and role.fit(source.labels.get(name, "")) > NameFit.NONE:
        return NameFit.HINT
    # In nested records the last key names the cell, and those before it may name its owner.
    if fit == NameFit.PART and "." in name and role.fit(name.rpartition(".")[2]) == NameFit.NONE:
        return NameFit.NONE
    return fit


def _refuse(source: InputTable, role: str, rivals: Sequence[Profile]) -> NoReturn:
    if not rivals and role == "rating" and len(source.header) == 1:
        raise InputError(
            f"{source.name} reads as one column, with no rating column. Each row needs a text and a rating, "
            "separated by a comma, semicolon, tab or pipe."
        )
    if not rivals:
        columns = listed(source.schema.names)
        raise InputError(f"{source.name}: found no {role} column among {columns}. Name it with `{role}`.")
    joining = ", which can also join several" if role == "text" else ""
    raise InputError(
        f"{source.name}: the {role} could be in any of {listed([rival.name for rival in rivals])}. "
        f"Choose with `{role}`{joining}."
    )


def find_text(source: InputTable, sample: pa.Table, taken: Sequence[str] = ()) -> str:
    profiles = _profiles(sample, taken)
    fits = {profile.name: _fit(TEXT_ROLE, source, profile.name) for profile in profiles}
    named = [p for p in profiles if fits[p.name] == NameFit.WHOLE and not p.is_numeric]
    # A named column that is blank still wins over unnamed ones: another column's words are not the review.
    rivals = [p for p in named if p.prose >= 0.5] or [p for p in named if p.cells] or named
    rivals = rivals or [p for p in profiles if fits[p.name] == NameFit.PART and p.prose >= 0.5]
    if not rivals:
        others = [p for p in profiles if fits[p.name] != NameFit.AGAINST and not p.is_numeric]
        most = max((p.prose for p in others), default=0)
        rivals = [p for p in others if p.prose * CLEAR_LEAD > most >= 0.5]
        if not rivals and len(others) == 1 and len(profiles) <= 2:
            rivals = others
    if len(rivals) != 1:
        _refuse(source, "text", rivals)
    return rivals[0].name


def find_rating(source: InputTable, sample: pa.Table, taken: Sequence[str]) -> str:
    profiles = _profiles(sample, taken)
    fits = {profile.name: _fit(RATING_ROLE, source, profile.name) for profile in profiles}
    named = [p for p in profiles if fits[p.name] == NameFit.WHOLE]
    unnamed = [p for p in profiles if fits[p.name] == NameFit.NONE and p.is_scale]
    tiers = (
        [p for p in named if p.ratings],
        # Chosen so that its blank or unreadable cells are reported. In English, "note" is no rating.
        [p for p in named if words(p.name) != ["note"]],
        [p for p in profiles if fits[p.name] == NameFit.PART and p.ratings],
        [p for p in profiles if fits[p.name] == NameFit.HINT and p.is_scale],
        [p for p in unnamed if all(r.out_of or r.value <= 10 for r in p.ratings) or len(profiles) == 1],
        named,
    )
    rivals = next(filter(None, tiers), [])
    # A review's own rating stands beside its text; one further out is the product's.
    owner = taken[0].rpartition(".")[0] + "."
    beside = [[p for p in tier if p.name.startswith(owner)] for tier in tiers[:3]]
    rivals = next(filter(None, beside), rivals)
    if len(rivals) != 1:
        _refuse(source, "rating", rivals)
    return rivals[0].name


def matching(source: InputTable, name: str) -> list[str]:
    """The columns that a typed name could mean, ignoring case, spacing and punctuation if need be."""
    names = source.schema.names
    return (
        [column for column in names if column == name.strip()]
        or [
            column
            for column in names
            if name_key(name) in (name_key(column), name_key(source.labels.get(column, column)))
        ]
        or [column for number, column in enumerate(names, 1) if str(number) == name]
    )


def resolve(source: InputTable, wanted: Sequence[str]) -> list[str]:
    """The column for each name, or a refusal that lists the columns there are."""
    columns = []
    for name in wanted:
        found = matching(source, name)
        if len(found) != 1:
            raise InputError(
                f"{source.name} has {'more than one' if found else 'no'} column {name!r}. Its columns are "
                f"{listed(source.schema.names)}. Name one of those; files read together need the same names."
            )
        columns += found
    return columns
