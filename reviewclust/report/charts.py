"""Draw lines and dots as inline SVG. The style sheet sets the fonts, and the page writes the legend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

import leather
import numpy as np
from markupsafe import Markup

from reviewclust.arrays import Floats

WIDTH, HEIGHT = 400, 350


@dataclass(frozen=True)
class Series:
    x: Floats
    y: Floats
    colour: str
    label: str = ""
    dashes: str | None = "none"  # None draws dots


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: dict[float, str]


@dataclass(frozen=True)
class Plot:
    svg: Markup
    legend: list[Series]


class _ExactScale(leather.Scale):
    """Leather's own linear scale widens the range to ticks of its choosing, and shrinks the data."""

    def __init__(self, axis: Axis) -> None:
        self.low, self.high = axis.low, axis.high

    def contains(self, value: float) -> bool:
        return self.low <= value <= self.high

    def project(self, value: float, start: float, end: float) -> float:
        return round(start + (end - start) * (value - self.low) / (self.high - self.low), 1)


def axis(title: str, values: Sequence[Floats]) -> Axis:
    """A little wider than the values, with up to six round ticks."""
    low, high = min(float(each.min()) for each in values), max(float(each.max()) for each in values)
    margin = 0.05 * (high - low if not math.isclose(low, high) else abs(high) or 1)
    low, high = low - margin, high + margin
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(power * each for each in (1, 2, 5, 10) if (high - low) / (power * each) <= 6)
    ticks = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
    return Axis(title, low, high, {tick: f"{tick:zg}".replace("-", "−") for tick in ticks.tolist()})


def draw(series: list[Series], x: Axis, y: Axis) -> Plot:
    chart = leather.Chart()
    chart.set_x_scale(_ExactScale(x))
    chart.set_y_scale(_ExactScale(y))
    chart.add_x_axis(list(x.ticks), lambda tick, *_: x.ticks[tick], x.title)
    chart.add_y_axis(list(y.ticks), lambda tick, *_: y.ticks[tick], y.title)
    for each in series:
        points = np.column_stack([each.x, each.y]).tolist()
        if each.dashes is None:
            chart.add_dots(points, name=" ", fill_color=each.colour, radius=2.5)
        else:
            chart.add_line(points, name=" ", stroke_color=each.colour, stroke_dasharray=each.dashes)
    drawing = chart.to_svg_group(WIDTH, HEIGHT)
    background, (_legend, body) = drawing
    drawing.remove(background)
    drawing[0][:] = [body]
    svg = ElementTree.Element("svg", viewBox=f"10 28 {WIDTH - 20} {HEIGHT - 32}", role="img")
    svg.set("aria-label", f"{y.title} against {x.title.lower()}")
    svg.append(drawing)
    return Plot(Markup(ElementTree.tostring(svg, "unicode")), [each for each in series if each.label])
