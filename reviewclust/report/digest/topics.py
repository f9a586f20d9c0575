"""A task's complaints and themes. The page's script gets the same records as the templates."""

from dataclasses import dataclass, replace

from reviewclust.insights.segments.records import THEME
from reviewclust.model.clauses import BLAME, PRAISE
from reviewclust.model.findings import CostedTopic, Findings, Impact
from reviewclust.model.topic_tables import complaints_of
from reviewclust.report.templating import shorten
from reviewclust.training.excerpts import Excerpts, Subject

MOST_THEMES, MOST_PHRASES = 50, 40


@dataclass(frozen=True)
class TopicRow:
    number: int  # its place in the findings
    name: str
    found: Impact
    phrases: list[str]
    added: list[str]  # to the user's own
    n_unlisted: int  # of both
    theme: str | None  # of a complaint


def complaint_rows(findings: Findings, task: int) -> list[TopicRow]:
    """The costliest first."""
    listed = complaints_of(findings, task)
    return [_row(findings.complaints.index(each), each, found) for each, found in listed]


def relevant_themes(themes: list[CostedTopic], task: int) -> list[int]:
    """Not those that only other tasks mention. A user's theme that no review mentions is worth seeing."""
    return [
        number
        for number, theme in enumerate(themes)
        if theme.impacts[task].reviews or not any(each.reviews for each in theme.impacts)
    ]


def theme_rows(themes: list[CostedTopic], task: int, excerpts: Excerpts | None) -> list[TopicRow]:
    """The costliest first."""
    rows = []
    for number in relevant_themes(themes, task):
        found = themes[number].impacts[task]
        if excerpts and len(themes[number].impacts) > 1:
            # All tasks share the words that drive a theme, and this task's reviews may not say them.
            lowering, raising = (
                [word for word in words if Subject(task, THEME, number, side, word) in excerpts.passages]
                for side, words in ((BLAME, found.lowered_by), (PRAISE, found.raised_by))
            )
            found = replace(found, lowered_by=lowering, raised_by=raising)
        rows.append(_row(number, themes[number], found))
    largest = sorted(rows, key=lambda row: -abs(row.found.cost) - abs(row.found.gain))[:MOST_THEMES]
    return sorted(largest, key=lambda row: row.found.cost)


def _row(number: int, topic: CostedTopic, found: Impact) -> TopicRow:
    own = [phrase for phrase in topic.phrases if phrase not in topic.added]
    own, added = ([shorten(phrase, 60) for phrase in each[:MOST_PHRASES]] for each in (own, topic.added))
    n_unlisted, theme = len(topic.phrases) - len(own) - len(added), topic.theme and shorten(topic.theme, 80)
    return TopicRow(number, shorten(topic.name, 80), found, own, added, n_unlisted, theme)
