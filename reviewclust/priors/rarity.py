"""How large each term's own weight may be expected to be."""

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.data.rows import Moments

PAIR_VARIANCE = 0.6


def rarity(presence: Moments) -> Floats:
    """The inverse document frequency. `presence` holds the moments of rows with each feature as 0 or 1."""
    return np.log((1 + presence.weight) / (1 + np.maximum(presence.x, 2))) + 1


def relevance(by_task: list[Moments]) -> Floats:
    """How far the ratings of each term's reviews lie from the mean, in standard deviations, with a floor."""
    surpluses = np.array([rating_surplus(task) for task in by_task])
    # Tasks that agree add up; tasks that disagree must not cancel.
    surplus = np.maximum(np.abs(surpluses.sum(axis=0)), np.linalg.norm(surpluses, axis=0))
    return surplus / (sum(task.x for task in by_task) + 2) + 0.05


def rating_surplus(presence: Moments) -> Floats:
    """The sum of standardised ratings over the rows that hold each term."""
    mean = presence.y / presence.weight
    deviation = np.sqrt(max(presence.yy / presence.weight - mean**2, 0))
    return (presence.xy - mean * presence.x) / (deviation or 1)
