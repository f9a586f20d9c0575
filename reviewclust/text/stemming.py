"""Snowball stems."""

from reviewclust.errors import InputError


def check_language(language: str) -> None:
    from nltk.stem.snowball import SnowballStemmer

    if language not in SnowballStemmer.languages:
        raise InputError(
            f"There is no stemmer for {language!r}. Choose from: {', '.join(SnowballStemmer.languages)}."
        )


def stem(word: str, language: str | None) -> str:
    if language is None or not word[0].isalpha():
        return word
    from nltk.stem.snowball import SnowballStemmer

    # A new stemmer each time: the Arabic one carries state from word to word.
    return SnowballStemmer(language).stem(word) or word
