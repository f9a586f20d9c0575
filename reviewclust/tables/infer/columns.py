"""Finding the text and rating columns, from names first and contents second."""

import re
from collections.abc import Sequence
from typing import NoReturn

from reviewclust.errors import InputError
from reviewclust.tables.infer.names import (
    PART_NAMES,
    RATING_COLUMN,
    TEXT_COLUMN,
    ColumnKind,
    NameFit,
    is_part_of_review,
    name_key,
    words,
)
from reviewclust.tables.infer.profiles import Profile
from reviewclust.tables.infer.word_scales import word_key
from reviewclust.tables.input_table import InputTable
from reviewclust.wording import listed

# Without a telling name, the text column must hold this many times the prose of any other.
CLEAR_LEAD = 3
# In words per cell beyond the first: more than labels have, more than names have, and whole sentences.
SOME_PROSE, PLAINLY_PROSE, SENTENCES = 0.5, 3, 6


class NoSuchColumn(InputError):
    """The table has nothing that could be the column, so it may be no table of reviews at all."""


def holds_prose(profiles: Sequence[Profile]) -> bool:
    return any(profile.prose >= 1 for profile in profiles)


def _fits(kind: ColumnKind, table: InputTable, taken: Sequence[str] = ()) -> dict[Profile, NameFit]:
    """The columns not yet taken, and how well each one's name suits the kind."""
    names = set(table.schema.names)

    def fit(name: str) -> NameFit:
        if copy := re.fullmatch(r"(.*) \(\d+\)", name):
            name = copy[1] if copy[1] in names else name
        fit = kind.fit(name)
        if fit == NameFit.NONE and kind.fit(table.labels.get(name, "")) > NameFit.NONE:
            return NameFit.HINT
        # In nested records the last key names the cell, and those before it may name its owner.
        if fit == NameFit.PART and _owner(name) and kind.fit(name.rpartition(".")[2]) == NameFit.NONE:
            return NameFit.NONE
        return fit

    passed_over = {*taken, *table.wrapper_columns}
    return {profile: fit(profile.name) for profile in table.profiles if profile.name not in passed_over}


def _owner(name: str) -> str:
    """`review` in the nested key `review.text`."""
    return "" if " " in name else name.rpartition(".")[0]


def _refuse(table: InputTable, kind: str, rivals: Sequence[Profile]) -> NoReturn:
    if not rivals and kind == "rating" and len(table.header) == 1:
        raise NoSuchColumn(
            f"{table.name} reads as one column, with no rating column. Each row needs a text and a rating, "
            "separated by a comma, semicolon, tab or pipe."
        )
    if not rivals:
        columns = listed(table.schema.names)
        raise NoSuchColumn(f"{table.name}: found no {kind} column among {columns}. Name it with `{kind}`.")
    joining = ", which can also join several" if kind == "text" else ""
    raise InputError(
        f"{table.name}: the {kind} could be in any of {listed([rival.name for rival in rivals])}. "
        f"Choose with `{kind}`{joining}."
    )


def _named_text(table: InputTable, fits: dict[Profile, NameFit]) -> list[Profile]:
    """The columns that are named as the review or a part of it."""
    whole = [p for p, fit in fits.items() if fit == NameFit.WHOLE and not p.is_numeric]
    parts = [
        p
        for p, fit in fits.items()
        if NameFit.AGAINST < fit < NameFit.WHOLE
        and is_part_of_review(table.labels.get(p.name, p.name))
        and p.cells
        and not (p.is_numeric or p.ratings)
    ]
    # A part of single words, such as `cons`, counts only beside one of prose.
    has_prose = any(p.prose >= SOME_PROSE for p in parts)
    parts = [p for p in parts if p.prose >= SOME_PROSE or (has_prose and name_key(p.name) in PART_NAMES)]
    written = [p for p in whole if p.prose >= SOME_PROSE]
    if not written and len(parts) < 2 and (terse := [p for p in whole if p.cells]):
        if len(terse) > 1:
            _refuse(table, "text", terse)
        return terse + parts
    if not written and len(parts) == 1 and fits[parts[0]] != NameFit.PART:
        return []  # One word such as "like" proves little.
    chosen: list[Profile] = []
    for profile in written + parts:
        if not any(profile.repeats(other) and other.filled_share >= profile.filled_share for other in chosen):
            chosen.append(profile)
    # `product.text` and `review.text` are not parts of one thing.
    if len({_owner(p.name) for p in written}) > 1:
        _refuse(table, "text", written)
    return [p for p in fits if p in chosen]


def _without_keys(table: InputTable, kind: str, rivals: list[Profile], keys: Sequence[str]) -> list[Profile]:
    """A key gives way to its equals. If it has none, some lesser column must not take its place in silence."""
    free = [p for p in rivals if p.name not in keys]
    if rivals and not free:
        raise InputError(
            f"{table.name}: {rivals[0].name!r} looks like the {kind}, but is named for another use. "
            f"Name the {kind} column with `{kind}`, even if it is this one."
        )
    return free


def find_text(table: InputTable, taken: Sequence[str] = (), keys: Sequence[str] = ()) -> list[str]:
    """The columns to join into each row's text. `keys` are named for another use, such as `by`."""
    fits = _fits(TEXT_COLUMN, table, taken)
    # Labels, however wordy or well named, make good keys. Reviews do not.
    fits = {p: fit for p, fit in fits.items() if p.name not in keys or p.prose >= SOME_PROSE}
    others = [p for p, fit in fits.items() if fit != NameFit.AGAINST]
    if named := _named_text(table, fits):
        # `body` may be a car's, and `comment` an afterthought to the answer in another column.
        amount = sum(p.prose * p.filled_share for p in named)
        is_thin = max(p.filled_share for p in named) < 0.5 or all(p.prose < SOME_PROSE for p in named)
        if is_thin and not any("review" in name_key(p.name) for p in named):
            least = max(SENTENCES, CLEAR_LEAD * amount)
            if fuller := [p for p in others if p not in named and p.prose * p.filled_share > least]:
                _refuse(table, "text", named + fuller)
        # If the fullest is a key, the other parts would be learned in place of the review.
        _without_keys(table, "text", [max(named, key=lambda p: (fits[p], p.prose * p.filled_share))], keys)
        return [p.name for p in named if p.name not in keys]
    rivals = [p for p in others if fits[p] == NameFit.PART and p.prose >= SOME_PROSE]
    if not rivals:
        most = max((p.prose for p in others), default=0)
        rivals = [p for p in others if p.prose * CLEAR_LEAD > most >= SOME_PROSE]
        # Where the named column is blank, another column's words may still not be the review.
        blank = [p for p in others if fits[p] == NameFit.WHOLE and not p.cells]
        rivals = blank + rivals if most >= PLAINLY_PROSE else blank or rivals
    if not rivals and len(fits) <= 2 and len(worded := [p for p in others if not p.is_numeric]) == 1:
        rivals = worded
    rivals = _without_keys(table, "text", rivals, keys)
    if len(rivals) != 1:
        _refuse(table, "text", rivals)
    return [rivals[0].name]


def has_text_column(table: InputTable) -> bool:
    return any(
        fit >= NameFit.PART or (fit >= NameFit.NONE and p.prose >= SOME_PROSE)
        for p, fit in _fits(TEXT_COLUMN, table).items()
    )


def find_rating(
    table: InputTable,
    taken: Sequence[str],
    order: Sequence[str] = (),
    keys: Sequence[str] = (),
    *,
    may_be_unrated: bool = False,
) -> str:
    """`taken` begins with the text column. `order` holds the words of the scale, if the user gave them.

    Where the reviews `may_be_unrated`, looking like a scale is not enough: it could count visits or guests.
    """
    fits = _fits(RATING_COLUMN, table, taken)
    named = [p for p, fit in fits.items() if fit == NameFit.WHOLE]
    # In English, "note" is no rating.
    certain = [p for p in named if words(p.name) != ["note"]]
    scales = [p for p, fit in fits.items() if fit != NameFit.AGAINST and p.is_scale]
    unnamed = [
        p
        for p in scales
        if not p.needs_a_name and (len(fits) == 1 or all(r.out_of or r.value <= 10 for r in p.loose_ratings))
    ]
    own = set(map(word_key, order))
    worded = [
        p for p in fits if own and 2 * sum(word_key(c) in own for c in p.cells.elements()) > p.cells.total()
    ]
    tiers = (
        [p for p in worded if p in named] or worded,
        [p for p in named if p.ratings],
        # Chosen so that its unreadable cells are reported.
        [p for p in named if p.cells and (p in certain or p.loose_ratings)],
        [p for p, fit in fits.items() if fit == NameFit.PART and p.loose_ratings],
        [p for p in scales if fits[p] == NameFit.HINT],
        # Beside a blank column that is named for it, any scale could be something else.
        certain if may_be_unrated else certain + unnamed,
        named,
    )

    def score_behind(profile: Profile) -> Profile:
        """Numbers that are named as the rating are meant as such, whatever they were made from."""
        if profile in named and profile.is_numeric:
            return profile
        return next(filter(profile.is_band_of, scales), profile)

    rivals = next(filter(None, tiers), [])
    # A review's own rating stands beside its text; one further out is the product's.
    owner = taken[0].rpartition(".")[0] + "."
    beside = [[p for p in tier if p.name.startswith(owner)] for tier in tiers[:4]]
    rivals = next(filter(None, beside), rivals)
    if not worded:
        rivals = list(dict.fromkeys(map(score_behind, rivals)))
    rivals = _without_keys(table, "rating", rivals, keys)
    if len(rivals) != 1:
        _refuse(table, "rating", rivals)
    return rivals[0].name


def holds_reviews(table: InputTable) -> bool:
    """Whether a table among others may hold rated reviews, and is not a list of products, users or the like."""
    texts = [
        p
        for p, fit in _fits(TEXT_COLUMN, table).items()
        if (fit >= NameFit.PART and p.cells and not p.is_numeric)
        or (fit >= NameFit.NONE and p.prose >= PLAINLY_PROSE)
    ]
    if len(table.header) == 1:
        # Rows whose separator was not found make one column without a known name.
        return bool(texts) and TEXT_COLUMN.fit(table.header[0]) != NameFit.WHOLE
    return bool(texts) and any(
        fit >= NameFit.HINT or (fit == NameFit.NONE and p.is_scale and not p.needs_a_name)
        for p, fit in _fits(RATING_COLUMN, table, [texts[0].name]).items()
    )


def matching(table: InputTable, name: str) -> list[str]:
    """The columns that a typed name could mean, ignoring case, spacing and punctuation if need be."""
    names = table.schema.names
    return (
        [column for column in names if column == name.strip()]
        or [
            column
            for column in names
            if name_key(name) in (name_key(column), name_key(table.labels.get(column, column)))
        ]
        or [column for number, column in enumerate(names, 1) if str(number) == name]
    )


def resolve(table: InputTable, wanted: Sequence[str]) -> list[str]:
    """The column for each name, or a refusal that lists the columns there are."""
    columns = []
    for name in wanted:
        found = matching(table, name)
        if len(found) != 1:
            raise (InputError if found else NoSuchColumn)(
                f"{table.name} has {'more than one' if found else 'no'} column {name!r}. Its columns are "
                f"{listed(table.schema.names)}. Name one of those; files read together need the same names."
            )
        columns += found
    return columns
