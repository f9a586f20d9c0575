"""Where each term stands in the sample, and its usual phrase: "wanted to love" for "to love", and 垃圾 for 圾."""

from collections import Counter
from functools import cache, cached_property
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.arrow import strings
from reviewclust.insights.indexing import Index
from reviewclust.insights.synonyms.classes import WordClasses, is_negator
from reviewclust.insights.words.kinds import LEAST_REVIEWS, Words
from reviewclust.insights.words.vectors import ENOUGH_USES, Spans
from reviewclust.insights.words.whole_words import LEAST_USES
from reviewclust.model.findings import Word
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.text.roles import Role
from reviewclust.text.stream import NEGATION_SCOPE
from reviewclust.text.tokens import is_unspaced
from reviewclust.text.vectorizer import NO_TERM, Matches

MOST_WORDS, MOST_WHOLE_WORDS = 4, 600
# A phrase stands for a term, and a word for a syllable, only if it has this share of the uses.
LEAST_SHARE = 0.3
# A concession stands this much more often shortly before a "but" than shortly after one, and early in its text.
NEAR_CONTRAST, LEAST_SURPLUS, LATEST_PLACE = 20, 0.1, 0.42


class Collocation(NamedTuple):
    words: tuple[str, ...]
    uses: Spans
    share: float  # of the term's uses, those that are worded so


class Concordance:
    """The uses of the weighted terms that say something. None of it depends on the task."""

    def __init__(self, model: RatingModel, words: Words, matches: Matches) -> None:
        vocabulary, whole, stream = model.vocabulary, words.whole, matches.stream
        self.model, self.words, self._whole, self._stream = model, words, whole, stream
        self._is_evidence = np.repeat(words.sample.is_first_copy, np.diff(stream.tokens.starts))  # by token
        # By place. No phrase holds a mark, an excluded word or a person's name.
        people = words.sample.names.people
        self._is_barrier = np.array([word in people for word in whole.spellings], bool).take(whole.ids)
        self._is_barrier[whole.places.compress((stream.roles >= Role.PAUSE) | ~stream.counted)] = True
        self.classes = WordClasses(model, words, self._is_barrier)

        # By term. One that holds a syllable is judged later, by the words that it stands in.
        is_syllable = np.array(list(map(is_unspaced, vocabulary.spellings)), bool)
        self.is_fragment = ~vocabulary.all_words(~is_syllable)
        says_nothing = vocabulary.all_words(self.classes.function_words)
        self.is_eligible = model.is_weighted & (self.is_fragment | ~says_nothing)
        self.is_eligible[model.rating_spellers] = False
        is_wanted = np.append(self.is_eligible, False)  # the last entry answers for NO_TERM
        singles = np.flatnonzero(is_wanted.take(matches.singles) & self._is_evidence)
        pairs = np.flatnonzero(is_wanted.take(matches.pairs) & self._is_evidence)
        terms = np.append(matches.singles[singles], matches.pairs[pairs])
        self._tokens = Index(terms, np.append(singles, pairs), len(vocabulary))
        self.collocation = cache(self._collocation)

    def uses(self, term: int) -> Spans:
        """The whole words that hold the term, from its negator if it has one. Only some, if there are many."""
        stream, tokens = self._stream, self._tokens[term]
        first = last = tokens[:: len(tokens) // ENOUGH_USES + 1]
        if self.model.vocabulary.is_pair[term]:
            last = first + 1 if stream.partners is None else stream.partners[first]
        if self.model.vocabulary.negated[term]:
            earlier = np.maximum(first[:, None] - np.arange(1, NEGATION_SCOPE + 1), 0)
            first = first - 1 - (stream.roles[earlier] == Role.NEGATOR).argmax(axis=1)
        return Spans(self._whole.places[first], self._whole.places[last])

    def are_concessions(self, uses: list[Spans]) -> Bools:
        """For each word, whether it stands where a critical review grants something: "I was so excited, but"."""
        (cell_starts, contrasts), sizes = self._cells_and_contrasts, list(map(len, uses))
        tokens, owners = self._whole.tokens[Spans.join(uses).first], np.repeat(np.arange(len(uses)), sizes)
        cell = np.searchsorted(cell_starts, tokens, side="right")
        start, end = cell_starts[cell - 1], cell_starts[cell]
        follows = contrasts[np.minimum(tokens + NEAR_CONTRAST, end)] > contrasts[tokens + 1]
        precedes = contrasts[np.maximum(tokens - NEAR_CONTRAST, start)] < contrasts[tokens]

        def mean(values: Floats | Bools) -> Floats:
            return np.bincount(owners, values, len(uses)) / np.maximum(sizes, 1)

        is_early = mean((tokens - start) / (end - start)) <= LATEST_PLACE
        return is_early & (mean(follows) - mean(precedes) >= LEAST_SURPLUS)

    def whole_words(self, task: Task, phrases: list[str]) -> list[Word]:
        """The commonest words of scripts without spaces, and those of the phrases that negate one."""
        negations = [text for text in phrases if is_unspaced(text) and any(map(is_negator, text))]
        texts = list(dict.fromkeys(self._unspaced_words + negations))
        if not texts:
            return []
        matches, words = self.model.vectorizer.read(strings(texts)), []
        spellers = set(self.model.rating_spellers)
        for text, (start, end) in zip(texts, pairwise(matches.stream.tokens.starts.tolist()), strict=True):
            terms = [*matches.pairs[start:end].tolist(), *matches.singles[start:end].tolist()]
            terms = [term for term in terms if term != NO_TERM]
            # A word of one syllable or two is itself a term, and that stands first already.
            first = int(end - start <= 2)
            terms[first:] = sorted(terms[first:], key=lambda term: -abs(task.weights[term]))
            if terms and task.trust.reviews[terms].all() and spellers.isdisjoint(terms):
                words.append(Word(text, terms))
        return words

    @cached_property
    def _unspaced_words(self) -> list[str]:
        whole, classes, tokens = self._whole, self.classes, self._stream.tokens
        if not (self.is_fragment & self.is_eligible).any():
            return []
        uses = np.bincount(whole.ids[self._is_evidence[whole.tokens] & ~self._is_barrier])
        syllables = np.bincount(tokens.ids[self._is_evidence], minlength=len(tokens.spellings))
        as_syllable = dict(zip(tokens.spellings, syllables.tolist(), strict=True))
        common = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses >= LEAST_USES)].tolist()
        found = (
            word
            for word, count in ((whole.spellings[each], uses[each]) for each in common)
            # A syllable that mostly stands within words is left over, where it stands alone, from a rare one.
            if is_unspaced(word) and count >= LEAST_SHARE * as_syllable.get(word, 0)
            if classes.core(word) == word and not classes.is_vague(word)
        )
        return list(islice(found, MOST_WHOLE_WORDS))

    @cached_property
    def _cells_and_contrasts(self) -> tuple[Ints, Ints]:
        """The first token of each text and of each text column in one; and by token, the "but"s before it."""
        stream = self._stream
        cell_starts = np.union1d(stream.tokens.starts, 1 + np.flatnonzero(np.diff(stream.columns()) != 0))
        return cell_starts, np.cumsum(np.append(False, stream.roles == Role.CONTRAST), dtype=np.int32)

    def _collocation(self, term: int) -> Collocation | None:
        """The term in whole words, with the context that many of its uses have. None if too few agree."""
        all_uses = self.uses(term)
        # Punctuation at either end of a pair is no part of its wording.
        first, last = all_uses.first, all_uses.last
        first, last = first + self._is_barrier[first], last - self._is_barrier[last]
        uses = self._commonest(first, last, (first <= last) & (last - first <= MOST_WORDS))
        if not uses:
            return None
        # A fragment is explained once its words are whole.
        if not all(map(is_unspaced, self._read(uses))):
            uses = self._with_context(uses, LEAST_SHARE * len(all_uses))
        return Collocation(self._read(uses), uses, len(uses) / len(all_uses))

    def _with_context(self, uses: Spans, least: float) -> Spans:
        """Grow a word at a time. A function word is worth adding only on the way to one that says something."""
        grown, rows = uses, self._whole.rows
        while len(grown) >= least and len(self._read(grown)) < MOST_WORDS:
            options = []
            for first, last in ((grown.first - 1, grown.last), (grown.first, grown.last + 1)):
                is_inside = (first >= 0) & (last < len(rows)) & (rows[first] == rows.take(last, mode="clip"))
                options.append(self._commonest(first, last, is_inside))
            if max(map(len, options)) < least:
                break
            grown = max(options, key=len)
        telling = self._telling_places(grown)
        if len(telling) <= len(self._telling_places(uses)):
            return uses
        # The term's own first word stays, as the "ne" of "ne recommande pas" must.
        own_start = uses.first[np.searchsorted(uses.first, grown.first[0])] - grown.first[0]
        return Spans(grown.first + min(telling[0], own_start), grown.first + telling[-1])

    def _telling_places(self, uses: Spans) -> list[int]:
        words = enumerate(self._read(uses))
        return [place for place, word in words if is_negator(word) or not self.classes.is_function_word(word)]

    def _read(self, uses: Spans) -> tuple[str, ...]:
        return self._whole.read(uses.first[0], uses.last[0])

    def _commonest(self, first: Ints, last: Ints, is_valid: Bools) -> Spans:
        """Those of the valid spans that have the commonest wording; none, unless enough reviews hold it."""
        first, last = first[is_valid], last[is_valid]
        # Words × spans. A shorter span repeats its last word.
        places = np.minimum(first + np.arange((last - first).max(initial=0) + 1)[:, None], last)
        kept = np.flatnonzero(~self._is_barrier[places].any(axis=0))
        if len(kept):
            # Overflow is harmless in a hash.
            keys = (1_000_003 ** np.arange(1, len(places) + 1) @ self._whole.ids[places] + last - first)[kept]
            kept = kept[keys == Counter(keys.tolist()).most_common(1)[0][0]]
        if len(set(self._whole.rows[first[kept]].tolist())) < LEAST_REVIEWS:
            kept = kept[:0]
        return Spans(first[kept], last[kept])
