"""The published methods for clustered weights, by name."""

from __future__ import annotations

from dataclasses import replace

from reviewclust.arrays import Floats
from reviewclust.errors import InputError
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Clustered, GroupingConstraint
from reviewclust.optim.solution import Solution
from reviewclust.optim.solvers.conditional_gradient import conditional_gradient
from reviewclust.optim.solvers.projected_gradient import projected_gradient
from reviewclust.optim.solvers.ridge import solve_ridge

RELAXED = ("cg", "cgpg")
PUBLISHED = ("lsk", "pg", *RELAXED)


def solve_published(
    name: str,
    loss: RidgeLoss,
    constraint: GroupingConstraint,
    start: Floats | None = None,
    *,
    pg_steps: int | None = None,
    cg_steps: int = 30,
) -> Solution:
    """Run one of PUBLISHED from the ridge weights, `start`. "cg" and "cgpg" also prove a lower bound."""
    if name not in PUBLISHED:
        raise InputError(f"Unknown method {name!r}. Choose from {', '.join(PUBLISHED)}.")
    relaxed = name in RELAXED
    if relaxed and type(constraint) is not Clustered:
        raise InputError(f"Method {name!r} limits only the number of groups. Use 'pg' for {constraint}.")
    ridge = solve_ridge(loss) if start is None else start
    if name == "lsk":
        return loss.solution(constraint.partition(ridge))
    if name == "pg":
        descent = projected_gradient(loss, constraint, ridge, max_steps=pg_steps)
        return replace(descent, grouping=constraint.partition(descent.weights))
    if constraint.n_groups >= len(ridge):  # nothing is constrained, so ridge is the optimum
        optimum = loss.solution(constraint.partition(ridge))
        return replace(optimum, lower_bound=optimum.objective, dual_gap=0.0)
    rounded = conditional_gradient(loss, constraint.n_groups, ridge, max_steps=cg_steps)
    if name == "cg":
        return rounded
    polished = solve_published("pg", loss, constraint, rounded.weights, pg_steps=pg_steps)
    return replace(polished, lower_bound=rounded.lower_bound, dual_gap=rounded.dual_gap)
