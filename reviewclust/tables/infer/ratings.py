"""A column of ratings as numbers on one scale.

Every decision rests on how many rows hold each distinct cell, so files that are read apart can share it.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import strings, to_numpy
from reviewclust.errors import InputError
from reviewclust.tables.cells import as_text, spell
from reviewclust.tables.infer.names import name_key
from reviewclust.tables.infer.scale_checks import USUAL_TOPS, find_codes
from reviewclust.tables.infer.spellings import Rating, means_no_answer, numbers_in, parse_number
from reviewclust.tables.infer.word_scales import KNOWN_WORDS, Words, best_scale, labelled_steps, word_key
from reviewclust.wording import counted, listed

# Why a row has no rating, by its position here.
REASONS = ("", "blank rating", "unreadable rating", "rating outside the scale", "unrated (0)")
USABLE, BLANK, UNREADABLE, OUTSIDE, UNRATED = range(5)
TOLERATED_SHARE = 0.1
GOODREADS_COLUMNS = {"myrating", "bookid", "exclusiveshelf"}

Range = tuple[float, float]
# The words of a scale, worst first, or each word with its number.
Order = Sequence[str] | Mapping[str, float]


@dataclass(frozen=True)
class Scale:
    """What the cells of one column mean."""

    # For each cell, its rating or NaN, and the reason.
    meanings: dict[str, tuple[float, int]]
    # The stated range, or else the lowest and highest rating.
    span: Range
    stated: bool
    # Whether the cells or the user gave the top of the scale, so that files cannot differ in it.
    is_fixed: bool
    words: Words
    notes: list[str]


class RatingCells:
    """A column as its distinct cells, so that each is parsed once."""

    def __init__(self, column: pa.Array | pa.ChunkedArray) -> None:
        encoded = pc.dictionary_encode(as_text(column))
        self.distinct: list[str] = encoded.dictionary.to_pylist()
        self.indices = to_numpy(encoded.indices).astype(np.intp)

    def counts(self, rows: Bools | slice = slice(None)) -> Counter[str]:
        return +Counter(dict(zip(self.distinct, np.bincount(self.indices[rows]).tolist(), strict=False)))

    def read(self, scale: Scale) -> tuple[Floats, Ints]:
        """Each row's rating and reason."""
        meanings = [scale.meanings.get(cell, (math.nan, BLANK)) for cell in self.distinct]
        ratings, reasons = np.array(meanings).reshape(-1, 2).T
        return ratings[self.indices], reasons[self.indices].astype(int)


def check_options(stated: Range | None, order: Order) -> None:
    if stated and not (len(stated) == 2 and -math.inf < stated[0] < stated[1] < math.inf):
        raise InputError("`rating_range` takes the lowest rating, then a higher one, such as 1 5.")
    if isinstance(order, Mapping):
        return
    keys = set(map(word_key, order))
    if isinstance(order, str) or len(order) == 1 or len(keys) < len(order) or "" in keys:
        raise InputError("`rating_order` takes two or more different words, worst first.")


def _scale_words(rows: Counter[str], numbers: Mapping[str, Rating], order: Order) -> Words:
    """The words that stand for ratings in the column. Empty for a scale in numbers."""
    if order and isinstance(order, Mapping):
        return dict(order)
    if order:
        return {word: float(n) for n, word in enumerate(order, 1)}
    words: Counter[str] = Counter()
    for cell in rows.keys() - numbers.keys():
        if word_key(cell) in KNOWN_WORDS:
            words[word_key(cell)] += rows[cell]
    if not words:
        return {}
    values = {rating.value for rating in numbers.values()}
    if len(values) > 1 and words.total() > 1 and (steps := labelled_steps(words.keys(), values)):
        return steps
    scale = best_scale(words)
    is_yes_or_no = values <= set(scale.values()) == {0, 1}
    return scale if is_yes_or_no or words.total() > sum(rows[cell] for cell in numbers) else {}


def _commonest_total(rows: Counter[str], numbers: Mapping[str, Rating]) -> float | None:
    totals: Counter[float] = Counter()
    for cell, rating in numbers.items():
        if rating.out_of:
            totals[rating.out_of] += rows[cell]
    return max(totals, key=lambda total: (totals[total], total), default=None)


def _refuse_mixture(numbers: Mapping[str, Rating], total: float | None, stated: bool, where: str) -> None:
    """A bare 4 beside 8/10 could be out of 5 or out of 10."""
    bare = {cell: rating.value for cell, rating in numbers.items() if rating.value and not rating.out_of}
    shares = {rating.out_of: cell for cell, rating in numbers.items() if rating.out_of}
    grouped = [cell for cell in bare if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", cell)]
    if grouped and max(bare.values()) > USUAL_TOPS[-1]:
        raise InputError(f"{where}: the comma in {grouped[0]!r} could mark thousands. Write it without.")
    if bare and total and not stated and (len(shares) > 1 or (total > 5 and max(bare.values()) <= total / 2)):
        examples = listed([max(bare, key=bare.__getitem__), *shares.values()][:4])
        raise InputError(
            f"{where} mixes bare numbers with ratings out of a total ({examples}). "
            "State the scale of the bare numbers with `rating_range`."
        )


def _without_codes(rows: Counter[str], values: Mapping[str, float], where: str) -> Range:
    by_value: Counter[float] = Counter()
    for cell, value in values.items():
        by_value[value] += rows[cell]
    codes, doubtful = find_codes(by_value)
    ratings = by_value.keys() - {*codes, *doubtful} or {0}
    if doubtful:
        raise InputError(
            f"{where}: {listed([f'{value:g}' for value in doubtful])} could be a rating or a code for no answer, "
            f"beside ratings from {min(ratings):g} to {max(ratings):g}. State the scale with `rating_range`."
        )
    return min(ratings), max(ratings)


def _commonest(cells: Counter[str]) -> str:
    return listed([cell for cell, _ in cells.most_common(5)])


def _refuse_unreadable(rows: Counter[str], values: Mapping[str, float], stated: bool, where: str) -> None:
    """A stray cell is a slip. One that recurs means something, such as the top of the scale."""
    unreadable = Counter({cell: n for cell, n in rows.items() if cell not in values})
    if unreadable.total() > max(1, TOLERATED_SHARE * rows.total()):
        in_order = f"Put {listed(sorted(rows))} in order, worst first, with `rating_order`"
        remedy = f"{in_order if len(rows) <= 12 else 'Write them as numbers'}, or name another column with `rating`."
    elif not stated and max(unreadable.values(), default=0) > 1:
        remedy = "Write them as numbers or, to skip them, state the scale with `rating_range`."
    else:
        return
    count = f"{unreadable.total():,} of {rows.total():,} ratings"
    raise InputError(f"{where}: {count} cannot be read, such as {_commonest(unreadable)}. {remedy}")


def _describe(name: str, numbers: Mapping[str, Rating], total: float | None, words: Words) -> list[str]:
    if words:
        steps = ", ".join(f"{word} = {number:g}" for word, number in words.items())
        return [f"Words in {name!r} were read as {steps}."]
    totals = sorted({rating.out_of for rating in numbers.values() if rating.out_of})
    if totals and totals != [total]:
        spelt = " and ".join(f"{each:g}" for each in totals)
        return [f"Ratings out of {spelt} were scaled to be out of {total:g}."]
    return [f"Ratings in {name!r} are out of {total:g}."] if totals else []


def _as_steps(rows: Counter[str], values: Mapping[str, float], words: Words) -> dict[str, float]:
    """The cells of a scale in words. A number among them must be a step, unless words label only some steps."""
    steps = {word_key(word): number for word, number in words.items()}
    is_labelled = max(steps.values()) - min(steps.values()) >= len(steps) or len(steps) == 1
    numbers = {cell: value for cell, value in values.items() if is_labelled or value in steps.values()}
    return numbers | {cell: steps[word_key(cell)] for cell in rows if word_key(cell) in steps}


def _refuse_outside(outside: Counter[str], n_rows: int, low: float, high: float, where: str) -> None:
    if outside.total() > max(1, TOLERATED_SHARE * n_rows):
        raise InputError(
            f"{where}: {outside.total():,} of {n_rows:,} ratings lie outside {low:g} to {high:g}, such as "
            f"{_commonest(outside)}. State the right scale with `rating_range`, or correct them."
        )


def find_scale(
    counts: Counter[str],
    name: str,
    where: str,
    stated: Range | None,
    order: Order,
    header: Sequence[str] = (),
) -> Scale:
    """Read a column's cells, given how many rows hold each, or refuse if their meaning is unclear."""
    given = set(map(word_key, order))
    own = {cell for cell in counts if given and word_key(cell) in given}
    rows = Counter({cell: n for cell, n in counts.items() if cell in own or not means_no_answer(cell)})
    numbers = numbers_in({cell: n for cell, n in rows.items() if cell not in own})
    words = _scale_words(rows, numbers, order)
    total = stated[1] if stated else None if words else _commonest_total(rows, numbers)
    _refuse_mixture(numbers, total, bool(stated), where)
    values = {
        cell: value * total / out_of if total and out_of and out_of != total else value
        for cell, (value, out_of) in numbers.items()
    }
    values = _as_steps(rows, values, words) if words else values
    _refuse_unreadable(rows, values, bool(stated), where)

    is_stated = bool(stated or (order and not isinstance(order, Mapping)))
    if is_stated:
        low, high = stated or (1, len(order))
    elif words:
        low, high = -math.inf, math.inf
    else:
        low, high = (0, total) if total else _without_codes(rows, values, where)
    notes = _describe(name, numbers, total, words)
    outside = Counter({cell: rows[cell] for cell, value in values.items() if not low <= value <= high})
    # Zeros below a stated scale stand for "unrated", however many they are.
    suspect = Counter({cell: n for cell, n in outside.items() if values[cell] or not stated})
    _refuse_outside(suspect, rows.total(), low, high, where)
    if suspect and not stated:
        skipped = counted(suspect.total(), "row")
        notes.append(f"Skipped {skipped} where {name!r} holds a code, such as {_commonest(suspect)}.")

    has_zero = 0 in values.values() and not is_stated and not words and high <= 5
    zero_is_unrated = has_zero and not GOODREADS_COLUMNS.isdisjoint(map(name_key, header))
    if zero_is_unrated:
        notes.append("A rating of 0 means unrated, as on Goodreads. To keep it, give `rating_range` 0 5.")
    elif has_zero and (low, high) == (0, 5):
        notes.append("0 was read as the lowest rating. If it means unrated, give `rating_range` 1 5.")

    meanings = dict.fromkeys(rows, (math.nan, UNREADABLE))
    for cell, value in values.items():
        reason = OUTSIDE if cell in outside else UNRATED if zero_is_unrated and value == 0 else USABLE
        meanings[cell] = (math.nan if reason else value, reason)
    usable = [value for value, reason in meanings.values() if reason == USABLE] or [math.nan]
    span = (float(low), float(high)) if is_stated else (min(usable), max(usable))
    return Scale(meanings, span, is_stated, bool(is_stated or total or words), words, notes)


@dataclass(frozen=True)
class ParsedRatings:
    # NaN where a rating is missing or outside the scale.
    ratings: Floats
    # The stated range, or else the lowest and highest rating.
    scale: Range
    rating_words: Words
    notes: list[str]


def parse_ratings(
    values: Sequence[object], name: str, rating_range: Range | None = None, rating_order: Order = ()
) -> ParsedRatings:
    """Read Python values as a file's rating column is read."""
    check_options(rating_range, rating_order)
    cells = RatingCells(strings([spell(value) for value in values]))
    scale = find_scale(cells.counts(), name, repr(name), rating_range, rating_order)
    return ParsedRatings(cells.read(scale)[0], scale.span, scale.words, scale.notes)


def parse_numbers(column: pa.Array | pa.ChunkedArray) -> Floats:
    """The number in each cell, spelt in any way that a rating may be; NaN if there is none."""
    cells = RatingCells(column)
    numbers = [rating.value if (rating := parse_number(cell)) else math.nan for cell in cells.distinct]
    return np.array(numbers)[cells.indices]
