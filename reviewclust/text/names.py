"""Tell people's names from other words, by their capitals and the words around them. No rating is used.

A corpus is judged word by word, so that names become no terms. A passage is also judged use by use, against a
model's vocabulary, so that it can be masked though the model holds no name.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import chain, compress, count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import MASK, TEXT, strings, to_arrow
from reviewclust.jit import jit_if_worthwhile
from reviewclust.text.cleaning import cleaned_across_spaces, cleaned_within_words
from reviewclust.text.languages import cues_of, find_languages, starter_lexicon, stop_words
from reviewclust.text.roles import Role
from reviewclust.text.splitting import locate_tokens
from reviewclust.text.stream import Stream
from reviewclust.text.token_cache import CAPITAL_FIRST
from reviewclust.text.tokens import fold
from reviewclust.text.vectorizer import Matches, Vectorizer
from reviewclust.text.vocabulary import Vocabulary

# A word with fewer uses is rare. The bar is a twentieth of the reviews, within these bounds.
RARE_USES = (12, 30)
# In fewer reviews, even an ordinary word may happen never to stand in lower case.
LEAST_REVIEWS_TO_JUDGE_OPENERS = 500
WORDS_FOR_LANGUAGE = 200
GERMAN = "de"  # whose nouns all have capitals

# The signs that one use of a word can show, a bit each.
_CAPITAL = 1
_MID_SENTENCE = 2  # with a capital that the start of a sentence does not explain
_OPENER = 4  # at the start of a sentence, with a capital, and before a word without one
_TITLED = 8  # "Mrs X", "served by X"
_INTRODUCED = 16  # "waiter X", "regards, X"
_SURNAME = 32  # "Anna X"
_THING = 64  # "the X", "in X"
_COMPOUND = 128  # "San X"
_N_SIGNS = 8

# What a word is to its neighbours, a bit each.
_TITLE, _INTRODUCTION, _SIGN_OFF, _ARTICLE, _LOCATIVE = 1, 2, 4, 8, 16
_SURE = 32  # a name follows even without a capital: after "mr" and "served by", unlike "doctor" and "waiter"
_CUE = 63  # any of those
_GIVEN, _POLAR, _ORDINARY = 64, 128, 256  # a given name; praise or blame; a stop word, a mark or a cue
_ABBREVIATION, _DOT, _COMMA, _COLON, _DOMAIN = 512, 1024, 2048, 4096, 8192


@dataclass(frozen=True)
class NameCounts:
    """By spelling: its uses, and then how many of them show each sign."""

    spellings: list[str]
    counts: Ints
    languages: frozenset[str]

    @classmethod
    def of(cls, stream: Stream) -> NameCounts:
        """The stream must have been read with its lines."""
        spellings, ids = stream.tokens.spellings, stream.tokens.ids
        uses = np.bincount(ids, minlength=len(spellings))
        # All that tie for the last place count, since their order depends on what the process has read before.
        commonest = np.flatnonzero(uses >= np.sort(uses)[-WORDS_FOR_LANGUAGE:][:1]).tolist()
        languages = find_languages({spellings[word]: uses[word] for word in commonest})
        counts = np.zeros((len(spellings), 1 + _N_SIGNS), np.int32)
        counts[:, 0] = uses
        signs, _ = _signs(stream, languages)
        shown = np.flatnonzero(signs > 0)
        _count_signs(signs.take(shown), ids.take(shown).view(np.uint32), counts)
        return cls(spellings, counts, frozenset(languages))

    @classmethod
    def merge(cls, parts: Sequence[NameCounts]) -> NameCounts:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        places = [np.fromiter(map(numbers.__getitem__, part.spellings), int) for part in parts]
        counts = np.zeros((len(numbers), 1 + _N_SIGNS), np.int32)
        for own, part in zip(places, parts, strict=True):
            counts[own] += part.counts
        return cls(list(numbers), counts, frozenset().union(*(part.languages for part in parts)))

    def names(self, n_reviews: int) -> Names:
        """Judge each word by the shares of its uses that show each sign."""
        languages = sorted(self.languages)
        has_sign = self.counts[:, 1:7].sum(axis=1) > 0
        words, counts = list(compress(self.spellings, has_sign)), self.counts[has_sign]
        uses = counts[:, 0]
        capital, mid_sentence, opener, titled, introduced, surname, thing, compound = counts[:, 1:].T / uses
        kinds = _Cues.of(tuple(languages)).kinds_of(words)
        is_given, is_rare = kinds & _GIVEN > 0, uses < np.clip(n_reviews / 20, *RARE_USES)
        # Of the uses where the writer had a choice.
        chosen = mid_sentence / np.maximum(mid_sentence + 1 - capital, 1e-9)
        personal, is_no_thing = titled + introduced, thing < 0.25

        is_addressed = is_no_thing & (personal >= np.where(is_rare, 0.1, 0.15)) & (chosen >= 0.2)
        is_addressed |= is_no_thing & is_rare & (titled >= 0.3)
        is_surname = (surname >= 0.5) & (is_no_thing | is_rare)
        is_called_by_given_name = is_given & (
            (personal >= 0.1) & (is_no_thing | (chosen >= 0.8))
            | is_rare & ((chosen >= 0.5) & is_no_thing | (capital >= 0.8))
            | (capital >= 0.8) & (thing + compound < 0.05)
        )
        # A brand or a place that few reviews name cannot be told from a person, and is worth little as a term.
        is_rare_name = is_rare & (chosen >= 0.8) & (mid_sentence >= 0.2) & (thing < 0.15)
        if GERMAN in languages:
            is_rare_name &= (thing == 0) & (uses >= 3)
        elif starter_lexicon().keys() & languages and n_reviews >= LEAST_REVIEWS_TO_JUDGE_OPENERS:
            is_rare_name |= is_rare & (uses >= 3) & (capital == 1) & (opener >= 0.8)
        # "The waiter was Rude" has its capital for emphasis.
        is_emphasis = (kinds & _POLAR > 0) & (titled < 0.3)

        is_person = is_called_by_given_name | is_surname | (is_addressed | is_rare_name) & ~is_emphasis
        # A possessive that many use is a shop's, unless it is that of a name.
        is_shop = ~is_rare & np.array([word.endswith("'s") for word in words], bool)
        is_ordinary = kinds & _ORDINARY > 0
        people = set(compress(words, is_person & ~is_ordinary & ~is_shop))
        people |= {word + "'s" for word in people}
        is_proper = (chosen >= 0.6) & (mid_sentence * uses >= 2) & (GERMAN not in languages)
        proper = people.union(compress(words, is_proper & ~is_ordinary))
        return Names(languages, frozenset(people), frozenset(proper))


@dataclass(frozen=True)
class Names:
    """What is known of names in a corpus, as tokens spell them. With only a saved model, just its languages."""

    languages: Sequence[str]
    people: frozenset[str] = frozenset()
    proper: frozenset[str] = frozenset()  # the people, and brands and places too

    def remove_from(
        self, vocabulary: Vocabulary, used: Container[str], suspect_prior: bool = False
    ) -> Vocabulary:
        """Without the terms that hold a person's name.

        A word that is not `used` in the reviews comes from a prior, and has no capitals to judge by. It goes if
        it is a given name, or if some pair has it after such a name or a title. From a `suspect_prior`, only
        known praise and blame stay.
        """
        spellings, titles = vocabulary.spellings, cues_of(self.languages).titles
        is_used, is_person, is_given, is_title = (
            np.fromiter(map(words.__contains__, spellings), bool, len(spellings))
            for words in (used, self.people, given_names(), frozenset(titles))
        )
        is_person |= is_given & ~is_used
        if suspect_prior:
            is_person |= ~is_used & (_Cues.of(tuple(self.languages)).kinds_of(spellings) == 0)
        followers = vocabulary.second[vocabulary.is_pair & (is_person | is_title)[vocabulary.first]]
        is_person[followers] |= ~is_used[followers]
        return vocabulary.take(np.flatnonzero(vocabulary.all_words(~is_person)))

    def find(self, matches: Matches) -> Bools:
        """By token, whether to mask it. The texts must have been read with their lines."""
        stream = matches.stream
        signs, kinds = _signs(stream, self.languages)
        has_capital, is_given = signs & _CAPITAL > 0, kinds & _GIVEN > 0
        is_unknown = matches.words == len(matches.vocabulary.words)
        is_thing = signs & _THING > 0
        looks_like_name = (signs & (_TITLED | _SURNAME) > 0) | has_capital & (signs & _INTRODUCED > 0)
        looks_like_name |= is_given & (has_capital | ~is_thing)
        # A passage may start anywhere, even after "Mr.", so here a sentence's start excuses no capital.
        capitals = _OPENER if GERMAN in self.languages else _OPENER | _MID_SENTENCE
        looks_like_name |= (signs & capitals > 0) & ~is_thing & (kinds & _POLAR == 0)
        # A site that the model does not know may well be somebody's own.
        looks_like_name[:-2] |= (kinds[1:-1] & _DOT > 0) & (kinds[2:] & _DOMAIN > 0)
        is_name = is_unknown & looks_like_name
        if self.people:
            is_person = np.array([each in self.people for each in stream.tokens.spellings], bool)
            is_name |= is_person[stream.tokens.ids]
        # An ordinary word is a name in "Mr Brown", "thanks to Rose" and "Rose Quelmar".
        is_name |= has_capital & ((signs & _TITLED > 0) | is_given & (signs & _INTRODUCED > 0))
        is_name[:-1] |= has_capital[:-1] & is_name[1:] & (signs[1:] & _SURNAME > 0)
        return is_name & (kinds & _ORDINARY == 0) & (stream.roles == Role.WORD)

    def mask(self, texts: pa.Array, vectorizer: Vectorizer) -> pa.Array:
        """One of `batches` as it may be shown: cleaned, and with MASK for each name."""
        texts = texts.cast(TEXT)
        matches = vectorizer.read(texts, lines=True)
        is_name = self.find(matches)
        has_name = matches.stream.count_by_text(is_name) > 0
        rows = matches.stream.rows()
        named, spans = locate_tokens(texts.filter(to_arrow(has_name)))
        places = (np.cumsum(has_name) - 1)[rows[is_name]]
        # Backwards, so that the spans still to come stay right.
        for place, (start, end) in zip(places[::-1], spans[is_name[has_name[rows]]][::-1], strict=True):
            named[place] = named[place][:start] + MASK + named[place][end:]
        cleaned = cleaned_within_words(cleaned_across_spaces(texts))
        return pc.replace_with_mask(cleaned, to_arrow(has_name), strings(named))


@cache
def given_names() -> frozenset[str]:
    """In lower case, from Faker: see LICENSES. Many are also ordinary words, in some language."""
    return frozenset(files("reviewclust.text").joinpath("given_names.txt").read_text("utf-8").split())


def _signs(stream: Stream, languages: Sequence[str]) -> tuple[Ints, Ints]:
    """By token: the signs that it shows, and its kind."""
    tokens, cues = stream.tokens, _Cues.of(tuple(sorted(languages)))
    numbers = tokens.apply(cues.number)
    is_first = np.zeros(len(numbers) + 1, bool)
    is_first[tokens.starts] = True
    opens = np.append(False, stream.roles >= Role.FULL_STOP)
    opens[tokens.starts] = opens[tokens.line_starts] = True
    signs, kinds = np.zeros(len(numbers), np.uint8), np.empty(len(numbers), np.uint16)
    _read_signs(
        numbers.view(np.uint32), cues.kinds, tokens.cases, is_first, opens, GERMAN in languages, signs, kinds
    )
    return signs, kinds


class _Cues:
    """The kinds of words in some languages. `kinds[a, b]` is that of word number b where it follows a."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        cues = cues_of(languages)
        lists = {
            _TITLE: cues.titles,
            _SURE: [title for title in cues.titles if 1 < len(title) <= 3]
            + [phrase for phrase in cues.introductions if " " in phrase],
            _ABBREVIATION: [title for title in cues.titles if len(title) <= 4],
            _INTRODUCTION: cues.introductions,
            _SIGN_OFF: cues.sign_offs,
            _ARTICLE: cues.articles + cues.pointers,
            _LOCATIVE: cues.locatives,
            _DOT: ["."],
            _COMMA: [",", "!"],
            _COLON: [":"],
            _DOMAIN: ["com", "org", "net", "co"],
        }
        phrases = [(kind, entry.split()[-2:]) for kind, entries in lists.items() for entry in entries]
        ordinary = chain(
            stop_words(list(languages)), cues.negators, cues.verdicts, *cues.months, *cues.weekdays
        )
        polar = chain(*(starter_lexicon().get(each, {}).get("polarities", ()) for each in languages))
        # The first numbers stand for whole kinds, and each word of a cue has its own.
        own = dict(zip(sorted({word for _, words in phrases for word in words}), count(4)))
        self._numbers = (
            dict.fromkeys(polar, 1) | dict.fromkeys(given_names(), 2) | dict.fromkeys(ordinary, 3) | own
        )
        self.kinds = np.full((len(own) + 4, len(own) + 4), _ORDINARY, np.uint16)
        self.kinds[:, :3] = 0, _POLAR, _GIVEN
        for kind, (*before, last) in phrases:
            self.kinds[own[before[0]] if before else slice(None), own[last]] |= kind

    @staticmethod
    @cache
    def of(languages: tuple[str, ...]) -> _Cues:
        return _Cues(languages)

    def kinds_of(self, spellings: list[str]) -> Ints:
        """Of each word by itself."""
        return self.kinds[0, np.fromiter(map(self.number, spellings), int, len(spellings))]

    def number(self, spelling: str) -> int:
        word = spelling.removesuffix("'s")
        # The lists of cues are folded, and the others are not.
        return self._numbers.get(word) or (self._numbers.get(fold(word), 0) if word[:1].isalpha() else 3)


@jit_if_worthwhile
def _read_signs(
    numbers: Ints,
    table: Ints,
    cases: Ints,
    is_first: Bools,
    opens: Bools,
    german: bool,
    signs: Ints,
    kinds: Ints,
) -> None:
    for token in range(len(numbers)):
        # The kinds of the two tokens before this one, and the signs of the last.
        before, earlier, last, case = 0, 0, 0, cases[token]
        if is_first[token]:
            kinds[token] = table[0, numbers[token]]
        else:
            kinds[token] = table[numbers[token - 1], numbers[token]]
            before, last = int(kinds[token - 1]), int(signs[token - 1])
            earlier = 0 if is_first[token - 1] else int(kinds[token - 2])
        if not (case | last | (before | earlier) & _CUE):
            continue

        found = int(case & _CAPITAL)
        is_run = found and last & _CAPITAL and not opens[token]  # of words with capitals
        if (before & _DOT and earlier & _ABBREVIATION) or (before & _COMMA and earlier & _SIGN_OFF):
            before = earlier
        if before & _SURE or (before & _TITLE and found):
            found |= _TITLED
        elif before & (_TITLE | _INTRODUCTION | _SIGN_OFF):
            found |= _INTRODUCED
        elif before & _GIVEN and (is_run or (last in (_TITLED, _INTRODUCED) and not opens[token])):
            found |= _SURNAME | last & _THING  # without capitals only as in "mr john smith"
        elif before & (_ARTICLE | _LOCATIVE) or (german and earlier & _ARTICLE and not last & _CAPITAL):
            found |= _THING
        elif is_run and last & _MID_SENTENCE:
            found |= _COMPOUND | last & _THING
        if case == CAPITAL_FIRST:
            is_opening = (opens[token] or before & _COLON) and not found & (_TITLED | _INTRODUCED)
            found |= _OPENER if is_opening else _MID_SENTENCE
        signs[token] = found

        if last & _OPENER and (opens[token + 1] or kinds[token] & (_COMMA | _COLON)):  # "Luckily,"
            signs[token - 1] = last - _OPENER
        elif last & _OPENER and found & _MID_SENTENCE and not kinds[token] & _ORDINARY:  # a full name
            signs[token - 1] = last - _OPENER + _MID_SENTENCE


@jit_if_worthwhile
def _count_signs(signs: Ints, ids: Ints, counts: Ints) -> None:
    for token in range(len(signs)):
        for bit in range(_N_SIGNS):
            counts[ids[token], 1 + bit] += signs[token] >> bit & 1
