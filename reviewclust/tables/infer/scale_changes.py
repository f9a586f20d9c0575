"""Ratings that were given on different scales, such as 1-5 and 1-10, and must not be pooled."""

from collections.abc import Mapping

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.errors import InputError
from reviewclust.tables.infer.codes import ROWS_TO_SHOW_A_GAP, USUAL_TOPS

# A scale is another one if it runs this many times as high.
OTHER_SCALE = 1.8
REMEDY = "Put them on one scale or, if they already are, state it with `rating_range`."


def spans_of(ratings: Mapping[str, Floats]) -> dict[str, tuple[float, float]]:
    """The lowest and highest rating of each file that has enough ratings to show its scale."""
    return {
        name: (float(np.nanmin(r)), float(np.nanmax(r)))
        for name, r in ratings.items()
        if np.isfinite(r).sum() >= 20
    }


def refuse_different_scales(spans: Mapping[str, tuple[float, float]]) -> None:
    """Refuse files that each span a scale of their own."""
    for name, (low, high) in spans.items():
        if high in (1, *USUAL_TOPS) and low < 0.7 * high:
            for other, (other_low, other_high) in spans.items():
                if other_high >= OTHER_SCALE * high and (other_low <= high or high > 1):
                    raise InputError(
                        f"Ratings run to {high:g} in {name} but to {other_high:g} in {other}. {REMEDY}"
                    )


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
