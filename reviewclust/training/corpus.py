"""Turn partitions of rated texts into a dataset. Texts and counts never leave their partition."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from joblib import Parallel, delayed
from scipy import sparse

from reviewclust.arrays import Ints
from reviewclust.errors import InputError
from reviewclust.optim.data.rows import SparseRows
from reviewclust.selection.dataset import Block, Dataset
from reviewclust.selection.folds import Dealing, deal
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory, Partitions, add_up
from reviewclust.text.counts import TermCounts, batches, count_terms
from reviewclust.text.settings import TextSettings
from reviewclust.text.terms import holds_word, is_pair
from reviewclust.text.vocabulary import Frequencies
from reviewclust.training.sources import RatedTexts

MIN_ROWS = 20
MIN_REVIEWS = 3
# Asking for a share of the reviews too keeps the vocabulary bounded, however large the corpus.
REVIEWS_PER_SUPPORT = 20_000
MAX_SCORED_ROWS = 250_000
MAX_RATING = 1e12
PAIR_VARIANCE = 0.6


@dataclass(frozen=True)
class Corpus:
    dataset: Dataset
    terms: pa.Array  # every term that some set of training rows could admit
    spellings: pa.Array
    n_repeats: int
    n_sitting_out: int
    typical_length: int
    rating_range: tuple[float, float]
    rating_mean: float


@dataclass(frozen=True)
class _Census:
    n_rows: int
    low: float
    high: float
    n_tasks: int
    n_ratings: int
    rating_total: float


def build_corpus(parts: Partitions, text: TextSettings, options: TrainingOptions) -> Corpus:
    census = parts.map(_take_census).gather()
    n_rows, low, high = (
        sum(part.n_rows for part in census),
        min(part.low for part in census),
        max(part.high for part in census),
    )
    _check_ratings(n_rows, low, high, options.folds)
    min_support = options.min_reviews or max(MIN_REVIEWS, n_rows // REVIEWS_PER_SUPPORT)

    jobs = options.jobs if len(census) == 1 else 1  # several partitions already fill their workers
    counts = parts.map(_count, text, jobs)
    vocabulary = (
        counts.map(_frequencies).merge(Frequencies.merge).map(Frequencies.vocabulary, min_support, text.stem)
    )
    terms, spellings = vocabulary.gather()[0]
    if not holds_word(terms).any():
        raise InputError(
            f"No word stands in {min_support} or more reviews, so there are no usable words to learn from. "
            "Check that the text column is the right one, or add reviews."
        )
    dealing = parts.map(_identities, counts).merge(add_up).map(_deal, options)
    first_rows = InMemory(np.cumsum([0] + [part.n_rows for part in census[:-1]]).tolist())
    blocks = parts.map(_block, counts, vocabulary, dealing, first_rows, text, jobs)
    n_folds, n_cells, n_repeats, n_sitting_out = dealing.map(_describe).gather()[0]
    lengths = np.concatenate(counts.total(_sample_lengths, n_rows))
    dataset = Dataset(
        blocks,
        n_rows,
        census[0].n_tasks,
        n_folds,
        n_cells,
        np.where(is_pair(terms), PAIR_VARIANCE, 1.0),
        min_support,
    )
    mean = sum(part.rating_total for part in census) / sum(part.n_ratings for part in census)
    return Corpus(
        dataset,
        terms,
        spellings,
        n_repeats,
        n_sitting_out,
        max(int(np.median(lengths)), 1),
        (low, high),
        mean,
    )


def _check_ratings(n_rows: int, low: float, high: float, n_folds: int) -> None:
    if n_rows < (needed := max(MIN_ROWS, 2 * n_folds)):
        raise InputError(
            f"Too few rows: {n_rows} have both a text and a rating, and training with {n_folds} folds needs "
            f"{needed}. Add reviews; a few hundred are the least that gives a useful model."
        )
    if low == high:
        raise InputError(
            f"Every review has the same rating, {low:g}, so there is nothing to learn. "
            "Add reviews with other ratings, or check that the column is the right one."
        )
    if max(-low, high) > MAX_RATING:
        raise InputError(
            f"Ratings run from {low:g} to {high:g}, which is no rating scale. Check the column, or give `rating_range`."
        )


def _take_census(part: RatedTexts) -> _Census:
    rated = part.ratings[~np.isnan(part.ratings)]
    return _Census(
        len(part.texts),
        float(rated.min(initial=np.inf)),
        float(rated.max(initial=-np.inf)),
        part.ratings.shape[1],
        len(rated),
        float(rated.sum()),
    )


def _count(part: RatedTexts, text: TextSettings, jobs: int) -> list[TermCounts]:
    return Parallel(jobs, backend="threading")(
        delayed(count_terms)(batch, text) for batch in batches(part.texts)
    )


def _frequencies(counts: Sequence[TermCounts]) -> Frequencies:
    return Frequencies.merge([Frequencies.of(batch) for batch in counts])


def _identities(part: RatedTexts, counts: Sequence[TermCounts]) -> list[tuple[Ints, Ints | None, Ints]]:
    texts = np.concatenate([batch.fingerprints for batch in counts])
    # A row with several ratings is dealt as the rarest of them.
    rated = ~np.isnan(part.ratings)
    tasks = np.argmax(rated / (1 + rated.sum(axis=0)), axis=1).astype(np.int16)
    if part.fold_keys is None:
        return [(texts, None, tasks)]
    keys = pc.utf8_trim_whitespace(part.fold_keys)
    names = pc.unique(keys)
    codes = np.array(
        [zlib.crc32(name.encode()) << 31 ^ zlib.adler32(name.encode()) for name in names.to_pylist()],
        np.int64,
    )
    # Reviews with no key have nothing in common, so each goes by its own text.
    blank = pc.equal(keys, "").to_numpy(zero_copy_only=False)
    return [(texts, np.where(blank, texts, codes[pc.index_in(keys, value_set=names).to_numpy()]), tasks)]


def _deal(identities: list[tuple[Ints, Ints | None, Ints]], options: TrainingOptions) -> Dealing:
    texts, keys, tasks = zip(*identities, strict=True)
    return deal(
        np.concatenate(texts),
        None if keys[0] is None else np.concatenate(keys),
        options.folds,
        options.seed,
        np.concatenate(tasks),
    )


def _describe(dealing: Dealing) -> tuple[int, int, int, int]:
    return dealing.n_folds, dealing.n_cells, dealing.n_repeats, int((dealing.cells < 0).sum())


def _sample_lengths(counts: Sequence[TermCounts], n_rows: int) -> list[Ints]:
    return [np.concatenate([batch.lengths for batch in counts])[:: 1 + n_rows // MAX_SCORED_ROWS]]


def _block(
    part: RatedTexts,
    counts: Sequence[TermCounts],
    vocabulary: tuple[pa.Array, pa.Array],
    dealing: Dealing,
    first_row: int,
    text: TextSettings,
    jobs: int,
) -> Block:
    features = Parallel(jobs, backend="threading")(
        delayed(batch.features)(vocabulary[0], text, np.float32) for batch in counts
    )
    n_rows = len(part.texts)
    rows = SparseRows.of(
        sparse.vstack(features, format="csr"), np.nanmean(part.ratings, axis=1), np.ones(n_rows)
    )
    own = np.arange(first_row, first_row + n_rows)
    # The golden ratio spreads the sample evenly, whatever pattern the rows' order has.
    sampled = own * 0.6180339887498949 % 1 < MAX_SCORED_ROWS / len(dealing.cells)
    ratings = np.ascontiguousarray(part.ratings.T)
    return Block(
        rows, ratings, dealing.cells[own], dealing.judges[own] & sampled, dealing.copies[own], first_row
    )
