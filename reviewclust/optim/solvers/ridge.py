"""LS: ridge regression by conjugate gradients."""

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.loss import RidgeLoss

DIRECT_FEATURES = 300


def solve_ridge(
    loss: RidgeLoss, start: Floats | None = None, tolerance: float = 1e-10, max_steps: int = 5000
) -> Floats:
    """Minimise the loss, until the preconditioned gradient falls to `tolerance` of its size at zero."""
    design = loss.design
    if design.n_features <= DIRECT_FEATURES:
        scale = 1 / np.sqrt(loss.curvature) if loss.penalty.all() else np.ones(design.n_features)
        system = scale[:, None] * (design.gram() + np.diag(loss.penalty)) * scale
        return scale * np.linalg.lstsq(system, scale * loss.correlations)[0]
    inverse = 1 / loss.curvature
    weights = np.array(loss.centre if start is None else start, dtype=np.float64)
    residual = loss.correlations - loss.hessian_product(weights)
    # The data set the scale: a strong pull towards the centre would otherwise pass any start as the answer.
    reference = inverse @ design.correlations**2 or inverse @ loss.correlations**2
    goal = tolerance**2 * reference
    direction = inverse * residual
    size = residual @ direction
    for _ in range(max_steps):
        if size <= goal:
            break
        product = loss.hessian_product(direction)
        step = size / (direction @ product)
        weights += step * direction
        residual -= step * product
        scaled = inverse * residual
        size, previous = residual @ scaled, size
        direction = scaled + size / previous * direction
    return weights
