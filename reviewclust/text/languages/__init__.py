"""Which languages a corpus is in, and which of its words merely hold sentences together."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from reviewclust.arrays import Bools, Floats
from reviewclust.text.languages.cues import Cues as Cues
from reviewclust.text.languages.cues import cues_of as cues_of
from reviewclust.text.languages.cues import languages_with_files
from reviewclust.text.roles import Role
from reviewclust.text.tokens import fold
from reviewclust.text.vocabulary import Vocabulary

# Stop lists run to a thousand words, "small" and "back" among them. Where it is known which words are a
# language's commonest, only those of the list count.
COMMONEST = 100
# The weights, in those of a typical word, at which the ratings overrule a stop list. Blame needs more, since
# unhappy people tell stories: "were" and "ils" weigh -2 or so, where "bon" and "best" weigh 1.
LEAST_PRAISE, LEAST_BLAME = 0.75, 3.0
LONGEST_EVERYDAY_WORD = 4  # of a stop list, which has no order; the commonest words are short
WORDS_LOOKED_AT = 1000
LEAST_SHARE_OF_TEXT, LEAST_SHARE_OF_FIRST = 0.03, 0.1


@cache
def starter_lexicon() -> dict[str, dict]:
    """By language: its `common` words in order, and the `polarities` of words that have one."""
    content = files("reviewclust.text").joinpath("starter_lexicon.json").read_bytes()
    return json.loads(content)["languages"]


def find_languages(uses: Mapping[str, float]) -> list[str]:
    """Given how much each spelling is used, the languages that explain most of it, the main one first."""
    left = {spelling: count for spelling, count in uses.items() if count and spelling[0].isalpha()}
    least, found = LEAST_SHARE_OF_TEXT * sum(left.values()), []
    used = {name: words.intersection(left) for name, words in _signs().items()}
    while left:
        explained = {name: sum(left.get(word, 0) for word in words) for name, words in used.items()}
        best = max(explained, key=explained.__getitem__)
        if explained[best] <= least:
            break
        found.append(best)
        least = max(least, LEAST_SHARE_OF_FIRST * explained[best])
        left = {spelling: count for spelling, count in left.items() if spelling not in _signs()[best]}
    return found


def languages_of(vocabulary: Vocabulary, reviews: Floats) -> list[str]:
    """`reviews` says how many hold each term."""
    by_word = vocabulary.sum_by_word(reviews)
    return find_languages(
        {vocabulary.spellings[word]: round(float(by_word[word]), 6) for word in _commonest(by_word)}
    )


def _commonest(uses: Floats) -> list[int]:
    """Words used more than the one in the place WORDS_LOOKED_AT."""
    least = np.partition(uses, -WORDS_LOOKED_AT)[-WORDS_LOOKED_AT] if len(uses) > WORDS_LOOKED_AT else 0
    return np.flatnonzero(uses > least).tolist()


def function_words(
    vocabulary: Vocabulary, languages: list[str], telling: frozenset[str] = frozenset()
) -> Bools:
    """By word: true for punctuation and for words such as "the", "were" and "I'm", but not for "not" or "too".

    Once there are weights, pass the `telling_stop_words`.
    """
    idle = _function_words(*languages) - telling
    return np.array(
        [
            role >= Role.PAUSE or (spelling.partition("'")[0] in idle and role != Role.NEGATOR)
            for spelling, role in zip(vocabulary.spellings, vocabulary.roles.tolist(), strict=True)
        ],
        bool,
    )


def lists_faults(languages: list[str]) -> bool:
    """Whether the main language's file does. A second language may be found for a few shared words alone."""
    return bool(cues_of(languages[:1]).faults)


def stop_words(languages: list[str]) -> frozenset[str]:
    """The full lists, which also hold many vague words, but not the verdicts of the language files."""
    verdicts = set(cues_of(languages).verdicts)
    return frozenset(word for each in languages for word in _stop_lists()[each] if fold(word) not in verdicts)


def telling_stop_words(
    vocabulary: Vocabulary, languages: list[str], weights: Floats, reviews: Floats
) -> frozenset[str]:
    """Stop lists hold "bom" and "хорошо". Unless a language's file names such words, their weights give them away.

    `weights` are tasks × terms, and `reviews` says how many hold each term.
    """
    unchecked = stop_words([language for language in languages if not cues_of([language]).telling])
    if not unchecked:
        return frozenset()
    plain = reviews * ~vocabulary.negated
    uses = vocabulary.sum_by_word(plain)
    weight = vocabulary.sum_by_word(plain * weights.mean(axis=0)) / np.maximum(uses, 1e-9)
    is_content = (vocabulary.roles == Role.WORD) & ~function_words(vocabulary, languages)
    typical = np.sqrt(uses[is_content] @ weight[is_content] ** 2 / max(uses[is_content].sum(), 1))
    strong = np.flatnonzero((weight > LEAST_PRAISE * typical) | (weight < -LEAST_BLAME * typical))
    return unchecked.intersection(vocabulary.spellings[word] for word in strong.tolist())


def everyday_words(languages: list[str]) -> tuple[set[str], set[str]]:
    """Folded, the words of which short reviews are made: in these languages, and in all the others."""
    own, other = set[str](), set[str]()
    for language, stop_list in _stop_lists().items():
        cues, common = cues_of([language]), starter_lexicon().get(language, {}).get("common")
        words = {*(common or ()), *cues.verdicts, *cues.degrees, *cues.negators}
        if language in languages:
            # Some stop lists hold strays: the English one has "et", "de" and "je".
            own.update(words, () if common else stop_list)
        else:
            other.update(words, (word for word in stop_list if len(word) <= LONGEST_EVERYDAY_WORD))
    return set(map(fold, own)), {fold(word) for word in other if " " not in word}


@cache
def _function_words(*languages: str) -> frozenset[str]:
    """What one language's file calls telling is so for all: Malay's stop list holds Indonesian's "baik" too."""
    listed: set[str] = set()
    for language in languages:
        words, known = _stop_lists()[language], starter_lexicon().get(language)
        listed |= words.intersection(known["common"][:COMMONEST]) if known else words
    cues = cues_of(languages)
    telling = {*cues.telling, *cues.excess, *cues.verdicts}
    return frozenset(word for word in listed if fold(word) not in telling)


@cache
def _signs() -> dict[str, frozenset[str]]:
    """By language, words that point to it. Reviews of one word hold no function word, so polar ones count too."""
    signs = {
        name: _function_words(name).union(known["polarities"]) for name, known in starter_lexicon().items()
    }
    return signs | {name: words for name, words in _stop_lists().items() if name not in signs}


@cache
def _stop_lists() -> dict[str, frozenset[str]]:
    import stopwordsiso

    return {
        language: frozenset(stopwordsiso.stopwords(language)).union(cues_of([language]).function_words)
        for language in sorted({*stopwordsiso.langs(), *languages_with_files()})
    }
