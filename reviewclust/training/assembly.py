"""Put together the fitted model from what the comparison found."""

from dataclasses import asdict

import numpy as np

from reviewclust.insights.sample import Sample
from reviewclust.insights.spelled_ratings import find_rating_spellers
from reviewclust.insights.trust import Usage, measure_trust, steadiness
from reviewclust.model.intervals import ErrorBands
from reviewclust.model.rating_model import (
    ORIGINS,
    HeldOutError,
    Intensity,
    RatingModel,
    Task,
    levels_and_groups,
)
from reviewclust.model.readability import LanguageCheck
from reviewclust.optim.data.rows import Moments
from reviewclust.priors.background import rating_surplus
from reviewclust.selection.dataset import Dataset
from reviewclust.selection.folds import NOTHING
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.results import Comparison, Terms
from reviewclust.text.languages import everyday_words
from reviewclust.text.stream import Stream
from reviewclust.training.corpus import Corpus
from reviewclust.training.sources import Source


def assemble(
    corpus: Corpus, comparison: Comparison, sample: Sample, options: TrainingOptions, source: Source
) -> RatingModel:
    vocabulary, terms = sample.matches.vocabulary, comparison.terms
    presence = corpus.dataset.presence(NOTHING).take(terms.columns)
    usages = [_usage(corpus.dataset, terms, place, presence) for place in range(corpus.dataset.n_tasks)]
    tasks = [
        _task(place, name, corpus, comparison, usages[place]) for place, name in enumerate(source.task_names)
    ]
    rated = np.asarray(~np.isnan(sample.ratings).all(axis=1))
    # A word that would be unknown without one of its reviews counts as unknown, as it does in a new review.
    is_lent = (terms.origins > 0) & (terms.origins != ORIGINS.index("other columns"))
    firm = is_lent | (terms.support >= corpus.dataset.min_support + 1)
    known = np.bincount(vocabulary.first, firm, len(vocabulary.words)) > 0
    scale = source.scale or (corpus.totals.low, corpus.totals.high)
    column_lengths = _typical_column_lengths(sample.stream)
    return RatingModel(
        text=sample.matches.settings,
        options={name: value for name, value in asdict(options).items() if name not in ("baselines", "jobs")},
        vocabulary=vocabulary,
        origins=terms.origins,
        rating_spellers=find_rating_spellers(vocabulary, presence, scale),
        tasks=tasks,
        intensity=_intensity(comparison, corpus.dataset.min_support),
        scale=scale,
        typical_length=max(column_lengths or [max(int(np.median(sample.stream.lengths)), 1)]),
        column_lengths=column_lengths,
        readability=LanguageCheck.fit(sample.matches, rated, known, *everyday_words(sample.languages)),
        text_columns=list(source.text_columns),
        rating_columns=list(source.rating_columns),
        rating_words=source.rating_words,
        learned_from=corpus.dataset.plan.learned_from,
        prior_borrowed=corpus.prior_borrowed,
        task_column=source.task_column,
    )


def _intensity(comparison: Comparison, min_support: int) -> Intensity:
    fit, terms = comparison.intensity, comparison.terms
    if fit is None:
        return Intensity.none(len(terms.columns))
    levels, groups = levels_and_groups(fit.weights)
    same_sign = steadiness(levels, groups, fit.estimates, terms.support, min_support)[0]
    return Intensity(fit.intercept, levels, groups, np.where(fit.weights == 0, 0, same_sign.round(2)))


def _typical_column_lengths(stream: Stream) -> list[int]:
    """Of the cells that are filled; none if the text is read as one."""
    if stream.n_columns == 1:
        return []
    by_column = stream.column_lengths[~stream.is_bare].T
    return [int(np.median(lengths[lengths > 0])) if lengths.any() else 1 for lengths in by_column]


def _usage(dataset: Dataset, terms: Terms, task: int, presence: Moments) -> Usage:
    """`presence` is of all tasks together."""
    support = terms.support
    if dataset.n_tasks > 1:
        presence = dataset.presence(NOTHING, task).take(terms.columns)
        support = dataset.support(NOTHING, task)[terms.columns]
    mean_ratings = rating_surplus(presence) / np.maximum(presence.x, 1e-9)
    return Usage(dataset.reviews(task)[terms.columns], support, dataset.min_support, mean_ratings)


def _task(place: int, name: str, corpus: Corpus, comparison: Comparison, usage: Usage) -> Task:
    fit, held_out, totals = comparison.fit, comparison.held_out[place], corpus.totals
    levels, groups = levels_and_groups(fit.weights[place])
    errors, errors_of_mean = (
        comparison.results[method].predictions[place] - held_out.ratings for method in (OURS, "mean")
    )
    return Task(
        name=name,
        cluster=1 + int(comparison.task_clusters[place]),
        intercept=float(fit.intercepts[place]),
        levels=levels,
        groups=groups,
        surface=fit.surfaces[place],
        typical_intensity=float(fit.typical_intensities[place]),
        errors=ErrorBands.fit(fit.tuning_predictions[place], held_out.ratings, held_out.weights),
        rating_mean=float(totals.rating_totals[place] / totals.rating_weights[place]),
        trust=measure_trust(comparison.terms.vocabulary, levels, groups, comparison.estimates[place], usage),
        n_reviews=int(totals.n_rated[place]),
        held_out=HeldOutError(*map(held_out.mean, (errors**2, np.abs(errors), errors_of_mean**2))),
    )
