"""Put spaces into Chinese and Japanese where they change no token. Else every sentence would be a new chunk."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrow import TEXT, bytes_of, to_numpy

# A batch with fewer characters of these scripts, for each of its bytes, is not worth copying.
LEAST_SHARE = 0.02
# The name of an address, or a forum tag, may hold any letter. An entity may spell the sign of either.
_MAY_SPAN_SYLLABLES = r"[@＠﹫]|[\[［﹇][^一-龥]|&(?:amp;)*(?:#|commat|lsqb|lbrack)"

_OTHER, _SYLLABLE, _PAUSE = 0, 1, 2
_KINDS = np.full(1 << 16, _OTHER, np.uint8)  # by code point
for _first, _last in ("一龥", "ぁゖ", "ァヺ"):
    _KINDS[ord(_first) : ord(_last) + 1] = _SYLLABLE
_KINDS[list(map(ord, "，。、！？,.!?"))] = _PAUSE


def spaced_out(texts: pa.Array) -> pa.Array:
    """With a space between two syllables, and between a syllable and a pause."""
    codes, offsets = bytes_of(texts)
    has_three_bytes = (codes >= 0xE3) & (codes < 0xF0)
    if np.count_nonzero(has_three_bytes) <= LEAST_SHARE * len(codes):
        return texts
    starts = np.flatnonzero(codes & 0xC0 != 0x80)  # of characters
    first, second, third = (codes.take(starts + step, mode="clip").astype(np.uint16) for step in range(3))
    points = np.where(has_three_bytes[starts], first << 12 | (second & 63) << 6 | third & 63, first)
    kinds = _KINDS[points]
    before, after = kinds[:-1], kinds[1:]
    places = starts[1:][
        (before != _OTHER) & (after != _OTHER) & ((before == _SYLLABLE) | (after == _SYLLABLE))
    ]

    stays_whole = to_numpy(pc.match_substring_regex(texts, _MAY_SPAN_SYLLABLES))
    places = places[~np.repeat(stays_whole, np.diff(np.searchsorted(places, offsets)))]
    spaced, new_offsets = np.insert(codes, places, ord(" ")), offsets + np.searchsorted(places, offsets)
    return pa.Array.from_buffers(TEXT, len(texts), [None, pa.py_buffer(new_offsets), pa.py_buffer(spaced)])
