"""Themes: the things that reviews talk about. Find them, or take the user's own, and say what drives each."""

from collections.abc import Collection

import numpy as np
from scipy import sparse

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.errors import InputError
from reviewclust.insights.topics.company import Company
from reviewclust.insights.topics.seeds import AND_ALIKE
from reviewclust.insights.topics.tagged import incidence
from reviewclust.insights.topics.words import Words
from reviewclust.insights.words.forms import first_forms
from reviewclust.insights.words.linkage import link
from reviewclust.model.clauses import BLAME
from reviewclust.model.findings import Topic
from reviewclust.model.topics import Tags, distinct_pairs
from reviewclust.text.stream import words_of
from reviewclust.text.tokens import joined

MOST_THEMES, MOST_THINGS, MOST_ADDED, MOST_DRIVERS = 25, 300, 12, 5
LEAST_REVIEWS_A_WORD, LEAST_DRIVING_USES, LEAST_OF_FIRST_DRIVER = 5, 3, 0.1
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


class ThemeFinder:
    def __init__(self, words: Words) -> None:
        self.words = words
        self.company = Company(words, words.is_content, np.arange(len(words.clauses)))
        is_topical = words.is_topical & (words.reviews >= LEAST_REVIEWS_A_WORD)
        self.topical = np.flatnonzero(is_topical & (self.company.numbers >= 0))
        self.vectors = self.company.of_words(self.topical)

    def discover(self, complaints: list[Topic]) -> list[Topic]:
        """Group the things that keep the same company, and keep the groups whose clauses move scores most."""
        words = self.words
        # A word of praise or blame would decide the side of every clause that it brought in.
        is_neutral = ~words.is_fault & ~words.among(phrase for each in complaints for phrase in each.phrases)
        is_thing = self._things() & is_neutral
        places = np.flatnonzero(is_thing[self.topical])[:MOST_THINGS]
        if len(places) == 0:
            return []
        likeness = _among_themselves(self.vectors[places])
        # In texts of few and set phrases, all words are more alike.
        least = max(LEAST_LIKENESS, LEAST_SHARE_OF_NEAREST * float(np.median(likeness.max(axis=1))))
        groups = [self.topical[places[members]].tolist() for members in link(likeness, least, len(places))]

        holding = self._holding(groups)
        influence, counts = holding.T @ words.clauses.scores**2, holding.sum(axis=0)
        matters = influence >= LEAST_OPINION * counts * influence.sum() / counts.sum()
        least_reviews = max(LEAST_REVIEWS, LEAST_SHARE * words.n_reviews)
        matters &= [words.reviews[group].sum() >= least_reviews for group in groups]
        ranked = np.argsort(-influence, kind="stable")
        added = self._used_alike(holding, groups, words.may_be_thing & is_neutral)
        themes: list[Topic] = []
        for group in ranked[matters[ranked]][:MOST_THEMES].tolist():
            members = sorted(groups[group] + added[group])
            name = self._name(members, is_thing, [each.name for each in themes])
            themes.append(Topic(name, [form for word in members for form in words.forms[word]], [], []))
        return themes

    def from_seeds(self, seeds: dict[str, list[str]]) -> list[Topic]:
        """The user's words and their forms; and where a theme ends in AND_ALIKE, the words that are used alike."""
        words, settings = self.words, self.words.clauses.matches.settings
        themes = [
            Topic(name, [each for each in own if each != AND_ALIKE], [], []) for name, own in seeds.items()
        ]

        def meaning(phrase: str) -> tuple[str, ...]:
            return tuple(words_of(phrase, settings))

        known = {
            meaning(form): word
            for word in np.flatnonzero(words.is_content).tolist()
            for form in words.forms[word]
        }
        groups = self._with_forms(
            [[known[key] for key in map(meaning, each.phrases) if key in known] for each in themes]
        )
        tags = Tags.of_themes(themes, words.clauses)
        for place, theme in enumerate(themes):
            # Nothing but the reviews tells the list "waiter waitress" from the phrase "next day".
            parts = theme.phrases[0].split() if len(theme.phrases) == 1 else []
            if len(parts) > 1 and place not in tags.topics and any(meaning(each) in known for each in parts):
                raise InputError(
                    f"No review holds {theme.phrases[0]!r}, the only phrase of the theme {theme.name!r}. "
                    f'If those are several words, put commas between them: "{theme.name}: {", ".join(parts)}".'
                )
        holding = self.company.holding(tags.clauses, tags.topics, len(themes))
        # "Clean" is so much commoner than "dirty" that their theme as a whole is nothing like "stain".
        alike = self._used_alike(holding, groups, words.is_topical, like_any_word=True)
        given, found = {meaning(phrase) for theme in themes for phrase in theme.phrases}, []
        for theme, own, more in zip(themes, groups, alike, strict=True):
            members = dict.fromkeys(own + more * (AND_ALIKE in seeds[theme.name]))
            added = [form for word in members for form in words.forms[word] if meaning(form) not in given]
            found.append(Topic(theme.name, theme.phrases + added, added, []))
        return found

    def _with_forms(self, groups: list[list[int]]) -> list[list[int]]:
        """Each group's words, and their other forms: "sizing" for "size"."""
        words, own = self.words, [word for group in groups for word in group]
        candidates = list(dict.fromkeys(own + np.flatnonzero(words.is_telling).tolist()))
        firsts = first_forms([words.forms[word][0] for word in candidates], words.row.commonest_spellings)
        families = dict(zip(candidates, firsts, strict=True))
        return [
            group + [word for word in candidates[len(set(own)) :] if families[word] in wanted]
            for group in groups
            for wanted in [{families[word] for word in group}]
        ]

    def _things(self) -> Bools:
        words = self.words
        if words.is_thing[self.topical].sum() >= LEAST_THINGS:
            return words.is_thing
        commonest = self.topical[:MOST_THINGS]
        sizes = np.abs(words.rate(words.points)[commonest])
        has_company = _among_themselves(self.vectors[:MOST_THINGS]).max(axis=1, initial=0) >= CLOSE_COMPANY
        is_verdict = (sizes > LARGE_WEIGHT * sizes.max(initial=0)) & ~has_company
        return np.isin(np.arange(len(words)), commonest[~is_verdict]) & ~words.is_quality

    def _holding(self, groups: list[list[int]]) -> sparse.csr_array:
        owners, members = _pairs(groups)
        of_words = np.full(len(self.words), -1)
        of_words[members] = owners
        at = of_words.take(self.words.at)
        return self.company.holding(self.words.clause_at[at >= 0], at[at >= 0], len(groups))

    def _used_alike(
        self, holding: sparse.csr_array, groups: list[list[int]], eligible: Bools, like_any_word: bool = False
    ) -> list[list[int]]:
        """By group, further words that are like it as a whole, the closest first."""
        words, topical = self.words, self.topical
        owners, members = _pairs(groups)
        likeness = self.vectors @ self.company.vectors(holding, owners, members).T
        for group, word in zip(owners, members, strict=True):
            if like_any_word and word in topical:
                to_word = self.vectors @ self.vectors[np.searchsorted(topical, word)]
                likeness[:, group] = np.maximum(likeness[:, group], to_word)
        # The extra column is a runner-up for a lone theme.
        second, best = np.sort(np.pad(likeness, ((0, 0), (0, 1))), axis=1)[:, -2:].T
        least = np.where((words.may_be_thing | words.is_quality)[topical], LEAST_TO_JOIN, LEAST_FOR_OTHERS)
        fits = (
            eligible[topical] & (best >= least) & (best >= LEAST_LEAD * second) & ~np.isin(topical, members)
        )
        homes = likeness.argmax(axis=1)
        ranked = np.argsort(-best, kind="stable")
        ranked = ranked[fits[ranked]]
        return [topical[ranked[homes[ranked] == group]][:MOST_ADDED].tolist() for group in range(len(groups))]

    def _name(self, members: list[int], is_thing: Bools, taken: Collection[str]) -> str:
        """By its commonest things. A word is in one theme only, so a name made of nothing else is unique."""
        reviews, forms = self.words.reviews, self.words.forms
        things = [word for word in members if is_thing[word]]
        # A word such as "installing" is seldom a thing, but may be what most reviews call the theme.
        far_commoner = [word for word in members if LEAST_SHARE_OF_FIRST * reviews[word] > reviews[things[0]]]
        leading = (far_commoner + things)[:2]
        one, other = forms[leading[0]][0], forms[leading[-1]][0]
        if reviews[leading[-1]] < LEAST_SHARE_OF_FIRST * reviews[leading[0]] or one in other or other in one:
            leading = leading[:1]
        name = " & ".join(dict.fromkeys(map(self._compound, leading)))
        return name if name not in taken else " & ".join(forms[word][0] for word in leading)

    def _compound(self, word: int) -> str:
        """The word, or the pair that it mostly stands in, such as "front desk"."""
        words, places = self.words, np.flatnonzero(self.words.at == word)
        for step in (-1, 1):
            beside = np.bincount(words.at.take(places + step, mode="clip"))
            if beside.max() >= LEAST_SHARE_OF_FIRST * len(places) and words.is_content[beside.argmax()]:
                return joined([words.forms[word][0], words.forms[beside.argmax()][0]][::step])
        return words.forms[word][0]


def driving_words(words: Words, tags: Tags, n_themes: int, side: int) -> list[list[str]]:
    """By theme, the words that do most in its own clauses of one side. Verdicts and things do not say what is wrong."""
    # In a clause about two themes, a word may be said of the other.
    clauses, only_theme = words.clauses, np.bincount(distinct_pairs(tags.clauses, tags.topics)[0]) == 1
    tags = tags.take((tags.sides == side) & only_theme[tags.clauses])
    is_judging = np.where(words.is_fault, side == BLAME, words.is_quality)
    eligible = words.is_telling & is_judging if words.are_faults_listed else words.is_topical
    places = np.flatnonzero(eligible.take(words.at) & words.is_evidence.take(words.clause_at))
    tokens = words.row.tokens[places]
    places = places[~clauses.are_negated(tokens) & ~np.isin(tokens, tags.first)]
    cells, shape = (words.clause_at[places], words.at[places]), (len(clauses), len(words))
    by_theme = incidence(tags.topics, tags.clauses, (n_themes, len(clauses)))
    by_clause = sparse.csr_array((side * words.points[places], cells), shape)
    points = (by_theme @ by_clause).toarray()
    # "Comfortable" praises clauses about anything. Only what a word does beyond that is the theme's.
    shares = by_theme.sum(axis=1) / max(np.count_nonzero(np.sign(clauses.scores) == side), 1)
    points -= np.outer(shares, np.maximum(by_clause.sum(axis=0), 0))
    points[:, by_clause.sum(axis=0) <= 0] = 0
    points *= (by_theme @ incidence(*cells, shape)).toarray() >= LEAST_DRIVING_USES
    strongest = np.argsort(-points, axis=1, kind="stable")[:, :MOST_DRIVERS]
    return [
        [words.forms[word][0] for word in ranked if own[word] > LEAST_OF_FIRST_DRIVER * max(own.max(), 0)]
        for own, ranked in zip(points, strongest, strict=True)
    ]


def _among_themselves(vectors: Floats) -> Floats:
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, 0)
    return likeness


def _pairs(groups: list[list[int]]) -> tuple[Ints, Ints]:
    """For each member of each group: the group, and the member."""
    owners = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    return owners, np.array([word for group in groups for word in group], int)
