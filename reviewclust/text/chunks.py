"""Cut texts into chunks that no token spans, and give each a key by which to know it again.

The cuts are at white space, and where a letter meets a mark: else "nice.We" and "nice," would each be new.
An address, markup or a smiley may span such a place. But each of those holds a sign, such as "@", "ww" or ":-",
and a run between spaces that has one stays whole. Scripts that write no spaces are given some first.
"""

from __future__ import annotations

import string
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import TEXT, bytes_of, from_bytes, to_arrow, to_numpy
from reviewclust.errors import InputError
from reviewclust.jit import ONE, jit_if_worthwhile
from reviewclust.text.key_table import MIXER

MOST_BYTES = 2_000_000_000  # of a batch, so that 32 bits hold any place
LONGEST_KEYED = 32  # bytes
NO_KEY = np.uint64(0)

_LETTERS, _MARKS = list(string.ascii_letters.encode()), list(b'!"#$%()*+,-./:;?')
_BOUND, _SIGN = np.uint8(1), np.uint8(2)
# What a byte is, by the byte before it and itself. White space is 0.
_KINDS = np.full((256, 256), _SIGN, np.uint8)
_KINDS[:, [0, *_LETTERS, *_MARKS, *b"0123456789'"]] = 0
_KINDS[0, 1:] |= _BOUND
_KINDS[np.ix_(_LETTERS, _MARKS)] = _KINDS[np.ix_(_MARKS, _LETTERS)] = _BOUND
_KINDS[np.ix_(list(b":;"), list(b"()-'DPp"))] |= _SIGN  # the start of a smiley
_KINDS[np.ix_(list(b"wW"), list(b"wW"))] |= _SIGN
_KINDS[:, ord("/")] |= _SIGN  # but see `_cut`
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)

# A batch with fewer characters of unspaced scripts, for each of its bytes, is not worth copying.
LEAST_SHARE_UNSPACED = 0.02
# The name of an address, or a forum tag, may hold any letter. An entity may spell the sign of either.
_MAY_SPAN_SYLLABLES = r"[@＠﹫]|[\[［﹇][^一-龥]|&(?:amp;)*(?:#|commat|lsqb|lbrack)"
# By code point: whether a token may end after it, whether one starts at it, and whether it is of a syllable.
_ENDS, _STARTS, _SYLLABLE = 1, 2, 4
_EDGES = np.zeros(1 << 16, np.uint8)
for _first, _last in ("一龥", "ぁゖ", "ァヺ"):
    _EDGES[ord(_first) : ord(_last) + 1] = _ENDS | _STARTS | _SYLLABLE
for _point in (*range(0x0E00, 0x0F00), *range(0x1000, 0x10A0), *range(0x1780, 0x1800)):  # Thai to Khmer
    if (_category := unicodedata.category(chr(_point))[0]) in "LM":
        _EDGES[_point] = _ENDS | _STARTS * (_category == "L") | _SYLLABLE
_EDGES[list(map(ord, "เแโใไເແໂໃໄ"))] = _STARTS | _SYLLABLE  # vowels written before their consonant
_EDGES[list(map(ord, "ะาำະາຳ"))] = _ENDS | _SYLLABLE  # and after it
_EDGES[list(map(ord, "，。、！？,.!?"))] = _ENDS | _STARTS


@dataclass(frozen=True)
class Chunks:
    """Chunk i is `data[bounds[i]:bounds[i + 1]]`. Text r holds those from `text_starts[r]` up to the next.

    White space is zeros in `data`, and belongs to the chunk before it.
    """

    data: Ints
    bounds: Ints
    text_starts: Ints

    @classmethod
    def of(cls, texts: pa.Array) -> Chunks:
        codes, offsets = bytes_of(texts)
        if len(codes) > MOST_BYTES:
            raise InputError(f"A text is past the limit of {MOST_BYTES:,} bytes. Shorten or remove it.")
        # The padding lets `keys` read eight bytes from anywhere.
        data = np.zeros(len(codes) + 8, np.uint8)
        np.multiply(codes, (codes > ord(" ")).view(np.uint8), out=data[: len(codes)])
        bounds, text_starts = np.empty(len(codes) + 1, np.int32), np.zeros(len(offsets), np.int64)
        _cut(data, offsets.view(np.uint64), bounds.view(np.uint32), text_starts)
        bounds[text_starts[-1]] = len(codes)
        return cls(data, bounds[: text_starts[-1] + 1].copy(), text_starts)

    def keys(self) -> Ints:
        """64 bits for each chunk: its own bytes if they fit, or else a hash of them; NO_KEY if it is long."""
        eight_bytes = np.ndarray((len(self.data) - 7,), "<u8", self.data, strides=(1,))
        keys = np.empty(len(self.bounds) - 1, np.uint64)
        _fill_keys(keys, self.bounds.view(np.uint32), eight_bytes)
        return keys

    def has_plain_capital(self, places: Ints | slice = slice(-1)) -> Bools:
        """Whether each chunk starts with A to Z, which its key does not tell from a to z."""
        return self.data.take(self.bounds[places]) - np.uint8(ord("A")) < 26

    def texts(self, places: Ints) -> pa.Array:
        buffers = [None, pa.py_buffer(self.bounds), pa.py_buffer(self.data)]
        chunks = pa.Array.from_buffers(pa.string(), len(self.bounds) - 1, buffers)
        return pc.ascii_rtrim(chunks.take(to_arrow(places)), "\0").cast(TEXT)


def spaced_out(texts: pa.Array) -> tuple[pa.Array, Ints]:
    """With spaces around syllables, where they change no token; and their places among the bytes.

    Else every sentence would be a new chunk.
    """
    codes, offsets = bytes_of(texts)
    long_ones, least = np.flatnonzero(codes >= 0xE0), LEAST_SHARE_UNSPACED * len(codes)
    if len(long_ones) <= least or np.count_nonzero(edges := _edges_at(codes, long_ones)) <= least:
        return texts, np.zeros(0, int)
    by_byte = _EDGES[:0x80].take(codes, mode="clip")
    by_byte[long_ones] = by_byte[long_ones + 2] = edges  # at a character's first byte and its last
    places = np.flatnonzero((codes[1:] & 0xC0 != 0x80) & (by_byte[1:] & _STARTS > 0)) + 1
    before, after = by_byte[places - 1], by_byte[places]
    places = places[(before & _ENDS > 0) & ((before | after) & _SYLLABLE > 0)]

    stays_whole = to_numpy(pc.match_substring_regex(texts, _MAY_SPAN_SYLLABLES))
    places = places[~np.repeat(stays_whole, np.diff(np.searchsorted(places, offsets)))]
    spaced, new_offsets = np.insert(codes, places, ord(" ")), offsets + np.searchsorted(places, offsets)
    return from_bytes(spaced, new_offsets), places + np.arange(len(places))


def _edges_at(codes: Ints, starts: Ints) -> Ints:
    """For the characters of three or four bytes that start here."""
    first, second, third = (codes[starts + step].astype(np.uint16) for step in range(3))
    return _EDGES[first << 12 | (second & 63) << 6 | third & 63] * (first < 0xF0)


@jit_if_worthwhile
def _cut(data: Ints, offsets: Ints, bounds: Ints, text_starts: Ints) -> None:
    count = np.uint64(0)
    for text in range(len(offsets) - 1):
        first, end = offsets[text], offsets[text + 1]
        place, before = first, np.uint8(0)
        while place < end:
            code = data[place]
            kind = _KINDS[before, code]
            # Noting every place, and counting it only if it is a bound, is quicker than asking first.
            bounds[count] = place
            count += np.uint64(kind & _BOUND)
            if kind & _SIGN:
                # A slash is a sign only as in "http:/" or ".com/".
                nearby = data[max(int(place) - 5, 0) : place]
                if code != ord("/") or before == ord(":") or ord(".") in nearby:
                    while bounds[count - ONE] > first and data[bounds[count - ONE] - ONE]:
                        count -= ONE
                    while place + ONE < end and data[place + ONE]:
                        place += ONE
            place, before = place + ONE, code
        text_starts[text + 1] = count


@jit_if_worthwhile
def _fill_keys(keys: Ints, bounds: Ints, eight_bytes: Ints) -> None:
    eight, half = np.uint64(8), np.uint64(32)
    for chunk in range(len(keys)):
        start, end = np.uint64(bounds[chunk]), np.uint64(bounds[chunk + 1])
        key = eight_bytes[start] & _FIRST_BYTES[min(end - start, eight)]
        # The case of a first letter changes no token, unless an accent follows that only one case joins with.
        first = key & np.uint64(0x80FF)
        key |= np.uint64((first >= ord("A")) & (first <= ord("Z"))) << np.uint64(5)
        if end - start > LONGEST_KEYED:
            key, start = NO_KEY, end
        while start + eight < end:
            start += eight
            more = eight_bytes[start] & _FIRST_BYTES[min(end - start, eight)]
            if more != 0:  # white space at the end changes no key
                key *= MIXER
                key = (key ^ key >> half) * MIXER
                key ^= key >> half ^ more
        keys[chunk] = key
