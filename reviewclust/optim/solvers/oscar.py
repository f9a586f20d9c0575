"""OSCAR: accelerated proximal gradient on working sets, stopped by a duality gap."""

from __future__ import annotations

import numpy as np

from reviewclust.arrays import Bools, Floats, Ints
from reviewclust.jit import jit
from reviewclust.optim.data.columns import spread
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.solution import Solution, warn_stalled
from reviewclust.optim.solvers.ridge import solve_ridge

STALLED_STEPS = 20_000
FIRST_STIFFNESS = 4.0
# Without exact ties, the ranks at first share about this many rates, which are refined after so many steps.
ROUGH_RATES = 8
ROUGH_STEPS = 30
SPARE_FEATURES = 100


def vanishing_strength(loss: RidgeLoss, l1: float, l2: float) -> float:
    """The smallest s at which the penalties (s × l1, s × l2) make every weight zero."""
    return OscarNorm(l1, l2, loss.design.n_features).dual(2 * loss.correlations)


def solve_oscar(
    loss: RidgeLoss,
    l1: float,
    l2: float,
    start: Floats | None = None,
    *,
    tolerance: float = 1e-6,
    max_steps: int | None = None,
    exact_ties: bool = True,
) -> Solution:
    """Minimise loss + l1 Σ|wᵢ| + l2 Σ_{i<j} max(|wᵢ|, |wⱼ|), to a gap of `tolerance` × the objective.

    Without `exact_ties` the gap holds as before, but magnitudes that should be equal may only be close.
    """
    size = loss.design.n_features
    norm = OscarNorm(l1, l2, size)
    if not norm.rates.any():
        ridge = solve_ridge(loss, start)
        return Solution(weights=ridge, objective=loss.value(ridge), dual_gap=0.0)
    weights: Floats = np.zeros(size) if start is None else np.array(start, dtype=np.float64)
    limit = STALLED_STEPS if max_steps is None else max_steps
    steps, stiffness, grain = 0, FIRST_STIFFNESS, 1 if exact_ties else size // ROUGH_RATES
    while True:
        gradient = loss.value_and_gradient(weights)[1]
        metric = 2 * loss.curvature
        point = weights - gradient / metric
        guess = norm.prox(point, metric, grain)
        objective, gap = _objective_and_gap(loss, norm, weights, gradient, metric * (point - guess), grain)
        goal = tolerance * objective + 1e-13 * loss.target_norm
        # A start may be within the gap and yet have none of the zeros and ties that OSCAR is run for.
        if (gap <= goal and (steps or not weights.any())) or steps >= limit:
            break
        # A start's weights may be dropped, but later ones stay in the set, so that the objective only falls.
        columns = _working_set(np.abs(point) * metric, (guess != 0) | ((weights != 0) & (steps > 0)))
        part, kept = loss if len(columns) == size else loss.restrict(columns), weights[columns]
        is_whole = np.count_nonzero(kept) == np.count_nonzero(weights)
        kept, stiffness, taken = _accelerate(
            part,
            norm.restrict(len(columns)),
            kept,
            gradient[columns] if is_whole else part.value_and_gradient(kept)[1],
            stiffness,
            max(0.7 * goal, 0.03 * gap),
            min(limit - steps, ROUGH_STEPS if grain > 1 else limit),
            grain,
        )
        weights, steps = spread(kept, columns, size), steps + taken
        grain //= 2  # in case it is the shared rates that keep the gap open
    if gap > goal and max_steps is None:
        warn_stalled(f"OSCAR had not converged after {limit} steps. Raise the penalties.")
    return Solution(weights=weights, objective=objective, steps=steps, converged=gap <= goal, dual_gap=gap)


def _working_set(pulls: Floats, needed: Bools) -> Ints:
    """The features needed, and some of those next in line."""
    wanted = int(1.3 * np.count_nonzero(needed)) + SPARE_FEATURES
    if wanted > 0.8 * len(pulls):
        return np.arange(len(pulls))
    return np.sort(np.argpartition(-np.where(needed, np.inf, pulls), wanted)[:wanted])


def _accelerate(
    loss: RidgeLoss,
    norm: OscarNorm,
    weights: Floats,
    gradient: Floats,
    stiffness: float,
    goal: float,
    max_steps: int,
    grain: int,
) -> tuple[Floats, float, int]:
    """FISTA with restarts, in the metric `stiffness` × curvature. Returns weights, stiffness and steps."""
    # The gradient is linear in the weights, so it is extrapolated with them: one product a step.
    ahead, ahead_gradient, momentum = weights, gradient, 1.0
    for step in range(1, max_steps + 1):
        stiffness = max(0.9 * stiffness, 1.0)
        while True:
            metric = stiffness * loss.curvature
            trial = norm.prox(ahead - ahead_gradient / metric, metric, grain)
            move = trial - ahead
            force, change = metric * move, 2 * loss.hessian_product(move)
            allowed, bend = float(move @ force), float(move @ change)
            # Scaled to a unit diagonal, a Hessian's eigenvalues are at most its size: past that is rounding.
            if not bend > allowed or stiffness > 2 * len(weights):
                break
            stiffness *= 1.3 * bend / allowed
        trial_gradient = ahead_gradient + change
        if _objective_and_gap(loss, norm, trial, trial_gradient, -ahead_gradient - force, grain)[1] <= goal:
            return trial, stiffness, step
        progress = trial - weights
        if force @ progress < 0:
            momentum = 1.0
        momentum, previous = (1 + np.sqrt(1 + 4 * momentum**2)) / 2, momentum
        carry = (previous - 1) / momentum
        ahead, ahead_gradient = trial + carry * progress, trial_gradient + carry * (trial_gradient - gradient)
        weights, gradient = trial, trial_gradient
    return weights, stiffness, max_steps


def _objective_and_gap(
    loss: RidgeLoss, norm: OscarNorm, weights: Floats, gradient: Floats, dual_point: Floats, grain: int
) -> tuple[float, float]:
    """`dual_point` has a dual norm of at most 1, and should be near minus the gradient."""
    smooth = max(loss.target_norm + float(weights @ (gradient / 2 - loss.correlations)), 0.0)
    penalty = norm.value(weights)
    gap, has_ridge = np.inf, loss.penalty.all()
    if has_ridge:
        # A ridge term makes every residual feasible, at a price that is of second order near the optimum.
        miss = gradient + dual_point
        gap = penalty + float(miss @ (miss / loss.penalty) / 4 - dual_point @ weights)
    if grain <= 1 or not has_ridge:
        # Or the residual is shrunk until it is feasible. That costs a sort, and proves little at shared rates.
        shrink = 1 / max(norm.dual(gradient), 1.0)
        gap = min(gap, (1 - shrink) ** 2 * smooth + penalty + shrink * float(gradient @ weights))
    return smooth + penalty, max(gap, 0.0)


# The penalty: its value, its dual norm, and its proximal step under a diagonal metric


class OscarNorm:
    """l1 Σ|wᵢ| + l2 Σ_{i<j} max(|wᵢ|, |wⱼ|): the magnitudes, largest first, times falling `rates`."""

    def __init__(self, l1: float, l2: float, size: int) -> None:
        self.l1, self.l2 = float(l1), float(l2)
        self.rates: Floats = self.l1 + self.l2 * np.arange(size - 1.0, -1, -1)
        self.total_rates = np.cumsum(self.rates)

    def restrict(self, size: int) -> OscarNorm:
        """The same norm when all but `size` weights are zero."""
        return OscarNorm(self.rates[size - 1], self.l2, size)

    def value(self, weights: Floats) -> float:
        return float((descending(weights) * self.rates).sum())

    def dual(self, vector: Floats) -> float:
        return float(np.max(np.cumsum(descending(vector)) / self.total_rates))

    def prox(self, point: Floats, metric: Floats, grain: int = 1) -> Floats:
        """The minimiser of ½ Σ mⱼ(wⱼ − pointⱼ)² + norm(w). Tied magnitudes are exactly equal.

        With a `grain`, up to that many neighbours in rank share their mean rate, and are not tied. That is
        far quicker, and m(point − w) still has a dual norm of at most 1.
        """
        pulls = np.abs(point) * metric
        if not self.l2:
            return np.sign(point) * np.maximum(pulls - self.l1, 0) / metric
        magnitudes = np.zeros(len(point))
        _split_levels(pulls, metric, self.rates[0], self.l2, grain, magnitudes)
        return np.sign(point) * magnitudes


def descending(vector: Floats) -> Floats:
    """The magnitudes, largest first."""
    return np.sort(np.abs(vector))[::-1]


@jit
def _split_levels(
    pulls: Floats, metric: Floats, top_rate: float, l2: float, grain: int, magnitudes: Floats
) -> None:
    """Try one level for a block of ranks; split off the entries that gain by rising above it, and repeat.

    Those are the entries whose pull at that level most exceeds the rates they would pay. Rates are
    evenly spaced, so a tally by bucket finds them without a sort. The first level tried is zero.
    """
    order, buckets = np.arange(len(pulls), dtype=np.uint32), np.empty(len(pulls), np.uint32)
    tallies = np.empty((len(pulls) + 1, 2))
    pending, at_zero = [(0, len(pulls))], True
    while pending:
        first, stop = pending.pop()
        size, rate, level = stop - first, top_rate - l2 * first, 0.0
        block = order[first:stop]
        mean_rate = rate - l2 * (size - 1) / 2
        if size <= grain and not at_zero:
            for i in range(size):
                magnitudes[block[i]] = max(pulls[block[i]] - mean_rate, 0) / metric[block[i]]
            continue
        if not at_zero:
            pull, mass = 0.0, 0.0
            for i in range(size):
                pull += pulls[block[i]]
                mass += metric[block[i]]
            level = (pull - size * mean_rate) / mass
        for bucket in range(size + 1):
            tallies[bucket, 0] = tallies[bucket, 1] = 0
        for i in range(size):
            excess = pulls[block[i]] - level * metric[block[i]] - rate
            place = 1 - excess / l2
            place = place if place > 0 else 0
            buckets[i] = place if place < size else size
            tallies[buckets[i], 0] += 1
            tallies[buckets[i], 1] += excess
        count, total, best, rising, last = 0.0, 0.0, 0.0, 0, -1
        for bucket in range(size):
            count += tallies[bucket, 0]
            total += tallies[bucket, 1]
            gain = total + l2 * count * (count - 1) / 2
            if gain > best and (at_zero or count < size):
                best, rising, last = gain, int(count), bucket
        if rising:
            front = 0
            for i in range(size):
                block[i], block[front] = block[front], block[i]
                front += buckets[i] <= last
            pending.append((first, first + rising))
            if not at_zero:
                pending.append((first + rising, stop))
        elif level > 0:
            for i in range(size):
                magnitudes[block[i]] = level
        at_zero = False
