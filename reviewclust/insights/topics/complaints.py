"""Complaints: join the wordings that blame and mean the same, keep those that name a fault, and name them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.topics.blame import Blame
from reviewclust.insights.topics.company import Company
from reviewclust.insights.topics.habits import seem_faults
from reviewclust.insights.topics.tagged import incidence
from reviewclust.insights.topics.wordings import Kind, Meaning
from reviewclust.insights.topics.words import LEAST_REVIEWS, MOSTLY, Words
from reviewclust.insights.words.forms import first_forms
from reviewclust.insights.words.linkage import link
from reviewclust.insights.words.vectors import word_vectors
from reviewclust.insights.words.whole_words import Spans
from reviewclust.model.clauses import BLAME, PRAISE
from reviewclust.model.findings import Topic
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topics import Tags, distinct_pairs
from reviewclust.text.phrases import GAP, Mentions
from reviewclust.text.tokens import fold, is_unspaced, joined

MOST_MEANINGS, MOST_CANDIDATES = 450, 80
LEAST_COMPLAINERS, LEAST_SHARE = 5, 0.001
LEAST_EXPLAINED = 0.02  # of the ratings' variance. A model that explains less cannot tell blame from praise
LEAST_COST_BESIDE_LENGTH = 0.2  # the part of a cost that must remain among reviews of the same length
# An unlisted word is compared with its few nearest listed faults, and its few nearest other words.
# With the first lead it may found a complaint, and with the second join one.
NEAREST, MOST_OTHER_WORDS, LEAST_LEAD, LEAST_LEAD_TO_JOIN = 3, 150, 0.12, 0.02
LEAST_LIKENESS = 0.3
# "Late" and "delayed" stand in different places, so their company must be this much more alike.
COMPANY_ALONE, COMPANY_IF_DOUBTFUL = 0.1, 0.25
# Two known faults need this much more if each is this common, and a part of it however rare they are.
KNOWN_APART, COMMON_SHARE, LEAST_STANDING = 0.27, 0.015, 0.5
WORDINGS_A_NAME, LEAST_SHARE_OF_FIRST = 3, 0.05
LEAST_SHARE_IN_THEME = 0.25


@dataclass(frozen=True)
class SameMeaning:
    meaning: Meaning
    mentions: Mentions


def find_complaints(
    model: RatingModel, words: Words, column_sides: list[int], ratings: Floats
) -> list[tuple[Topic, Ints]]:
    """The costliest in the sample, each with the clauses that make it. `ratings` are by text, or NaN."""
    errors = [task.held_out for task in model.tasks if task.held_out]
    if all(each.mse > (1 - LEAST_EXPLAINED) * each.mse_of_mean for each in errors):
        return []
    blame, least = Blame(words, column_sides), max(LEAST_COMPLAINERS, LEAST_SHARE * words.n_reviews)
    groups = _group_by_meaning(blame)
    if not groups:
        return []
    vectors, leads = _likeness_to_faults(blame, groups)
    is_quality = [each.meaning.kind == Kind.WORD and words.is_quality[each.meaning.number] for each in groups]
    is_doubtful = leads < LEAST_LEAD_TO_JOIN
    kept = np.flatnonzero(~is_doubtful | is_quality)
    if len(kept) == 0:
        return []
    found: dict[str, tuple[Topic, Ints]] = {}
    for members in _cluster(blame, [groups[each] for each in kept], vectors[kept], is_doubtful[kept]):
        mentions = Mentions.join([groups[each].mentions for each in kept[members]])
        n_reviews = len(np.unique(words.row.rows[words.row.at(mentions.first)]))
        if leads[kept[members]].max() >= LEAST_LEAD and n_reviews >= least:
            complaint = _as_topic(blame, mentions)
            found.setdefault(complaint.name, (complaint, blame.clauses.of_tokens[mentions.first]))
    return _that_cost(list(found.values()), blame, ratings)


def _group_by_meaning(blame: Blame) -> list[SameMeaning]:
    """The commonest first."""
    meanings = [each.meaning for each in blame.wordings]
    numbers = {meaning: number for number, meaning in enumerate(dict.fromkeys(meanings))}
    places = _places_of_each(
        np.array([numbers[each] for each in meanings], int)[blame.mentions.phrases], len(numbers)
    )
    groups = [
        SameMeaning(meaning, blame.mentions.take(places[number])) for meaning, number in numbers.items()
    ]
    groups.sort(key=lambda group: -len(group.mentions))
    return [group for group in groups[:MOST_MEANINGS] if len(group.mentions)]


def _likeness_to_faults(blame: Blame, groups: list[SameMeaning]) -> tuple[Floats, Floats]:
    """Each group's word vector, and how much nearer it is to the listed faults than to other words.

    By the ratings, "manager", "confirmed" and "unbelievable" are as bad as "grotty". But only that one stands
    where the listed faults do. A group that needs no such proof, or can have none, has a lead of 1.
    """
    words, row = blame.words, blame.words.row
    is_bare_thing = words.is_thing & words.is_telling & ~words.is_fault
    kinds = words.is_verdict, words.is_vague & words.is_content, is_bare_thing
    others = np.concatenate([np.flatnonzero(kind)[:MOST_OTHER_WORDS] for kind in kinds])
    places = _places_of_each(words.at, len(words))
    spans = [Spans(row.at(each.mentions.first), row.at(each.mentions.end - 1)) for each in groups]
    vectors = word_vectors(row, spans + [Spans(places[word], places[word]) for word in others])
    own, of_others = vectors[: len(groups)], vectors[len(groups) :]

    unknown = np.array([each.meaning.number if each.meaning.kind == Kind.WORD else 0 for each in groups])
    to_faults = own @ own[[each.meaning.is_listed for each in groups]].T
    to_others = own @ of_others.T * (unknown[:, None] != others)
    leads = _mean_of_nearest(to_faults) - _mean_of_nearest(to_others)
    leads[unknown == 0] = 1
    if not words.are_faults_listed:
        clauses = blame.clauses.of_tokens[np.concatenate([each.mentions.first for each in groups])]
        owners = np.repeat(np.arange(len(groups)), [len(each.mentions) for each in groups])
        leads = np.where(
            seem_faults(words, np.array([each.meaning.number for each in groups]), clauses, owners), 1, -1
        )
    return own, np.where([blame.is_con[each.mentions.phrases].any() for each in groups], 1, leads)


def _cluster(blame: Blame, groups: list[SameMeaning], vectors: Floats, is_doubtful: Bools) -> list[list[int]]:
    """Join those that stand in the same places, and in sentences about the same things.

    A doubtful word, which stands where verdicts do, has only its company to show that it names a fault.
    """
    words, clauses = blame.words, blame.clauses
    company = Company(words, words.is_telling, np.where(blame.sides != PRAISE, clauses.sentences, -1))
    mentions = Mentions.join([each.mentions for each in groups])
    sizes = np.array([len(each.mentions) for each in groups])
    owners = np.repeat(np.arange(len(groups)), sizes)
    holding = company.holding(clauses.of_tokens[mentions.first], owners, len(groups))
    # The thing before a gap is company like any other.
    has_gap = np.array([GAP in each.phrase for each in blame.wordings])[mentions.phrases]
    edges = np.concatenate([np.where(has_gap, mentions.end - 1, mentions.first), mentions.end - 1])
    own_words = words.at[words.row.at(edges)]
    companions = company.vectors(holding, *distinct_pairs(np.tile(owners, 2), own_words))
    by_company = companions @ companions.T
    likeness = np.maximum((by_company + vectors @ vectors.T) / 2, by_company - COMPANY_ALONE)
    likeness = np.where(is_doubtful[:, None] | is_doubtful, by_company - COMPANY_IF_DOUBTFUL, likeness)

    meanings = [each.meaning for each in groups]
    is_known = np.array([each.kind != Kind.WORD for each in meanings])
    standing = np.clip(sizes / (COMMON_SHARE * words.n_reviews), LEAST_STANDING, 1) * is_known
    standing = np.minimum.outer(standing, standing)
    likeness -= KNOWN_APART * standing
    # Two common faults are one only if people say them in one breath: "thin and sheer", but not "dirty" and
    # "noisy", though both are said of rooms. Rarer ones must not link them by a chain.
    meetings = (holding.T @ holding).toarray()
    by_chance = np.outer(sizes, sizes) / len(np.unique(clauses.sentences[blame.sides == BLAME]))
    are_apart = (likeness < LEAST_LIKENESS) | (meetings <= by_chance)
    likeness[(standing == 1) & are_apart] = -np.inf
    # Opposites keep the same company, and so do the ends of related scales, such as "tight" and "large".
    is_on_scale = np.array([each.kind == Kind.SCALE for each in meanings])
    likeness[np.outer(is_on_scale, is_on_scale)] = -np.inf
    return link(likeness, LEAST_LIKENESS, len(groups), np.sqrt(sizes))


def _as_topic(blame: Blame, mentions: Mentions) -> Topic:
    used = [wording for wording, _ in Counter(mentions.phrases.tolist()).most_common()]
    phrases = [blame.wordings[each].phrase for each in used]
    # Beside "huge", "dress … huge" would match nothing new.
    needed = [each for each in phrases if ({*each.split(GAP), *each.split()} - {each}).isdisjoint(phrases)]
    exceptions = sorted({phrase for each in used for phrase in blame.exceptions[each]})
    has_gap = np.array([GAP in each.phrase for each in blame.wordings])[mentions.phrases]
    return Topic(_name(blame.words, mentions, has_gap) or phrases[0], needed, [], exceptions)


def _name(words: Words, mentions: Mentions, has_gap: Bools) -> str:
    """The commonest wordings, as reviewers wrote them, with no two forms of one."""
    tokens = words.clauses.matches.stream.tokens

    def spelled(first: int, end: int) -> tuple[str, ...]:
        return tuple(tokens.spellings[each] for each in tokens.ids[first:end].tolist())

    # "Fell apart" holds "apart", and reads better.
    mentions = mentions.take(np.lexsort((mentions.first, has_gap, mentions.end)))
    mentions = mentions.take(np.sort(np.unique(mentions.end, return_index=True)[1]))
    uses = defaultdict(list)
    for span in zip(mentions.first.tolist(), mentions.end.tolist(), strict=True):
        uses[spelled(*span)].append(span)
    # A gap may hold a person's name.
    ranked = [spans for wording, spans in uses.items() if words.sample.names.people.isdisjoint(wording)]
    ranked = sorted(ranked, key=len, reverse=True)[: 4 * WORDINGS_A_NAME]
    common = [each for each in ranked if len(each) >= max(LEAST_SHARE_OF_FIRST * len(ranked[0]), 2)]
    # "Service is slow" and "service was slow" tell the same.
    by_gist: dict[tuple[int, ...], str] = {}
    for first, end in (_whole_wording(words, each) for each in common):
        own = words.at[words.row.at(np.arange(first, end))]
        # Numbers are no tokens, but nobody wrote "waited minutes".
        as_written = r"\W*".join(re.findall(r"\w+", fold(" ".join(spelled(first, end)))))
        text = words.sample.texts[words.row.rows[words.row.at(np.array([first]))[0]]].as_py()
        if end - first == 1 or re.search(as_written, fold(text)):
            by_gist.setdefault(tuple(own[words.is_telling[own]]), joined(spelled(first, end)))
    wordings = list(by_gist.values())

    shown: list[str] = []
    for place, first_form in enumerate(first_forms(wordings, words.row.commonest_spellings)):
        wording = wordings[place]
        if first_form == place and not any(each in wording or wording in each for each in shown):
            shown.append(wording)
    # "Wrong" says more beside "wrong size".
    longer = [
        each
        for each in wordings
        if any(own in (each if is_unspaced(each) else each.split()) for own in shown)
    ]
    fullest = sorted((each for each in longer[:WORDINGS_A_NAME] if each not in shown), key=len)[-1:]
    return " · ".join((shown + fullest)[:WORDINGS_A_NAME])


def _whole_wording(words: Words, spans: list[tuple[int, int]]) -> tuple[int, int]:
    """The tokens of one use, with the words that mostly stand before it: "work life balance" for "balance"."""
    first, end = np.array(spans).T
    while len(first) > LEAST_REVIEWS:
        places = words.row.at(first) - 1
        before = (
            words.at[places] * (words.clause_at[places] == words.clauses.of_tokens[first]) * (places >= 0)
        )
        commonest = np.bincount(before).argmax()
        if not words.is_telling[commonest] or np.mean(before == commonest) < MOSTLY:
            break
        first, end = words.row.tokens[places[before == commonest]], end[before == commonest]
    return int(first[0]), int(end[0])


def _that_cost(
    complaints: list[tuple[Topic, Ints]], blame: Blame, ratings: Floats
) -> list[tuple[Topic, Ints]]:
    kept = ~np.isnan(ratings) & blame.words.sample.is_first_copy
    made = np.zeros((len(kept), len(complaints)))
    for place, (_, clauses) in enumerate(complaints):
        made[blame.clauses.rows[clauses], place] = 1
    made = made[kept]

    def costs_beside(*others: Floats) -> Floats:
        design = np.column_stack([made, np.ones(len(made)), *others])
        effects = np.linalg.lstsq(design.T @ design, design.T @ ratings[kept])[0]
        return effects[: len(complaints)] * made.mean(axis=0)

    # Long reviews hold more of every word, and are often the angry ones. That alone makes nothing a complaint.
    costs, beside_length = costs_beside(), costs_beside(np.log1p(blame.clauses.matches.stream.lengths[kept]))
    is_real = (costs < 0) & (beside_length < LEAST_COST_BESIDE_LENGTH * costs)
    return [complaints[each] for each in np.argsort(costs, kind="stable") if is_real[each]][:MOST_CANDIDATES]


def themes_of_complaints(
    complaints: Sequence[tuple[Topic, Ints]], about: Tags, themes: Sequence[Topic], n_clauses: int
) -> dict[str, str]:
    """By a complaint's name, the theme that its clauses are most often about, if they often are."""
    by_clause, homes = incidence(about.clauses, about.topics, (n_clauses, len(themes))), {}
    for complaint, clauses in complaints:
        shares = by_clause[np.unique(clauses)].mean(axis=0)
        if shares.max(initial=0) > LEAST_SHARE_IN_THEME:
            homes[complaint.name] = themes[shares.argmax()].name
    return homes


def _places_of_each(numbers: Ints, count: int) -> list[Ints]:
    order = np.argsort(numbers.astype(np.int16 if count < 2**15 else np.int32), kind="stable")
    return np.split(order, np.cumsum(np.bincount(numbers, minlength=count))[:-1])


def _mean_of_nearest(likeness: Floats) -> Floats:
    return np.sort(np.pad(likeness, ((0, 0), (NEAREST, 0))), axis=1)[:, -NEAREST:].mean(axis=1)
