"""LS: ridge regression, by the conjugate gradients that every large linear system here is solved with."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solution import warn_stalled

DIRECT_FEATURES = 300
STALLED_STEPS = 5000
# The first steps of all find the directions in which XᵀX is largest, which slow every solve.
FIRST_STEPS_KEPT = 6


def conjugate_gradients(
    product: Callable[[Floats], Floats],
    precondition: Callable[[Floats], Floats],
    point: Floats,
    residual: Floats,
    goal: float,
) -> None:
    """Solve Hx = b in place, from a `point` and its `residual` r = b − Hx, until rᵀ precondition(r) ≤ `goal`.

    `product` multiplies by H, and `precondition` by something like its inverse.
    """
    direction, previous = np.zeros_like(point), 1.0
    for _ in range(STALLED_STEPS):
        scaled = precondition(residual)
        size = float(np.vdot(residual, scaled))
        if size <= goal:
            return
        direction *= size / previous
        direction += scaled
        image = product(direction)
        step, previous = size / float(np.vdot(direction, image)), size
        point += np.multiply(step, direction, out=scaled)
        residual -= np.multiply(step, image, out=scaled)
    warn_stalled(f"Ridge regression had not converged after {STALLED_STEPS} steps. Raise the penalty.")


class RidgeMemory:
    """Moves that earlier solves on one design made, with their products by XᵀX, which no penalty changes.

    A solve starts from the best mix of them at no cost in products, and never searches along them again.
    Each solve adds one. They are held in single precision, which is enough for tolerances down to 10⁻⁵.
    """

    def __init__(self) -> None:
        self.moves: list[Floats] = []
        self.products: list[Floats] = []

    def copy(self) -> RidgeMemory:
        """One that can go on apart from this, and shares its vectors."""
        other = RidgeMemory()
        other.moves, other.products = self.moves[:], self.products[:]
        return other

    def add(self, move: Floats, gram_product: Floats) -> None:
        if length := np.linalg.norm(move):
            self.moves.append((move / length).astype(np.float32))
            self.products.append((gram_product / length).astype(np.float32))

    def solve(self, loss: RidgeLoss, residual: Floats, goal: float) -> Floats:
        """The move that `conjugate_gradients` would make, deflated by the earlier ones."""
        inverse, shape = 1 / loss.curvature, (len(self.moves), len(residual))
        moves = np.array(self.moves, np.float32).reshape(shape)
        images = moves * loss.penalty.astype(np.float32)
        for image, by_data in zip(images, self.products, strict=True):
            image += by_data
        overlaps = (moves @ images.T).astype(np.float64)
        scale = 1 / np.sqrt(np.maximum(overlaps.diagonal(), 1e-300))
        # A move that the others nearly span adds only rounding error.
        mixing = scale[:, None] * np.linalg.pinv(scale[:, None] * overlaps * scale, 1e-5, True) * scale

        def precondition(residual: Floats) -> Floats:
            scaled = inverse * residual
            pulls = moves @ residual.astype(np.float32) - images @ scaled.astype(np.float32)
            return scaled + (mixing @ pulls).astype(np.float32) @ moves

        def product(direction: Floats) -> Floats:
            found = loss.design.gram_product(direction)
            if len(self.moves) < FIRST_STEPS_KEPT:
                self.add(direction, found)
            return found + loss.penalty * direction

        mix = (mixing @ (moves @ residual.astype(np.float32))).astype(np.float32)
        residual = residual - mix @ images
        move, left = np.zeros(len(residual)), residual.copy()
        conjugate_gradients(product, precondition, move, left, goal)
        self.add(move, residual - left - loss.penalty * move)
        return move + mix @ moves


def solve_ridge(
    loss: RidgeLoss,
    start: Floats | None = None,
    tolerance: float = 1e-10,
    *,
    memory: RidgeMemory | None = None,
) -> Floats:
    """The loss's minimiser, until the preconditioned gradient falls to `tolerance` of the data's at zero.

    For several penalties or centres on one design, give each call the same `memory` in place of a `start`.
    """
    if loss.design.n_features <= DIRECT_FEATURES:
        scale = 1 / np.sqrt(loss.curvature) if loss.penalty.all() else np.ones(len(loss.penalty))
        system = scale[:, None] * loss.hessian() * scale
        if (loss.penalty > 1e-6 * loss.curvature).all():  # then it is far from singular
            return scale * np.linalg.solve(system, scale * loss.correlations)
        return scale * np.linalg.lstsq(system, scale * loss.correlations)[0]
    inverse = 1 / loss.curvature
    # The data set the scale: a strong pull towards the centre would otherwise pass any start as the answer.
    goal = tolerance**2 * float(inverse @ loss.design.correlations**2 or inverse @ loss.correlations**2)
    weights = np.array(loss.centre if start is None else start, dtype=np.float64)
    residual = loss.correlations - loss.hessian_product(weights)
    if memory:
        return weights + memory.solve(loss, residual, goal)
    conjugate_gradients(loss.hessian_product, partial(np.multiply, inverse), weights, residual, goal)
    return weights
