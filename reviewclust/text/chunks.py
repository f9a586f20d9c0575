"""Cut texts where no token can span, and recognise the chunks that have been met before, all without Python loops."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import TEXT

LONGEST_KEYED = 32  # bytes
NO_KEY = 0
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Chunks:
    """Chunk i is `data[starts[i]:ends[i]]`. Text r holds those from `text_starts[r]` up to the next."""

    data: bytes
    starts: Ints
    ends: Ints
    text_starts: Ints

    @classmethod
    def of(cls, texts: pa.Array) -> Chunks:
        _, offset_buffer, data_buffer = (
            texts if texts.type == TEXT else (texts := texts.cast(TEXT))
        ).buffers()
        offsets = np.frombuffer(offset_buffer or bytes(8), np.int64)[texts.offset :][: len(texts) + 1]
        # The padding lets `keys` read eight bytes from anywhere.
        data = b"".join([memoryview(data_buffer or b"")[offsets[0] : offsets[-1]], bytes(8)])
        offsets = offsets - offsets[0]
        codes = np.frombuffer(data, np.uint8)
        filled = codes > ord(" ")
        # Whether each byte belongs to the same chunk as the one before it.
        continues = np.zeros(len(filled), bool)
        np.logical_and(filled[1:], filled[:-1], out=continues[1:])
        continues[offsets] = False
        starts = np.flatnonzero(filled > continues)
        ends = np.flatnonzero(filled[:-1] > continues[1:]) + 1
        cuts, hosts = _cuts_at_marks(codes, continues, starts)
        starts, ends = np.insert(starts, hosts + 1, cuts), np.insert(ends, hosts, cuts)
        return cls(data, starts, ends, np.searchsorted(starts, offsets))

    def keys(self) -> Ints:
        """64 bits for each chunk: its own bytes if they fit, or else a hash of them; NO_KEY if it is long."""
        eight_bytes = np.ndarray((len(self.data) - 7,), "<u8", self.data, strides=(1,))
        lengths = self.ends - self.starts
        keys = eight_bytes[self.starts] & _FIRST_BYTES.take(lengths, mode="clip")
        longer = np.flatnonzero(lengths > 8)
        for done in range(8, LONGEST_KEYED, 8):
            if len(longer) == 0:
                break
            left = lengths[longer] - done
            more = eight_bytes[self.starts[longer] + done] & _FIRST_BYTES.take(left, mode="clip")
            keys[longer] = scramble(scramble(keys[longer])) ^ more
            longer = longer[left > 8]
        keys[longer] = NO_KEY
        return keys

    def texts(self, places: Ints) -> list[str]:
        cuts = map(slice, self.starts[places].tolist(), self.ends[places].tolist())
        return b"\n".join(map(self.data.__getitem__, cuts)).decode().split("\n")

    def line_starts(self) -> Ints:
        """The chunks that follow a line break."""
        return np.searchsorted(self.starts, np.flatnonzero(np.frombuffer(self.data, np.uint8) == ord("\n")))


def _cuts_at_marks(codes: Ints, continues: Bools, starts: Ints) -> tuple[Ints, Ints]:
    """Where a letter meets a stop or a comma, and in which chunk. Else "nice.We" and "nice," would each be new.

    No token spans such a place, but an address may. So a chunk that could hold one stays whole.
    """
    is_letter = (codes | 32) - np.uint8(ord("a")) < 26
    is_mark = (codes | 2) == ord(".")  # or ","
    is_mark |= codes == ord("!")
    meets = is_letter[1:] & is_mark[:-1]
    meets |= is_letter[:-1] & is_mark[1:]
    meets &= continues[1:]
    cuts = np.flatnonzero(meets) + 1
    hosts = np.searchsorted(starts, cuts) - 1

    is_sign = codes > ord("~")
    for sign in b"@/&[":
        is_sign |= codes == sign
    after_www = np.logical_and.reduce([codes[cuts - back] | 32 == ord("w") for back in (1, 2, 3)])
    stays_whole = np.zeros(len(starts), bool)
    stays_whole[hosts[after_www]] = True
    stays_whole[np.searchsorted(starts, np.flatnonzero(is_sign), side="right") - 1] = True
    allowed = ~stays_whole[hosts]
    return cuts[allowed], hosts[allowed]


def scramble(keys: Ints) -> Ints:
    mixed = keys * _ODD
    return mixed ^ mixed >> np.uint64(32)


def slots_of(keys: Ints, bits: int) -> Ints:
    """Each key's place in a hash table with 2 ** `bits` places."""
    mixed = keys.view(np.uint64) * _ODD
    mixed >>= np.uint64(64 - bits)
    return mixed.view(np.int64)
