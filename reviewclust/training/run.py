"""From rated texts to a model, and the record of how it compares."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reviewclust.errors import InputError
from reviewclust.insights.trust import measure_trust
from reviewclust.model.intervals import ErrorBands
from reviewclust.model.rating_model import RatingModel, Task
from reviewclust.selection.comparison import Comparison, Progress, compare
from reviewclust.selection.dataset import Dataset
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.partitions import Partitions
from reviewclust.text.settings import TextSettings
from reviewclust.text.stemming import check_language
from reviewclust.training.corpus import Corpus, build_corpus
from reviewclust.training.examples import Miss, sample_texts, worst_predicted
from reviewclust.training.sources import Source


@dataclass(frozen=True)
class Run:
    """Everything that a training run found. Weights in `comparison` line up with `model.terms`."""

    model: RatingModel
    comparison: Comparison
    source: Source
    options: TrainingOptions
    rows_used: int
    rating_mean: float
    repeated_texts: int
    rows_sitting_out: int  # of cross-validation; see `selection.folds.deal`
    folds: int
    min_reviews: int
    worst: list[Miss]  # these two are empty without excerpts
    sample_texts: list[str]


def train(
    parts: Partitions,
    text: TextSettings,
    options: TrainingOptions,
    source: Source,
    excerpts: bool = False,
    progress: Progress = lambda _: None,
) -> Run:
    """`parts` holds `RatedTexts`."""
    if text.stem is not None:
        check_language(text.stem)
    progress("Counting terms")
    corpus = build_corpus(parts, text, options)
    dataset = corpus.dataset
    _check_tasks(dataset, source)
    comparison = compare(dataset, options, progress)
    model = _assemble(corpus, comparison, text, options, source)
    return Run(
        model=model,
        comparison=comparison,
        source=source,
        options=options,
        rows_used=dataset.n_rows,
        rating_mean=corpus.rating_mean,
        repeated_texts=corpus.n_repeats,
        rows_sitting_out=corpus.n_sitting_out,
        folds=dataset.n_folds,
        min_reviews=dataset.min_support,
        worst=worst_predicted(parts, dataset, comparison) if excerpts else [],
        sample_texts=sample_texts(parts, dataset, model, comparison.columns) if excerpts else [],
    )


def _check_tasks(dataset: Dataset, source: Source) -> None:
    for task, name in enumerate(source.task_names):
        if any(len(dataset.ratings(task, cell)) == 0 for cell in range(dataset.n_cells)):
            remedy = "Choose another `fold_by` column" if source.fold_column else "Leave it out"
            raise InputError(
                f"{name!r} has too few ratings to stand in every fold. {remedy}, or lower `folds`."
            )


def _assemble(
    corpus: Corpus, comparison: Comparison, text: TextSettings, options: TrainingOptions, source: Source
) -> RatingModel:
    terms = corpus.terms.take(comparison.columns)
    return RatingModel(
        text=text,
        options=replace(options, baselines=(), jobs=-1),  # neither changes the model
        terms=terms,
        spellings=corpus.spellings.take(comparison.columns),
        tasks=[
            _task(place, name, terms, corpus.dataset, comparison)
            for place, name in enumerate(source.task_names)
        ],
        scale=source.scale or corpus.rating_range,
        typical_length=corpus.typical_length,
        text_columns=list(source.text_columns),
        task_column=source.task_column,
    )


def _task(place: int, name: str, terms: pa.Array, dataset: Dataset, comparison: Comparison) -> Task:
    result = comparison.results[OURS]
    assert result.fit is not None
    weights, curve = result.fit.weights[place], result.fit.curves[place]
    levels = np.unique(weights[weights != 0])
    groups = np.where(weights == 0, 0, 1 + np.searchsorted(levels, weights))
    presence = dataset.presence(frozenset(), place).take(comparison.columns)
    by_text = dataset.presence_by_text(place).take(comparison.columns)
    return Task(
        name=name,
        cluster=1 + int(result.fit.task_clusters[place]),
        intercept=float(result.fit.intercepts[place]),
        levels=levels,
        groups=groups,
        curve=curve,
        errors=ErrorBands.fit(curve(result.fit.fold_scores[place]), comparison.ratings[place]),
        rating_mean=float(presence.y / presence.weight),
        trust=measure_trust(
            terms,
            levels,
            groups,
            np.array([fold[place] for fold in result.fit.fold_weights]),
            presence,
            by_text,
        ),
    )
