"""Themes: the things that reviews talk about. Find them, or take the user's own, and say what drives each."""

from collections.abc import Collection

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.errors import InputError
from reviewclust.insights.indexing import incidence
from reviewclust.insights.topics.scored import ScoredSample
from reviewclust.insights.topics.seeds import AND_ALIKE
from reviewclust.insights.words.kinds import Words
from reviewclust.insights.words.linkage import link
from reviewclust.model.clauses import BLAME, Clauses
from reviewclust.model.findings import Topic
from reviewclust.model.topics import Tags
from reviewclust.text.stream import words_of
from reviewclust.text.tokens import joined

MOST_THEMES, MOST_THINGS, MOST_ADDED = 25, 300, 12
LEAST_REVIEWS, LEAST_SHARE = 12, 0.005  # of a theme
# How alike the things of a theme must be: at all, and beside the likeness of a typical thing to its nearest.
LEAST_LIKENESS, LEAST_SHARE_OF_NEAREST = 0.23, 0.5
# How like a theme a further word must be. Verbs and adverbs serve many topics, so more is asked of them.
LEAST_TO_JOIN, LEAST_FOR_OTHERS = 0.3, 0.38
LEAST_LEAD = 1.3  # a word that is nearly as close to a second theme belongs to neither
# A theme's clauses move a score at least this much, in squares, beside those of the average theme.
LEAST_OPINION = 0.1
# With fewer things than this, the language has no file. A word then passes for a thing unless it adds more points
# than this share of the strongest word's and has no companion this close.
LEAST_THINGS, LARGE_WEIGHT, CLOSE_COMPANY = 3, 0.15, 0.6
# A second word joins a theme's name if it is this common beside the first, or has this share of its uses.
LEAST_SHARE_OF_FIRST = 0.6
MOST_DRIVERS, LEAST_DRIVING_USES, LEAST_OF_FIRST_DRIVER = 5, 3, 0.1


def discover_themes(scored: ScoredSample, complaints: list[Topic]) -> list[Topic]:
    """Group the things that keep the same company, and keep the groups whose clauses move scores most."""
    words = scored.words
    # A word of praise or blame would decide the side of every clause that it brought in.
    is_neutral = ~words.is_fault & ~words.among(phrase for each in complaints for phrase in each.phrases)
    is_thing = _things(scored) & is_neutral
    places = np.flatnonzero(is_thing[words.topical])[:MOST_THINGS]
    if len(places) == 0:
        return []
    likeness = _among_themselves(words.vectors[places])
    # In texts of few and set phrases, all words are more alike.
    least = max(LEAST_LIKENESS, LEAST_SHARE_OF_NEAREST * float(np.median(likeness.max(axis=1))))
    groups = [words.topical[places[members]].tolist() for members in link(likeness, least, len(places))]

    contexts = words.company.contexts_of_words(*_members(groups), len(groups))
    influence, counts = contexts @ scored.clauses.scores**2, contexts.sum(axis=1)
    matters = influence >= LEAST_OPINION * counts * influence.sum() / counts.sum()
    least_reviews = max(LEAST_REVIEWS, LEAST_SHARE * words.n_reviews)
    matters &= [words.reviews[group].sum() >= least_reviews for group in groups]
    ranked = np.argsort(-influence, kind="stable")
    added = _used_alike(words, groups, _likeness_to(words, groups, contexts), words.may_be_thing & is_neutral)
    themes: list[Topic] = []
    for group in ranked[matters[ranked]][:MOST_THEMES].tolist():
        members = sorted(groups[group] + added[group])
        name = _name(words, members, is_thing, [each.name for each in themes])
        themes.append(Topic(name, [form for word in members for form in words.forms[word]], [], []))
    return themes


def themes_from_seeds(words: Words, clauses: Clauses, seeds: dict[str, list[str]]) -> list[Topic]:
    """The user's words and their forms; and where a theme ends in AND_ALIKE, the words that are used alike."""
    themes = [Topic(name, [each for each in own if each != AND_ALIKE], [], []) for name, own in seeds.items()]

    def meaning(phrase: str) -> tuple[str, ...]:
        return tuple(words_of(phrase, clauses.matches.settings))

    known = {
        meaning(form): word
        for word in np.flatnonzero(words.is_content).tolist()
        for form in words.forms[word]
    }
    tags = Tags.of_themes(themes, clauses)
    for place, theme in enumerate(themes):
        # Nothing but the reviews tells the list "waiter waitress" from the phrase "next day".
        parts = theme.phrases[0].split() if len(theme.phrases) == 1 else []
        if len(parts) > 1 and place not in tags.topics and any(meaning(each) in known for each in parts):
            raise InputError(
                f"No review holds {theme.phrases[0]!r}, the only phrase of the theme {theme.name!r}. "
                f'If those are several words, put commas between them: "{theme.name}: {", ".join(parts)}".'
            )
    groups = [[known[key] for key in map(meaning, each.phrases) if key in known] for each in themes]
    groups = _with_forms(words, groups)
    likeness = _likeness_to(words, groups, words.company.contexts_of(tags.clauses, tags.topics, len(themes)))
    # "Clean" is so much commoner than "dirty" that their theme as a whole is nothing like "stain".
    for place, group in enumerate(groups):
        to_each = words.vectors @ words.vectors[np.isin(words.topical, group)].T
        likeness[:, place] = np.maximum(likeness[:, place], to_each.max(axis=1, initial=0))
    given, found = {meaning(phrase) for theme in themes for phrase in theme.phrases}, []
    alike = _used_alike(words, groups, likeness, words.is_topical)
    for theme, own, more in zip(themes, groups, alike, strict=True):
        members = dict.fromkeys(own + more * (AND_ALIKE in seeds[theme.name]))
        added = [form for word in members for form in words.forms[word] if meaning(form) not in given]
        found.append(Topic(theme.name, theme.phrases + added, added, []))
    return found


def driving_words(scored: ScoredSample, tags: Tags, n_themes: int, side: int) -> list[list[str]]:
    """By theme, the words that do most in its own clauses of one side. Verdicts and things do not say what is wrong."""
    words, clauses = scored.words, scored.clauses
    # In a clause about two themes, a word may be said of the other.
    n_topics = np.diff(incidence(tags.clauses, tags.topics, (len(clauses), n_themes)).indptr)
    tags = tags.take((tags.sides == side) & (n_topics[tags.clauses] == 1))
    is_passed_over = clauses.is_negated.copy()
    is_passed_over[tags.first] = True
    is_judging = np.where(words.is_fault, side == BLAME, words.is_quality)
    eligible = words.is_telling & is_judging if words.are_faults_listed else words.is_topical
    places = np.flatnonzero(eligible.take(words.at))
    places = places[scored.is_evidence[words.clause_at[places]] & ~is_passed_over[words.whole.tokens[places]]]
    anywhere = np.bincount(words.at[places], side * scored.points_at[places], len(words))
    cells, shape = (words.clause_at[places], words.at[places]), (len(clauses), len(words))
    by_theme = incidence(tags.topics, tags.clauses, (n_themes, len(clauses)))
    uses = (by_theme @ incidence(*cells, shape)).toarray()
    points = (by_theme @ sparse.csr_array((side * scored.points_at[places], cells), shape)).toarray()
    # "Comfortable" praises clauses about anything. Only what a word does beyond that is the theme's.
    shares = by_theme.sum(axis=1) / max(int(np.count_nonzero(np.sign(clauses.scores) == side)), 1)
    points = (points - np.outer(shares, anywhere)) * (anywhere > 0) * (uses >= LEAST_DRIVING_USES)
    strong = [np.flatnonzero(own > LEAST_OF_FIRST_DRIVER * max(own.max(), 0)) for own in points]
    return [
        [words.forms[word][0] for word in found[np.argsort(-own[found], kind="stable")[:MOST_DRIVERS]]]
        for own, found in zip(points, strong, strict=True)
    ]


def _things(scored: ScoredSample) -> Bools:
    words = scored.words
    if words.is_thing[words.topical].sum() >= LEAST_THINGS:
        return words.is_thing
    commonest = words.topical[:MOST_THINGS]
    sizes = np.abs(scored.points[commonest])
    has_company = _among_themselves(words.vectors[:MOST_THINGS]).max(axis=1, initial=0) >= CLOSE_COMPANY
    is_verdict = (sizes > LARGE_WEIGHT * sizes.max(initial=0)) & ~has_company
    return np.isin(np.arange(len(words)), commonest[~is_verdict]) & ~words.is_quality


def _with_forms(words: Words, groups: list[list[int]]) -> list[list[int]]:
    """Each group's words, and their other forms: "sizing" for "size"."""
    own = dict.fromkeys(word for group in groups for word in group)
    others = [word for word in np.flatnonzero(words.is_telling).tolist() if word not in own]
    firsts = words.endings.first_forms([words.forms[word][0] for word in [*own, *others]])
    family = dict(zip([*own, *others], firsts, strict=True))
    wanted = [{family[word] for word in group} for group in groups]
    kin = [[word for word in others if family[word] in each] for each in wanted]
    return [group + more for group, more in zip(groups, kin, strict=True)]


def _likeness_to(words: Words, groups: list[list[int]], contexts: sparse.csr_array) -> Floats:
    """Topical words × groups, each as a whole."""
    return words.vectors @ words.company.vectors(contexts, *_members(groups)).T


def _used_alike(words: Words, groups: list[list[int]], likeness: Floats, eligible: Bools) -> list[list[int]]:
    """By group, the further words that are clearly likest it, the closest first."""
    topical, homes = words.topical, likeness.argmax(axis=1)
    # The extra column is a runner-up for a lone theme.
    second, best = np.sort(np.pad(likeness, ((0, 0), (0, 1))), axis=1)[:, -2:].T
    least = np.where((words.may_be_thing | words.is_quality)[topical], LEAST_TO_JOIN, LEAST_FOR_OTHERS)
    is_free = eligible[topical] & ~np.isin(topical, _members(groups)[0])
    fits = is_free & (best >= least) & (best >= LEAST_LEAD * second)
    ranked = np.argsort(-best, kind="stable")
    ranked = ranked[fits[ranked]]
    return [topical[ranked[homes[ranked] == group]][:MOST_ADDED].tolist() for group in range(len(groups))]


def _name(words: Words, members: list[int], is_thing: Bools, taken: Collection[str]) -> str:
    """By its commonest things. A word is in one theme only, so a name made of nothing else is unique."""
    reviews, things = words.reviews, [word for word in members if is_thing[word]]
    # A word such as "installing" is seldom a thing, but may be what most reviews call the theme.
    far_commoner = [word for word in members if LEAST_SHARE_OF_FIRST * reviews[word] > reviews[things[0]]]
    leading = (far_commoner + things)[:2]
    one, other = words.forms[leading[0]][0], words.forms[leading[-1]][0]
    if reviews[leading[-1]] < LEAST_SHARE_OF_FIRST * reviews[leading[0]] or one in other or other in one:
        leading = leading[:1]
    name = " & ".join(dict.fromkeys(_compound(words, word) for word in leading))
    return name if name not in taken else " & ".join(words.forms[word][0] for word in leading)


def _compound(words: Words, word: int) -> str:
    """The word, or the pair that it mostly stands in, such as "front desk"."""
    for step in (-1, 1):
        beside = np.bincount(words.at.take(words.places[word] + step, mode="clip"))
        if beside.max() >= LEAST_SHARE_OF_FIRST * words.uses[word] and words.is_content[beside.argmax()]:
            return joined([words.forms[word][0], words.forms[beside.argmax()][0]][::step])
    return words.forms[word][0]


def _among_themselves(vectors: Floats) -> Floats:
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, 0)
    return likeness


def _members(groups: list[list[int]]) -> tuple[Ints, Ints]:
    """Each member of each group, and its group."""
    members = np.array([word for group in groups for word in group], int)
    return members, np.repeat(np.arange(len(groups)), list(map(len, groups)))
