"""Put together the fitted model from what the comparison found."""

from dataclasses import asdict

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.insights.sample import Sample
from reviewclust.insights.spelled_ratings import find_rating_spellers
from reviewclust.insights.trust import Estimates, measure_trust
from reviewclust.model.intervals import ErrorBands
from reviewclust.model.rating_model import HeldOutError, RatingModel, Task, levels_and_groups
from reviewclust.model.readability import Readability
from reviewclust.priors.background import rating_surplus
from reviewclust.selection.comparison import Comparison
from reviewclust.selection.folds import NOTHING
from reviewclust.selection.options import OURS, TrainingOptions
from reviewclust.selection.results import FinalFit
from reviewclust.selection.training_set import TrainingSet
from reviewclust.text.vocabulary import Vocabulary
from reviewclust.training.corpus import Corpus
from reviewclust.training.sources import Source


def listed_terms(comparison: Comparison) -> Ints:
    """The places, among the final weights, of the terms that the model keeps.

    A term that the reviews lack is kept only for its weight.
    """
    fit = comparison.results[OURS].fit
    assert fit is not None
    return np.flatnonzero((comparison.everything.origins == 0) | fit.weights.any(axis=0))


def assemble(
    corpus: Corpus,
    comparison: Comparison,
    listed: Ints,
    sample: Sample,
    options: TrainingOptions,
    source: Source,
) -> RatingModel:
    vocabulary, everything = sample.matches.vocabulary, comparison.everything
    tasks = [
        _task(place, name, vocabulary, corpus, comparison, listed)
        for place, name in enumerate(source.task_names)
    ]
    rated = ~np.isnan(sample.ratings).all(axis=1)
    # A word that would be unknown without one of its reviews counts as unknown, as it does in a new review.
    firm = (everything.origins[listed] > 0) | (everything.support[listed] >= corpus.dataset.min_support + 1)
    n_words, n_known = sample.matches.count_words(
        np.bincount(vocabulary.first, firm, len(vocabulary.words)) > 0
    )
    scale = source.scale or (corpus.totals.low, corpus.totals.high)
    return RatingModel(
        text=sample.matches.settings,
        options={name: value for name, value in asdict(options).items() if name not in ("baselines", "jobs")},
        vocabulary=vocabulary,
        origins=everything.origins[listed],
        rating_spellers=find_rating_spellers(
            vocabulary, corpus.dataset.presence(NOTHING).take(everything.columns[listed]), scale
        ),
        tasks=tasks,
        scale=scale,
        typical_length=max(int(np.median(sample.matches.stream.lengths)), 1),
        readability=Readability.fit(n_words[rated], n_known[rated]),
        text_columns=list(source.text_columns),
        rating_columns=list(source.rating_columns),
        rating_words=source.rating_words,
        task_column=source.task_column,
    )


def _task(
    place: int, name: str, vocabulary: Vocabulary, corpus: Corpus, comparison: Comparison, listed: Ints
) -> Task:
    dataset, totals = corpus.dataset, corpus.totals
    result, everything, held_out = comparison.results[OURS], comparison.everything, comparison.held_out[place]
    fit, columns = result.fit, everything.columns[listed]
    assert fit is not None and fit.refit.unrounded is not None
    curve, scores = fit.curves[place], fit.fold_scores[place]
    levels, groups = levels_and_groups(fit.weights[place, listed])

    def mean(values: np.ndarray) -> float:
        return float(np.average(values, weights=held_out.weights))

    errors = result.predictions[place] - held_out.ratings
    errors_of_mean = comparison.results["mean"].predictions[place] - held_out.ratings
    presence = dataset.presence(NOTHING, place).take(columns)
    estimates = Estimates(
        weights=fit.refit.unrounded[place, listed],
        column_norms=_pooled_norms(everything, fit, place)[listed],
        penalties=fit.setting.alpha / everything.prior.variance[listed],
        noise=mean((scores - held_out.ratings) ** 2),
        support=everything.support[listed]
        if dataset.n_tasks == 1
        else dataset.support(NOTHING, place)[columns],
        min_support=dataset.min_support,
        mean_ratings=rating_surplus(presence) / np.maximum(presence.x, 1e-9),
    )
    return Task(
        name=name,
        cluster=1 + int(fit.refit.task_clusters[place]),
        intercept=float(fit.intercepts[place]),
        levels=levels,
        groups=groups,
        curve=curve,
        errors=ErrorBands.fit(curve(scores), held_out.ratings, held_out.weights),
        rating_mean=float(totals.rating_totals[place] / totals.rating_weights[place]),
        trust=measure_trust(vocabulary, levels, groups, dataset.reviews(place)[columns], estimates),
        n_reviews=int(totals.n_rated[place]),
        held_out=HeldOutError(mean(errors**2), mean(np.abs(errors)), mean(errors_of_mean**2)),
    )


def _pooled_norms(everything: TrainingSet, fit: FinalFit, task: int) -> Floats:
    """How much the reviews say of each weight: the task's own, and in part those of the tasks it is drawn to."""
    norms = np.array([design.column_norms for design in everything.designs])
    clusters = fit.refit.task_clusters
    others = norms[clusters == clusters[task]].sum(axis=0) - norms[task]
    # However many the others' reviews, they say nothing of the part of a weight that is the task's own.
    own_variance = everything.prior.variance / fit.setting.alpha / (1 + (fit.setting.task_pull or 0))
    return norms[task] + others / (1 + others * own_variance)
