"""Turn partitions of rated texts into a dataset. Texts and features never leave their partition."""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import TEXT, as_one_array, strings, to_arrow
from reviewclust.errors import InputError
from reviewclust.optim.data.rows import SparseRows
from reviewclust.priors.lexicons import Entry
from reviewclust.selection.dataset import Block, Dataset
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory, Partitions
from reviewclust.text.frequencies import Frequencies
from reviewclust.text.settings import TextSettings
from reviewclust.text.texts import Texts
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.text.vocabulary import Vocabulary
from reviewclust.training.allotment import Allotment, AllotmentCounts, Identities, new_among_unrated
from reviewclust.training.census import Census
from reviewclust.training.copies import Sketches
from reviewclust.training.outside import Outside
from reviewclust.training.sources import RatedTexts
from reviewclust.training.streams import Streams
from reviewclust.training.survey import Survey

MIN_REVIEWS = 3
# Asking for a share of the reviews too keeps the vocabulary bounded, however large the corpus.
REVIEWS_PER_SUPPORT = 20_000
MAX_SCORED_ROWS = 250_000
MOST_UNRATED_BYTES = 10_000_000


@dataclass(frozen=True)
class Hints:
    """What the user offers beside the rated reviews."""

    unrated: list[Texts] = field(default_factory=list)
    earlier: list[Entry] = field(default_factory=list)  # the weights of an earlier model or a lexicon
    themes: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Corpus:
    dataset: Dataset  # its vocabulary holds every term that some set of training rows could admit
    parts: Partitions[RatedTexts]
    streams: Partitions[Streams]
    unrated: Streams  # a bounded sample, without copies
    census: Census
    counts: AllotmentCounts


def build_corpus(
    parts: Partitions[RatedTexts], text: TextSettings, options: TrainingOptions, hints: Hints | None = None
) -> Corpus:
    hints = hints or Hints()
    census = parts.total(Census.of)
    census.check(options.folds)
    min_support = options.min_reviews or max(MIN_REVIEWS, census.n_rows // REVIEWS_PER_SUPPORT)

    jobs = options.jobs if len(census.part_sizes) == 1 else 1  # several partitions already fill their workers
    streams = parts.map(_read, text, jobs)
    surveys = parts.map(Survey.of, streams)
    identities = surveys.map(attrgetter("identities")).merge(Identities.join)
    allotment = identities.map(Allotment.of, options)
    unrated = _sample_unrated(parts, census, hints, identities, text, options.jobs)

    frequencies = (
        surveys.map(attrgetter("frequencies"))
        .merge(Frequencies.merge)
        .map(Frequencies.common, min_support)
        .gather()[0]
    )
    if not frequencies.has_words():
        raise no_usable_words(min_support)
    outside = Outside.gather(frequencies, hints.earlier, unrated, min_support, options.priors)
    if granted := [Frequencies.granting(each, min_support) for each in outside.vocabularies()]:
        frequencies = Frequencies.merge([frequencies, *granted])
    vocabulary = frequencies.vocabulary(min_support, text.stem)

    first_rows = InMemory(np.cumsum([0, *census.part_sizes[:-1]]).tolist())
    n_tokens = surveys.map(attrgetter("n_tokens"))
    del surveys, identities  # the matrix needs their room
    pa.default_memory_pool().release_unused()
    blocks = parts.map(_block, streams, n_tokens, vocabulary, allotment, first_rows, census)
    counts = allotment.map(Allotment.counts).gather()[0]
    dataset = Dataset(
        blocks=blocks,
        background=outside.background(vocabulary),
        n_rows=census.n_rows,
        n_tasks=census.n_tasks,
        n_folds=counts.n_folds,
        n_subfolds=counts.n_subfolds,
        min_support=min_support,
    )
    return Corpus(dataset, parts, streams, unrated, census, counts)


def no_usable_words(min_support: int) -> InputError:
    return InputError(
        f"No word stands in {min_support} or more different reviews, so there are no usable words to learn from. "
        "Check that the text column is the right one, or add reviews."
    )


def even_sample(rows: Ints, share: float) -> Bools:
    """The golden ratio spreads the sample evenly, whatever pattern the rows' order has."""
    return rows * 0.6180339887498949 % 1 < share


def _read(part: RatedTexts, text: TextSettings, jobs: int) -> Streams:
    return Streams.read(part.texts, text, jobs)


def _sample_unrated(
    parts: Partitions[RatedTexts],
    census: Census,
    hints: Hints,
    identities: Partitions[Identities],
    text: TextSettings,
    jobs: int,
) -> Streams:
    share = MOST_UNRATED_BYTES / (1 + census.unrated_bytes + sum(texts.nbytes for texts in hints.unrated))
    found = [strings([]), *parts.total(_some_unrated, share)]
    found += [_some(texts, share) for texts in hints.unrated]
    streams = Streams.read(pa.chunked_array(found, TEXT), text, jobs)
    if len(streams.texts) == 0:
        return streams
    is_new = identities.map(new_among_unrated, Sketches.join(list(streams.map(Sketches.of)))).gather()[0]
    return streams if is_new.all() else Streams.read(streams.texts.filter(to_arrow(is_new)), text, jobs)


def _some_unrated(part: RatedTexts, share: float) -> list[pa.Array]:
    return [_some(part.unrated, share)] if part.unrated else []


def _some(texts: Texts, share: float) -> pa.Array:
    return as_one_array(texts.filter(to_arrow(even_sample(np.arange(len(texts)), share))).cast(TEXT))


def _block(
    part: RatedTexts,
    streams: Streams,
    n_tokens: int,
    vocabulary: Vocabulary,
    allotment: Allotment,
    first_row: int,
    census: Census,
) -> Block:
    own = np.arange(first_row, first_row + len(part.texts))
    # The user's weights average 1, so that the same penalties suit them at any scale.
    weights = allotment.copies.weights[own] * part.row_weights * (census.n_rows / census.row_weight)
    features = streams.features(Vectorizer(vocabulary, streams.settings), n_tokens)
    return Block(
        rows=SparseRows.of(features, np.nanmean(part.ratings, axis=1), weights),
        ratings=np.ascontiguousarray(part.ratings.T),
        support=allotment.copies.support[own],
        is_original=allotment.copies.originals[own] == own,
        subfolds=allotment.folds.subfolds[own],
        scored=even_sample(own, MAX_SCORED_ROWS / census.n_rows),
        first_row=first_row,
    )
