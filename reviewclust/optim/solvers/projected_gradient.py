"""PG: projected gradient with backtracking."""

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Constraint
from reviewclust.optim.solution import Solution, warn_stalled

MAX_HALVINGS = 60
STALLED_STEPS = 500


def projected_gradient(
    loss: RidgeLoss,
    constraint: Constraint,
    start: Floats,
    *,
    metric: Floats | None = None,
    tolerance: float = 1e-9,
    max_steps: int | None = None,
) -> Solution:
    """Descend from the projection of `start`, until a step promises under `tolerance` of the loss.

    The step doubles after a success and halves until the loss falls, so the loss never rises.
    A `metric` scales both the gradient and the projection; the published method has none.
    """
    scale = 1.0 if metric is None else metric
    weights = constraint.project(start, metric)
    value, gradient = loss.value_and_gradient(weights)
    step = 0.5 / float(np.mean(loss.curvature / scale))
    limit = STALLED_STEPS if max_steps is None else max_steps
    for taken in range(limit):
        for _ in range(MAX_HALVINGS):
            trial = constraint.project(weights - step * gradient / scale, metric)
            promised = float(np.vdot(gradient, weights - trial))
            if promised <= tolerance * abs(value):
                return Solution(weights=weights, objective=value, steps=taken)
            trial_value, trial_gradient = loss.value_and_gradient(trial)
            if value - trial_value >= 0.1 * promised:
                break
            step /= 2
        else:  # what is left to gain is below the loss's rounding error
            return Solution(weights=weights, objective=value, steps=taken)
        weights, value, gradient = trial, trial_value, trial_gradient
        step *= 2
    if max_steps is None:
        warn_stalled(f"Projected gradient was still descending after {limit} steps. Raise the penalty.")
    return Solution(weights=weights, objective=value, steps=limit, converged=False)
