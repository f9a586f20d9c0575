"""Clean many texts at once, by finding the few that the rules could change. Searches are in Arrow's syntax."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Ints
from reviewclust.arrow import bytes_of, strings, to_arrow, to_numpy
from reviewclust.text.cleaning import DIGIT, GAP, SIGN_OF_ADDRESS, clean_across_spaces, clean_within_words

_LEAST_DIGITS = 7
_TAG_OR_LONG_NUMBER = rf"<|&lt;|(?:{DIGIT}(?:{GAP}|/){{0,3}}){{{_LEAST_DIGITS}}}"
_UNPLAIN = rf"[^ -~]|[&`\[\\]|{SIGN_OF_ADDRESS}"
_MOST_BYTES_A_DIGIT = 10  # itself and three characters of a gap
_FIRST_BYTES_OF_OTHER_DIGITS = [digit.encode()[0] for digit in "０٠۰"]
# For so few, compiling a search would take longer than the cleaning.
_MOST_UNSCREENED = 4


def cleaned_across_spaces(texts: pa.Array) -> pa.Array:
    return _cleaned(texts, _with_crowded_digits_or_markup, _TAG_OR_LONG_NUMBER, clean_across_spaces)


def cleaned_within_words(chunks: pa.Array) -> pa.Array:
    return _cleaned(chunks, lambda _: np.arange(len(chunks)), _UNPLAIN, clean_within_words)


def _cleaned(
    texts: pa.Array, suspects_in: Callable[[pa.Array], Ints], search: str, rules: Callable[[str], str]
) -> pa.Array:
    if len(texts) <= _MOST_UNSCREENED:
        return strings([rules(text) for text in texts.to_pylist()])
    suspects, flagged = suspects_in(texts), np.zeros(len(texts), bool)
    flagged[suspects] = to_numpy(pc.match_substring_regex(texts.take(to_arrow(suspects)), search))
    if not flagged.any():
        return texts
    cleaned = strings([rules(text) for text in texts.filter(to_arrow(flagged)).to_pylist()])
    return pc.replace_with_mask(texts, to_arrow(flagged), cleaned.cast(texts.type))


def _with_crowded_digits_or_markup(texts: pa.Array) -> Ints:
    """A glance at the bytes rules out most texts, far sooner than a search."""
    codes, offsets = bytes_of(texts)
    is_digit = codes - np.uint8(ord("0")) < 10
    for code in _FIRST_BYTES_OF_OTHER_DIGITS:
        is_digit |= codes == code
    digits, steps = np.flatnonzero(is_digit), _LEAST_DIGITS - 1
    crowded = digits[:-steps][digits[steps:] - digits[:-steps] <= steps * _MOST_BYTES_A_DIGIT]
    markup = np.flatnonzero((codes == ord("<")) | (codes == ord("&")))
    is_suspect = np.diff(np.searchsorted(crowded, offsets)) + np.diff(np.searchsorted(markup, offsets)) > 0
    return np.flatnonzero(is_suspect)
