"""Cut texts into chunks that no token spans, and give each a key by which to know it again.

The cuts are at white space, and where a letter meets a mark: else "nice.We" and "nice," would each be new.
An address, markup or a smiley may span such a place. But each of those holds a sign, such as "@", "ww" or ":-",
and a run between spaces that has one stays whole.
"""

from __future__ import annotations

import string
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrays import Ints
from reviewclust.arrow import TEXT, bytes_of, to_arrow
from reviewclust.errors import InputError
from reviewclust.jit import ONE, jit_if_worthwhile

MOST_BYTES = 2_000_000_000  # of a batch, so that 32 bits hold any place
LONGEST_KEYED = 32  # bytes
NO_KEY = np.uint64(0)
MIXER = np.uint64(0x9E3779B97F4A7C15)  # multiplying by it spreads any change over the high bits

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
        # Pages past the bounds that are used are never touched.
        bounds, text_starts = np.empty(len(codes) + 1, np.int32), np.zeros(len(offsets), np.int64)
        _cut(data, offsets.view(np.uint64), bounds.view(np.uint32), text_starts)
        bounds[text_starts[-1]] = len(codes)
        return cls(data, bounds[: text_starts[-1] + 1], text_starts)

    def keys(self) -> Ints:
        """64 bits for each chunk: its own bytes if they fit, or else a hash of them; NO_KEY if it is long."""
        eight_bytes = np.ndarray((len(self.data) - 7,), "<u8", self.data, strides=(1,))
        keys = np.empty(len(self.bounds) - 1, np.uint64)
        _fill_keys(keys, self.bounds.view(np.uint32), eight_bytes)
        return keys

    def texts(self, places: Ints) -> pa.Array:
        buffers = [None, pa.py_buffer(self.bounds), pa.py_buffer(self.data)]
        chunks = pa.Array.from_buffers(pa.string(), len(self.bounds) - 1, buffers)
        return pc.ascii_rtrim(chunks.take(to_arrow(places)), "\0").cast(TEXT)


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
                nearby = data[max(int(place) - 4, 0) : place]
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
