"""Add themes to a fitted model, and break them down by segment."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pyarrow as pa
from scipy import sparse

from reviewclust.arrays import Floats, Ints
from reviewclust.arrow import to_arrow
from reviewclust.insights.sample import Sample
from reviewclust.insights.segments import Breakdown
from reviewclust.insights.segments.breakdowns import break_down
from reviewclust.insights.segments.chance import margins
from reviewclust.insights.segments.division import Division
from reviewclust.insights.segments.sums import ScoredRows, Sums
from reviewclust.insights.themes.discovery import find_themes
from reviewclust.insights.themes.drivers import driving_sets, points_by_set
from reviewclust.insights.themes.widening import widen
from reviewclust.model.findings import Findings, Synonyms
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.model.theme_scores import Shares
from reviewclust.model.themes import Theme, ThemeImpact
from reviewclust.selection.dataset import Block
from reviewclust.selection.partitions import add_up
from reviewclust.text.counting import Streams
from reviewclust.text.stream import Stream, read_stream
from reviewclust.text.texts import batches
from reviewclust.threads import map_in_threads
from reviewclust.training.corpus import Corpus
from reviewclust.training.sampling import sampled_rows
from reviewclust.training.sources import RatedTexts

# Without segments, an even sample of this many reviews for each task gives the figures.
MOST_REVIEWS_SUMMED = 50_000


@dataclass(frozen=True)
class _Totals:
    by_column: list[Sums]  # the first has all rows in one segment
    by_set: Floats  # tasks × synonym sets × themes

    def __add__(self, other: _Totals) -> _Totals:
        pairs = zip(self.by_column, other.by_column, strict=True)
        return _Totals([own + more for own, more in pairs], self.by_set + other.by_set)


def choose_themes(model: RatingModel, sample: Sample, seeds: dict[str, list[str]]) -> list[Theme]:
    """`seeds` are the user's own themes, if any."""
    return widen(seeds, model, sample) if seeds else find_themes(model, sample)


def with_impacts(
    model: RatingModel, findings: Findings, corpus: Corpus, divisions: list[Division]
) -> tuple[Findings, list[Breakdown]]:
    """The model with its themes sized and ordered from the costliest, and their breakdown by each column."""
    share = 1.0 if divisions else MOST_REVIEWS_SUMMED / corpus.totals.n_rated.min()
    survey_scale = corpus.totals.n_rows / corpus.totals.row_weight
    totals = corpus.parts.total(
        _sum_part,
        corpus.streams,
        corpus.dataset.blocks,
        model,
        findings,
        tuple(divisions),
        share,
        survey_scale,
    )
    whole, *by_column = totals.by_column
    impacts = [
        _impacts(task, findings.synonyms[place], whole[place].together(), totals.by_set[place])
        for place, task in enumerate(model.tasks)
    ]
    costs = whole.mean(whole.cost).sum(axis=(0, 1))
    order = np.argsort(costs.round(9), kind="stable")
    themes = [replace(findings.themes[theme], impacts=[each[theme] for each in impacts]) for theme in order]
    return replace(findings, themes=themes), break_down(
        model, themes, divisions, [sums.of_themes(order) for sums in by_column], whole.of_themes(order)
    )


def _sum_part(
    part: RatedTexts,
    streams: Streams,
    block: Block,
    model: RatingModel,
    findings: Findings,
    divisions: Sequence[Division],
    share: float,
    survey_scale: float,
) -> _Totals:
    kept = sampled_rows(block, share)
    texts, held = (part.texts, streams.held) if kept.all() else (part.texts.filter(to_arrow(kept)), None)
    is_rated = ~np.isnan(part.ratings)
    tasks = np.broadcast_to(np.arange(len(model.tasks)), is_rated.shape)
    if model.task_column:
        tasks = is_rated.argmax(axis=1)[:, None]
    columns = [sparse.csr_array(np.ones((len(kept), 1)))]
    columns += [each.members[block.first_row : block.first_row + len(kept)] for each in divisions]
    sets = np.stack([each.set_of_terms(len(model.vocabulary)) for each in findings.synonyms])
    survey_weights = part.row_weights * survey_scale

    def sum_output(shares: Shares, rows: Ints, own_tasks: Ints) -> _Totals:
        rated = is_rated[rows, own_tasks]
        by_set = points_by_set(shares, sets, own_tasks, block.rows.weight[rows] * rated)
        rows, own_tasks = rows[rated], own_tasks[rated]
        scored = ScoredRows(
            own_tasks,
            part.ratings[rows, own_tasks],
            shares.by_theme[rated],
            shares.holders()[rated],
            survey_weights[rows],
            block.rows.weight[rows].astype(float),
        )
        return _Totals([Sums.of(scored, of[rows], len(model.tasks)) for of in columns], by_set)

    def sum_batch(batch: pa.Array | Stream, rows: Ints) -> _Totals:
        stream = batch if isinstance(batch, Stream) else read_stream(batch, model.text, lines=True)
        by_output = Shares.of(model, findings.themes, model.vectorizer.match(stream), tasks[rows])
        return add_up([sum_output(each, rows, tasks[rows, output]) for output, each in enumerate(by_output)])

    # Tokens that are no longer held are read a batch at a time, and dropped once they are summed.
    all_batches = held or list(batches(texts))
    sizes = [batch.n_texts if isinstance(batch, Stream) else len(batch) for batch in all_batches]
    numbered = zip(all_batches, np.split(np.flatnonzero(kept), np.cumsum(sizes)[:-1]), strict=True)
    return reduce(operator.add, map_in_threads(lambda each: sum_batch(*each), numbered, streams.jobs))


def _impacts(task: Task, synonyms: Synonyms, sums: Sums, by_set: Floats) -> list[ThemeImpact]:
    """By theme."""
    margin = margins(sums, sums, task)
    figures = (
        (sums.holders * (task.n_reviews or 0) / sums.rows).round().astype(int),
        sums.share,
        sums.impact,
        sums.impact - margin,
        sums.impact + margin,
        sums.mean(sums.cost),
        sums.mean(sums.gain),
    )
    sets = driving_sets(synonyms, by_set, -1), driving_sets(synonyms, by_set, 1)
    return list(map(ThemeImpact, *(figure.tolist() for figure in figures), *sets))
