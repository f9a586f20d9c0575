"""What reviews talk about, and what each such theme does to a rating."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ThemeImpact:
    """One theme in one task. Rating points are averaged over all reviews, with or without the theme."""

    reviews: int
    share: float
    impact: float  # cost + gain
    impact_low: float
    impact_high: float
    cost: float
    gain: float
    lowering_sets: list[int]  # the task's synonym sets that drive the cost, strongest first
    raising_sets: list[int]


@dataclass(frozen=True)
class Theme:
    name: str
    phrases: list[str]  # words and phrases as people write them; a clause that holds one is about the theme
    added: list[str]  # those of `phrases` that were added to the user's own
    impacts: list[ThemeImpact]  # by task
