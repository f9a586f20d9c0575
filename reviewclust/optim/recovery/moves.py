"""Move one feature at a time to its best level, on a dense Hessian."""

from reviewclust.arrays import Floats, Ints
from reviewclust.jit import jit


@jit
def sweep_moves(hessian: Floats, slope: Floats, labels: Ints, levels: Floats) -> int:
    """Give each feature in turn the level that most lowers wᵀHw − 2cᵀw, and count those that moved.

    `labels` and `slope`, which is Hw − c, are updated in place. H is symmetric.
    """
    moved = 0
    for feature in range(len(labels)):
        label = labels[feature]
        best, best_change = label, 0.0
        for group in range(len(levels)):
            step = levels[group] - levels[label]
            # The margin keeps rounding from swapping a feature back and forth between tied levels.
            change = step * (2 * slope[feature] + (1 + 1e-9) * step * hessian[feature, feature])
            if change < best_change:
                best, best_change = group, change
        if best != label:
            step = levels[best] - levels[label]
            for other in range(len(slope)):
                slope[other] += step * hessian[feature, other]
            labels[feature] = best
            moved += 1
    return moved
