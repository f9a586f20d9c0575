"""How far an impact could be off, and whether two differ by more than chance."""

from statistics import NormalDist

import numpy as np

from reviewclust.arrays import Bools, Floats
from reviewclust.insights.segments.sums import Sums
from reviewclust.model.rating_model import Task

# The chance that an interval misses, and that any of a family of comparisons finds a difference in noise.
RISK = 0.05
# With fewer reviews than this, a mean is too far from normal to be compared.
LEAST_COMPARED = 10
EXTRA_MENTIONS = 4


def margins(own: Sums, whole: Sums, task: Task) -> Floats:
    """By theme, half the width of the interval of an impact among some of a task's reviews.

    Other reviews would say other things, and would also have taught the model other weights. The second
    is taken as the error of a mean rating, over the reviews that mention the theme.
    """
    # A segment that happens to lack the theme's few large cases would seem sure of itself. As in Agresti and
    # Coull's interval, its spread is taken as if it had a few more mentions of the usual size.
    of_a_mention = whole.spread / np.maximum(whole.share, 1e-9)
    spread = own.spread + EXTRA_MENTIONS * of_a_mention / np.maximum(own.effective_reviews, 1)
    # `whole` may be a sample of the reviews that the model learned from.
    learned_from = whole.effective_reviews * (task.n_reviews or 0) / np.maximum(whole.rows, 1)
    noise = task.held_out.mse if task.held_out else 0.0
    error_of_mention = noise / np.maximum(learned_from * whole.share, 1)
    return _critical_value(1) * np.sqrt(own.variance_of_mean(spread) + own.share**2 * error_of_mention)


def differ(some: Sums, others: Sums, n_comparisons: int) -> Bools:
    """By theme. One model scores both sides, so the error of its weights is no cause of a difference."""
    # Points are mostly 0 and now and then large. Each side's own spread then overrates a segment that happens
    # to lack the theme, and the common spread one that has a few extreme reviews. Both must be convinced.
    common = (some + others).spread
    variance = np.maximum(
        some.variance_of_mean(some.spread) + others.variance_of_mean(others.spread),
        some.variance_of_mean(common) + others.variance_of_mean(common),
    )
    is_large = np.minimum(some.effective_reviews, others.effective_reviews) >= LEAST_COMPARED
    gap = np.abs(some.impact - others.impact)
    return is_large & (gap > _critical_value(n_comparisons) * np.sqrt(variance)) & (gap > 1e-9)


def _critical_value(n_comparisons: int) -> float:
    """By Bonferroni's rule."""
    return -NormalDist().inv_cdf(RISK / 2 / max(n_comparisons, 1))
