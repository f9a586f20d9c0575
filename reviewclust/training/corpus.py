"""Turn partitions of rated texts into a dataset. Texts and features never leave their partition."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from operator import attrgetter

import numpy as np
import pyarrow as pa

from reviewclust.arrays import Bools, Ints
from reviewclust.arrow import TEXT, as_one_array, release_memory, strings, to_arrow
from reviewclust.errors import InputError
from reviewclust.optim.data.rows import SparseRows
from reviewclust.priors.background import PriorSources, seems_fitted_to
from reviewclust.priors.lexicons import UserPrior
from reviewclust.selection.dataset import Block, Dataset
from reviewclust.selection.folds import DEFAULT_FOLDS
from reviewclust.selection.options import TrainingOptions
from reviewclust.selection.partitions import InMemory, Partitions
from reviewclust.text.copies import Sketches, first_seen_after
from reviewclust.text.counting import Frequencies, Streams
from reviewclust.text.names import NameCounts, Names
from reviewclust.text.settings import TextSettings
from reviewclust.text.texts import Texts
from reviewclust.text.vectorizer import Vectorizer
from reviewclust.text.vocabulary import Vocabulary
from reviewclust.training.rows import RowKeys, RowRoles
from reviewclust.training.sources import RatedTexts, Totals

MIN_REVIEWS = 3
# Asking for a share of the reviews too keeps the vocabulary bounded, however large the corpus.
REVIEWS_PER_SUPPORT = 20_000
MAX_SCORED_ROWS = 250_000
MOST_UNRATED_BYTES = 10_000_000
# Merging as the batches come keeps the memory in line with the distinct terms, not with the texts.
BATCHES_MERGED_AT_ONCE = 24


@dataclass(frozen=True)
class Hints:
    """What the user offers beside the rated reviews."""

    unrated: list[Texts] = field(default_factory=list)
    earlier: UserPrior | None = None
    themes: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Corpus:
    """The dataset, and the texts behind it, which only findings and passages need."""

    dataset: Dataset  # its vocabulary holds every term that some set of training rows could admit
    parts: Partitions[RatedTexts]
    streams: Partitions[Streams]
    unrated: Streams  # a bounded sample, without copies
    totals: Totals
    names: Names
    prior_borrowed: bool  # from the starter lexicon


@dataclass(frozen=True)
class FirstPass:
    """What one reading of a partition's texts finds."""

    keys: RowKeys
    frequencies: Frequencies
    name_counts: NameCounts

    @classmethod
    def of(cls, part: RatedTexts, streams: Streams) -> FirstPass:
        sketches = []
        frequencies: list[Frequencies] = []
        name_counts: list[NameCounts] = []
        # The other threads go on counting while this one merges.
        for sketch, counted, signs in streams.map(
            lambda each: (Sketches.of(each), Frequencies.of(each), NameCounts.of(each)),
            BATCHES_MERGED_AT_ONCE,
        ):
            if len(frequencies) == BATCHES_MERGED_AT_ONCE:
                frequencies, name_counts = [Frequencies.merge(frequencies)], [NameCounts.merge(name_counts)]
            frequencies.append(counted)
            name_counts.append(signs)
            sketches.append(sketch)
        keys = RowKeys.of(part, Sketches.join(sketches))
        return cls(keys, Frequencies.merge(frequencies), NameCounts.merge(name_counts))


def build_corpus(
    parts: Partitions[RatedTexts], text: TextSettings, options: TrainingOptions, hints: Hints | None = None
) -> Corpus:
    """Read the texts twice: first to choose the vocabulary and the folds, then to make the matrix."""
    hints = hints or Hints()
    totals = parts.total(Totals.of)
    totals.check(options.folds or DEFAULT_FOLDS)
    min_support = options.min_reviews or max(MIN_REVIEWS, totals.n_rows // REVIEWS_PER_SUPPORT)

    jobs = options.jobs if len(totals.part_sizes) == 1 else 1  # several partitions already fill their workers
    streams = parts.map(_read, text, jobs)
    first_pass = parts.map(FirstPass.of, streams)
    keys = first_pass.map(attrgetter("keys")).merge(RowKeys.join)
    roles = keys.map(RowRoles.of, options, hints.earlier.learned_from if hints.earlier else None)
    (plan,) = roles.map(attrgetter("plan")).gather()
    unrated = _sample_unrated(parts, totals, hints, keys, text, options.jobs)

    # The vocabulary is the common terms and those of the priors, less people's names.
    counted = first_pass.map(attrgetter("frequencies")).merge(Frequencies.merge)
    (frequencies,) = counted.map(Frequencies.common, min_support).gather()
    if not frequencies.has_words():
        raise no_usable_words(min_support)
    in_rated = first_pass.map(attrgetter("name_counts")).merge(NameCounts.merge).gather()
    name_counts = NameCounts.merge([*in_rated, *unrated.map(NameCounts.of)])
    names = name_counts.names(totals.n_rows + len(unrated.texts))
    earlier = hints.earlier.by_column(text) if hints.earlier else []
    if earlier and not plan.learned_from.complete and seems_fitted_to(earlier, frequencies):
        plan = replace(plan, prior_use="nowhere")
    earlier = [] if plan.prior_use == "nowhere" else earlier
    sources = PriorSources.gather(frequencies, earlier, unrated, min_support, options.priors)
    if granted := [Frequencies.granting(each, min_support) for each in sources.vocabularies()]:
        frequencies = Frequencies.merge([frequencies, *granted])
    vocabulary = names.remove_from(
        frequencies.vocabulary(min_support, text.stem),
        set(name_counts.spellings),
        suspect_prior=bool(hints.earlier and hints.earlier.may_hold_names),
    )
    if text.columns:
        vocabulary = vocabulary.in_each_column(len(text.columns))

    first_rows = InMemory(np.cumsum([0, *totals.part_sizes[:-1]]).tolist())
    del first_pass, keys, counted, in_rated, name_counts  # the matrix needs their room
    release_memory()
    blocks = parts.map(_block, streams, vocabulary, roles, first_rows, totals, jobs)
    background, shares_out_rows = sources.background(vocabulary), plan.one_part and jobs != 1
    dataset = Dataset(blocks, background, plan, totals.n_rows, totals.n_tasks, shares_out_rows, min_support)
    prior_borrowed = bool(hints.earlier and hints.earlier.borrowed)
    return Corpus(dataset, parts, streams, unrated, totals, names, prior_borrowed)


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
    totals: Totals,
    hints: Hints,
    keys: Partitions[RowKeys],
    text: TextSettings,
    jobs: int,
) -> Streams:
    share = MOST_UNRATED_BYTES / (1 + totals.unrated_bytes + sum(texts.nbytes for texts in hints.unrated))
    found = [strings([]), *parts.total(_some_unrated, share)]
    found += [_some(texts, share) for texts in hints.unrated]
    streams = Streams.read(text.notices.drop(pa.chunked_array(found, TEXT)), text, jobs)
    if len(streams.texts) == 0:
        return streams
    # A copy of a rated review would shape its own prior.
    sketches = Sketches.join(list(streams.map(Sketches.of)))
    is_new = keys.map(attrgetter("sketches")).map(first_seen_after, sketches).gather()[0]
    return streams if is_new.all() else Streams.read(streams.texts.filter(to_arrow(is_new)), text, jobs)


def _some_unrated(part: RatedTexts, share: float) -> list[pa.Array]:
    return [_some(part.unrated, share)] if part.unrated else []


def _some(texts: Texts, share: float) -> pa.Array:
    return as_one_array(texts.filter(to_arrow(even_sample(np.arange(len(texts)), share))).cast(TEXT))


def _block(
    part: RatedTexts,
    streams: Streams,
    vocabulary: Vocabulary,
    roles: RowRoles,
    first_row: int,
    totals: Totals,
    jobs: int,
) -> Block:
    own = np.arange(first_row, first_row + len(part.texts))
    # The user's weights average 1, so that the same penalties suit them at any scale.
    weights = roles.weights[own] * part.row_weights * (totals.n_rows / totals.row_weight)
    features = streams.features(Vectorizer(vocabulary, streams.settings))
    rows = SparseRows.of(features, np.nanmean(part.ratings, axis=1), weights)
    return Block(
        rows=replace(rows, jobs=jobs) if roles.plan.one_part else rows,
        ratings=np.ascontiguousarray(part.ratings.T),
        support=roles.support[own],
        is_original=roles.is_original[own],
        clusters=roles.clusters[own],
        subfolds=roles.subfolds[own],
        seen_by_prior=roles.seen_by_prior[own],
        scored=even_sample(own, MAX_SCORED_ROWS / np.count_nonzero(roles.subfolds >= 0)),
        first_row=first_row,
    )
