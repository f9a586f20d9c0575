"""Refit a model that has lost terms, so that it scores new reviews as the full model would."""

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.default.pruning import Pruned
from reviewclust.optim.loss import RidgeLoss

# The part of the dropped terms' leverage that is taken back out of the scores.
NOISE_REMOVED = 0.5
# Terms meet by chance too, so each weight is also held to the full model's, by this share of its expected norm.
HOLD = 0.3


@dataclass(frozen=True)
class Imitation:
    """The short model is fitted to the full one's scores, and drawn towards its weights.

    A refit to the ratings would hand the kept terms the noise that the dropped ones had fitted, and the prior
    would keep them from standing in for those. The full model's scores hold that noise too: each has moved
    towards its own rating by about the residual times the leverage, and is moved back here.
    """

    full: Pruned  # with every column of the training set
    expected_norms: Floats

    def loss(self, kept: Pruned, places: Ints) -> RidgeLoss:
        """For the terms at these places among the `kept`. If that is all terms, its minimiser is the full one."""
        design, columns = kept.loss.design.restrict(places), kept.columns[places]
        full, weights = self.full.loss, self.full.weights[columns]
        leverages = full.design.column_norms / full.curvature / design.total_weight
        lost_leverage = np.delete(leverages, columns).sum()
        # At ridge's minimum this is Xᵀ times the residuals, so the scores need not be formed.
        pull = full.penalty[columns] * (weights - full.centre[columns])
        penalty = lost_leverage * full.penalty[columns] + HOLD * self.expected_norms[columns]
        return RidgeLoss(design, penalty, weights - (1 + NOISE_REMOVED * lost_leverage) * pull / penalty)
