"""Whether a model still holds on new reviews, and which complaints have changed."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import asin, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.accuracy import Outcomes
from reviewclust.model.findings import Findings
from reviewclust.model.prediction import Predictions
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topic_tables import complaints_of
from reviewclust.model.topics import BETWEEN_COMPLAINTS

LEAST_ROWS = 30
# A change counts only if it is large enough to matter, and beyond chance.
TOLERATED_RISE = 1.2  # in the squared error
TOLERATED_BIAS = 1 / 3  # as a share of the root of training's squared error
TOLERATED_UNREADABLE, MOST_UNREADABLE = 0.1, 0.5
STANDARD_ERRORS = 2


class Verdict(NamedTuple):
    name: str  # "holds", "worse", "fails" or "unknown"
    reason: str


def judge(
    outcomes: Outcomes,
    trained_means: Floats,
    trained_mse: float | None,
    n_unreadable: int,
    n_seen: int,
    knows_its_rows: bool,
) -> Verdict:
    """`trained_means` gives, for each outcome, the average rating of its task in training.

    `n_seen` rows were left out as the model's own. Unless it `knows_its_rows`, there may be more.
    """
    n_rows = len(outcomes.ratings)
    unreadable = n_unreadable / max(n_rows + n_unreadable, 1)
    cannot_read = _cannot_read(n_unreadable, n_rows + n_unreadable)
    if unreadable > MOST_UNREADABLE:
        return Verdict("fails", cannot_read)
    if n_rows < LEAST_ROWS and n_seen:
        return Verdict(
            "unknown",
            f"It learned from {n_seen:,} of these reviews, which prove nothing. Give at least {LEAST_ROWS} others.",
        )
    if n_rows < LEAST_ROWS:
        return Verdict("unknown", f"That takes at least {LEAST_ROWS} rated reviews, and there are {n_rows}.")

    squares = outcomes.errors**2
    mse, bias = outcomes.mean(squares), outcomes.mean(outcomes.errors)
    mse_of_guess = outcomes.mean((trained_means - outcomes.ratings) ** 2)
    # Where nearly every rating is the average, no model could beat the guess.
    if mse >= mse_of_guess > (trained_mse or 0) / 2:
        return Verdict("fails", "It does no better than guessing the average rating of its training reviews.")
    if unreadable > TOLERATED_UNREADABLE:
        return Verdict("worse", cannot_read)
    if trained_mse is None:
        return Verdict("unknown", "It beats a guess, but is too old to have recorded its error in training.")

    ratio = f"Its squared error is {mse / max(trained_mse, 1e-12):.2f} times that in training"
    mse_chance = STANDARD_ERRORS * outcomes.standard_error(squares)
    if mse > max(TOLERATED_RISE * trained_mse, trained_mse + mse_chance):
        return Verdict("worse", f"{ratio}.")
    bias_chance = STANDARD_ERRORS * outcomes.standard_error(outcomes.errors)
    if abs(bias) > max(TOLERATED_BIAS * np.sqrt(trained_mse), bias_chance):
        return Verdict("worse", f"It rates {abs(bias):.2g} too {'high' if bias > 0 else 'low'} on average.")
    if mse > TOLERATED_RISE * trained_mse:
        return Verdict("unknown", f"{ratio}, but on {n_rows:,} reviews that could be chance.")
    if not knows_its_rows and mse < min(trained_mse / TOLERATED_RISE, trained_mse - mse_chance):
        return Verdict("unknown", f"{ratio}, so low that it may have learned from these very reviews.")
    return Verdict("holds", f"{ratio}.")


def judge_unrated(n_rows: int, n_unreadable: int) -> Verdict:
    if n_unreadable > MOST_UNREADABLE * n_rows:
        return Verdict("fails", _cannot_read(n_unreadable, n_rows))
    return Verdict("unknown", "These reviews have no ratings. If they do, name the column with --rating.")


def _cannot_read(n_unreadable: int, n_rows: int) -> str:
    return f"It cannot read {n_unreadable:,} of {n_rows:,} reviews. Are they in another language?"


# Each complaint's share of the new reviews beside its share in training. That takes no ratings.

FALSE_ALARMS = 0.05  # the chance that any complaint is said to have changed when none has


@dataclass(frozen=True)
class ComplaintShare:
    complaint: str
    task: str
    reviews: int
    share: float  # of the reviews that the model can read
    share_in_training: float
    changed: bool  # beyond chance


def complaint_shares(
    model: RatingModel, findings: Findings, found: Predictions, weights: Floats
) -> list[ComplaintShare]:
    """By task, the costliest in training first."""
    n_tests = sum(len(complaints_of(findings, place)) for place in range(len(model.tasks)))
    shares = []
    for place, task in enumerate(model.tasks):
        rows, outputs = np.nonzero((found.tasks == place) & (found.readable & (weights > 0))[:, None])
        if len(rows) == 0:
            continue
        own_weights, counts, totals = weights[rows], Counter[str](), defaultdict[str, float](float)
        for cell, weight in zip(found.complaints[rows, outputs], own_weights.tolist(), strict=True):
            for name in cell.split(BETWEEN_COMPLAINTS) if cell else ():
                counts[name] += 1
                totals[name] += weight
        effective_size = own_weights.sum() ** 2 / (own_weights**2).sum()
        # On the scale of asin(√share), a share's variance is 1 / 4n, however rare the complaint.
        deviation = sqrt((1 / effective_size + 1 / (task.n_reviews or 1)) / 4)
        for complaint, trained in complaints_of(findings, place):
            name = complaint.name
            share = min(totals[name] / float(own_weights.sum()), 1)
            distance = abs(asin(sqrt(share)) - asin(sqrt(trained.share))) / deviation
            # The approximation needs a few reviews, either seen or expected.
            is_enough = max(share, trained.share) * effective_size >= 10
            changed = bool(is_enough and distance > NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / n_tests))
            shares.append(ComplaintShare(name, task.name, counts[name], share, trained.share, changed))
    return shares
