"""A column of ratings as numbers on one scale."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Floats, Ints
from reviewclust.errors import InputError
from reviewclust.tables.cells import as_text, spell, strings
from reviewclust.tables.infer.names import listed, name_key
from reviewclust.tables.infer.spellings import LEVELS, Rating, is_missing, parse_rating

# Why a row has no rating; the position is its code.
REASONS = ("", "blank rating", "unreadable rating", "rating outside the scale", "unrated (0)")
USABLE, BLANK, UNREADABLE, OUTSIDE, UNRATED = range(5)
TOLERATED_SHARE = 0.1
USUAL_TOPS = (5, 10, 20, 100)
GOODREADS_COLUMNS = {"myrating", "bookid", "exclusiveshelf"}


@dataclass(frozen=True)
class Scale:
    """Every decision about how one column's cells become numbers."""

    family: str = ""
    out_of: float | None = None
    low: float = -math.inf
    high: float = math.inf
    stated: bool = False
    zero_is_unrated: bool = False
    # The user's own words, worst first.
    order: tuple[str, ...] = ()

    @property
    def words(self) -> dict[str, float]:
        own = {word: float(number) for number, word in enumerate(self.order, 1)}
        return own or dict(LEVELS.get(self.family, {}))

    def read(self, cell: str) -> tuple[float, int]:
        """The rating or NaN, and the code of the reason."""
        for word, number in self.words.items() if self.order else ():
            if word.strip().casefold() == cell.strip().casefold():
                return number, USABLE
        rating = parse_rating(cell, self.family)
        if rating is None:
            return math.nan, BLANK if is_missing(cell) else UNREADABLE
        if rating.family != self.family and (
            rating.family or rating.value not in LEVELS[self.family].values()
        ):
            return math.nan, UNREADABLE
        value = rating.value
        if rating.out_of and rating.out_of != (target := self.out_of or self.high):
            value = value * target / rating.out_of
        if value == 0 and self.zero_is_unrated:
            return math.nan, UNRATED
        return (value, USABLE) if self.low <= value <= self.high and value < math.inf else (math.nan, OUTSIDE)


class RatingColumn:
    """A column's distinct cells, each parsed once."""

    def __init__(self, name: str, cells: pa.ChunkedArray) -> None:
        encoded = pc.dictionary_encode(cells.combine_chunks())
        self.name = name
        self.indices = np.from_dlpack(encoded.indices).astype(np.intp)
        self.counts = dict(
            zip(encoded.dictionary.to_pylist(), np.bincount(self.indices).tolist(), strict=True)
        )
        self.parsed = {cell: rating for cell in self.counts if (rating := parse_rating(cell))}

    def find_scale(
        self, stated: tuple[float, float] | None, order: Sequence[str], header: Sequence[str]
    ) -> Scale:
        if order:
            return Scale(low=1, high=len(order), stated=True, order=tuple(order))
        numbers: Counter[Rating] = Counter()
        for cell, rating in self.parsed.items():
            if not rating.family:
                numbers[rating] += self.counts[cell]
        spelt = {name: sum(self.counts[cell] for cell in self._in_family(name)) for name in LEVELS}
        family = max(spelt, key=spelt.__getitem__)
        fits_family = all(rating.value in (0, 1) for rating in numbers) and family == next(iter(LEVELS))
        if spelt[family] > (0 if fits_family else numbers.total()):
            scale = Scale(family)
        elif stated:
            scale = Scale(out_of=stated[1])
        else:
            scale = _numeric_scale(numbers)
            if scale.high == 5 and not GOODREADS_COLUMNS.isdisjoint(map(name_key, header)):
                scale = replace(scale, zero_is_unrated=True)
        return replace(scale, low=stated[0], high=stated[1], stated=True) if stated else scale

    def _in_family(self, family: str) -> list[str]:
        return [cell for cell, rating in self.parsed.items() if rating.family and parse_rating(cell, family)]

    def read(self, scale: Scale, where: str) -> tuple[Floats, Ints]:
        """Each row's rating and reason code. Refuses if the scale does not suit the column."""
        where = f"{where}, column {self.name!r}"
        self._refuse_mixture(scale, where)
        results = {cell: scale.read(cell) for cell in self.counts}
        filled = sum(self.counts[cell] for cell, (_, code) in results.items() if code != BLANK)
        remedies = {
            UNREADABLE: ("cannot be read", "Write them as numbers, or name another column with `rating`."),
            OUTSIDE: (
                f"lie outside {scale.low:g} to {scale.high:g}",
                "State the right scale with `rating_range`, or correct them.",
            ),
        }
        for reason, (problem, remedy) in remedies.items():
            cells = [cell for cell, (_, code) in results.items() if code == reason]
            if reason == OUTSIDE and scale.stated:
                # Zeros below a stated scale stand for "unrated", however many they are.
                cells = [cell for cell in cells if self.parsed[cell].value != 0]
            cells.sort(key=self.counts.__getitem__, reverse=True)
            count = sum(self.counts[cell] for cell in cells)
            if count > max(1, TOLERATED_SHARE * filled):
                raise InputError(
                    f"{where}: {count:,} of {filled:,} ratings {problem}, such as {listed(cells[:5])}. "
                    + remedy
                )
        table = np.array(list(results.values()), dtype=float).reshape(-1, 2)
        return table[self.indices, 0], table[self.indices, 1].astype(int)

    def _refuse_mixture(self, scale: Scale, where: str) -> None:
        """A bare 4 beside 8/10 could be out of 5 or out of 10."""
        bare = {cell: r.value for cell, r in self.parsed.items() if not r.out_of and not r.family and r.value}
        shares = {rating.out_of: cell for cell, rating in self.parsed.items() if rating.out_of}
        grouped = [cell for cell in bare if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", cell)]
        if grouped and max(bare.values()) > USUAL_TOPS[-1]:
            raise InputError(f"{where}: the comma in {grouped[0]!r} could mark thousands. Write it without.")
        if scale.stated or not bare or not (shares or scale.out_of):
            return
        out_of = scale.out_of or scale.high
        if set(shares) - {out_of} or (out_of > 5 and max(bare.values()) <= out_of / 2):
            examples = listed([max(bare, key=bare.__getitem__), *shares.values()][:4])
            raise InputError(
                f"{where} mixes bare numbers with ratings out of a total ({examples}). "
                "State the scale of the bare numbers with `rating_range`."
            )

    def describe(self, scale: Scale) -> list[str]:
        notes = []
        totals = sorted({rating.out_of for rating in self.parsed.values() if rating.out_of})
        if scale.family:
            notes.append(f"Words in {self.name!r} were read as {scale.family}.")
        elif totals and totals != [scale.out_of]:
            spelt = " and ".join(f"{total:g}" for total in totals)
            notes.append(f"Ratings out of {spelt} were scaled to be out of {scale.out_of or scale.high:g}.")
        elif totals:
            notes.append(f"Ratings in {self.name!r} are out of {scale.out_of:g}.")
        values = {rating.value for rating in self.parsed.values()}
        if 0 in values and scale.zero_is_unrated:
            notes.append("A rating of 0 means unrated, as on Goodreads. To keep it, give `rating_range` 0 5.")
        elif {0, 5} <= values and scale.high == 5 and not scale.stated:
            notes.append("0 was read as the lowest rating. If it means unrated, give `rating_range` 1 5.")
        return notes


@dataclass(frozen=True)
class ParsedRatings:
    # NaN where a rating is missing or outside the scale.
    ratings: Floats
    # The stated range, or else the lowest and highest rating.
    scale: tuple[float, float]
    rating_words: dict[str, float]
    notes: list[str]


def parse_ratings(
    values: Sequence[object],
    name: str,
    rating_range: tuple[float, float] | None = None,
    rating_order: Sequence[str] = (),
) -> ParsedRatings:
    """Read Python values as a file's rating column is read."""
    column = RatingColumn(name, pa.chunked_array([strings([spell(value) for value in values])]))
    scale = column.find_scale(rating_range, rating_order, ())
    ratings, _ = column.read(scale, "The ratings")
    seen = np.append(ratings, math.nan)
    low, high = (scale.low, scale.high) if scale.stated else (np.fmin.reduce(seen), np.fmax.reduce(seen))
    return ParsedRatings(ratings, (float(low), float(high)), scale.words, column.describe(scale))


def parse_numbers(column: pa.Array | pa.ChunkedArray) -> Floats:
    """The number in each cell, spelt in any way that a rating may be; NaN if there is none."""
    cells = RatingColumn("", pa.chunked_array([as_text(column)]))
    numbers = {cell: rating.value for cell, rating in cells.parsed.items() if not rating.family}
    return np.array([numbers.get(cell, math.nan) for cell in cells.counts])[cells.indices]


def _numeric_scale(numbers: Counter[Rating]) -> Scale:
    totals: Counter[float] = Counter()
    for rating, count in numbers.items():
        if rating.out_of:
            totals[rating.out_of] += count
    if totals:
        out_of = max(totals, key=lambda total: (totals[total], total))
        return Scale(out_of=out_of, low=0, high=out_of)
    # A few values far from a usual scale are slips or codes, such as 55, 99 or -1.
    few = max(1, 0.02 * numbers.total()) if numbers.total() >= 10 else 0
    for top in USUAL_TOPS:
        above = [rating for rating in numbers if rating.value > top]
        if sum(numbers[rating] for rating in above) <= few and all(r.value > 2 * top for r in above):
            negatives = sum(count for rating, count in numbers.items() if rating.value < 0)
            signed = negatives > few or all(rating.value <= 2 for rating in numbers)
            return Scale(low=-math.inf if signed else 0, high=top)
    return Scale()


def spans_of(ratings: Mapping[str, Floats]) -> dict[str, tuple[float, float]]:
    """The lowest and highest rating of each file that has enough ratings to show its scale."""
    return {
        name: (float(np.nanmin(r)), float(np.nanmax(r)))
        for name, r in ratings.items()
        if np.isfinite(r).sum() >= 20
    }


def refuse_different_scales(spans: Mapping[str, tuple[float, float]]) -> None:
    """Files that each span a scale of their own, such as 1-5 and 1-10, must not be pooled."""
    for name, (low, high) in spans.items():
        if high in (1, *USUAL_TOPS) and low < 0.7 * high:
            for other, (other_low, other_high) in spans.items():
                if other_high >= 1.8 * high and (other_low <= high or high > 1):
                    raise InputError(
                        f"Ratings run to {high:g} in {name} but to {other_high:g} in {other}. Put them "
                        "on one scale or, if they already are, state it with `rating_range`."
                    )
