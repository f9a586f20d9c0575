"""The templates, and how they write numbers and users' text."""

import math
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from reviewclust import __version__
from reviewclust.model.rating_model import STEADY
from reviewclust.text.stream import NEGATION_PREFIX, NEGATION_SCOPE
from reviewclust.wording import counted

_FOLDER = Path(__file__).parent


def decimals(value: float, digits: int) -> int:
    """How many decimals show that many significant digits."""
    return min(max(digits - 1 - math.floor(math.log10(abs(value))), 0), 12) if value else 0


def places_for(values: Iterable[float]) -> int:
    """The decimals for a column of figures: the largest gets two or three digits."""
    return decimals(max(map(abs, values), default=0) / 3, 2)


def figure(value: float, places: int | None = None, signed: bool = False) -> str:
    """Three significant digits unless told otherwise, no exponent, and a true minus sign."""
    places = decimals(value, 3) if places is None else places
    sign = "+" if signed and round(value, places) else ""
    return f"{value:{sign}z,.{places}f}".replace("-", "−")


def rounded(value: float) -> float:
    """For the page's script, where further digits would only take room."""
    return float(f"{value:.4g}")


def shorten(text: str, length: int) -> str:
    # A command line can hold bytes that are no text, which UTF-8 would refuse.
    kept = text[:length].encode(errors="replace").decode()
    return kept + "…" if len(text) > length else kept


def count(number: int, noun: str = "") -> str:
    """Such as "1,204 reviews"."""
    return counted(number, noun) if noun else f"{number:,}"


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def share(value: float) -> str:
    """Of reviews, as the terminal writes it."""
    return "<0.1%" if 0 < value < 0.0005 else f"{value:.1%}"


def name(text: str, length: int = 60) -> Markup:
    """A user's text, cut short, and kept from turning its neighbours around if it runs right to left."""
    return Markup("<bdi>{}</bdi>").format(shorten(text, length))


def assets(*names: str) -> Markup:
    """Style sheets or scripts of our own, to be written into the page as they are."""
    return Markup("\n".join((_FOLDER / "assets" / each).read_text(encoding="utf-8") for each in names))


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling takes longer than rendering, so the code is kept beside Python's own. Any failure is only a miss."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a damaged pickle can raise anything
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
    bytecode_cache=_CompiledTemplates(
        str(Path(cache_from_source(__file__)).parent), f"%s-{__version__}.jinja"
    ),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    optimized=False,  # folding constants costs more than it saves in one rendering
)
_TEMPLATES.filters.update(
    {each.__name__: each for each in (figure, decimals, places_for, shorten, count, percent, share, name)}
)
_TEMPLATES.globals.update(
    assets=assets, NEGATED=NEGATION_PREFIX, NEGATION_SCOPE=NEGATION_SCOPE, STEADY=STEADY
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":"), "default": vars}


def render(template: str, **context: Any) -> str:
    return _TEMPLATES.get_template(template).render(context)
