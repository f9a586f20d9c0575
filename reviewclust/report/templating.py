"""The templates, and how they write numbers and users' text."""

import math
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from reviewclust.text.stream import NEGATION_PREFIX as PREFIX
from reviewclust.text.stream import NEGATION_SCOPE as SCOPE


def decimals(value: float, digits: int) -> int:
    """How many decimals show that many significant digits."""
    return min(max(digits - 1 - math.floor(math.log10(abs(value))), 0), 12) if value else 0


def figure(value: float, places: int | None = None, signed: bool = False) -> str:
    """Three significant digits unless told otherwise, no exponent, and a true minus sign."""
    places = decimals(value, 3) if places is None else places
    sign = "+" if signed and round(value, places) else ""
    return f"{value:{sign}z,.{places}f}".replace("-", "−")


def shorten(text: str, length: int) -> str:
    # A command line can hold bytes that are no text, which UTF-8 would refuse.
    kept = text[:length].encode(errors="replace").decode()
    return kept + "…" if len(text) > length else kept


def asset(name: str) -> Markup:
    """A style sheet or script of our own, to be written into the page as it is."""
    return Markup((files(__package__) / "templates" / name).read_text(encoding="utf-8"))


TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(figure=figure, decimals=decimals, shorten=shorten, count="{:,}".format)
TEMPLATES.globals.update(asset=asset, NEGATED=PREFIX, NEGATION_SCOPE=SCOPE)
TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
