"""The published methods that the product's own model is compared with."""

from collections.abc import Iterable, Iterator, Sequence

from reviewclust.arrays import Floats
from reviewclust.optim.loss import RidgeLoss
from reviewclust.optim.projections.constraints import Clustered
from reviewclust.optim.projections.kmeans import kmeans_path
from reviewclust.optim.solvers.hard_threshold import solve_hard_threshold
from reviewclust.optim.solvers.oscar import solve_oscar, vanishing_strength
from reviewclust.optim.solvers.published import solve_published
from reviewclust.selection.methods import Method, Setting, group_counts, group_path, nearby
from reviewclust.selection.training_set import RIDGE_TOLERANCE

IHT_TERMS = 1000
# Each strength, and the duality gap by which its held-out error has settled. The weakest changes the
# objective so little that, at the others' gap, the ridge weights would pass for its answer.
OSCAR_GAPS = {1e-4: 0.004, 1e-3: 0.02, 5e-3: 0.02, 2.5e-2: 0.02}


class Ridge(Method):
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(alpha),)]


class Grouped(Method):
    """LSK, PG, CG or CGPG, by name."""

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [group_path(alpha, self.options.groups)]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        if self.name == "lsk":
            return (grouping.weights for grouping in kmeans_path(ridge, group_counts(path)))
        return (
            solve_published(self.name, loss, Clustered(count), ridge, pg_steps=20, cg_steps=10).weights
            for count in group_counts(path)
        )


class Oscar(Method):
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        # Its norm shrinks too, so less ridge may do.
        return [
            tuple(Setting(each, strength=strength) for strength in OSCAR_GAPS) for each in nearby(alpha, 0, 1)
        ]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterator[Floats]:
        # The largest weight is penalised twice as hard as the smallest.
        l2 = 1 / len(ridge)
        top = vanishing_strength(loss, 1, l2)
        weights = ridge
        for setting in path:
            assert setting.strength
            l1, gap = top * setting.strength, OSCAR_GAPS[setting.strength]
            weights = solve_oscar(loss, l1, l1 * l2, weights, tolerance=gap, exact_ties=False).weights
            yield weights


class HardThreshold(Method):
    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(each),) for each in nearby(alpha, -1, 0)]

    def fit_task(self, loss: RidgeLoss, ridge: Floats, path: Sequence[Setting]) -> Iterable[Floats]:
        return [
            solve_hard_threshold(
                loss, self.options.max_terms or IHT_TERMS, ridge, tolerance=RIDGE_TOLERANCE
            ).weights
        ]
