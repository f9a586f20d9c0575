"""What must not pass for ratings on one scale: codes such as 99 for "no answer", and 1-5 beside 1-10.

A value that a gap parts from a scale of few steps is a code. One that continues the scale is a rating, and so
is the tail of a continuous scale.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.errors import InputError

USUAL_TOPS = (5, 10, 20, 100)
MOST_STEPS = 21
MOST_CODES = 3
# In fewer rows, a step or two may be missing by chance.
ROWS_TO_SHOW_A_GAP = 30
LEAST_ROWS = 10

# The codes, then the values that could be either.
Codes = tuple[Sequence[float], Sequence[float]]


def _looks_coded(value: float) -> bool:
    return bool(re.fullmatch(r"-[1-9]|-?(9+[6-9]|7+|8+|9)", f"{value:g}"))


def _widest_step(values: Sequence[float]) -> float:
    return max(high - low for low, high in pairwise(values))


def _has_few_steps(values: Sequence[float]) -> bool:
    return len(values) <= MOST_STEPS and all(value % 0.5 == 0 for value in values)


def _above(values: Sequence[float], rows: Mapping[float, int]) -> Codes:
    """Tries each gap from the lowest up as the end of the scale."""
    total = sum(rows.values())
    for split in range(2, len(values)):
        if split > MOST_STEPS and len(values) - split > MOST_CODES:
            continue
        scale, beyond = values[:split], values[split:]
        top, span, gap = scale[-1], scale[-1] - scale[0], beyond[0] - scale[-1]
        share = sum(rows[value] for value in beyond) / total
        if top <= 0 or gap <= _widest_step(scale) or (len(beyond) > MOST_CODES and share > 0.05):
            continue
        coded = all(map(_looks_coded, beyond))
        if _has_few_steps(scale) and top <= 10 and (1 - share) * total >= 2 * split:
            if beyond[0] > 2 * next(usual for usual in USUAL_TOPS if usual >= top) and (coded or span > 1):
                return beyond, ()
            # Every step of a usual scale is there, so a rare value just beyond it is at least doubtful.
            is_whole = scale[0] <= 1 and top in (1, 3, 4, 5, 7, 10) and span <= split - 1
            is_rare = total >= ROWS_TO_SHOW_A_GAP and share < 0.25 and len(beyond) <= MOST_CODES
            if is_whole and is_rare and (coded or gap > 2):
                return (beyond, ()) if coded and gap > 2 else ((), beyond)
        elif share < 0.25 and gap > span / 2:
            # Averages that end at 5 or 10 have no tail.
            if gap > 5 * span and ((coded and top <= 100) or top in (5, 10)):
                return beyond, ()
            if coded and sum(rows[value] for value in beyond) > 1:
                return (), beyond
    return (), ()


def _below(values: Sequence[float]) -> Codes:
    """Codes below a scale are negative, and few."""
    for split in range(min(MOST_CODES, len(values) - 2), 0, -1):
        beyond, scale = values[:split], values[split:]
        top, gap = scale[-1], scale[0] - beyond[-1]
        # A scale such as -2, -1, 1, 2 only leaves out its zero.
        if beyond[-1] >= 0 or beyond[0] == -top or (scale[0] < 0 and -beyond[-1] <= top):
            continue
        coded = all(map(_looks_coded, beyond))
        is_far = gap > top - scale[0]
        if _has_few_steps(scale):
            is_parted = gap > _widest_step(scale) and (is_far or (coded and scale[0] >= 0))
            if is_parted and (beyond[-1] == -1 or -beyond[-1] > top):
                return beyond, ()
        else:
            is_parted = coded and gap > _widest_step(scale) and (is_far or scale[0] >= 0)
            if is_parted and (is_far or (scale[0] >= 1 and top <= USUAL_TOPS[-1])):
                return beyond, ()
        # -1 continues a scale from 0 to 10, but is also the commonest code.
        if is_parted or (list(beyond) == [-1] and top in USUAL_TOPS):
            return (), beyond
    return (), ()


def find_codes(rows: Mapping[float, int]) -> Codes:
    """`rows` counts the rows that hold each value."""
    if sum(rows.values()) < LEAST_ROWS:
        return (), ()
    values = sorted(rows)
    high, doubtful_high = _above([value for value in values if value >= 0], rows)
    low, doubtful_low = _below(values[: len(values) - len(high) - len(doubtful_high)])
    return [*low, *high], [*doubtful_low, *doubtful_high]


# Different scales

# A scale is another one if it runs this many times as high.
OTHER_SCALE = 1.8
REMEDY = "Put them on one scale or, if they already are, state it with `rating_range`."


def refuse_different_scales(ratings: Mapping[str, Floats]) -> None:
    """Refuse files or columns that each span a scale of their own, if they have enough ratings to show it."""
    spans = {name: (np.nanmin(r), np.nanmax(r)) for name, r in ratings.items() if np.isfinite(r).sum() >= 20}
    for name, (low, high) in spans.items():
        if high in (1, *USUAL_TOPS) and low < 0.7 * high:
            for other, (other_low, other_high) in spans.items():
                if other_high >= OTHER_SCALE * high and (other_low <= high or high > 1):
                    raise InputError(
                        f"Ratings run to {high:g} in {name} but to {other_high:g} in {other}. {REMEDY}"
                    )


def check_one_scale(names: Sequence[str], ratings: Floats) -> None:
    """Tasks share weights and are tuned together, which means nothing across scales."""
    refuse_different_scales(dict(zip(map(repr, names), ratings.T, strict=True)))


def refuse_change_midway(ratings: Floats, where: str) -> None:
    """Refuse a table that begins or ends with a stretch on a shorter scale."""
    rated = np.flatnonzero(~np.isnan(ratings))
    for rows in (rated, rated[::-1]) if len(rated) else ():
        for top in USUAL_TOPS:
            change = int(np.argmax(ratings[rows] > top))
            short, long = ratings[rows[:change]], ratings[rows[change:]]
            if change < ROWS_TO_SHOW_A_GAP or short.max() != top or long.max() < OTHER_SCALE * top:
                continue
            is_sorted = long.min() >= top and (np.diff(short) >= 0).all()
            # A run of poor ratings on the long scale would lean to its low end.
            fills_its_scale = short.mean() >= top / 2
            if fills_its_scale and not is_sorted and np.mean(long <= top) ** change < 1e-9:
                raise InputError(
                    f"{where}: ratings run to {top} on one side of data row {rows[change] + 1:,}, "
                    f"but to {long.max():g} on the other. {REMEDY}"
                )
