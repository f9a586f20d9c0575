"""Complaints: join the wordings that blame and mean the same, keep those that name a fault, and name them."""

import re
from collections import Counter, defaultdict

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.insights.indexing import Index
from reviewclust.insights.topics.blame import Blame
from reviewclust.insights.topics.scored import ScoredSample
from reviewclust.insights.topics.wordings import Kind, Meaning
from reviewclust.insights.words.kinds import LEAST_REVIEWS, MOSTLY, Words
from reviewclust.insights.words.linkage import link
from reviewclust.insights.words.vectors import Company, Spans, word_vectors
from reviewclust.model.clauses import BLAME, PRAISE
from reviewclust.model.findings import Topic
from reviewclust.text.phrases import GAP, Mentions
from reviewclust.text.tokens import fold, is_unspaced, joined

MOST_MEANINGS, MOST_CANDIDATES = 450, 80
LEAST_COMPLAINERS, LEAST_SHARE = 5, 0.001
LEAST_COST_BESIDE_LENGTH = 0.2  # the part of a cost that must remain among reviews of the same length
# An unlisted word is compared with its few nearest listed faults, and its few nearest other words.
# With the first lead it may found a complaint, and with the second join one.
NEAREST, MOST_OTHER_WORDS, LEAST_LEAD, LEAST_LEAD_TO_JOIN = 3, 150, 0.12, 0.02
# How much oftener than by chance a verdict stands in the first or last clause, in reviews of this many clauses.
LEAST_AT_ENDS, LEAST_CLAUSES = 1.2, 4
LEAST_SHARE_BESIDE = 0.25  # a thing is a word's own if this share of its uses are beside it
LEAST_LIKENESS = 0.3
# "Late" and "delayed" stand in different places, so their company must be this much more alike.
COMPANY_ALONE, COMPANY_IF_DOUBTFUL = 0.1, 0.25
# Two known faults need this much more if each is this common, and a part of it however rare they are.
KNOWN_APART, COMMON_SHARE, LEAST_STANDING = 0.27, 0.015, 0.5
WORDINGS_A_NAME, LEAST_SHARE_OF_FIRST = 3, 0.05

Groups = dict[Meaning, Mentions]
Made = tuple[Topic, Ints]  # a complaint, and the sample's clauses that make it


def find_complaints(scored: ScoredSample) -> list[Made]:
    """The costliest in the sample."""
    blame, words = Blame(scored), scored.words
    groups = _group_by_meaning(blame)
    if not groups:
        return []
    vectors, leads = _likeness_to_faults(blame, groups)
    is_quality = [each.kind == Kind.WORD and words.is_quality[each.number] for each in groups]
    is_kept = (leads >= LEAST_LEAD_TO_JOIN) | is_quality
    groups = {meaning: groups[meaning] for meaning, kept in zip(groups, is_kept, strict=True) if kept}
    if not groups:
        return []
    by_group, leads = list(groups.values()), leads[is_kept]
    least = max(LEAST_COMPLAINERS, LEAST_SHARE * words.n_reviews)
    found: dict[str, Made] = {}
    for members in _cluster(blame, groups, vectors[is_kept], is_doubtful=leads < LEAST_LEAD_TO_JOIN):
        mentions = Mentions.join([by_group[each] for each in members])
        clauses = scored.clauses.of_tokens[mentions.first]
        n_reviews = len(np.unique(scored.clauses.rows[clauses]))
        if leads[members].max() >= LEAST_LEAD and n_reviews >= least:
            complaint = _as_topic(blame, mentions)
            found.setdefault(complaint.name, (complaint, clauses))
    return _that_cost(list(found.values()), scored)


def _group_by_meaning(blame: Blame) -> Groups:
    """The commonest first."""
    numbers: dict[Meaning, int] = {}
    of_wordings = np.array([numbers.setdefault(each.meaning, len(numbers)) for each in blame.wordings], int)
    owners = of_wordings[blame.mentions.phrases]
    meanings, sizes = list(numbers), np.bincount(owners)
    index = Index(owners, np.arange(len(owners)), len(numbers))
    commonest = np.argsort(-sizes, kind="stable")[:MOST_MEANINGS].tolist()
    return {meanings[each]: blame.mentions.take(index[each]) for each in commonest if sizes[each]}


def _joined(groups: Groups) -> tuple[Mentions, Ints]:
    """All mentions, and the group of each."""
    by_group = list(groups.values())
    return Mentions.join(by_group), np.repeat(np.arange(len(groups)), list(map(len, by_group)))


def _likeness_to_faults(blame: Blame, groups: Groups) -> tuple[Floats, Floats]:
    """Each group's word vector, and its lead: how much nearer it is to the listed faults than to other words.

    By the ratings, "manager", "confirmed" and "unbelievable" are as bad as "grotty". But only that one stands
    where the listed faults do. A group that needs no such proof, or can have none, has a lead of 1.
    """
    words, places = blame.words, blame.words.whole.places
    is_bare_thing = words.is_thing & words.is_telling & ~words.is_fault
    kinds = words.is_verdict, words.is_vague & words.is_content, is_bare_thing
    others = np.concatenate([np.flatnonzero(kind)[:MOST_OTHER_WORDS] for kind in kinds])
    uses = [Spans(places[each.first], places[each.end - 1]) for each in groups.values()]
    uses += [Spans(words.places[word], words.places[word]) for word in others]
    own, of_others = np.split(word_vectors(words.whole, uses), [len(groups)])
    if words.are_faults_listed:
        unknown = np.array([each.number if each.kind == Kind.WORD else 0 for each in groups])
        to_faults = _mean_of_nearest(own @ own[[each.is_listed for each in groups]].T)
        to_others = _mean_of_nearest(own @ of_others.T * (unknown[:, None] != others))
        leads = np.where(unknown == 0, 1, to_faults - to_others)
    else:
        leads = np.where(_seem_faults(blame, groups), 1, -1)
    return own, np.where([blame.is_con[each.phrases].any() for each in groups.values()], 1, leads)


def _mean_of_nearest(likeness: Floats) -> Floats:
    return np.sort(np.pad(likeness, ((0, 0), (NEAREST, 0))), axis=1)[:, -NEAREST:].mean(axis=1)


def _seem_faults(blame: Blame, groups: Groups) -> Bools:
    """Where no language file lists faults and verdicts, tell them apart by where people put them.

    A verdict opens or closes a review. A fault is told in the middle, or else beside things of its own, as "late"
    is beside "parcel".
    """
    words, rows, (mentions, owners) = blame.words, blame.clauses.rows, _joined(groups)
    own_words, clauses = np.array([each.number for each in groups]), blame.clauses.of_tokens[mentions.first]
    company = Company(words.at, words.clause_at, words.is_topical)
    meetings = (company.contexts_of(clauses, owners, len(groups)) @ company.held).toarray()
    meetings *= company.numbers[own_words][:, None] != np.arange(meetings.shape[1])
    is_own = meetings >= np.maximum(LEAST_SHARE_BESIDE * words.uses[company.numbers >= 0], LEAST_REVIEWS)
    has_things = (meetings * is_own).sum(axis=1) >= MOSTLY * np.bincount(owners)

    sizes = np.bincount(rows)[rows[clauses]]
    is_end = ((np.diff(rows, prepend=-1) != 0) | (np.diff(rows, append=-1) != 0))[clauses]
    is_long = sizes >= LEAST_CLAUSES
    at_ends = (np.bincount(owners, is_end * is_long) + 1) / (np.bincount(owners, 2 / sizes * is_long) + 1)
    return words.is_topical[own_words] & (has_things | (at_ends < LEAST_AT_ENDS))


def _cluster(blame: Blame, groups: Groups, vectors: Floats, is_doubtful: Bools) -> list[list[int]]:
    """Join those that stand in the same places, and in sentences about the same things.

    A doubtful word, which stands where verdicts do, has only its company to show that it names a fault.
    """
    words, sides, sentences = blame.words, blame.scored.sides, blame.clauses.sentences
    mentions, owners = _joined(groups)
    places = np.flatnonzero((sides != PRAISE).take(words.clause_at))
    company = Company(words.at[places], sentences[words.clause_at[places]], words.is_telling)
    contexts = company.contexts_of(sentences[blame.clauses.of_tokens[mentions.first]], owners, len(groups))
    # The thing before a gap is company like any other.
    last = mentions.end - 1
    edges = np.append(np.where(blame.has_gap[mentions.phrases], last, mentions.first), last)
    companions = company.vectors(contexts, words.of_tokens(edges), np.tile(owners, 2))
    by_company = companions @ companions.T
    likeness = np.maximum((by_company + vectors @ vectors.T) / 2, by_company - COMPANY_ALONE)
    likeness = np.where(is_doubtful[:, None] | is_doubtful, by_company - COMPANY_IF_DOUBTFUL, likeness)

    sizes, is_known = np.bincount(owners), np.array([each.kind != Kind.WORD for each in groups])
    standing = np.clip(sizes / (COMMON_SHARE * words.n_reviews), LEAST_STANDING, 1) * is_known
    standing = np.minimum.outer(standing, standing)
    likeness -= KNOWN_APART * standing
    # Two common faults are one only if people say them in one breath: "thin and sheer", but not "dirty" and
    # "noisy", though both are said of rooms. Rarer ones must not link them by a chain.
    by_chance = np.outer(sizes, sizes) / np.count_nonzero(np.bincount(sentences[sides == BLAME]))
    are_apart = (likeness < LEAST_LIKENESS) | ((contexts @ contexts.T).toarray() <= by_chance)
    # Opposites keep the same company, and so do the ends of related scales, such as "tight" and "large".
    is_on_scale = np.array([each.kind == Kind.SCALE for each in groups])
    likeness[(are_apart & (standing == 1)) | np.outer(is_on_scale, is_on_scale)] = -np.inf
    return link(likeness, LEAST_LIKENESS, len(groups), np.sqrt(sizes))


def _as_topic(blame: Blame, mentions: Mentions) -> Topic:
    used = [wording for wording, _ in Counter(mentions.phrases.tolist()).most_common()]
    phrases = [blame.wordings[each].phrase for each in used]
    # Beside "huge", "dress … huge" would match nothing new.
    needed = [each for each in phrases if ({*each.split(GAP), *each.split()} - {each}).isdisjoint(phrases)]
    exceptions = sorted({phrase for each in used for phrase in blame.exceptions[each]})
    # Of the mentions that end together, one is kept: "fell apart" holds "apart", and reads better.
    mentions = mentions.take(np.lexsort((mentions.first, blame.has_gap[mentions.phrases], mentions.end)))
    wordings = _commonest_wordings(blame.words, mentions.take(np.diff(mentions.end, prepend=0) > 0))
    return Topic(_name(blame.words, wordings) or phrases[0], needed, [], exceptions)


def _commonest_wordings(words: Words, mentions: Mentions) -> list[str]:
    """As reviewers wrote them, and one only of those that tell the same: "service is slow", "service was slow"."""
    tokens, whole = words.sample.stream.tokens, words.whole

    def spelled(first: int, end: int) -> list[str]:
        return [tokens.spellings[each] for each in tokens.ids[first:end].tolist()]

    uses = defaultdict(list)
    for first, end in zip(mentions.first.tolist(), mentions.end.tolist(), strict=True):
        uses[tokens.ids[first:end].tobytes()].append((first, end))
    # A gap may hold a person's name.
    ranked = [spans for spans in uses.values() if words.sample.names.people.isdisjoint(spelled(*spans[0]))]
    ranked = sorted(ranked, key=len, reverse=True)[: 4 * WORDINGS_A_NAME]
    common = [each for each in ranked if len(each) >= max(LEAST_SHARE_OF_FIRST * len(ranked[0]), 2)]
    by_gist: dict[tuple[int, ...], str] = {}
    for first, end in (_whole_wording(words, each) for each in common):
        # Numbers are no tokens, but nobody wrote "waited minutes".
        as_written = r"\W*".join(re.findall(r"\w+", fold(" ".join(spelled(first, end)))))
        text = words.sample.texts[whole.rows[whole.places[first]]]
        if end - first == 1 or re.search(as_written, fold(text.as_py())):
            own = words.of_tokens(np.arange(first, end))
            by_gist.setdefault(tuple(own[words.is_telling[own]]), joined(spelled(first, end)))
    return list(by_gist.values())


def _whole_wording(words: Words, spans: list[tuple[int, int]]) -> tuple[int, int]:
    """The tokens of one use, with the words that mostly stand before it: "work life balance" for "balance"."""
    first, end = np.array(spans).T
    while len(first) > LEAST_REVIEWS:
        places = words.whole.places[first] - 1
        before = words.at[places] * (words.clause_at[places] == words.clause_at[places + 1]) * (places >= 0)
        commonest = np.bincount(before).argmax()
        if not words.is_telling[commonest] or np.mean(before == commonest) < MOSTLY:
            break
        first, end = words.whole.tokens[places[before == commonest]], end[before == commonest]
    return int(first[0]), int(end[0])


def _name(words: Words, wordings: list[str]) -> str:
    """The first few, with no two forms of one."""
    shown: list[str] = []
    for place, (wording, first) in enumerate(zip(wordings, words.endings.first_forms(wordings), strict=True)):
        if first == place and not any(each in wording or wording in each for each in shown):
            shown.append(wording)
    # "Wrong" says more beside "wrong size".
    parts = {each: each if is_unspaced(each) else each.split() for each in wordings}
    longer = [each for each in wordings if any(own in parts[each] for own in shown)]
    fullest = sorted((each for each in longer[:WORDINGS_A_NAME] if each not in shown), key=len)[-1:]
    return " · ".join((shown + fullest)[:WORDINGS_A_NAME])


def _that_cost(complaints: list[Made], scored: ScoredSample) -> list[Made]:
    """Long reviews hold more of every word, and are often the angry ones. That alone makes nothing a complaint."""
    sample, count = scored.words.sample, len(complaints)
    design = np.zeros((len(scored.ratings), count + 2))
    for place, (_, clauses) in enumerate(complaints):
        design[scored.clauses.rows[clauses], place] = 1
    design[:, -2], design[:, -1] = 1, np.log1p(sample.stream.lengths)
    kept = ~np.isnan(scored.ratings) & sample.is_first_copy
    design = design[kept]
    gram, right, shares = design.T @ design, design.T @ scored.ratings[kept], design[:, :count].mean(axis=0)
    costs = np.linalg.lstsq(gram[:-1, :-1], right[:-1])[0][:count] * shares
    beside_length = np.linalg.lstsq(gram, right)[0][:count] * shares
    is_real = (costs < 0) & (beside_length < LEAST_COST_BESIDE_LENGTH * costs)
    return [complaints[each] for each in np.argsort(costs, kind="stable") if is_real[each]][:MOST_CANDIDATES]
