"""Choose a few features by backward elimination."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.data.columns import spread
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solution import LEFT_OUT, Grouping
from reviewclust.optim.solvers.ridge import solve_ridge


class Pruned(NamedTuple):
    """The columns kept, the loss on them alone, and its minimiser."""

    columns: Ints
    loss: RidgeLoss
    weights: Floats


# What each column is worth. One whose merit is not positive is always dropped.
Merit = Callable[[Pruned], Floats]
# The loss to refit by, once only the columns at these places are left.
Narrowing = Callable[[Pruned, Ints], RidgeLoss]


def cost_of_dropping(kept: Pruned) -> Floats:
    return kept.weights**2 * kept.loss.curvature


def same_loss(kept: Pruned, places: Ints) -> RidgeLoss:
    return kept.loss.restrict(places)


def prune(loss: RidgeLoss, ridge_weights: Floats, max_nonzero: int, tolerance: float) -> Pruned:
    full = Pruned(np.arange(len(ridge_weights)), loss, ridge_weights)
    steps = prune_in_steps(full, steps_down(len(ridge_weights), max_nonzero), tolerance)
    return deque(chain([full], steps), maxlen=1)[0]  # each step holds a copy of its columns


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
) -> Iterator[Pruned]:
    """For each of the falling sizes, drop the columns of least merit and refit the rest."""
    for size in sizes:
        best = best_places(merit(kept), size)
        if len(best) < len(kept.columns):
            loss = narrow(kept, best)
            kept = Pruned(kept.columns[best], loss, solve_ridge(loss, kept.weights[best], tolerance))
        yield kept


def best_places(merits: Floats, size: int) -> Ints:
    """The places of at most `size` positive merits, in order. Ties go together, so that order decides nothing."""
    first_dropped = np.partition(merits, -size - 1)[-size - 1] if len(merits) > size else 0
    best = np.flatnonzero(merits > max(first_dropped, 0))
    # Rather than keep nothing, break a tie for the first place.
    return best if len(best) or first_dropped <= 0 else np.flatnonzero(merits == first_dropped)[:size]


def widen(grouping: Grouping, columns: Ints, n_features: int) -> Grouping:
    """A grouping of the columns kept as one of all features, with the rest left out."""
    return Grouping(spread(grouping.labels, columns, n_features, LEFT_OUT), grouping.levels)
