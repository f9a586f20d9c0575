"""What a comparison hands over: plain results, with every array by the terms of the model that it chose."""

from dataclasses import dataclass, field

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.model.curve import Surface
from reviewclust.selection.dataset import HeldOut
from reviewclust.selection.folds import Subfolds
from reviewclust.selection.methods import Setting
from reviewclust.selection.options import OURS
from reviewclust.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Terms:
    """Some of the terms that all the rows together admit."""

    vocabulary: Vocabulary
    columns: Ints  # of the dataset's matrix, which also has those that only a fold admitted
    origins: Ints  # places in ORIGINS; 0 for a term that the reviews themselves admit
    support: Floats  # reviews that hold the term, with copies counting as one


@dataclass(frozen=True)
class FinalFit:
    """A method fitted to every row, at the setting that the folds chose."""

    setting: Setting
    weights: Floats  # tasks × terms
    other_weights: Floats  # tasks × `Comparison.other_terms`
    intercepts: Floats
    surfaces: list[Surface]
    typical_intensities: Floats  # by task, of the reviews whose predicted rating is near the mean
    tuning_predictions: list[Floats]  # by task, what its surface makes of the held-out scores

    @property
    def all_weights(self) -> Floats:
        return np.hstack([self.weights, self.other_weights])


@dataclass(frozen=True)
class Result:
    """Held-out figures. Each prediction comes from a model that was tuned and fitted without its fold."""

    method: str
    mse: float
    mse_std: float  # across folds
    mae: float
    r2: float
    predictions: list[Floats]  # by task, for the rows of `Comparison.held_out`
    seconds: float = 0.0
    fit: FinalFit | None = None
    mse_by_groups: dict[int, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Estimates:
    """The weights of one score before they were grouped, and how firmly each is known."""

    weights: Floats
    column_norms: Floats  # how much the reviews say of each
    penalties: Floats  # and how much the prior does
    noise: float  # the variance of the target about the score

    def take(self, terms: Bools) -> "Estimates":
        return Estimates(self.weights[terms], self.column_norms[terms], self.penalties[terms], self.noise)


@dataclass(frozen=True)
class IntensityFit:
    """The second score."""

    weights: Floats
    intercept: float
    estimates: Estimates

    def take(self, terms: Bools) -> "IntensityFit":
        return IntensityFit(self.weights[terms], self.intercept, self.estimates.take(terms))


@dataclass(frozen=True)
class Comparison:
    results: dict[str, Result]  # the product's own first, the mean last
    held_out: list[HeldOut]  # by task
    languages: list[str]
    terms: Terms  # the model's
    other_terms: Terms  # those that the reviews lack, and that at most a baseline gives a weight
    ridge_weights: Floats  # tasks × terms
    task_clusters: Ints  # by task
    estimates: list[Estimates]  # by task
    intensity: IntensityFit | None  # None if it was not wanted, or paid in no task
    fold_weights: Floats  # folds × tasks × terms: the model's weights, ungrouped, as fitted without each fold
    subfolds_left_out: list[Subfolds]  # by each of those fits

    @property
    def fit(self) -> FinalFit:
        """Of the product's own method."""
        fit = self.results[OURS].fit
        assert fit is not None
        return fit
