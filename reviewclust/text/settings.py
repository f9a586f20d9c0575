"""How text becomes features. A model saves these, so that prediction reads text as training did."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextSettings:
    pairs: bool = True
    negation: bool = True
    punctuation: bool = True
    damping: bool = True
    length_scaling: bool = True
    stem: str | None = None
    exclude: tuple[str, ...] = ()


PLAIN_COUNTS = TextSettings(
    pairs=False, negation=False, punctuation=False, damping=False, length_scaling=False
)
