"""Find reviews that are copies of each other, whole or nearly, in time linear in the corpus.

A text is cut into overlapping runs of a few words. Each run's hash falls into one of some bins, and a
text's sketch is the least hash in each bin. Texts that agree in a bin are candidates, and their other bins
then say how much of the shorter one stands in the longer.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.jit import jit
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
# Towards admitting a term, a repeat of more words than this counts as only a part of a review.
SURELY_COINCIDES, PART_OF_A_REVIEW = 2, 0.25
LEAST_REPEATS_COUNTED = 5


@dataclass(frozen=True)
class Sketches:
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
            stream.tokens.starts, is_word, word_hashes, is_syllable, found.hashes, found.lengths, found.bins
        )
        return found

    @classmethod
    def join(cls, parts: Sequence[Sketches]) -> Sketches:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True)
class Copies:
    """Arrays are by row."""

    originals: Ints  # the same row for all copies of a review
    weights: Floats  # in fitting and in the reported error
    support: Floats  # the part of a review that the row counts as, towards admitting a term

    @property
    def count(self) -> int:
        return int((self.originals != np.arange(len(self.originals))).sum())


def find_originals(sketches: Sketches) -> Ints:
    """For each text, the row of the fullest version of it; its own if it is no copy."""
    _, firsts, distinct = np.unique(sketches.hashes, return_index=True, return_inverse=True)
    lengths = sketches.lengths[firsts]
    longest_first = np.argsort(-lengths, kind="stable")[: int((lengths >= TOO_LONG_TO_COINCIDE).sum())]
    parents = np.arange(len(firsts))
    parents[longest_first] = longest_first[_fuller_versions(sketches.bins[firsts[longest_first]])]
    while (parents != parents[parents]).any():
        parents = parents[parents]
    is_long = sketches.lengths >= TOO_LONG_TO_COINCIDE
    return np.where(is_long, firsts[parents[distinct]], np.arange(len(is_long)))


def first_seen_after(known: Sketches, texts: Sketches) -> Bools:
    """True for one of each of the `texts`, unless it copies a known one."""
    both = Sketches.join([known, texts])
    is_first = np.zeros((2, len(both.hashes)), bool)
    for marks, kinds in zip(is_first, (find_originals(both), both.hashes), strict=True):
        marks[np.unique(kinds, return_index=True)[1]] = True
    return np.logical_and(*is_first)[len(known.hashes) :]


def weigh_copies(sketches: Sketches, originals: Ints, tasks: Ints, ratings: Floats) -> Copies:
    """A review and its copies weigh as one in each task. Equal short texts are separate reviews, up to a point."""
    short = sketches.lengths < TOO_LONG_TO_COINCIDE
    # A placeholder that stands thousands of times is one guess, and must not decide the error or the tuning.
    most_repeats = max(LEAST_REPEATS_COUNTED, np.sqrt(len(tasks)))
    texts = np.unique(sketches.hashes, return_inverse=True)[1]
    # The same words with another rating are another opinion.
    values = np.unique(ratings, return_inverse=True)[1]
    opinions = np.unique(originals + len(originals) * values.astype(np.int64), return_inverse=True)[1]
    weights = np.where(short, np.minimum(most_repeats / _sizes(texts, tasks), 1), 1 / _sizes(opinions, tasks))
    repeats, part = _sizes(texts, 0), np.where(sketches.lengths <= SURELY_COINCIDES, 1, PART_OF_A_REVIEW)
    return Copies(
        originals, weights, np.where(short, (1 + (repeats - 1) * part) / repeats, 1 / _sizes(originals, 0))
    )


def _hash_word(spelling: str) -> int:
    return zlib.crc32(fold(spelling).encode()) >> 1


def _sizes(kinds: Ints, tasks: Ints | int) -> Ints:
    """For each row, how many rows are of its kind and task."""
    _, places, counts = np.unique(
        kinds + len(kinds) * np.int64(tasks), return_inverse=True, return_counts=True
    )
    return counts[places]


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


@jit
def _sketch(
    starts: Ints,
    is_word: Bools,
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
