"""Lay out a chart of lines and dots. `templates/figures.html` draws it, and the style sheet colours it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

WIDTH, HEIGHT, SMALL_WIDTH, SMALL_HEIGHT = 380, 290, 320, 150
LEFT, TOP, RIGHT, BOTTOM = 52, 8, 10, 24
TITLE_ROOM, LABEL_ROOM, LABEL_HEIGHT = 18, 88, 15

Numbers = Sequence[float]


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    ticks: dict[float, str]


class Line(NamedTuple):
    x: Numbers
    y: Numbers
    style: str = "own"
    label: str = ""  # written at its right end


class Dots(NamedTuple):
    x: Numbers
    y: Numbers
    style: str
    label: str = ""  # written at the top of an upright line through the first


class Label(NamedTuple):
    text: str
    x: float
    y: float
    style: str


class Chart(NamedTuple):
    """In the coordinates of the drawing."""

    width: int
    height: int
    paths: list[tuple[str, str]]  # the CSS classes and SVG path of each shape
    labels: list[Label]


def linear_axis(title: str, values: Numbers, most_ticks: int = 6, unit: str = "") -> Axis:
    """A little wider than the values, with round ticks."""
    low, high = min(values), max(values)
    margin = 0.06 * (high - low if not math.isclose(low, high) else abs(high) or 1)
    low, high = low - margin, high + margin
    power = 10.0 ** math.floor(math.log10((high - low) / most_ticks))
    step = next(power * each for each in (1, 2, 5, 10, 20) if (high - low) / (power * each) <= most_ticks)
    ticks = [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return Axis(title, low, high, {tick: f"{tick:z,g}{unit}".replace("-", "−") for tick in ticks})


def named_axis(title: str, values: Numbers, ticks: dict[float, str]) -> Axis:
    return linear_axis(title, values)._replace(ticks=ticks)


def make_chart(
    x: Axis, y: Axis, lines: Sequence[Line], dots: Sequence[Dots] = (), small: bool = False
) -> Chart:
    width, height = (SMALL_WIDTH, SMALL_HEIGHT) if small else (WIDTH, HEIGHT)
    left, top = LEFT, TOP + TITLE_ROOM * bool(y.title)
    right = width - (LABEL_ROOM if any(line.label for line in lines) else RIGHT)
    bottom = height - BOTTOM - TITLE_ROOM * bool(x.title)

    def across(value: float) -> float:
        return round(left + (right - left) * (value - x.low) / (x.high - x.low), 1)

    def down(value: float) -> float:
        return round(bottom + (top - bottom) * (value - y.low) / (y.high - y.low), 1)

    def points(xs: Numbers, ys: Numbers) -> list[str]:
        return [f"{across(a)} {down(b)}" for a, b in zip(xs, ys, strict=True)]

    paths = [("grid" if tick else "grid zero", f"M{left} {down(tick)}H{right}") for tick in y.ticks]
    labels = [Label(text, left - 6, down(tick) + 4, "end") for tick, text in y.ticks.items()]
    # A small chart names only its two ends, which would overhang if they were centred.
    anchors = ["start", "end"] if small else ["middle"] * len(x.ticks)
    for (tick, text), anchor in zip(x.ticks.items(), anchors, strict=True):
        labels.append(Label(text, across(tick), bottom + 17, anchor))
    labels += [Label(x.title, (left + right) / 2, height - 5, "middle"), Label(y.title, 0, 14, "start")]

    for each in dots:
        # A stroke of no length with round ends is a dot, and far shorter than a circle.
        paths.append((f"dots {each.style}", "".join(f"M{point}h0" for point in points(each.x, each.y))))
        if each.label:
            paths.append(("line guide", f"M{across(each.x[0])} {top + 14}V{bottom}"))
            labels.append(Label(each.label, across(each.x[0]), top + 9, "middle note"))
    for line in lines:
        paths.append((f"line {line.style}", "M" + "L".join(points(line.x, line.y))))

    labelled = sorted((line for line in lines if line.label), key=lambda line: -line.y[-1])
    for line, level in zip(labelled, _apart([down(line.y[-1]) for line in labelled], bottom), strict=True):
        paths.append(
            (f"leader {line.style}", f"M{across(line.x[-1])} {down(line.y[-1])}L{right + 10} {level}")
        )
        labels.append(Label(line.label, right + 13, level + 4, f"start {line.style}"))
    return Chart(width, height, paths, [label for label in labels if label.text])


def _apart(levels: list[float], lowest: float) -> list[float]:
    """Move labels, given from the top down, until none overlaps the next or lies below the chart."""
    moved: list[float] = []
    for level in levels:
        moved.append(max(level, moved[-1] + LABEL_HEIGHT) if moved else level)
    return [
        min(level, lowest + 6 - LABEL_HEIGHT * (len(moved) - rank)) for rank, level in enumerate(moved, 1)
    ]
