"""How text becomes features. A model saves these, so that prediction reads text as training did."""

from dataclasses import dataclass, field, fields
from typing import Any

from reviewclust.text.notices import Notices


def _listed(name: str) -> tuple[str, ...]:
    """A list of all the language files together. A saved model has its own, so prediction opens no file."""
    from reviewclust.text.languages import cues_of

    return tuple(sorted(getattr(cues_of(), name)))


@dataclass(frozen=True)
class TextSettings:
    pairs: bool = True
    negation: bool = True
    punctuation: bool = True
    damping: bool = True
    length_scaling: bool = True
    stem: str | None = None
    exclude: tuple[str, ...] = ()
    # The text columns, if there are several and each has weights of its own. A text has JOINT between them.
    columns: tuple[str, ...] = field(default=(), repr=False)
    # One list serves every language: a false match only splits a term in two, and training weighs both.
    negators: tuple[str, ...] = field(default_factory=lambda: _listed("negators"), repr=False)
    contrasts: tuple[str, ...] = field(default_factory=lambda: _listed("contrasts"), repr=False)
    notices: Notices = field(default_factory=Notices.listed, repr=False)

    def choices(self) -> dict[str, Any]:
        """The settings that a user chooses, without those that come from the language files or the table."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}


def plain_counts() -> TextSettings:
    return TextSettings(pairs=False, negation=False, punctuation=False, damping=False, length_scaling=False)
