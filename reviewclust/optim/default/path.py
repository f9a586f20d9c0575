"""The default solver, for several numbers of groups at once."""

from collections.abc import Sequence

from reviewclust.arrays import Floats
from reviewclust.optim.default.descent import descend_path, refine
from reviewclust.optim.default.pruning import prune, widen
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.kmeans import kmeans_1d
from reviewclust.optim.recovery.search import MAX_FEATURES, search_groupings


def solve_path(
    loss: RidgeLoss,
    ridge: Floats,
    group_counts: Sequence[int],
    rounds: int,
    *,
    free_zero: bool = False,
    max_nonzero: int | None = None,
    tolerance: float = 1e-6,
    search_seed: int | None = None,
) -> list[Grouping]:
    """One grouping for each count, from the loss's minimiser `ridge`. The effort is `rounds` of descent.

    With `free_zero`, zero is a level that does not count as a group, and its features are LEFT_OUT.
    `max_nonzero` implies that, and first prunes the features, with refits to `tolerance`.
    A `search_seed` also tries other starts, which costs far more and pays where weights truly share values.
    """
    if max_nonzero is not None:
        columns, short_loss, short_ridge = prune(loss, ridge, max_nonzero, tolerance)
        short = solve_path(
            short_loss, short_ridge, group_counts, rounds, free_zero=True, search_seed=search_seed
        )
        return [widen(grouping, columns, len(ridge)) for grouping in short]
    found = descend_path(loss, ridge, group_counts, rounds, free_zero=free_zero)
    if search_seed is not None:
        for place, count in enumerate(group_counts):
            starts = [kmeans_1d(ridge, count), kmeans_1d(ridge, count, loss.curvature)]
            if len(ridge) <= MAX_FEATURES:
                starts.append(search_groupings(loss, count, search_seed))
            others = [refine(loss, start, rounds, free_zero=free_zero) for start in starts]
            found[place] = lowest(loss, [found[place], *others])
    return found


def lowest(loss: RidgeLoss, candidates: Sequence[Grouping]) -> Grouping:
    return min(candidates, key=lambda grouping: loss.value(grouping.weights))
