"""Find reviews that are copies of each other, whole or nearly, in time linear in the corpus.

A text is cut into overlapping runs of a few words. Each run's hash falls into one of some bins, and a
text's sketch is the least hash in each bin. Texts that agree in a bin are candidates, and their other bins
then say how much of the shorter one stands in the longer. Saved models hold these hashes, so they may not change.
"""

from __future__ import annotations

import zlib
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints, ParallelArrays
from reviewclust.jit import jit_if_worthwhile
from reviewclust.text.roles import Role
from reviewclust.text.stream import Stream
from reviewclust.text.tokens import fold, is_unspaced

WORDS_A_RUN, BINS = 4, 32
EMPTY_BIN = np.uint32(0xFFFFFFFF)
# Two people may well write the same few words, but not this many.
TOO_LONG_TO_COINCIDE = 8
LEAST_CONTAINED, LEAST_AGREEING_BINS = 0.7, 2
# A run that stands in more different texts than this is a footer or a stock phrase, and proves nothing.
STOCK_PHRASE_TEXTS, STOCK_PHRASE_SHARE = 50, 0.002


@dataclass(frozen=True)
class Sketches(ParallelArrays):
    """Arrays are by text. Case and punctuation make no difference."""

    hashes: Ints  # of all its words
    lengths: Floats  # in words; a syllable of an unspaced script is half of one
    bins: Ints  # texts × BINS

    @classmethod
    def of(cls, stream: Stream) -> Sketches:
        word_hashes, is_syllable = stream.tokens.apply(_hash_word), stream.tokens.apply(is_unspaced)
        found = cls(
            np.zeros(stream.n_texts, np.uint64),
            np.zeros(stream.n_texts),
            np.full((stream.n_texts, BINS), EMPTY_BIN),
        )
        is_word = stream.roles < Role.PAUSE
        _sketch(
            is_word, stream.tokens.starts, word_hashes, is_syllable, found.hashes, found.lengths, found.bins
        )
        return found

    @property
    def is_short(self) -> Bools:
        return self.lengths < TOO_LONG_TO_COINCIDE


def find_originals(sketches: Sketches) -> Ints:
    """For each text, the row of the fullest version of it; its own if it is no copy."""
    _, firsts, distinct = np.unique(sketches.hashes, return_index=True, return_inverse=True)
    lengths = sketches.lengths[firsts]
    longest_first = np.argsort(-lengths, kind="stable")[: int((lengths >= TOO_LONG_TO_COINCIDE).sum())]
    parents = np.arange(len(firsts))
    parents[longest_first] = longest_first[_fuller_versions(sketches.bins[firsts[longest_first]])]
    while (parents != parents[parents]).any():
        parents = parents[parents]
    return np.where(sketches.is_short, np.arange(len(distinct)), firsts[parents[distinct]])


def first_seen_after(known: Sketches, texts: Sketches) -> Bools:
    """True for one of each of the `texts`, unless it copies a known one."""
    both = Sketches.join([known, texts])
    is_first = np.zeros((2, len(both.hashes)), bool)
    for marks, kinds in zip(is_first, (find_originals(both), both.hashes), strict=True):
        marks[np.unique(kinds, return_index=True)[1]] = True
    return np.logical_and(*is_first)[len(known.hashes) :]


def _hash_word(spelling: str) -> int:
    return zlib.crc32(fold(spelling).encode()) >> 1


def _fuller_versions(bins: Ints) -> Ints:
    """Given the longest texts first: for each, an earlier one that holds most of it, or itself."""
    n_texts = len(bins)
    most_texts = max(STOCK_PHRASE_TEXTS, STOCK_PHRASE_SHARE * n_texts)
    telling, candidates = np.zeros(bins.shape, bool), [np.zeros(0, np.int64)]
    for place in range(BINS):
        entries = np.sort(bins[:, place].astype(np.uint64) << 32 | np.arange(n_texts, dtype=np.uint64))
        hashes, texts = entries >> 32, (entries & 0xFFFFFFFF).astype(np.int64)
        run_sizes = np.unique(hashes, return_counts=True)[1]
        telling[texts, place] = is_telling = (np.repeat(run_sizes, run_sizes) <= most_texts) & (
            hashes != EMPTY_BIN
        )
        # Comparing each text with the two before it, and no more, is what keeps the time linear.
        for step in (1, 2):
            shared = (hashes[step:] == hashes[:-step]) & is_telling[step:]
            candidates.append(texts[step:][shared] * n_texts + texts[:-step][shared])
    # A pair is a candidate once for each bin in which it agrees.
    pairs, times = np.unique(np.concatenate(candidates), return_counts=True)
    shorter, longer = np.divmod(pairs[times >= LEAST_AGREEING_BINS], max(n_texts, 1))

    # Where the shorter text has the lesser hash, that run is surely missing from the longer.
    agreeing = ((bins[shorter] == bins[longer]) & telling[shorter]).sum(axis=1)
    missing = ((bins[shorter] < bins[longer]) & telling[shorter]).sum(axis=1)
    contained = np.flatnonzero(agreeing >= LEAST_CONTAINED * (agreeing + missing))
    # One parent each, the best attested last, so that a short text cannot join two unrelated ones.
    contained = contained[np.argsort(agreeing[contained], kind="stable")]
    parents = np.arange(n_texts)
    parents[shorter[contained]] = longer[contained]
    return parents


@jit_if_worthwhile
def _sketch(
    is_word: Bools,
    starts: Ints,
    word_hashes: Ints,
    is_syllable: Ints,
    hashes: Ints,
    lengths: Floats,
    bins: Ints,
) -> None:
    odd = np.uint64(0x9E3779B97F4A7C15)
    for text in range(len(hashes)):
        run, n_words = np.uint64(0), 0
        for token in range(starts[text], starts[text + 1]):
            if not is_word[token]:
                continue
            word = (np.uint64(word_hashes[token]) + np.uint64(1)) * odd
            hashes[text] = (hashes[text] ^ (hashes[text] >> np.uint64(29)) ^ word) * odd
            lengths[text] += 0.5 if is_syllable[token] else 1
            # Each word is shifted out of the run's hash again after WORDS_A_RUN steps.
            run = (run << np.uint64(64 // WORDS_A_RUN)) + (word ^ (word >> np.uint64(32)))
            n_words += 1
            if n_words >= WORDS_A_RUN:
                mixed = (run ^ (run >> np.uint64(31))) * odd
                mixed = (mixed ^ (mixed >> np.uint64(29))) * odd
                place = (mixed >> np.uint64(20)) % np.uint64(BINS)
                bins[text, place] = min(bins[text, place], mixed >> np.uint64(32))
