"""Complaints: keep the wordings that blame, join those that mean the same, and name them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.topics.company import Company
from reviewclust.insights.topics.tagged import Costing, Tagged, flags_by_side, incidence
from reviewclust.insights.topics.wordings import Kind, Meaning, candidate_wordings
from reviewclust.insights.topics.words import Words
from reviewclust.insights.words.forms import first_forms
from reviewclust.insights.words.linkage import link
from reviewclust.insights.words.vectors import word_vectors
from reviewclust.insights.words.whole_words import Spans
from reviewclust.model.clauses import BLAME, NEITHER, PRAISE, Clauses
from reviewclust.model.findings import Topic
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topics import Tags, distinct_pairs
from reviewclust.tables.infer.names import side_of_part
from reviewclust.text.phrases import GAP, Mentions, PhraseFinder
from reviewclust.text.tokens import is_unspaced, joined

MOST_MEANINGS, MOST_CANDIDATES = 450, 80
LEAST_REVIEWS, LEAST_SHARE = 5, 0.001  # that make a complaint
LEAST_EXPLAINED = 0.02  # of the ratings' variance. A model that explains less cannot tell blame from praise
# A wording that is a fault on its face must blame about as often as it praises: "runs large, but I love it".
LEAST_BLAME_PER_PRAISE = 0.8
# Any other must blame in this share of its uses, with a few doubtful ones added; and make up this much of the blame.
LEAST_BLAME, DOUBT, LEAST_PART, LEAST_PART_OF_WORD = 0.78, 2, 0.2, 0.4
SHORT_CLAUSE, LEAST_SHARE_ALONE = 6, 0.2  # in tokens, and of a thing's uses in a column of cons
LEAST_SHARE_IN_CONS = 0.25  # of all its uses. "Perks" are nearly always pros
# An unlisted word is compared with its few nearest listed faults, and its few nearest other words.
NEAREST, MOST_OTHER_WORDS, LEAST_LEAD, LEAST_LEAD_TO_JOIN = 3, 150, 0.12, -0.02
LEAST_LIKENESS = 0.3
# Two faults that the language file lists apart need up to this much more, if each is this common.
LISTED_APART, COMMON_SHARE = 0.3, 0.015
SAME_QUALITY = 0.08  # "bathroom … small" and "small" need this much less
WORDINGS_A_NAME, LEAST_SHARE_OF_NAME = 3, 0.05
MOSTLY, MOST_SHARE_IN_IDIOMS = 0.6, 0.33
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
    # Long reviews hold more of every word, and are often the angry ones. That alone makes nothing a complaint.
    lengths = words.clauses.matches.stream.lengths[kept]
    by_length = np.column_stack([ones, np.log1p(lengths)])
    surprises = ratings[kept] - by_length @ np.linalg.lstsq(by_length, ratings[kept])[0]
    costs, beside_length = (
        Costing.of(Tagged(rows, each, ones, lengths, rows, *flags)).costs
        for each in (ratings[kept], surprises)
    )
    ranked = np.argsort(costs, kind="stable")[:MOST_CANDIDATES]
    return [found[place] for place in ranked if beside_length[place] < LEAST_PART * costs[place] < 0]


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
    made: Tags, complaints: Sequence[Topic], about: Tags, themes: Sequence[Topic]
) -> dict[str, str]:
    """By a complaint's name, the theme that its clauses are most often about, if they often are."""
    n_clauses = max(made.clauses.max(initial=0), about.clauses.max(initial=0)) + 1
    clauses = incidence(made.topics, made.clauses, (len(complaints), n_clauses))
    shared = (clauses @ incidence(about.clauses, about.topics, (n_clauses, len(themes)))).toarray()
    return {
        complaint.name: themes[own.argmax()].name
        for complaint, own, total in zip(complaints, shared, clauses.sum(axis=1), strict=True)
        if own.max(initial=0) > LEAST_SHARE_IN_THEME * total
    }


@dataclass(frozen=True)
class Group:
    meaning: Meaning
    mentions: Mentions

    @property
    def is_listed(self) -> bool:
        return self.meaning.kind in (Kind.FAULT, Kind.SCALE)


class ComplaintFinder:
    def __init__(self, words: Words, column_sides: Sequence[int]) -> None:
        self.words, self.clauses, self.column_sides = words, words.clauses, column_sides
        self.sides = self.clauses.sides(column_sides)
        self.in_cons = np.isin(self.clauses.columns, np.flatnonzero(np.array(column_sides) == BLAME))
        self.wordings = candidate_wordings(words, (self.sides == BLAME) & words.is_evidence)
        self.least_reviews = max(LEAST_REVIEWS, LEAST_SHARE * words.n_reviews)
        # By wording, the phrases within which it means something else: "moins cher" for "cher".
        self.exceptions: dict[int, Counter[str]] = defaultdict(Counter)

    def discover(self) -> list[Topic]:
        groups = self._group_by_meaning(self._mentions_that_blame())
        if not groups:
            return []
        vectors, leads = self._likeness_to_faults(groups)
        kept = np.flatnonzero(leads >= LEAST_LEAD_TO_JOIN)
        found: dict[str, Topic] = {}
        for members in self._cluster([groups[each] for each in kept], vectors[kept]):
            mentions = Mentions.join([groups[each].mentions for each in kept[members]])
            if leads[kept[members]].max() >= LEAST_LEAD and self._reviews(mentions) >= self.least_reviews:
                exceptions = sum(
                    (self.exceptions[each] for each in np.unique(mentions.phrases)), Counter[str]()
                )
                name = self._name(mentions)
                found.setdefault(name, Topic(name, self._phrases(mentions), [], sorted(exceptions)))
        return list(found.values())

    def _mentions_that_blame(self) -> Mentions:
        """Of the wordings that reviewers really use to blame."""
        clauses, size = self.clauses, len(self.wordings)
        mentions = self._plain_mentions()
        own = clauses.of_tokens[mentions.first]

        def count(flags: Bools | Floats) -> Floats:
            return np.bincount(mentions.phrases, flags, size).astype(float)

        uses, blames, praises = (
            count(own >= 0),
            count(self.sides[own] == BLAME),
            count(self.sides[own] == PRAISE),
        )
        # "Carpet" stands in as bad clauses as "filthy" does, but it is not what makes them bad.
        so_far = np.append(0, np.cumsum(self.words.points))
        points = so_far[self.words.row.at(mentions.end - 1) + 1] - so_far[self.words.row.at(mentions.first)]
        least_part = [
            LEAST_PART_OF_WORD if each.meaning.kind == Kind.WORD else LEAST_PART for each in self.wordings
        ]
        is_cause = count(points) <= least_part * np.minimum(count(clauses.scores[own]), -1e-12)
        is_plain = np.array([each.is_plain for each in self.wordings], bool)
        is_kept = np.where(is_plain, blames >= LEAST_BLAME_PER_PRAISE * praises, is_cause)
        is_kept &= is_plain | (blames >= LEAST_BLAME * (uses + DOUBT))
        self.is_con = self._listed_as_cons(mentions)
        # "No hot" is only the start of "no hot water".
        following = self.words.at.take(self.words.row.at(mentions.end), mode="clip")
        keys, repeats = np.unique(
            (mentions.phrases * len(self.words) + following)[self.words.is_telling[following]],
            return_counts=True,
        )
        cut_short = keys[repeats > np.maximum(MOSTLY * uses[keys // len(self.words)], LEAST_REVIEWS)] // len(
            self.words
        )
        is_kept[cut_short] &= np.array(
            [self.wordings[each].meaning.kind in (Kind.FAULT, Kind.SCALE) for each in cut_short], bool
        )
        return mentions.take((is_kept | self.is_con)[mentions.phrases] & (self.sides[own] != PRAISE))

    def _plain_mentions(self) -> Mentions:
        """Not those that are denied, or are part of an idiom or of a longer word. Those go into `exceptions`."""
        words, clauses, size = self.words, self.clauses, len(self.wordings)
        idioms = [each for each in words.cues.verdicts + words.cues.sequels + words.cues.vague if " " in each]
        phrases = [each.phrase for each in self.wordings] + idioms
        mentions = PhraseFinder(phrases, clauses.matches.settings).find(clauses.matches.stream)
        idiom_at, of_idioms = np.full(len(clauses.of_tokens), -1), mentions.take(mentions.phrases >= size)
        idiom_at[of_idioms.first] = idiom_at[of_idioms.end - 1] = of_idioms.phrases
        is_evidence = words.is_evidence[clauses.of_tokens[mentions.first]]
        mentions = mentions.take(
            is_evidence & (mentions.phrases < size) & ~clauses.deny(mentions.first, self.column_sides)
        )

        idiom = np.maximum(idiom_at[mentions.first], idiom_at[mentions.end - 1])
        # In a script without spaces, 卡 (lag) is also a syllable of 显卡 (graphics card).
        places, sizes = words.row.at(mentions.first), np.diff(words.row.tokens, append=len(idiom_at))
        in_word = (
            (mentions.end - mentions.first == 1) & (sizes[places] > 1) & ~words.is_fault[words.at[places]]
        )
        for place in np.flatnonzero((idiom >= 0) | in_word).tolist():
            within = (
                phrases[idiom[place]]
                if idiom[place] >= 0
                else words.row.spellings[words.row.ids[places[place]]]
            )
            self.exceptions[int(mentions.phrases[place])][within] += 1
        # "Didn't work" names no fault where it is so often "didn't work for me".
        uses = np.bincount(mentions.phrases, minlength=size)
        is_idle = np.bincount(mentions.phrases, idiom >= 0, size) > MOST_SHARE_IN_IDIOMS * uses
        return mentions.take((idiom < 0) & ~in_word & ~is_idle[mentions.phrases])

    def _listed_as_cons(self, mentions: Mentions) -> Bools:
        """By wording. In a column of cons, a bare thing is a complaint if people list it so: "Work-life balance"."""
        words, clauses, size = self.words, self.clauses, len(self.wordings)
        own, word = clauses.of_tokens[mentions.first], words.at[words.row.at(mentions.first)]
        is_noun = words.is_thing[word] | (
            (mentions.end >= clauses.bounds[own + 1] - 1) & ~words.is_quality[word]
        )
        is_alone = is_noun & words.is_topical[word] & (np.diff(clauses.bounds)[own] <= SHORT_CLAUSE)
        uses, in_cons, alone = (
            np.bincount(mentions.phrases[kept], minlength=size)
            for kept in (own >= 0, self.in_cons[own], self.in_cons[own] & is_alone)
        )
        is_listed = (alone >= np.maximum(LEAST_SHARE_ALONE * in_cons, self.least_reviews)) & (
            in_cons >= LEAST_SHARE_IN_CONS * uses
        )
        return is_listed & np.array([each.meaning.kind == Kind.WORD for each in self.wordings], bool)

    def _group_by_meaning(self, mentions: Mentions) -> list[Group]:
        """The commonest first."""
        uses = np.bincount(mentions.phrases, minlength=len(self.wordings))
        by_meaning = Counter[Meaning]()
        for wording, count in zip(self.wordings, uses.tolist(), strict=True):
            by_meaning[wording.meaning] += count
        least = 2 * self.least_reviews
        numbers: dict[Meaning, int] = defaultdict(lambda: len(numbers))
        of_phrases = np.array(
            [
                numbers[each.meaning if by_meaning[each.meaning] >= least else replace(each.meaning, thing=0)]
                for each in self.wordings
            ],
            int,
        )
        places = _places_of_each(of_phrases[mentions.phrases], len(numbers))
        groups = [
            Group(meaning, mentions.take(own))
            for meaning, own in zip(numbers, places, strict=True)
            if len(own)
        ]
        return sorted(groups, key=lambda group: -len(group.mentions.first))[:MOST_MEANINGS]

    def _likeness_to_faults(self, groups: list[Group]) -> tuple[Floats, Floats]:
        """Each group's word vector, and how much nearer it is to the listed faults than to other words.

        By the ratings, "manager", "confirmed" and "unbelievable" are as bad as "grotty". But only that one
        stands where the listed faults do. A group that needs no such proof has a lead of 1.
        """
        words = self.words
        kinds = (
            words.is_verdict,
            words.is_vague & words.is_content,
            words.is_thing & words.is_telling & ~words.is_fault,
        )
        others = np.concatenate([np.flatnonzero(kind)[:MOST_OTHER_WORDS] for kind in kinds])
        places = _places_of_each(words.at, len(words))
        spans = [
            Spans(words.row.at(each.mentions.first), words.row.at(each.mentions.end - 1)) for each in groups
        ]
        vectors = word_vectors(words.row, spans + [Spans(places[word], places[word]) for word in others])
        own, of_others = vectors[: len(groups)], vectors[len(groups) :]
        numbers = np.array(
            [group.meaning.number if group.meaning.kind == Kind.WORD else 0 for group in groups]
        )
        to_others = own @ of_others.T * (numbers[:, None] != others)
        leads = _mean_of_nearest(own @ own[[group.is_listed for group in groups]].T) - _mean_of_nearest(
            to_others
        )
        leads[(words.is_thing & words.is_spoken_of)[numbers]] = -1
        is_sure = (numbers == 0) | [self.is_con[group.mentions.phrases].any() for group in groups]
        return own, np.where(is_sure | (not words.cues.faults), 1, leads)

    def _cluster(self, groups: list[Group], vectors: Floats) -> list[list[int]]:
        """Join those that stand in the same places, and in sentences about the same things."""
        if not groups:
            return []
        words, clauses = self.words, self.clauses
        company = Company(words, words.is_telling, np.where(self.sides != PRAISE, clauses.sentences, -1))
        mentions = Mentions.join([group.mentions for group in groups])
        sizes = np.array([len(group.mentions.first) for group in groups])
        owners = np.repeat(np.arange(len(groups)), sizes)
        holding = company.holding(clauses.of_tokens[mentions.first], owners, len(groups))
        own_words = words.at[words.row.at(np.concatenate([mentions.first, mentions.end - 1]))]
        companions = company.vectors(holding, *distinct_pairs(np.tile(owners, 2), own_words))
        by_company = companions @ companions.T
        likeness = np.maximum((by_company + vectors @ vectors.T) / 2, by_company - 0.1)

        meanings = [replace(group.meaning, thing=0) for group in groups]
        numbers = np.array([meanings.index(meaning) for meaning in meanings])
        differ = numbers[:, None] != numbers
        standing = np.minimum(sizes / (COMMON_SHARE * words.n_reviews), 1) * [
            group.is_listed for group in groups
        ]
        likeness += np.where(differ, -LISTED_APART * np.minimum.outer(standing, standing), SAME_QUALITY)
        # Nor may rarer ones link two such by a chain.
        likeness[differ & (np.minimum.outer(standing, standing) == 1) & (likeness < LEAST_LIKENESS)] = -np.inf
        # Opposites keep the same company, and so do the ends of related scales, such as "tight" and "large".
        is_on_scale = np.array([each.kind == Kind.SCALE for each in meanings])
        likeness[np.outer(is_on_scale, is_on_scale) & differ] = -np.inf
        return link(likeness, LEAST_LIKENESS, len(groups), np.sqrt(sizes))

    def _reviews(self, mentions: Mentions) -> int:
        return len(np.unique(self.clauses.rows[self.clauses.of_tokens[mentions.first]]))

    def _phrases(self, mentions: Mentions) -> list[str]:
        """The commonest first. Beside "huge", "dress … huge" would match nothing new."""
        phrases = [self.wordings[each].phrase for each, _ in Counter(mentions.phrases.tolist()).most_common()]
        parts = ({*phrase.split(GAP), *phrase.split()} - {phrase} for phrase in phrases)
        return [phrase for phrase, own in zip(phrases, parts, strict=True) if own.isdisjoint(phrases)]

    def _name(self, mentions: Mentions) -> str:
        """Its commonest wordings, as reviewers wrote them, with no two forms of one."""
        row, tokens = self.words.row, self.clauses.matches.stream.tokens
        uses: dict[tuple[int, ...], list[tuple[int, int]]] = defaultdict(list)
        for first, end in zip(mentions.first.tolist(), mentions.end.tolist(), strict=True):
            uses[tuple(tokens.ids[first:end].tolist())].append((first, end))
        ranked = sorted(uses.values(), key=len, reverse=True)[: 4 * WORDINGS_A_NAME]
        ranked = [
            each for each in ranked if len(each) >= max(LEAST_SHARE_OF_NAME * len(ranked[0]), 2)
        ] or ranked[:1]
        spans = map(self._whole_wording, ranked)
        people = self.words.sample.names.people  # one may stand in a phrase's gap: "waiter … rude"
        spelled = ([tokens.spellings[each] for each in tokens.ids[first:end]] for first, end in spans)
        wordings = [joined([word for word in each if word not in people]) for each in spelled]
        shown: list[str] = []
        for place, first_form in enumerate(first_forms(wordings, row.commonest_spellings)):
            if first_form == place and not any(
                each in wordings[place] or wordings[place] in each for each in shown
            ):
                shown.append(wordings[place])
        # "Wrong" says more beside "wrong size".
        shown += [
            each
            for each in wordings
            if any(own in each.split() or (own in each and is_unspaced(each)) for own in shown)
        ]
        return " · ".join(list(dict.fromkeys(shown))[:WORDINGS_A_NAME])

    def _whole_wording(self, uses: list[tuple[int, int]]) -> tuple[int, int]:
        """The tokens of one use, with the words that mostly stand before it: "work life balance" for "balance"."""
        words, (first, end) = self.words, np.array(uses).T
        while len(first) > LEAST_REVIEWS:
            places = np.maximum(words.row.at(first) - 1, 0)
            before = (
                words.at[places] * (words.clause_at[places] == self.clauses.of_tokens[first]) * (first > 0)
            )
            commonest = np.bincount(before).argmax()
            if not words.is_telling[commonest] or np.mean(before == commonest) < MOSTLY:
                break
            first, end = words.row.tokens[places[before == commonest]], end[before == commonest]
        return int(first[0]), int(end[0])


def _places_of_each(numbers: Ints, count: int) -> list[Ints]:
    order = np.argsort(numbers.astype(np.int16 if count < 2**15 else np.int32), kind="stable")
    return np.split(order, np.cumsum(np.bincount(numbers, minlength=count))[:-1])


def _mean_of_nearest(likeness: Floats) -> Floats:
    return np.sort(np.pad(likeness, ((0, 0), (NEAREST, 0))), axis=1)[:, -NEAREST:].mean(axis=1)
