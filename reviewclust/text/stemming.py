"""Snowball stems."""

from functools import lru_cache

from reviewclust.errors import InputError
from reviewclust.text.tokens import fold


def check_language(language: str) -> None:
    from nltk.stem.snowball import SnowballStemmer

    if language not in SnowballStemmer.languages:
        raise InputError(
            f"There is no stemmer for {language!r}. Choose from: {', '.join(SnowballStemmer.languages)}."
        )


@lru_cache(1 << 18)
def stem(language: str, spelling: str) -> str:
    word = fold(spelling)
    if not word[0].isalpha():
        return word
    from nltk.stem.snowball import SnowballStemmer

    # A new stemmer each time: the Arabic one carries state from word to word.
    return SnowballStemmer(language).stem(word) or word
