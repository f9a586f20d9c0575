"""What is predicted for a row that the model cannot rate. scikit-learn's scorers have no use for NaN."""

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.model.rating_model import RatingModel


def average_ratings(model: RatingModel) -> Floats:
    """Each task's, and last that of all tasks, which is where the place -1 of an unknown task points."""
    means = [task.rating_mean for task in model.tasks]
    return np.append(means, np.average(means, weights=_sizes(model)))


def widest_bounds(model: RatingModel, tasks: Ints, coverage: float) -> tuple[Floats, Floats]:
    """By Chebyshev's inequality these hold the share of ratings, however those are spread."""
    means = average_ratings(model)
    variances = np.array([task.held_out.mse_of_mean if task.held_out else np.inf for task in model.tasks])
    overall = np.average(variances + (means[:-1] - means[-1]) ** 2, weights=_sizes(model))
    half_widths = np.sqrt(np.append(variances, overall) / (1 - coverage))
    low, high = np.clip([means - half_widths, means + half_widths], *model.scale)
    return low[tasks], high[tasks]


def _sizes(model: RatingModel) -> list[int]:
    return [task.n_reviews or 1 for task in model.tasks]
