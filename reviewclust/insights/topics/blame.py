"""Which of the candidate wordings reviewers really blame with, and where."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from reviewclust.arrays import Bools, Floats
from reviewclust.insights.topics.wordings import Kind, candidate_wordings
from reviewclust.insights.topics.words import LEAST_REVIEWS, MOSTLY, Words
from reviewclust.model.clauses import BLAME, NEITHER, PRAISE, Clauses
from reviewclust.tables.infer.names import side_of_part
from reviewclust.text.phrases import Mentions, PhraseFinder
from reviewclust.text.tokens import joined

# A wording that is a fault on its face must blame about as often as it praises: "runs large, but I love it".
LEAST_BLAME_PER_PRAISE = 0.8
# Any other must blame in this share of its uses, with a few doubtful ones added,
LEAST_BLAME, DOUBT = 0.78, 2
# and make up this much of the blame itself; more, if the language file does not know it.
LEAST_PART, LEAST_PART_IF_UNKNOWN = 0.2, 0.4
MOST_SHARE_IN_IDIOMS = 0.33
# A thing is listed as a con if this share of its uses among the cons stand in so few tokens.
LEAST_SHARE_ALONE, SHORT_CLAUSE = 0.2, 6
# Those who write more cons rate lower, and those who write more pros higher: in standard deviations of both.
LEAST_COLUMN_EFFECT, LEAST_STANDARD_ERRORS = 0.1, 3


def sides_of_columns(names: Sequence[str], clauses: Clauses, ratings: Floats) -> list[int]:
    """By text column: BLAME for one of cons and PRAISE for one of pros, by its name or else by the ratings."""
    if not names:  # the text is read as one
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


class Blame:
    """`mentions` are the uses of the `wordings` that blame. Arrays named `is_` are by wording."""

    def __init__(self, words: Words, column_sides: Sequence[int]) -> None:
        self.words, self.clauses, self.column_sides = words, words.clauses, column_sides
        self.sides = self.clauses.sides(column_sides)
        self.wordings = candidate_wordings(words, (self.sides == BLAME) & words.is_evidence)
        self.is_unknown = np.array([each.meaning.kind == Kind.WORD for each in self.wordings], bool)
        # By wording, the phrases within which it means something else: "moins cher" for "cher".
        self.exceptions: dict[int, set[str]] = defaultdict(set)

        self._all = self._find_mentions()
        self._clauses = self.clauses.of_tokens[self._all.first]
        self._uses = self._count(self._clauses >= 0)
        self.is_con = self._are_listed_as_cons()
        is_kept = (self._do_blame() & ~self._are_cut_short()) | self.is_con
        self.mentions = self._all.take(is_kept[self._all.phrases] & (self.sides[self._clauses] != PRAISE))

    def _count(self, values: Bools | Floats) -> Floats:
        """By wording, the sum over its mentions."""
        return np.bincount(self._all.phrases, values, len(self.wordings)).astype(float)

    def _find_mentions(self) -> Mentions:
        """Not those that are denied, or are part of an idiom or of a longer word. Those go into `exceptions`."""
        words, row, clauses, size = self.words, self.words.row, self.clauses, len(self.wordings)
        idioms = [each for each in words.cues.verdicts + words.cues.sequels + words.cues.vague if " " in each]
        phrases = [each.phrase for each in self.wordings] + idioms
        found = PhraseFinder(phrases, clauses.matches.settings).find(clauses.matches.stream)
        idiom_at, of_idioms = np.full(len(clauses.of_tokens), -1), found.take(found.phrases >= size)
        idiom_at[of_idioms.first] = idiom_at[of_idioms.end - 1] = of_idioms.phrases
        found = found.take((found.phrases < size) & words.is_evidence[clauses.of_tokens[found.first]])
        found = found.take(~clauses.deny(found.first, self.column_sides))

        idiom = np.maximum(idiom_at[found.first], idiom_at[found.end - 1])
        for mention in np.flatnonzero(idiom >= 0).tolist():
            self.exceptions[int(found.phrases[mention])].add(phrases[idiom[mention]])
        # In a script without spaces, 卡 (lag) is also a syllable of 显卡 (graphics card).
        places, sizes = row.at(found.first), np.diff(row.tokens, append=len(idiom_at))
        in_word = (found.end - found.first == 1) & (sizes[places] > 1) & ~words.is_fault[words.at[places]]
        for mention in np.flatnonzero(in_word).tolist():
            self.exceptions[int(found.phrases[mention])].add(row.spellings[row.ids[places[mention]]])
        # "Smelled" is no fault in "smelled good".
        is_praise = words.is_verdict & (words.rate(words.points) > 0)
        following = row.at(found.end)
        is_praised = is_praise[words.at[following]] & (words.clause_at[following] == words.clause_at[places])
        for mention in np.flatnonzero(is_praised).tolist():
            pair = row.ids[following[mention] - 1 : following[mention] + 1]
            self.exceptions[int(found.phrases[mention])].add(joined([row.spellings[each] for each in pair]))
        # "Didn't work" names no fault where it is so often "didn't work for me".
        uses, in_idioms = np.bincount(found.phrases), np.bincount(found.phrases, idiom >= 0)
        return found.take(
            (idiom < 0) & ~in_word & ~is_praised & (in_idioms <= MOST_SHARE_IN_IDIOMS * uses)[found.phrases]
        )

    def _do_blame(self) -> Bools:
        sides, row = self.sides[self._clauses], self.words.row
        blames, praises = self._count(sides == BLAME), self._count(sides == PRAISE)
        # "Carpet" stands in as bad clauses as "filthy" does, but it is not what makes them bad.
        so_far = np.append(0, np.cumsum(self.words.points))
        own_points = self._count(so_far[row.at(self._all.end - 1) + 1] - so_far[row.at(self._all.first)])
        all_points = np.minimum(self._count(self.clauses.scores[self._clauses]), 0)
        is_cause = own_points < np.where(self.is_unknown, LEAST_PART_IF_UNKNOWN, LEAST_PART) * all_points
        return np.where(
            [each.is_plain for each in self.wordings],
            blames >= LEAST_BLAME_PER_PRAISE * praises,
            is_cause & (blames >= LEAST_BLAME * (self._uses + DOUBT)),
        ).astype(bool)

    def _are_cut_short(self) -> Bools:
        """As "no hot" is only the start of "no hot water". The language file's wordings are whole."""
        words = self.words
        following = words.at[words.row.at(self._all.end)]
        pairs = (self._all.phrases * len(words) + following)[words.is_telling[following]]
        pairs, repeats = np.unique(pairs, return_counts=True)
        commonest = np.zeros(len(self.wordings))
        np.maximum.at(commonest, pairs // len(words), repeats)
        is_listed = np.array([each.meaning.is_listed for each in self.wordings], bool)
        return (commonest > np.maximum(MOSTLY * self._uses, LEAST_REVIEWS)) & ~is_listed

    def _are_listed_as_cons(self) -> Bools:
        """In a column of cons, a bare thing is a complaint if people list it so: "Work-life balance"."""
        words, bounds, own = self.words, self.clauses.bounds, self._clauses
        word = words.at[words.row.at(self._all.first)]
        ends_clause = self._all.end >= bounds[own + 1] - 1
        is_noun = words.is_topical[word] & (words.is_thing[word] | (ends_clause & ~words.is_quality[word]))
        in_cons = self.clauses.side_of_columns(self.column_sides)[own] == BLAME
        cons, alone = (
            self._count(in_cons),
            self._count(in_cons & is_noun & (np.diff(bounds)[own] <= SHORT_CLAUSE)),
        )
        is_often_alone = alone >= np.maximum(LEAST_SHARE_ALONE * cons, 2 * LEAST_REVIEWS)
        return self.is_unknown & is_often_alone
