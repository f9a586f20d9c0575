"""The default solver, for several numbers of groups at once."""

from collections.abc import Sequence

from reviewclust.arrays import Floats
from reviewclust.optim.default.descent import descend_path, refine
from reviewclust.optim.default.pruning import prune, widen
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Clustered, SparseClustered
from reviewclust.optim.recovery.search import MAX_FEATURES, search_groupings


def solve_path(
    loss: RidgeLoss,
    ridge: Floats,
    group_counts: Sequence[int],
    rounds: int,
    *,
    max_nonzero: int | None = None,
    tolerance: float = 1e-6,
    search_seed: int | None = None,
) -> list[Grouping]:
    """One grouping for each count, from the loss's minimiser `ridge`. The effort is `rounds` of descent.

    `tolerance` is that of the refits that pruning to `max_nonzero` needs. A `search_seed` also tries other
    starts, which costs far more and pays where the weights truly share a few values.
    """
    if max_nonzero is not None:
        columns, short_loss, short_ridge = prune(loss, ridge, max_nonzero, tolerance)
        short = solve_path(short_loss, short_ridge, group_counts, rounds, search_seed=search_seed)
        projected = (SparseClustered(count, max_nonzero).partition(ridge) for count in group_counts)
        return [
            lowest(loss, [widen(pruned, columns, len(ridge)), refine(loss, start, rounds=1)])
            for pruned, start in zip(short, projected, strict=True)
        ]
    found = descend_path(loss, ridge, group_counts, rounds)
    if search_seed is not None:
        for place, count in enumerate(group_counts):
            candidates = [found[place], refine(loss, Clustered(count).partition(ridge), rounds)]
            if len(ridge) <= MAX_FEATURES:
                candidates.append(search_groupings(loss, count, search_seed))
            found[place] = lowest(loss, candidates)
    return found


def lowest(loss: RidgeLoss, candidates: Sequence[Grouping]) -> Grouping:
    return min(candidates, key=lambda grouping: loss.value(grouping.weights))
