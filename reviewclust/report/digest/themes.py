"""A task's themes."""

from dataclasses import dataclass

from reviewclust.model.findings import CostedTopic as Theme
from reviewclust.report.digest.quotes import Quote
from reviewclust.report.digest.terms import TermLists

MOST_THEMES, MOST_PHRASES, SETS_A_SIDE, TELLING_SETS = 50, 40, 5, 2


@dataclass(frozen=True)
class Side:
    """A theme's complaints, or its praise."""

    points: float
    sets: list[tuple[int, str]]  # the number and name of those that drive it
    telling: list[str]  # the first of their names that the theme's own does not say already
    quotes: list[Quote]


@dataclass(frozen=True)
class ThemeRow:
    number: int  # its place among the model's themes
    name: str
    reviews: int
    share: float
    impact: float
    impact_low: float
    impact_high: float
    reach: float  # how far from zero its bars and its interval go
    cost: Side
    gain: Side
    phrases: list[str]
    added: list[str]  # to the user's own
    n_unlisted: int  # of both


def relevant_themes(themes: list[Theme], task: int) -> list[int]:
    """Not those that only other tasks mention. A user's theme that no review mentions is worth seeing."""
    return [
        number
        for number, theme in enumerate(themes)
        if theme.impacts[task].reviews or not any(each.reviews for each in theme.impacts)
    ]


def theme_rows(lists: TermLists, themes: list[Theme], task: int) -> list[ThemeRow]:
    """The costliest first. `passages` is by theme, or empty."""
    rows = []
    for number in relevant_themes(themes, task):
        theme = themes[number]
        found = theme.impacts[task]
        own = [phrase for phrase in theme.phrases if phrase not in theme.added][:MOST_PHRASES]
        added = theme.added[:MOST_PHRASES]
        rows.append(
            ThemeRow(
                number=number,
                name=theme.name,
                reviews=found.reviews,
                share=found.share,
                impact=found.impact,
                impact_low=found.impact_low,
                impact_high=found.impact_high,
                reach=max(-found.cost, found.gain, -found.impact_low, found.impact_high),
                cost=Side(found.cost, [], found.lowered_by[:TELLING_SETS], []),
                gain=Side(found.gain, [], found.raised_by[:TELLING_SETS], []),
                phrases=own,
                added=added,
                n_unlisted=len(theme.phrases) - len(own) - len(added),
            )
        )
    largest = sorted(rows, key=lambda row: row.cost.points - row.gain.points)[:MOST_THEMES]
    return sorted(largest, key=lambda row: row.cost.points)
