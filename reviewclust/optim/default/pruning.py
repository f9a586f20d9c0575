"""Choose a few features by backward elimination."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solvers.ridge import solve_ridge


class Pruned(NamedTuple):
    """The columns kept, the loss on them alone, and its minimiser."""

    columns: Ints
    loss: RidgeLoss
    weights: Floats

    @classmethod
    def whole(cls, loss: RidgeLoss, weights: Floats) -> "Pruned":
        return cls(np.arange(len(weights)), loss, weights)


# What each column is worth. One whose merit is not positive is always dropped.
Merit = Callable[[Pruned], Floats]
# The loss to refit by, once only the columns at these places are left.
Narrowing = Callable[[Pruned, Ints], RidgeLoss]


def cost_of_dropping(kept: Pruned) -> Floats:
    return kept.weights**2 * kept.loss.curvature


def same_loss(kept: Pruned, places: Ints) -> RidgeLoss:
    return kept.loss.restrict(places)


def prune(loss: RidgeLoss, ridge: Floats, max_nonzero: int, tolerance: float) -> Pruned:
    return prune_in_steps(Pruned.whole(loss, ridge), steps_down(len(ridge), max_nonzero), tolerance)


def steps_down(size: int, goal: int) -> list[int]:
    """Sizes that get closer together near the goal, where the choice matters."""
    sizes = []
    while size > goal:
        size = max(goal, int(size * (0.35 if size > 8 * goal else 0.7 if size > 2 * goal else 0.85)))
        sizes.append(size)
    return sizes


def prune_in_steps(
    kept: Pruned,
    sizes: Iterable[int],
    tolerance: float,
    merit: Merit = cost_of_dropping,
    narrow: Narrowing = same_loss,
) -> Pruned:
    """For each of the falling sizes, drop the columns of least merit and refit the rest."""
    for size in sizes:
        best = best_places(merit(kept), size)
        if len(best) < len(kept.columns):
            loss = narrow(kept, best)
            kept = Pruned(kept.columns[best], loss, solve_ridge(loss, kept.weights[best], tolerance))
    return kept


def best_places(merits: Floats, size: int) -> Ints:
    """The places of at most `size` positive merits, in order. Ties go together, so that order decides nothing."""
    first_dropped = np.partition(merits, -size - 1)[-size - 1] if len(merits) > size else 0
    best = np.flatnonzero(merits > max(first_dropped, 0))
    # Rather than keep nothing, break a tie for the first place.
    return best if len(best) or first_dropped <= 0 else np.flatnonzero(merits == first_dropped)[:size]
