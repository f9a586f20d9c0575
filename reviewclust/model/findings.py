"""What training read from a fitted model and its corpus. None of it changes a prediction.

These fields are saved in `model.json`. To change one, see `model.format`.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class SynonymSet:
    """Terms of one sign that mean the same for a task. A term with no synonym may form a set alone."""

    name: str  # the wording of its first term, which is common in it
    terms: list[int]  # places in the vocabulary, the most telling first
    reviews: int  # that hold any of the terms
    effect: float  # rating points that one use adds to a typical review, averaged over the uses
    steady: bool  # whether it is sure enough to stand in a headline


@dataclass(frozen=True)
class Phrase:
    """A term's commonest context, for a term that makes no sense alone: "wanted to love" for "to love"."""

    term: int
    text: str
    reviews: int | None  # that hold the phrase itself; None if they were not counted


@dataclass(frozen=True)
class Word:
    """A whole word of a script without spaces, where a term is only a syllable or two."""

    text: str
    terms: list[int]  # those that one use of it counts as, the one that best stands for it first


@dataclass(frozen=True)
class Synonyms:
    """Of one task."""

    sets: list[SynonymSet]  # the most telling first
    phrases: list[Phrase]
    words: list[Word] = field(default_factory=list)  # the commonest first


@dataclass(frozen=True)
class Topic:
    """A theme, such as "fabric", or a complaint, such as "itchy". A clause with one of its phrases is about it."""

    name: str
    phrases: list[str]  # as people write them; see `text.phrases` for those with a gap
    added: list[str]  # those of `phrases` that were added to the user's own
    exceptions: list[str]  # phrases within which one of a complaint's own does not count


@dataclass(frozen=True)
class Impact:
    """One topic in one task. Rating points are averaged over all reviews, with or without the topic.

    A complaint is never praised, and only the reviews that make it count as speaking of it.
    What a theme from format 2 lacks is None.
    """

    reviews: int  # that speak of it
    share: float
    complaints: int | None  # reviews that blame it
    rating: float | None  # their average
    cost: float
    cost_low: float | None
    cost_high: float | None
    praises: int | None  # reviews that praise it
    gain: float
    impact: float  # cost + gain
    impact_low: float
    impact_high: float
    lowered_by: list[str]  # of a theme, the words that do most in the clauses that blame it
    raised_by: list[str]


@dataclass(frozen=True)
class CostedTopic(Topic):
    impacts: list[Impact]  # by task
    theme: str | None  # of a complaint, the one that it belongs to


@dataclass(frozen=True)
class Findings:
    """They are made after the model, and saved beside it."""

    synonyms: list[Synonyms]  # by task
    themes: list[CostedTopic]  # this and the next are in order, the costliest first
    complaints: list[CostedTopic]
    column_sides: list[int]  # by text column: -1 for one of cons, 1 for one of pros, or else 0

    @property
    def need_columns(self) -> bool:
        """Whether a complaint is known by its column, as "management" is among cons."""
        return bool(self.complaints) and any(self.column_sides)
