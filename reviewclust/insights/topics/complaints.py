"""Complaints: keep the wordings that blame, join those that mean the same, and name them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.topics.company import Company
from reviewclust.insights.topics.tagged import Costing, Tagged, flags_by_side, incidence
from reviewclust.insights.topics.wordings import (
    FAULT,
    LACK,
    QUALITY,
    SCALE,
    THING,
    Meaning,
    candidate_wordings,
)
from reviewclust.insights.topics.words import Words
from reviewclust.insights.words.linkage import link
from reviewclust.model.clauses import BLAME, NEITHER, PRAISE, Clauses
from reviewclust.model.findings import Topic
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topics import Tags, distinct_pairs
from reviewclust.tables.infer.names import side_of_part
from reviewclust.text.phrases import Mentions, PhraseFinder
from reviewclust.text.tokens import joined

MOST_MEANINGS, WORDINGS_A_NAME = 400, 3
LEAST_REVIEWS, LEAST_SHARE = 5, 0.001  # that make a complaint
# The share of a wording's uses that must stand in clauses of blame. The less is known of it, the more is asked.
LEAST_BLAME = {FAULT: 0.4, SCALE: 0.62, QUALITY: 0.75, LACK: 0.8, THING: 0.8}
# Added to a wording's uses as if they had not blamed, so that a few prove little.
DOUBT = {FAULT: 0, SCALE: 1, QUALITY: 3, LACK: 3, THING: 3}
LEAST_LIKENESS = 0.3
# The language file lists its faults apart, so joining two of them takes this much more.
LISTED_APART = 0.1
# "Bathroom … small" is a complaint of its own beside "small", unless it is rare or is most of what "small" means.
LEAST_SHARE_APART, MOST_SHARE_OF_QUALITY = 0.003, 0.35
MOSTLY = 0.6
MOST_COMPLAINTS = 50
LEAST_EXPLAINED = 0.02  # of the ratings' variance. A model that explains less cannot tell blame from praise
LEAST_SHARE_IN_THEME = 0.25
# Those who write more cons rate lower, and those who write more pros higher: in standard deviations of both.
LEAST_COLUMN_EFFECT, LEAST_STANDARD_ERRORS = 0.1, 3


def find_complaints(
    model: RatingModel, words: Words, column_sides: list[int], ratings: Floats
) -> list[Topic]:
    """The costliest in the sample. `ratings` has one for each of its texts, or NaN."""
    errors = [task.held_out for task in model.tasks if task.held_out]
    if all(each.mse > (1 - LEAST_EXPLAINED) * each.mse_of_mean for each in errors):
        return []
    found = ComplaintFinder(words, column_sides).discover()
    kept = ~np.isnan(ratings) & words.sample.is_first_copy
    rows, ones = np.flatnonzero(kept), np.ones(kept.sum())
    flags = flags_by_side(Tags.of_complaints(found, words.clauses, column_sides), kept, len(found))
    costs = Costing.of(Tagged(rows, ratings[kept], ones, ones.astype(int), rows, *flags)).costs
    return [found[place] for place in np.argsort(costs, kind="stable")[:MOST_COMPLAINTS] if costs[place] < 0]


def sides_of_columns(names: Sequence[str], clauses: Clauses, ratings: Floats) -> list[int]:
    """By text column: BLAME for one of cons and PRAISE for one of pros, by its name or else by the ratings."""
    if len(names) == 1:
        return [NEITHER]
    if any(by_name := [side_of_part(name) for name in names]):
        return by_name
    sizes = np.zeros((len(ratings), len(names)))
    np.add.at(sizes, (clauses.rows, clauses.columns), np.diff(clauses.bounds))
    table = np.column_stack([np.log1p(sizes), ratings])[~np.isnan(ratings)]
    table = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-9)
    effects = np.linalg.lstsq(table[:, :-1], table[:, -1])[0]
    least = max(LEAST_COLUMN_EFFECT, LEAST_STANDARD_ERRORS / np.sqrt(len(table)))
    sides = np.where(np.abs(effects) >= least, np.sign(effects), NEITHER).astype(int).tolist()
    # Long reviews are often the angry ones, so a column is one of cons only beside one of pros.
    return sides if BLAME in sides and PRAISE in sides else [NEITHER] * len(names)


def themes_of_complaints(
    made: Tags, n_complaints: int, about: Tags, themes: Sequence[Topic]
) -> list[str | None]:
    """For each complaint, the theme that its clauses are most often about, if they often are."""
    n_clauses = max(made.clauses.max(initial=0), about.clauses.max(initial=0)) + 1
    clauses = incidence(made.topics, made.clauses, (n_complaints, n_clauses))
    shared = (clauses @ incidence(about.clauses, about.topics, (n_clauses, len(themes) + 1))).toarray()
    is_often = shared.max(axis=1) >= LEAST_SHARE_IN_THEME * np.maximum(clauses.sum(axis=1), 1)
    return [
        themes[theme].name if often else None
        for theme, often in zip(shared.argmax(axis=1), is_often, strict=True)
    ]


@dataclass(eq=False)
class Group:
    """Wordings, and the places of the mentions in which they blame."""

    meaning: Meaning
    phrases: list[int]
    mentions: Ints


class ComplaintFinder:
    def __init__(self, words: Words, column_sides: Sequence[int]) -> None:
        self.words, clauses = words, words.clauses
        self.sides = clauses.sides(column_sides)
        self.in_cons = np.isin(clauses.columns, np.flatnonzero(np.array(column_sides) == BLAME))
        wordings = candidate_wordings(words, self.sides, self.in_cons)
        self.phrases, self.meanings = list(wordings), list(wordings.values())
        mentions = PhraseFinder(self.phrases, clauses.matches.settings).find(clauses.matches.stream)
        own = clauses.of_tokens[mentions.first]
        self.mentions = self._that_blame(
            mentions.take(words.is_evidence[own] & ~clauses.are_negated(mentions.first))
        )
        self.clauses = clauses.of_tokens[self.mentions.first]

    def discover(self) -> list[Topic]:
        """The commonest first."""
        least = max(LEAST_REVIEWS, LEAST_SHARE * self.words.n_reviews)
        joined_groups = self._join(self._group_by_meaning())
        complaints = [
            group for group in joined_groups if self._names_a_fault(group) and self._reviews(group) >= least
        ]
        complaints.sort(key=lambda group: -self._reviews(group))
        named = {self._name(group): self._shortest_phrases(group) for group in reversed(complaints)}
        return [Topic(name, phrases, []) for name, phrases in reversed(named.items())]

    def _that_blame(self, mentions: Mentions) -> Mentions:
        """The mentions in clauses of blame, of the wordings that mostly stand in such."""
        clauses = self.words.clauses.of_tokens[mentions.first]
        blames, size = self.sides[clauses] == BLAME, len(self.phrases)
        uses, blaming = (
            np.bincount(mentions.phrases, minlength=size),
            np.bincount(mentions.phrases, blames, size),
        )
        least, doubt = (
            np.array([table[each.kind] for each in self.meanings]) for table in (LEAST_BLAME, DOUBT)
        )
        in_cons = np.bincount(mentions.phrases, self.in_cons[clauses], size)
        is_kept = (blaming >= least * (uses + doubt)) | (in_cons >= LEAST_BLAME[FAULT] * (uses + doubt))
        return mentions.take(blames & is_kept[mentions.phrases])

    def _group_by_meaning(self) -> list[Group]:
        order = np.argsort(self.mentions.phrases, kind="stable")
        by_phrase = np.split(
            order, np.searchsorted(self.mentions.phrases[order], np.arange(1, len(self.phrases)))
        )

        def grouped(meanings: list[Meaning]) -> dict[Meaning, Group]:
            members = defaultdict(list)
            for phrase, meaning in enumerate(meanings):
                if len(by_phrase[phrase]):
                    members[meaning].append(phrase)
            return {
                meaning: Group(meaning, phrases, np.concatenate([by_phrase[each] for each in phrases]))
                for meaning, phrases in members.items()
            }

        general = [replace(meaning, thing=0) for meaning in self.meanings]
        of_things, of_qualities = (
            {meaning: self._reviews(group) for meaning, group in grouped(each).items()}
            for each in (self.meanings, general)
        )
        least = max(2 * LEAST_REVIEWS, LEAST_SHARE_APART * self.words.n_reviews)
        meanings = [
            own
            if least <= of_things.get(own, 0) <= MOST_SHARE_OF_QUALITY * of_qualities.get(wide, 0)
            else wide
            for own, wide in zip(self.meanings, general, strict=True)
        ]
        return sorted(grouped(meanings).values(), key=lambda group: -len(group.mentions))[:MOST_MEANINGS]

    def _join(self, groups: list[Group]) -> list[Group]:
        if not groups:
            return []
        words, clauses = self.words, self.words.clauses
        company = Company(words, words.is_telling, np.where(self.sides == BLAME, clauses.sentences, -1))
        mentions = np.concatenate([group.mentions for group in groups])
        owners = np.repeat(np.arange(len(groups)), [len(group.mentions) for group in groups])
        holding = company.holding(self.clauses[mentions], owners, len(groups))
        ends = np.concatenate([self.mentions.first[mentions], self.mentions.end[mentions] - 1])
        own = distinct_pairs(
            np.tile(owners, 2), words.at[np.searchsorted(words.row.tokens, ends, "right") - 1]
        )
        vectors = company.vectors(holding, *own)
        likeness = vectors @ vectors.T

        kinds = np.array([group.meaning.kind for group in groups])
        is_listed = np.isin(kinds, (FAULT, SCALE))
        likeness -= LISTED_APART * np.outer(is_listed, is_listed)
        # Opposites keep the same company, and so do the ends of related scales, such as "tight" and "large".
        likeness[np.outer(kinds == SCALE, kinds == SCALE)] = -np.inf
        self.debug = groups, likeness
        joined_groups = []
        for members in link(likeness, LEAST_LIKENESS, len(groups), np.sqrt(holding.sum(axis=0))):
            parts = sorted(
                (groups[each] for each in members), key=lambda part: not is_listed[groups.index(part)]
            )
            phrases = [phrase for part in parts for phrase in part.phrases]
            joined_groups.append(
                Group(parts[0].meaning, phrases, np.concatenate([part.mentions for part in parts]))
            )
        return joined_groups

    def _names_a_fault(self, group: Group) -> bool:
        return group.meaning.kind != THING or self.in_cons[self.clauses[group.mentions]].mean() >= MOSTLY

    def _reviews(self, group: Group) -> int:
        return len(np.unique(self.words.clauses.rows[self.clauses[group.mentions]]))

    def _shortest_phrases(self, group: Group) -> list[str]:
        counts = Counter(self.mentions.phrases[group.mentions].tolist())
        return [self.phrases[phrase] for phrase, _ in counts.most_common()]

    def _name(self, group: Group) -> str:
        tokens, mentions = self.words.clauses.matches.stream.tokens, self.mentions.take(group.mentions)
        spans = Counter(
            tuple(tokens.ids[a:b].tolist()) for a, b in zip(mentions.first, mentions.end, strict=True)
        )
        shown: list[str] = []
        for span, _ in spans.most_common():
            wording = joined([tokens.spellings[each] for each in span])
            if len(shown) < WORDINGS_A_NAME and not any(each in wording or wording in each for each in shown):
                shown.append(wording)
        return " · ".join(shown)
