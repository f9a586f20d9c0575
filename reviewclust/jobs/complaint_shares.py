"""Set each complaint's share of new reviews beside its share in training. That takes no ratings."""

from collections import Counter
from dataclasses import dataclass
from math import asin, sqrt
from statistics import NormalDist

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.model.findings import Findings
from reviewclust.model.prediction import Predictions
from reviewclust.model.rating_model import RatingModel
from reviewclust.model.topic_tables import complaints_of
from reviewclust.model.topics import BETWEEN_COMPLAINTS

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
        counts, totals = Counter[str](), dict[str, float]()
        for cell, weight in zip(found.complaints[rows, outputs], weights[rows].tolist(), strict=True):
            for name in cell.split(BETWEEN_COMPLAINTS) if cell else ():
                counts[name] += 1
                totals[name] = totals.get(name, 0) + weight
        worth = weights[rows].sum() ** 2 / (weights[rows] ** 2).sum()  # so many reviews of equal weight
        for complaint, trained in complaints_of(findings, place):
            share = min(totals.get(complaint.name, 0) / float(weights[rows].sum()), 1)
            # On this scale a share's variance is 1 / 4n, however rare the complaint.
            distance = abs(asin(sqrt(share)) - asin(sqrt(trained.share))) / sqrt(
                (1 / worth + 1 / (task.n_reviews or 1)) / 4
            )
            # The approximation needs a few reviews, either seen or expected.
            is_enough = max(share, trained.share) * worth >= 10
            changed = bool(is_enough and distance > NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / n_tests))
            shares.append(
                ComplaintShare(
                    complaint.name, task.name, counts[complaint.name], share, trained.share, changed
                )
            )
    return shares
