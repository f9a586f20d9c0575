"""Which of the candidate wordings reviewers really blame with, and where."""

from collections import defaultdict

import numpy as np

from reviewclust.arrays import Bools, Floats
from reviewclust.insights.topics.scored import ScoredSample
from reviewclust.insights.topics.wordings import Kind, candidate_wordings
from reviewclust.insights.words.kinds import LEAST_REVIEWS, MOSTLY
from reviewclust.model.clauses import BLAME, PRAISE
from reviewclust.text.phrases import GAP, Mentions, PhraseFinder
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


class Blame:
    """`mentions` are the uses of the `wordings` that blame. Arrays named `is_` or `has_` are by wording."""

    def __init__(self, scored: ScoredSample) -> None:
        self.scored, self.words, self.clauses = scored, scored.words, scored.clauses
        self.wordings = candidate_wordings(scored)
        self.has_gap = np.array([GAP in each.phrase for each in self.wordings], bool)
        self.is_unknown = np.array([each.meaning.kind == Kind.WORD for each in self.wordings], bool)
        # By wording, the phrases within which it means something else: "moins cher" for "cher".
        self.exceptions: dict[int, set[str]] = defaultdict(set)

        self._all = self._find_mentions()
        self._clauses = self.clauses.of_tokens[self._all.first]
        self._uses = self._count(self._clauses >= 0)
        self.is_con = self._are_listed_as_cons()
        is_kept = (self._do_blame() & ~self._are_cut_short()) | self.is_con
        self.mentions = self._all.take(is_kept[self._all.phrases] & (scored.sides[self._clauses] != PRAISE))

    def _count(self, values: Bools | Floats) -> Floats:
        """By wording, the sum over its mentions."""
        return np.bincount(self._all.phrases, values, len(self.wordings)).astype(float)

    def _find_mentions(self) -> Mentions:
        """Not those that are denied, or are part of an idiom or of a longer word. Those go into `exceptions`."""
        words, whole, clauses, size = self.words, self.words.whole, self.clauses, len(self.wordings)
        idioms = [each for each in words.cues.verdicts + words.cues.sequels + words.cues.vague if " " in each]
        phrases = [each.phrase for each in self.wordings] + idioms
        found = PhraseFinder(phrases, clauses.matches.settings).find(words.sample.stream)
        idiom_at, of_idioms = np.full(len(clauses.of_tokens), -1, np.int32), found.take(found.phrases >= size)
        idiom_at[of_idioms.first] = idiom_at[of_idioms.end - 1] = of_idioms.phrases
        is_evidence = self.scored.is_evidence[clauses.of_tokens[found.first]]
        is_denied = clauses.deny(found.first, self.scored.column_sides)
        found = found.take((found.phrases < size) & is_evidence & ~is_denied)

        idiom = np.maximum(idiom_at[found.first], idiom_at[found.end - 1])
        places, following = whole.places[found.first], whole.places.take(found.end, mode="clip")
        # In a script without spaces, 卡 (lag) is also a syllable of 显卡 (graphics card).
        is_part = (whole.tokens[places] < found.first) | ((following == places) & (found.end < len(idiom_at)))
        in_word = is_part & (found.end - found.first == 1) & ~words.is_fault[words.at[places]]
        # "Smelled" is no fault in "smelled good".
        is_praised = (words.is_verdict & (self.scored.points > 0))[words.at[following]]
        is_praised &= words.clause_at[following] == words.clause_at[places]
        is_excepted = (idiom >= 0) | in_word | is_praised
        for mention in np.flatnonzero(is_excepted).tolist():
            own = self.exceptions[int(found.phrases[mention])]
            if idiom[mention] >= 0:
                own.add(phrases[idiom[mention]])
            if in_word[mention]:
                own.add(whole.spellings[whole.ids[places[mention]]])
            if is_praised[mention]:
                own.add(joined(whole.read(following[mention] - 1, following[mention])))
        # "Didn't work" names no fault where it is so often "didn't work for me".
        uses, in_idioms = np.bincount(found.phrases), np.bincount(found.phrases, idiom >= 0)
        return found.take(~is_excepted & (in_idioms <= MOST_SHARE_IN_IDIOMS * uses)[found.phrases])

    def _do_blame(self) -> Bools:
        sides, places = self.scored.sides[self._clauses], self.words.whole.places
        blames, praises = self._count(sides == BLAME), self._count(sides == PRAISE)
        # "Carpet" stands in as bad clauses as "filthy" does, but it is not what makes them bad.
        so_far = np.append(0, np.cumsum(self.scored.points_at))
        own_points = self._count(so_far[places[self._all.end - 1] + 1] - so_far[places[self._all.first]])
        all_points = np.minimum(self._count(self.clauses.scores[self._clauses]), 0)
        is_cause = own_points < np.where(self.is_unknown, LEAST_PART_IF_UNKNOWN, LEAST_PART) * all_points
        mostly_blames = is_cause & (blames >= LEAST_BLAME * (self._uses + DOUBT))
        is_plain = [each.is_plain for each in self.wordings]
        return np.where(is_plain, blames >= LEAST_BLAME_PER_PRAISE * praises, mostly_blames)

    def _are_cut_short(self) -> Bools:
        """As "no hot" is only the start of "no hot water". The language file's wordings are whole."""
        words, following = self.words, self.words.of_tokens(self._all.end)
        pairs = (self._all.phrases * len(words) + following)[words.is_telling[following]]
        pairs, repeats = np.unique(pairs, return_counts=True)
        commonest = np.zeros(len(self.wordings), int)
        np.maximum.at(commonest, pairs // len(words), repeats)
        is_listed = np.array([each.meaning.is_listed for each in self.wordings], bool)
        return (commonest > np.maximum(MOSTLY * self._uses, LEAST_REVIEWS)) & ~is_listed

    def _are_listed_as_cons(self) -> Bools:
        """In a column of cons, a bare thing is a complaint if people list it so: "Work-life balance"."""
        words, bounds, own = self.words, self.clauses.bounds, self._clauses
        word, ends_clause = words.of_tokens(self._all.first), self._all.end >= bounds[own + 1] - 1
        is_noun = words.is_topical[word] & (words.is_thing[word] | (ends_clause & ~words.is_quality[word]))
        in_cons = self.clauses.side_of_columns(self.scored.column_sides)[own] == BLAME
        alone = self._count(in_cons & is_noun & (np.diff(bounds)[own] <= SHORT_CLAUSE))
        least = np.maximum(LEAST_SHARE_ALONE * self._count(in_cons), 2 * LEAST_REVIEWS)
        return self.is_unknown & (alone >= least)
