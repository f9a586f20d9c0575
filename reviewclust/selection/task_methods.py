"""Methods that fit several tasks together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reviewclust.arrays import Floats
from reviewclust.optim.data.columns import spread
from reviewclust.optim.multitask.solver import solve_multitask, task_loss
from reviewclust.selection.default_method import Default, Ungrouped
from reviewclust.selection.methods import Method, Setting, nearby
from reviewclust.selection.training_set import RIDGE_TOLERANCE, TrainingSet

MAX_TASK_CLUSTERS = 4
# Pairs of how closely tasks keep to their centre, and how alike the centres are.
ONE_CLUSTER = ((2.0, 0.0), (8.0, 0.0), (40.0, 0.0))
SEVERAL_CLUSTERS = ((2.0, 0.0), (16.0, 0.0), (16.0, 0.75))
POOLING_PULL = 1e6


class ClusteredTasks(Default):
    """The product's own model of several tasks: draw them towards centres, then group each one's weights."""

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        asked = self.options.task_clusters
        counts = [asked] if asked else range(1, min(max(self.n_tasks - 1, 2), MAX_TASK_CLUSTERS) + 1)
        return [
            (
                Setting(
                    alpha,
                    terms=self.options.max_terms,
                    task_clusters=count,
                    task_pull=pull,
                    task_kinship=kinship,
                ),
            )
            for count in counts
            for pull, kinship in (ONE_CLUSTER if count == 1 else SEVERAL_CLUSTERS)
        ]

    def ungrouped(self, training: TrainingSet, setting: Setting) -> Ungrouped:
        assert setting.task_clusters and setting.task_pull
        losses, weights = training.losses(setting.alpha), training.ridge(setting.alpha)
        # A term that no task's reviews hold keeps its prior's centre, and need not slow the search.
        seen = np.flatnonzero(training.support)
        joint = solve_multitask(
            [loss.restrict(seen) for loss in losses],
            setting.task_clusters,
            setting.task_pull,
            weights[:, seen],
            self.options.seed,
            RIDGE_TOLERANCE,
            kinship=setting.task_kinship or 0,
        )
        weights[:, seen] = joint.weights
        centres = np.array([spread(centre, seen, weights.shape[1]) for centre in joint.centres])
        joint = replace(joint, weights=weights, centres=centres)
        return Ungrouped(
            [task_loss(loss, joint, task) for task, loss in enumerate(losses)], weights, joint.labels
        )


class PooledRidge(Method):
    """One weight vector for all tasks; each keeps its own intercept and curve."""

    def paths(self, alpha: float) -> list[tuple[Setting, ...]]:
        return [(Setting(each),) for each in nearby(alpha, -1, 0, 1)]

    def fit(self, training: TrainingSet, path: Sequence[Setting]) -> Iterator[Floats]:
        yield solve_multitask(
            training.losses(path[0].alpha), 1, POOLING_PULL, tolerance=RIDGE_TOLERANCE
        ).weights
