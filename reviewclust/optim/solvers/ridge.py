"""LS: ridge regression by conjugate gradients."""

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solution import warn_stalled

DIRECT_FEATURES = 300
STALLED_STEPS = 5000
# The first steps of all find the directions in which XᵀX is largest, which slow every solve.
FIRST_STEPS_KEPT = 6


class RidgeMemory:
    """Moves that earlier solves on one design made, with their products by XᵀX, which no penalty changes.

    A solve starts from the best mix of them at no cost in products, and never searches along them again.
    Each solve adds one. They are held in single precision, which is enough for tolerances down to 10⁻⁵.
    """

    def __init__(self) -> None:
        self.moves: list[Floats] = []
        self.products: list[Floats] = []

    def copy(self) -> "RidgeMemory":
        """One that can go on apart from this, and shares its vectors."""
        other = RidgeMemory()
        other.moves, other.products = self.moves[:], self.products[:]
        return other

    def add(self, move: Floats, gram_product: Floats) -> None:
        if length := np.abs(move).max():
            self.moves.append((move / length).astype(np.float32))
            self.products.append((gram_product / length).astype(np.float32))

    def basis(self, penalty: Floats) -> tuple[Floats, Floats]:
        """Rows B that span the moves, and BH, such that BHBᵀ = I for this penalty's Hessian."""
        moves = np.array(self.moves, np.float64).reshape(-1, len(penalty))
        products = np.reshape(self.products, moves.shape) + moves * penalty
        overlaps = moves @ products.T
        scale = 1 / np.sqrt(np.maximum(overlaps.diagonal(), 1e-300))
        sizes, mixes = np.linalg.eigh(scale[:, None] * overlaps * scale)
        distinct = sizes > 1e-4  # a move that the others nearly span adds only rounding error
        whitening = (mixes[:, distinct] / np.sqrt(sizes[distinct])).T * scale
        return whitening @ moves, whitening @ products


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
    goal = tolerance**2 * (inverse @ loss.design.correlations**2 or inverse @ loss.correlations**2)
    weights = np.array(loss.centre if start is None else start, dtype=np.float64)
    residual = loss.correlations - loss.hessian_product(weights)
    known, known_products = (memory or RidgeMemory()).basis(loss.penalty)
    mix = known @ residual
    weights += mix @ known
    residual -= mix @ known_products

    direction, previous = np.zeros(len(weights)), 1.0
    move, move_product = np.zeros((2, len(weights)))
    for _ in range(STALLED_STEPS):
        scaled = inverse * residual
        size = float(residual @ scaled)
        if size <= goal:
            break
        direction, previous = scaled + size / previous * direction, size
        if len(known):
            direction -= (known_products @ direction) @ known
        product = loss.hessian_product(direction)
        step = size / (direction @ product)
        weights += step * direction
        residual -= step * product
        if memory and len(memory.moves) < FIRST_STEPS_KEPT:
            memory.add(direction, product - loss.penalty * direction)
        elif memory:
            move += step * direction
            move_product += step * product
    else:
        warn_stalled(f"Ridge regression had not converged after {STALLED_STEPS} steps. Raise the penalty.")
    if memory:
        memory.add(move, move_product - loss.penalty * move)
    return weights
