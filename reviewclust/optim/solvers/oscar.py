"""OSCAR: accelerated proximal gradient on working sets, stopped by a duality gap."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from reviewclust.arrays import Floats, Ints
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.oscar_norm import OscarNorm, descending
from reviewclust.optim.solvers.ridge import solve_ridge

STEPS_BETWEEN_GAPS = 5
SPARE_FEATURES = 100


@dataclass(frozen=True)
class OscarSolution:
    weights: Floats
    objective: float
    dual_gap: float  # the objective is at most this far above its minimum
    steps: int
    converged: bool


def vanishing_strength(loss: RidgeLoss, l1: float, l2: float) -> float:
    """The smallest s at which the penalties (s × l1, s × l2) make every weight zero."""
    return OscarNorm(l1, l2, loss.design.n_features).dual(2 * loss.correlations)


def solve_oscar(
    loss: RidgeLoss,
    l1: float,
    l2: float,
    start: Floats | None = None,
    tolerance: float = 1e-6,
    max_steps: int = 20_000,
) -> OscarSolution:
    """Minimise loss + l1 Σ|wᵢ| + l2 Σ_{i<j} max(|wᵢ|, |wⱼ|), to a gap of `tolerance` × the objective."""
    size = loss.design.n_features
    norm = OscarNorm(l1, l2, size)
    if not norm.rates.any():
        ridge = solve_ridge(loss, start)
        return OscarSolution(ridge, loss.value(ridge), 0.0, 0, True)
    weights = np.zeros(size) if start is None else np.array(start, dtype=np.float64)
    steps, stiffness = 0, 4.0
    while True:
        gradient = loss.value_and_gradient(weights)[1]
        objective, gap = _objective_and_gap(loss, norm, weights, gradient)
        goal = tolerance * objective + 1e-13 * loss.target_norm
        if gap <= goal or steps >= max_steps:
            return OscarSolution(weights, objective, gap, steps, gap <= goal)
        columns = _working_set(norm, weights, gradient)
        weights[columns], stiffness, taken = _accelerate(
            loss if len(columns) == size else loss.restrict(columns),
            norm.restrict(len(columns)),
            weights[columns],
            gradient[columns],
            stiffness,
            max(0.7 * goal, 0.03 * gap),
            max_steps - steps,
        )
        steps += taken


def _working_set(norm: OscarNorm, weights: Floats, gradient: Floats) -> Ints:
    """The non-zero weights, the zeros that would gain by moving together, and those next in line."""
    size, active = len(weights), np.count_nonzero(weights)
    gains = np.cumsum(descending(gradient[weights == 0]) - norm.rates[active:])
    wanted = int(1.3 * (active + np.append(0.0, gains).argmax())) + SPARE_FEATURES
    if wanted > size // 2:
        return np.arange(size)
    urgency = np.where(weights == 0, np.abs(gradient), np.inf)
    return np.sort(np.argpartition(-urgency, wanted)[:wanted])


def _accelerate(
    loss: RidgeLoss,
    norm: OscarNorm,
    weights: Floats,
    gradient: Floats,
    stiffness: float,
    goal: float,
    max_steps: int,
) -> tuple[Floats, float, int]:
    """FISTA with restarts, in the metric `stiffness` × curvature. Returns weights, stiffness and steps."""
    # The gradient is linear in the weights, so it is extrapolated with them: one product a step.
    ahead, ahead_gradient, momentum = weights, gradient, 1.0
    for step in range(1, max_steps + 1):
        stiffness = max(0.9 * stiffness, 1.0)
        while True:
            metric = stiffness * loss.curvature
            trial = norm.prox(ahead - ahead_gradient / metric, metric)
            move = trial - ahead
            change = 2 * loss.hessian_product(move)
            allowed, bend = float(move @ (metric * move)), float(move @ change)
            # Scaled to a unit diagonal, a Hessian's eigenvalues are at most its size: past that is rounding.
            if not bend > allowed or stiffness > 2 * len(weights):
                break
            stiffness *= 1.3 * bend / allowed
        trial_gradient = ahead_gradient + change
        progress = trial - weights
        if (metric * move) @ progress < 0:
            momentum = 1.0
        momentum, previous = (1 + np.sqrt(1 + 4 * momentum**2)) / 2, momentum
        carry = (previous - 1) / momentum
        ahead, ahead_gradient = trial + carry * progress, trial_gradient + carry * (trial_gradient - gradient)
        weights, gradient = trial, trial_gradient
        if step % STEPS_BETWEEN_GAPS == 0 and _objective_and_gap(loss, norm, weights, gradient)[1] <= goal:
            break
    return weights, stiffness, step


def _objective_and_gap(
    loss: RidgeLoss, norm: OscarNorm, weights: Floats, gradient: Floats
) -> tuple[float, float]:
    smooth = max(loss.target_norm + float(weights @ (gradient / 2 - loss.correlations)), 0.0)
    penalty = norm.value(weights)
    # One dual point is the residual, shrunk until it is feasible.
    shrink = 1 / max(norm.dual(gradient), 1.0)
    gap = (1 - shrink) ** 2 * smooth + penalty + shrink * float(gradient @ weights)
    if loss.penalty.all():
        # A ridge term makes every residual feasible, at a price that is of second order near the optimum.
        metric = 2 * loss.curvature
        miss = metric * (weights - norm.prox(weights - gradient / metric, metric))
        gap = min(gap, penalty + float(miss @ (miss / loss.penalty) / 4 + (gradient - miss) @ weights))
    return smooth + penalty, max(gap, 0.0)
