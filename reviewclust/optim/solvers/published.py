"""The published methods for clustered weights, by name."""

from __future__ import annotations

from dataclasses import dataclass

from reviewclust.arrays import Floats
from reviewclust.errors import InputError
from reviewclust.optim.grouping import Grouping
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Clustered, GroupingConstraint
from reviewclust.optim.solvers.conditional_gradient import conditional_gradient
from reviewclust.optim.solvers.projected_gradient import projected_gradient
from reviewclust.optim.solvers.ridge import solve_ridge

RELAXED = ("cg", "cgpg")
PUBLISHED = ("lsk", "pg", *RELAXED)


@dataclass(frozen=True)
class BoundedGrouping(Grouping):
    """A grouping, with what the relaxation proved about the best one."""

    lower_bound: float
    dual_gap: float


def solve_published(
    name: str,
    loss: RidgeLoss,
    constraint: GroupingConstraint,
    ridge_weights: Floats | None = None,
    *,
    pg_steps: int = 500,
    cg_steps: int = 30,
) -> Grouping:
    """Run one of PUBLISHED from the ridge weights. "cg" and "cgpg" return a `BoundedGrouping`."""
    if name not in PUBLISHED:
        raise InputError(f"Unknown method {name!r}. Choose from {', '.join(PUBLISHED)}.")
    relaxed = name in RELAXED
    if relaxed and type(constraint) is not Clustered:
        raise InputError(f"Method {name!r} limits only the number of groups. Use 'pg' for {constraint}.")
    start = solve_ridge(loss) if ridge_weights is None else ridge_weights

    def descend(weights: Floats) -> Grouping:
        return constraint.partition(projected_gradient(loss, constraint, weights, max_steps=pg_steps).weights)

    if not relaxed:
        return descend(start) if name == "pg" else constraint.partition(start)
    if constraint.n_groups >= len(start):  # nothing is constrained, so ridge is the optimum
        grouping = constraint.partition(start)
        return BoundedGrouping(grouping.labels, grouping.levels, loss.value(start), 0.0)
    rounding = conditional_gradient(loss, constraint.n_groups, start, max_steps=cg_steps)
    grouping = descend(rounding.grouping.weights) if name == "cgpg" else rounding.grouping
    return BoundedGrouping(grouping.labels, grouping.levels, rounding.lower_bound, rounding.dual_gap)
